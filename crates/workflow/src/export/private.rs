//! Puts notes and dates into an export, or keeps them out, and adds how each answer on a screen came about.

use super::{Include, visits};
use crate::study::Contents;
use crate::{Result, Study};
use pareido_core::table::{Labels, TrialTable, column_key};
use pareido_study::store::Source;
use std::collections::HashMap;

const NOTE_WORDS: [&str; 6] = ["note", "notes", "comment", "comments", "remark", "remarks"];
const DATE_WORDS: [&str; 6] = ["date", "datetime", "timestamp", "dob", "birth", "birthday"];

/// Changes the table's conditions, and returns the names of those that it took out.
pub fn apply(study: &Study, contents: &mut Contents, include: Include) -> Result<Vec<String>> {
    let mut left_out = Vec::new();
    contents.table.conditions.retain(|name, labels| {
        let has_word = |words: &[&str]| column_key(name).split('_').any(|word| words.contains(&word));
        let is_date = has_word(&DATE_WORDS) || labels.levels().any(starts_with_date);
        let is_private = !include.notes && has_word(&NOTE_WORDS) || !include.dates && is_date;
        left_out.extend(is_private.then(|| name.clone()));
        !is_private
    });
    let mut added: Vec<(String, Labels)> = Vec::new();
    let mut set = |name: &str, row: usize, text: &str| {
        if !text.is_empty() {
            let index = added.iter().position(|(known, _)| known == name).unwrap_or(added.len());
            added.resize_with(added.len().max(index + 1), || (name.into(), Labels::default()));
            added[index].1.pad_to(row);
            added[index].1.push(text);
        }
    };
    let notes: HashMap<_, _> = contents.participants.iter().map(|person| (Some(person.key), &*person.notes)).collect();
    for (session, rows) in visits(contents) {
        if session.source == Source::Screen {
            let answers = study.store.read(|db| db.answers_in_full(session.key))?;
            let how: HashMap<_, _> = answers.into_iter().map(|answer| (answer.trial, answer.circumstances)).collect();
            for row in rows.clone() {
                let columns = how.get(&contents.table.trial[row]).into_iter().flatten().flat_map(|how| how.columns());
                columns.for_each(|(name, text)| set(name, row, &text));
            }
        }
        if let Some(date) = session.date().filter(|_| include.dates) {
            rows.clone().for_each(|row| set("visit_date", row, &date));
        }
        if include.notes {
            let remarks: HashMap<_, _> = study.visit(session.key)?.remarks.into_iter().collect();
            for row in rows {
                set("participant_notes", row, notes[&session.participant]);
                set("visit_notes", row, &session.notes);
                set("stop_reason_note", row, &session.stop_reason);
                session.details.iter().for_each(|(name, value)| set(&format!("visit_note_{name}"), row, value));
                set(
                    "remark",
                    row,
                    contents.table.trial[row].and_then(|trial| remarks.get(&trial)).map_or("", |text| text),
                );
            }
        }
    }
    let table = &mut contents.table;
    for (name, new) in added {
        // Sessions imported from an earlier export have theirs already.
        let (mut merged, mut new, old) = (Labels::default(), new, table.conditions.get(&name));
        new.pad_to(table.len());
        (0..table.len()).for_each(|row| merged.push(old.filter(|_| new.get(row).is_empty()).unwrap_or(&new).get(row)));
        table.conditions.insert(name, merged);
    }
    if !include.dates && table.session.levels().any(starts_with_date) {
        number_sessions(table);
    }
    Ok(left_out)
}

/// As `2027-01-31`, which is how jsPsych, PsychoPy and workbooks give dates.
fn starts_with_date(text: &str) -> bool {
    let shape = text.bytes().take(10).map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    shape.eq(*b"0000-00-00")
}

/// Names each person's sessions 1, 2 and so on.
fn number_sessions(table: &mut TrialTable) {
    let (mut seen, mut numbers) = (vec![Vec::new(); table.participant.levels().len()], Labels::default());
    for (&person, &session) in table.participant.codes().iter().zip(table.session.codes()) {
        let seen = &mut seen[person as usize];
        let index = seen.iter().rposition(|&known| known == session).unwrap_or(seen.len());
        seen.resize(seen.len().max(index + 1), session);
        numbers.push(&(index + 1).to_string());
    }
    table.session = numbers;
}
