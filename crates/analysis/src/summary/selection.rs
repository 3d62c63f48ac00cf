//! Which visits enter which part of the summary, so that like is compared with like.
//!
//! One analysis is of one kind of visit: one status, and one protocol. Someone with no such visit still gets scores of
//! their own. Groups are compared on the same number of visits from everyone, of about one length, since d′ and the
//! other measures depend on how many trials they rest on.

use super::{CURVE_COLUMNS, Settings};
use crate::alike::{Given, LeftOut, most_taken};
use pareido_core::table::{Labels, TrialTable, column_key};
use pareido_core::visit::{Status, Visit, column};
use serde::Serialize;
use std::collections::BTreeSet;

/// Visits are of about one length if each is within this share of the usual one.
const LENGTH_TOLERANCE: f64 = 0.2;
/// Past this many trials, a visit's length hardly moves its measures.
const LONG: usize = 200;

/// The kind of visit that the analysis is of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Basis<'a> {
    pub status: Status,
    #[serde(flatten)]
    pub given: Given<'a>,
}

impl<'a> Basis<'a> {
    /// Whole forms or short tests, whichever more people took, and failing both, what there is.
    fn usual(visits: &[&Visit<'a>]) -> Basis<'a> {
        let finished = most_taken(visits, |visit| Some(visit.status).filter(|&status| status <= Status::Shortened));
        let status = finished.unwrap_or(Status::Incomplete);
        let with_status: Vec<&Visit> = visits.iter().copied().filter(|visit| visit.status == status).collect();
        Basis { status, given: Given::usual(&with_status) }
    }

    fn admits(self, visit: &Visit) -> bool {
        visit.status == self.status && self.given.admits(visit)
    }
}

pub struct Selection<'v, 'a> {
    /// `None` if every visit was asked for.
    pub basis: Option<Basis<'a>>,
    /// For scores, comparisons within people, pictures, curves and norms.
    pub analysed: Vec<&'v Visit<'a>>,
    /// For the scores of people who have no visit in `analysed`.
    pub apart: Vec<&'v Visit<'a>>,
    /// For comparisons between people.
    pub between: Vec<&'v Visit<'a>>,
    pub left_out: Vec<LeftOut>,
    /// What is in `analysed` and not in `between`.
    pub left_out_of_groups: Vec<LeftOut>,
}

impl<'v, 'a> Selection<'v, 'a> {
    /// `visits` are person by person.
    pub fn new(table: &TrialTable, visits: &'v [Visit<'a>], settings: &Settings) -> Selection<'v, 'a> {
        let (voided, visits): (Vec<&Visit>, Vec<&Visit>) = visits.iter().partition(|one| one.status == Status::Voided);
        let mut selection = Selection {
            basis: None,
            analysed: Vec::new(),
            apart: Vec::new(),
            between: Vec::new(),
            left_out: voided.iter().map(|visit| LeftOut::new(visit, Status::Voided.name())).collect(),
            left_out_of_groups: Vec::new(),
        };
        if settings.all_visits {
            return Selection { analysed: visits.clone(), between: visits, ..selection };
        }
        let basis = Basis::usual(&of_interest(table, &visits, settings));
        let given = if compares_protocols(settings) { Given::default() } else { basis.given };
        for own in visits.chunk_by(|a, b| a.person == b.person) {
            selection.add_person(own, Basis { given, ..basis });
        }
        selection.choose_between(basis);
        Selection { basis: Some(basis), ..selection }
    }

    fn add_person(&mut self, own: &[&'v Visit<'a>], basis: Basis) {
        let has_like_visit = own.iter().any(|visit| basis.admits(visit));
        let mut has_any = false;
        for &visit in own {
            // A table that gives no status may only lack some conditions, which does no harm within the person.
            let is_best_there_is = !visit.status_is_stated && basis.given.admits(visit) && !has_like_visit;
            if basis.admits(visit) || is_best_there_is && basis.status == Status::Complete {
                self.analysed.push(visit);
                has_any = true;
            } else {
                self.left_out.push(LeftOut::unlike(visit, basis.status));
            }
        }
        if !has_any {
            let their_basis = Basis::usual(own);
            self.apart.extend(own.iter().filter(|visit| their_basis.admits(visit)));
        }
    }

    fn choose_between(&mut self, basis: Basis) {
        let (like, unlike): (Vec<&Visit>, Vec<&Visit>) = self.analysed.iter().partition(|visit| basis.admits(visit));
        let usual = usual_length(&like);
        let (usual_ones, odd_ones): (Vec<&Visit>, Vec<&Visit>) = like.iter().partition(|visit| is_about(visit, usual));
        let left_out = &mut self.left_out_of_groups;
        left_out.extend(unlike.iter().map(|visit| LeftOut::unlike(visit, basis.status)));
        left_out.extend(odd_ones.iter().map(|visit| LeftOut::new(visit, "of another length than most")));
        let people: Vec<_> = usual_ones.chunk_by(|a, b| a.person == b.person).collect();
        let each = people.iter().map(|own| own.len()).min().unwrap_or(0);
        for own in people {
            self.between.extend(&own[..each]);
            left_out
                .extend(own[each..].iter().map(|visit| LeftOut::new(visit, "a later visit, which not everyone has")));
        }
    }
}

fn is_about(visit: &Visit, usual: usize) -> bool {
    visit.extent.recorded.min(LONG).abs_diff(usual) as f64 <= LENGTH_TOLERANCE * usual as f64
}

/// The length near which the most people have a visit; of several, the longest.
fn usual_length(visits: &[&Visit]) -> usize {
    let lengths: BTreeSet<usize> = visits.iter().map(|visit| visit.extent.recorded.min(LONG)).collect();
    let people_near = |&length: &usize| {
        let people = visits.chunk_by(|a, b| a.person == b.person);
        people.filter(|own| own.iter().any(|visit| is_about(visit, length))).count()
    };
    lengths.into_iter().max_by_key(people_near).unwrap_or(0)
}

/// Whether the difference between protocols is what the user asks about, as it may be between forms.
fn compares_protocols(settings: &Settings) -> bool {
    let mut columns = settings.compare.iter().flat_map(|compare| [&compare.column].into_iter().chain(&compare.within));
    columns.any(|name| ["form", column::PROTOCOL, column::VIEWING].contains(&column_key(name).as_str()))
}

/// The visits in which what is compared or calibrated varies; failing that, those that have it; failing that, all.
fn of_interest<'v, 'a>(table: &TrialTable, visits: &[&'v Visit<'a>], settings: &Settings) -> Vec<&'v Visit<'a>> {
    let names = match &settings.compare {
        Some(compare) => vec![compare.column.as_str()],
        None if settings.calibrates => CURVE_COLUMNS[..2].to_vec(),
        None => return visits.to_vec(),
    };
    let columns: Vec<&Labels> = names.into_iter().filter_map(|name| table.labels(name)).collect();
    for needed in [2, 1] {
        let has_enough = |visit: &&Visit| columns.iter().any(|column| has_values(visit, column, needed));
        let found: Vec<&Visit> = visits.iter().copied().filter(has_enough).collect();
        if !found.is_empty() {
            return found;
        }
    }
    visits.to_vec()
}

/// Whether a column has one, or two different, values in a visit.
fn has_values(visit: &Visit, column: &Labels, needed: usize) -> bool {
    let mut values = visit.rows.iter().map(|&row| column.get(row as usize)).filter(|value| !value.is_empty());
    values.next().is_some_and(|first| needed == 1 || values.any(|other| other != first))
}
