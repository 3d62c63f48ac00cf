//! Cleans each distinct text once, and checks what only a whole table can show.

use super::cells::is_missing;
use super::error::{Problem, shown};
use super::rows::labels_of;
use super::{Loaded, Reading, write};
use pareido_core::table::{Labels, TrialTable};
use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

pub fn tidy(loaded: &mut Loaded, reading: &Reading) -> Result<(), Problem> {
    let Loaded { table, notes, .. } = loaded;
    if table.is_empty() {
        return Err(if reading.filters.is_empty() { Problem::Empty } else { Problem::NoMatch });
    }
    let [participant, item, others @ ..] = labels_of(table);
    [participant, item].into_iter().for_each(|ids| ids.rename(as_typed));
    others.into_iter().for_each(|labels| labels.rename(|text| or_missing(as_typed(text))));
    for labels in table.conditions.values_mut() {
        labels.rename(|text| with_decimal_point(or_missing(as_typed(text))));
    }
    let mut spellings = HashMap::new();
    table.group.rename(|group| spellings.entry(group.to_lowercase()).or_insert_with(|| group.to_owned()).clone());

    check_groups(table)?;
    order_sessions(table);
    for (name, ids) in [("participants", &table.participant), ("items", &table.item)] {
        if let Some((first, second)) = look_alikes(ids) {
            let (first, second) = (shown(first), shown(second));
            notes.push(format!("`{first}` and `{second}` are taken as two {name}; if they are one, spell them alike."));
        }
    }
    Ok(())
}

/// macOS stores an accent apart from its letter, text from a web page has no-break spaces, and our own exports guard
/// text that looks like a formula.
fn as_typed(text: &str) -> String {
    let text = write::unguarded(text);
    if text.is_ascii() { text.into() } else { text.replace('\u{a0}', " ").nfc().collect() }
}

/// `None` is a likely level of a condition, so here it is not a missing value.
fn or_missing(text: String) -> String {
    if is_missing(&text) && text != "None" { String::new() } else { text }
}

fn with_decimal_point(text: String) -> String {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let parts = text.trim_start_matches('-').split_once(',');
    if parts.is_some_and(|(whole, fraction)| is_digits(whole) && is_digits(fraction)) {
        text.replace(',', ".")
    } else {
        text
    }
}

fn check_groups(table: &TrialTable) -> Result<(), Problem> {
    let mut groups = vec![None; table.participant.levels().len()];
    for (&person, &group) in table.participant.codes().iter().zip(table.group.codes()) {
        let known = &mut groups[person as usize];
        if *known != Some(group)
            && !table.group.level(group).is_empty()
            && let Some(first) = known.replace(group)
        {
            let [first, second] = [first, group].map(|group| shown(table.group.level(group)));
            return Err(Problem::TwoGroups { participant: shown(table.participant.level(person)), first, second });
        }
    }
    Ok(())
}

/// A table holds each person's sessions from first to latest. ISO dates, or numbers after the same word, give that
/// order whatever the order of the rows. A person with other names keeps the order in which they come.
fn order_sessions(table: &mut TrialTable) {
    let times: Vec<_> = table.session.levels().map(time_of).collect();
    let (people, sessions) = (table.participant.codes(), table.session.codes());
    let time = |row: usize| times[sessions[row] as usize];
    let count = table.participant.levels().len();
    let (mut latest, mut sortable, mut in_order) = (vec![None; count], vec![true; count], vec![true; count]);
    for (row, person) in people.iter().map(|&person| person as usize).enumerate() {
        let (before, now) = (latest[person].replace(row).map(time), time(row));
        sortable[person] &= now.is_some_and(|now| before.flatten().is_none_or(|before| before.0 == now.0));
        in_order[person] &= before.is_none_or(|before| before <= now);
    }
    if sortable.iter().zip(in_order).any(|(&sortable, in_order)| sortable && !in_order) {
        let key = |row: usize| (people[row], time(row).filter(|_| sortable[people[row] as usize]));
        let mut rows: Vec<usize> = (0..table.len()).collect();
        rows.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).expect("times are finite"));
        *table = table.select(rows);
    }
}

/// A session's name as the word before its one number, that number, and what follows: `visit 2b`.
fn time_of(session: &str) -> Option<(&str, f64, &str)> {
    let day = || session.parse::<jiff::civil::Date>().ok()?.strftime("%Y%m%d").to_string().parse().ok();
    let whole = session.parse::<f64>().ok().or_else(day).map(|number| ("", number, ""));
    let within = || {
        let digit = |letter: char| letter.is_ascii_digit();
        let (start, end) = (session.find(digit)?, session.rfind(digit)? + 1);
        Some((&session[..start], session[start..end].parse().ok()?, &session[end..]))
    };
    whole.or_else(within).filter(|time| time.1.is_finite())
}

/// Two ids that differ only in case or leading zeros, as when a spreadsheet has turned `007` into `7`.
fn look_alikes(ids: &Labels) -> Option<(&str, &str)> {
    let mut seen = HashMap::new();
    let mut named = ids.levels().filter(|id| !id.is_empty());
    named.find_map(|id| Some((seen.insert(id.trim_start_matches('0').to_lowercase(), id)?, id)))
}
