//! Which one of a person's visits counts: the first complete one for fitting, and the latest for identifying.

use crate::cohort::error::Error;
use crate::comparable::{Administration, LeftOut, most_taken, some_of};
use pareido_core::scoring::Response;
use pareido_core::table::TrialTable;
use pareido_core::visit::{Extent, Status, Visit};
use std::collections::HashSet;

/// The visits that make a cohort, one for each person.
pub struct FirstVisits<'v, 'a> {
    /// Empty if the table names no form.
    pub form: &'a str,
    pub chosen: Vec<&'v Visit<'a>>,
    pub left_out: Vec<LeftOut>,
}

impl<'v, 'a> FirstVisits<'v, 'a> {
    /// From all the table's `visits`. The form is `named_form`, or else the one that the most people took.
    pub fn choose(table: &'a TrialTable, visits: &'v [Visit<'a>], named_form: Option<&'a str>) -> Result<Self, Error> {
        let mut complete: Vec<&Visit> = visits.iter().filter(|visit| visit.status == Status::Complete).collect();
        let form = match named_form {
            Some(form) if table.form.levels().any(|known| known == form) => form,
            Some(form) => return Err(Error::NoSuchForm { form: form.into(), known: some_of(table.form.levels()) }),
            None => most_taken(&complete, |visit| Some(visit.form)).unwrap_or(""),
        };
        complete.retain(|visit| visit.form == form);
        let usual_protocol = Administration::usual(&complete);

        let mut chosen = Vec::new();
        let mut left_out = Vec::new();
        for own in by_person(visits) {
            match first_complete(table, own, form, usual_protocol) {
                Ok(visit) => chosen.push(visit),
                Err(reason) => left_out.push(reason),
            }
        }
        Ok(FirstVisits { form, chosen, left_out })
    }
}

/// Of one person's visits: the first that is complete, on this form and under this protocol, and has a yes or a no.
fn first_complete<'v, 'a>(
    table: &TrialTable,
    own: &'v [Visit<'a>],
    form: &str,
    protocol: Administration,
) -> Result<&'v Visit<'a>, LeftOut> {
    let on_form = || own.iter().filter(|visit| visit.form == form);
    let complete = || on_form().filter(|visit| visit.status == Status::Complete && protocol.admits(visit));
    let Some(first) = complete().next() else {
        return Err(match on_form().min_by_key(|visit| visit.status) {
            Some(nearest) => LeftOut::unlike(nearest, Status::Complete),
            None => LeftOut::new(&own[0], "another form"),
        });
    };
    let Some(visit) = complete().find(|visit| rows(visit).any(|row| table.response[row].is_answered())) else {
        return Err(LeftOut::new(first, "no yes or no"));
    };
    if rows(visit).all(|row| table.group.get(row).is_empty()) {
        return Err(LeftOut::new(visit, "no group"));
    }
    Ok(visit)
}

/// The table's visits with only their rows for these items. Those that are voided, or have no such row, are dropped.
pub fn restricted_to<'a>(table: &'a TrialTable, items: &[&str]) -> Vec<Visit<'a>> {
    let wanted: HashSet<&str> = items.iter().copied().collect();
    let is_wanted_by_code: Vec<bool> = table.item.levels().map(|id| wanted.contains(id)).collect();
    let mut visits = Visit::all(table);
    for visit in &mut visits {
        visit.rows.retain(|&row| is_wanted_by_code[item_code(table, row as usize)]);
    }
    visits.retain(|visit| visit.status != Status::Voided && !visit.rows.is_empty());
    visits
}

/// How nearly whole a visit is. Each field counts for more than all those after it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Wholeness {
    has_ended: bool,
    is_answered: bool,
    items: usize,
}

/// Of one person's visits, cut down to a model's items: the latest that was taken to its end and has as many of the
/// items as any. An adaptive test has enough with fewer. Failing that, the most nearly whole.
pub fn latest_whole<'v, 'a>(table: &TrialTable, own: &'v [Visit<'a>]) -> Option<&'v Visit<'a>> {
    if let [only] = own {
        return Some(only);
    }
    let most_items = own.iter().map(|visit| distinct_items(table, visit)).max()?;
    // Of equals, `max_by_key` takes the last, which is the latest.
    own.iter().max_by_key(|visit| {
        let skipped = rows(visit).filter(|&row| table.response[row] == Response::Skipped).count();
        Wholeness {
            // A table that gives no status may hold a short test, which is shorter than its form.
            has_ended: !visit.status_is_stated || visit.status != Status::Incomplete,
            is_answered: Extent { recorded: visit.rows.len(), skipped }.reaches(1),
            items: if visit.status == Status::Shortened { most_items } else { distinct_items(table, visit) },
        }
    })
}

fn distinct_items(table: &TrialTable, visit: &Visit) -> usize {
    let codes: HashSet<usize> = rows(visit).map(|row| item_code(table, row)).collect();
    codes.len()
}

/// Each person's visits, from a list in the order of [`Visit::all`].
pub fn by_person<'v, 'a>(visits: &'v [Visit<'a>]) -> impl Iterator<Item = &'v [Visit<'a>]> {
    visits.chunk_by(|a, b| a.person == b.person)
}

/// A visit's rows in its table.
pub fn rows(visit: &Visit) -> impl Iterator<Item = usize> {
    visit.rows.iter().map(|&row| row as usize)
}

/// The position of a row's item among the table's distinct items.
#[inline]
pub fn item_code(table: &TrialTable, row: usize) -> usize {
    table.item.codes()[row] as usize
}
