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

/// A table holds each person's sessions from first to latest. Numbers and ISO dates give that order, whatever the
/// order of the rows; other names are taken in the order in which they come.
fn order_sessions(table: &mut TrialTable) {
    let time_of = |session: &str| {
        let day = || Some(session.parse::<jiff::civil::Date>().ok()?.strftime("%Y%m%d").to_string());
        session.parse::<f64>().ok().or_else(|| day()?.parse().ok())
    };
    let Some(times) = table.session.levels().map(time_of).collect::<Option<Vec<f64>>>() else { return };
    let (people, sessions) = (table.participant.codes(), table.session.codes());
    let mut latest = vec![f64::MIN; table.participant.levels().len()];
    let in_order = people.iter().zip(sessions).all(|(&person, &session)| {
        std::mem::replace(&mut latest[person as usize], times[session as usize]) <= times[session as usize]
    });
    if !in_order {
        let mut rows: Vec<usize> = (0..table.len()).collect();
        rows.sort_by(|&a, &b| {
            people[a].cmp(&people[b]).then(times[sessions[a] as usize].total_cmp(&times[sessions[b] as usize]))
        });
        *table = table.select(rows);
    }
}

/// Two ids that differ only in case or leading zeros, as when a spreadsheet has turned `007` into `7`.
fn look_alikes(ids: &Labels) -> Option<(&str, &str)> {
    let mut seen = HashMap::new();
    let mut named = ids.levels().filter(|id| !id.is_empty());
    named.find_map(|id| Some((seen.insert(id.trim_start_matches('0').to_lowercase(), id)?, id)))
}
