//! Refuses trials that could be two people under one id, or one person under two ids or in two files.

use super::column_names::SITE_COLUMNS;
use super::draft::FileRows;
use super::error::{Problem, shown};
use pareido_core::names::{self, Likeness};
use pareido_core::table::{Columns, Labels};
use pareido_core::visit::column;
use std::collections::{HashMap, HashSet};

/// The participants whose rows come from an export of ours. Their study has already settled that they differ.
pub fn exported_ids(table: &Columns) -> HashSet<String> {
    let mut exported = HashSet::new();
    let Some(visit_ids) = table.conditions.get(column::ID) else { return exported };
    let mut is_found = vec![false; table.participant.levels().len()];
    for (row, &person) in table.participant.codes().iter().enumerate() {
        if !is_found[person as usize] && !visit_ids.get(row).is_empty() {
            is_found[person as usize] = true;
            exported.insert(table.participant.level(person).into());
        }
    }
    exported
}

/// The first two of these ids that are at least so alike, unless both are `settled`.
pub fn first_pair<'a>(ids: &'a Labels, likeness: Likeness, settled: &HashSet<String>) -> Option<[&'a str; 2]> {
    let mut id_by_key = HashMap::new();
    for id in ids.levels().filter(|id| !id.is_empty()) {
        if let Some(earlier) = id_by_key.insert(likeness.key(id), id)
            && !(settled.contains(earlier) && settled.contains(id))
        {
            return Some([earlier, id]);
        }
    }
    None
}

/// Refuses an id that is at two sites.
pub fn check_sites(table: &Columns) -> Result<(), Problem> {
    for name in SITE_COLUMNS {
        if let Some(sites) = table.conditions.get(name) {
            check_one_site_each(&table.participant, sites, name)?;
        }
    }
    Ok(())
}

/// An empty cell is no site.
fn check_one_site_each(participants: &Labels, sites: &Labels, column: &'static str) -> Result<(), Problem> {
    let mut site_by_person = vec![None; participants.levels().len()];
    for (&person, &site) in participants.codes().iter().zip(sites.codes()) {
        let known_site = &mut site_by_person[person as usize];
        if *known_site == Some(site) || sites.level(site).is_empty() {
            continue;
        }
        if let Some(earlier) = known_site.replace(site)
            && !names::same_group(sites.level(earlier), sites.level(site))
        {
            let participant = shown(participants.level(person));
            let sites = [earlier, site].map(|code| shown(sites.level(code)));
            return Err(Problem::TwoSites { participant, column, sites });
        }
    }
    Ok(())
}

/// The codes that the rows of one visit share, or of one replicate of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct VisitKey {
    person: u32,
    session: u32,
    form: u32,
    replicate: u32,
}

impl VisitKey {
    #[inline]
    fn of_row(table: &Columns, row: usize) -> VisitKey {
        VisitKey {
            person: table.participant.codes()[row],
            session: table.session.codes()[row],
            form: table.form.codes()[row],
            replicate: table.replicate.codes()[row],
        }
    }
}

/// The rows that one file has of one visit.
struct VisitPart<'a> {
    file: &'a str,
    rows: Vec<usize>,
}

/// One visit may be split over files, as blocks are, if the parts' pictures or trial numbers show that they are parts.
/// Returns how many participants are in more than one file.
pub fn check_files(table: &Columns, files: &[FileRows]) -> Result<usize, Problem> {
    if files.len() < 2 {
        return Ok(0);
    }
    let mut parts_by_visit = HashMap::<VisitKey, Vec<VisitPart>>::new();
    let mut first_file_by_person = HashMap::new();
    let mut people_in_several = HashSet::new();
    for (file_index, file) in files.iter().enumerate() {
        for part in visit_parts(table, file) {
            let key = VisitKey::of_row(table, part.rows[0]);
            let earlier_parts = parts_by_visit.entry(key).or_default();
            for earlier in earlier_parts.iter() {
                check_parts(table, earlier, &part)?;
            }
            earlier_parts.push(part);

            let first_file = *first_file_by_person.entry(key.person).or_insert(file_index);
            if first_file != file_index {
                people_in_several.insert(key.person);
            }
        }
    }
    Ok(people_in_several.len())
}

fn visit_parts<'a>(table: &Columns, file: &'a FileRows) -> Vec<VisitPart<'a>> {
    let key_of = |row: usize| VisitKey::of_row(table, row);
    let mut rows: Vec<usize> = file.rows.clone().collect();
    rows.sort_by_key(|&row| key_of(row));
    let parts = rows.chunk_by(|&a, &b| key_of(a) == key_of(b));
    parts.map(|rows| VisitPart { file: &file.name, rows: rows.to_vec() }).collect()
}

fn check_parts(table: &Columns, first: &VisitPart, second: &VisitPart) -> Result<(), Problem> {
    if are_plainly_disjoint(table, &first.rows, &second.rows) {
        return Ok(());
    }
    let participant = shown(table.participant.get(first.rows[0]));
    let files = [first.file.into(), second.file.into()];
    let first_trials = first.rows.iter().map(|&row| table.get(row));
    let second_trials = second.rows.iter().map(|&row| table.get(row));
    if first_trials.eq(second_trials) {
        Err(Problem::Copy { participant, files })
    } else {
        Err(Problem::TwoFiles { participant, files })
    }
}

/// Whether the `second` rows have other trial numbers than the `first`, or other pictures where there are no numbers.
fn are_plainly_disjoint(table: &Columns, first: &[usize], second: &[usize]) -> bool {
    let numbers: HashSet<u32> = first.iter().filter_map(|&row| table.trial[row]).collect();
    if !numbers.is_empty() {
        return second.iter().all(|&row| table.trial[row].is_some_and(|number| !numbers.contains(&number)));
    }
    let items: HashSet<&str> = first.iter().map(|&row| table.item.get(row)).filter(|id| !id.is_empty()).collect();
    !items.is_empty() && second.iter().all(|&row| !items.contains(table.item.get(row)))
}

/// Refuses exports that do not belong together. Each study numbers its own participants' visits, so two different
/// visits with one number come from two studies; and a visit under two names comes from two exports of one.
pub fn check_visit_ids(table: &Columns) -> Result<(), Problem> {
    let Some(visit_ids) = table.conditions.get(column::ID) else { return Ok(()) };
    let Some(instances) = table.conditions.get(column::INSTANCE) else { return Ok(()) };
    let people = table.participant.codes();
    let ids = visit_ids.codes();
    let mut id_by_number = HashMap::new();
    let mut name_by_id = HashMap::new();
    for row in 0..table.len() {
        let continues_a_visit = row > 0 && people[row] == people[row - 1] && ids[row] == ids[row - 1];
        if continues_a_visit || visit_ids.get(row).is_empty() {
            continue;
        }

        let number = (people[row], instances.codes()[row], table.replicate.codes()[row]);
        let first_id = *id_by_number.entry(number).or_insert(ids[row]);
        if first_id != ids[row] && !instances.get(row).is_empty() {
            return Err(Problem::TwoStudies(shown(table.participant.get(row))));
        }

        let name = (people[row], table.session.codes()[row]);
        let first_name = *name_by_id.entry(ids[row]).or_insert(name);
        if first_name != name {
            return Err(Problem::VisitTwice(shown(table.participant.get(row))));
        }
    }
    Ok(())
}
