//! Refuses trials that could be two people under one id, or one person under two ids or in two files.

use super::error::{Problem, shown};
use pareido_core::names::{self, Likeness};
use pareido_core::table::{Labels, TrialTable};
use pareido_core::visit::column;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// Columns that say where a person was tested. One id at two sites is two people.
pub const SITE_COLUMNS: [&str; 5] = ["site", "site_id", "centre", "center", "施設"];

/// The rows that one file gave.
pub struct FileRows {
    pub name: String,
    pub rows: Range<usize>,
}

/// The participants whose rows come from an export of ours. Their study has already settled that they differ.
pub fn exported_ids(table: &TrialTable) -> HashSet<String> {
    let Some(visit_ids) = table.conditions.get(column::ID) else { return HashSet::new() };
    let mut is_exported = vec![false; table.participant.levels().len()];
    for (row, &person) in table.participant.codes().iter().enumerate() {
        is_exported[person as usize] |= !visit_ids.get(row).is_empty();
    }
    table.participant.levels().zip(is_exported).filter(|(_, is)| *is).map(|(id, _)| id.into()).collect()
}

/// The first two of these ids that are at least so alike, unless both are `settled`.
pub fn first_pair<'a>(ids: &'a Labels, likeness: Likeness, settled: &HashSet<String>) -> Option<[&'a str; 2]> {
    let mut seen = HashMap::new();
    for id in ids.levels().filter(|id| !id.is_empty()) {
        if let Some(earlier) = seen.insert(likeness.key(id), id)
            && !(settled.contains(earlier) && settled.contains(id))
        {
            return Some([earlier, id]);
        }
    }
    None
}

/// The first participant who has two values in a column, with those values. An empty cell is no value.
pub fn two_values<'a>(table: &'a TrialTable, column: &'a Labels) -> Option<(&'a str, [&'a str; 2])> {
    let mut known = vec![None; table.participant.levels().len()];
    for (&person, &code) in table.participant.codes().iter().zip(column.codes()) {
        let known = &mut known[person as usize];
        if *known == Some(code) || column.level(code).is_empty() {
            continue;
        }
        if let Some(earlier) = known.replace(code)
            && !names::same_group(column.level(earlier), column.level(code))
        {
            return Some((table.participant.level(person), [column.level(earlier), column.level(code)]));
        }
    }
    None
}

pub fn check_sites(table: &TrialTable) -> Result<(), Problem> {
    for name in SITE_COLUMNS {
        if let Some((participant, sites)) = table.conditions.get(name).and_then(|sites| two_values(table, sites)) {
            return Err(Problem::TwoSites { participant: shown(participant), column: name, sites: sites.map(shown) });
        }
    }
    Ok(())
}

/// One visit may be split over files, as blocks are, if the parts' pictures or trial numbers show that they are parts.
/// Returns how many participants are in more than one file.
pub fn check_files(table: &TrialTable, files: &[FileRows]) -> Result<usize, Problem> {
    if files.len() < 2 {
        return Ok(0);
    }
    let keys = [&table.participant, &table.session, &table.form, &table.replicate].map(Labels::codes);
    let mut parts_by_visit = HashMap::<[u32; 4], Vec<(&FileRows, Vec<usize>)>>::new();
    let mut first_file = HashMap::new();
    let mut in_several = HashSet::new();
    for (number, file) in files.iter().enumerate() {
        let mut rows: Vec<usize> = file.rows.clone().collect();
        let key_of = |row: usize| keys.map(|codes| codes[row]);
        rows.sort_by_key(|&row| key_of(row));
        for part in rows.chunk_by(|&a, &b| key_of(a) == key_of(b)) {
            let key = key_of(part[0]);
            let earlier_parts = parts_by_visit.entry(key).or_default();
            for (earlier_file, earlier) in earlier_parts.iter() {
                check_parts(table, [earlier, part], [earlier_file, file])?;
            }
            earlier_parts.push((file, part.to_vec()));
            if *first_file.entry(key[0]).or_insert(number) != number {
                in_several.insert(key[0]);
            }
        }
    }
    Ok(in_several.len())
}

fn check_parts(table: &TrialTable, [first, second]: [&[usize]; 2], files: [&FileRows; 2]) -> Result<(), Problem> {
    let items: HashSet<&str> = first.iter().map(|&row| table.item.get(row)).filter(|id| !id.is_empty()).collect();
    let trials: HashSet<u32> = first.iter().filter_map(|&row| table.trial[row]).collect();
    let are_parts = if trials.is_empty() {
        !items.is_empty() && second.iter().all(|&row| !items.contains(table.item.get(row)))
    } else {
        second.iter().all(|&row| table.trial[row].is_some_and(|trial| !trials.contains(&trial)))
    };
    if are_parts {
        return Ok(());
    }
    let participant = shown(table.participant.get(first[0]));
    let files = files.map(|file| file.name.clone());
    let is_copy = first.iter().map(|&row| table.get(row)).eq(second.iter().map(|&row| table.get(row)));
    Err(if is_copy { Problem::Copy { participant, files } } else { Problem::TwoFiles { participant, files } })
}

/// Each study numbers its own participants' visits, so two different visits with one number come from two studies.
pub fn check_visit_ids(table: &TrialTable) -> Result<(), Problem> {
    let Some(visit_ids) = table.conditions.get(column::ID) else { return Ok(()) };
    let Some(instances) = table.conditions.get(column::INSTANCE) else { return Ok(()) };
    let mut id_of_instance = HashMap::new();
    let mut place_of_id = HashMap::new();
    for row in (0..table.len()).filter(|&row| !visit_ids.get(row).is_empty()) {
        let person = table.participant.codes()[row];
        let id = visit_ids.codes()[row];
        if row > 0 && [person, id] == [table.participant.codes()[row - 1], visit_ids.codes()[row - 1]] {
            continue;
        }
        let participant = || shown(table.participant.get(row));
        let instance = (person, instances.codes()[row], table.replicate.codes()[row]);
        if *id_of_instance.entry(instance).or_insert(id) != id && !instances.get(row).is_empty() {
            return Err(Problem::TwoStudies(participant()));
        }
        let place = (person, table.session.codes()[row]);
        if *place_of_id.entry(id).or_insert(place) != place {
            return Err(Problem::VisitTwice(participant()));
        }
    }
    Ok(())
}
