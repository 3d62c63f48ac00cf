//! What may leave a study. A column is exported only if it is on a list here, or if the user names it.

use super::Include;
use crate::{Error, Result};
use pareido_core::names;
use pareido_core::table::{Labels, TrialTable, column_key};
use pareido_core::visit::{Status, column};
use pareido_stimuli::form::Form;
use pareido_study::dates::{self, NameOrder};
use pareido_study::note_column;
use pareido_study::store::{Circumstances, Contents};
use std::collections::HashSet;

/// The conditions that Pareido's generators write. Those of the study's own forms may leave too.
const OF_PICTURES: [&str; 11] = [
    "power",
    "lambda",
    "lure_power",
    "source",
    "kind",
    "preprocess",
    "features",
    "control",
    "anchor",
    "content",
    "training_seed",
];
/// The words that Pareido writes in those columns and in the circumstances. Another tool's `source` may hold a name.
const OWN_WORDS: &str = "noise blend gan import emulation shade blur kept removed none scrambled inverted face scene \
    blank pattern touch mouse pen key";
/// A session's name may leave if it is one of these words, a number of up to three digits, or both.
const SESSION_WORDS: &str = "visit session ses v t time block run wave part phase day week month year \
    pre post baseline followup test retest voided";
const MAX_SESSION_DIGITS: usize = 3;
/// How a user names the sessions' own names.
pub const SESSION_NAMES: &str = "session";

/// The conditions that may always leave.
pub struct Allowed {
    names: HashSet<String>,
    /// Other than numbers.
    values: HashSet<String>,
}

impl Allowed {
    pub fn new(forms: &[Form]) -> Allowed {
        let mut allowed = Allowed {
            names: OF_PICTURES.iter().chain(&Circumstances::COLUMNS).map(|&name| name.into()).collect(),
            values: OWN_WORDS.split(' ').map(String::from).collect(),
        };
        for item in forms.iter().flat_map(|form| &form.manifest.items) {
            for (name, value) in &item.conditions {
                allowed.names.insert(column_key(name));
                allowed.values.insert(value.clone());
            }
        }
        allowed
    }

    /// Whether a column with these values may leave.
    pub fn lets_out<'a>(&self, name: &str, mut values: impl Iterator<Item = &'a str>, include: &Include) -> bool {
        if include.names(name) || include.notes && note_column::is_note(name) {
            true
        } else if column::ALL.contains(&name) {
            include.dates || name != column::DATE
        } else {
            self.names.contains(&column_key(name)) && values.all(|value| self.is_own(value))
        }
    }

    fn is_own(&self, value: &str) -> bool {
        let is_built_in_face = value.strip_prefix("face-").is_some_and(|seed| u32::from_str_radix(seed, 16).is_ok());
        value.is_empty() || value.parse::<f64>().is_ok() || is_built_in_face || self.values.contains(value)
    }

    /// Takes out of the table all that may not leave, and returns the names of the imported columns among it.
    pub fn apply(&self, contents: &mut Contents, include: &Include) -> Result<Vec<String>> {
        contents.table.conditions.retain(|_, labels| !labels.is_blank());
        check_names(&contents.table, include)?;
        let mut held_back = Vec::new();
        if !include.names(SESSION_NAMES) && number_sessions(contents, include) {
            held_back.push(SESSION_NAMES.into());
        }
        contents.table.conditions.retain(|name, labels| {
            let may_leave = self.lets_out(name, labels.levels(), include);
            if !may_leave && name != column::DATE {
                held_back.push(name.clone());
            }
            may_leave
        });
        contents.table.conditions.sort_by_cached_key(|name, _| place_of(name));
        Ok(held_back)
    }
}

impl Include {
    fn names(&self, column: &str) -> bool {
        self.columns.iter().any(|named| column_key(named) == column_key(column))
    }
}

fn check_names(table: &TrialTable, include: &Include) -> Result<()> {
    let Some(unknown) = include.columns.iter().find(|name| table.labels(name).is_none()) else { return Ok(()) };
    let known: Vec<&str> = table.conditions.keys().map(String::as_str).collect();
    Err(Error::Refused(format!("the study has no column `{unknown}` to include; it has {}", known.join(", "))))
}

/// The pictures' conditions come first, then the visit, the circumstances and the notes, so that the order of the
/// columns does not depend on how the answers came into the study.
fn place_of(name: &str) -> (usize, String) {
    match column::ALL.iter().chain(&Circumstances::COLUMNS).position(|known| *known == name) {
        Some(place) => (1 + place, String::new()),
        None if note_column::is_note(name) => (usize::MAX, name.into()),
        None => (0, String::new()),
    }
}

/// Numbers the visits of everyone whose visits' names may not leave, or would give another order than their dates.
/// Returns whether any name was held back.
fn number_sessions(contents: &mut Contents, include: &Include) -> bool {
    let table = &mut contents.table;
    let mut sessions = Labels::default();
    let mut is_any_held_back = false;
    for own in contents.visits.chunk_by(|a, b| a.0.session.participant == b.0.session.participant) {
        let counted = own.iter().filter(|(visit, _)| visit.status != Status::Voided);
        let names: indexmap::IndexSet<&str> = counted.map(|(_, rows)| table.session.get(rows.start)).collect();
        let is_private = !names.iter().all(|name| is_plain(name) || include.dates && is_only_a_date(name));
        let implied = dates::order_of(&Vec::from_iter(names.iter().copied()));
        let dates_tell = include.dates && own.iter().all(|(visit, _)| visit.session.date.is_some());
        let misleads = !dates_tell && matches!(implied, NameOrder::Known(order) if !order.is_sorted());
        is_any_held_back |= is_private;
        for (_, rows) in own {
            let name = table.session.get(rows.start);
            match names.get_index_of(name).filter(|_| is_private || misleads) {
                Some(index) => sessions.fill_to(rows.end, &(index + 1).to_string()),
                None => sessions.fill_to(rows.end, name),
            }
        }
    }
    table.session = sessions;
    is_any_held_back
}

fn is_plain(session: &str) -> bool {
    let name = names::folded(session);
    let word = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let digits = name.len() - word.len();
    let word = word.replace([' ', '-', '_'], "");
    digits <= MAX_SESSION_DIGITS && (word.is_empty() || SESSION_WORDS.split(' ').any(|known| known == word))
}

/// A date with no word beside it but its month.
fn is_only_a_date(session: &str) -> bool {
    let words = session.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.chars().count() > 1);
    dates::is_date(session) && words.filter(|word| dates::named_month(&word.to_lowercase()).is_none()).count() == 0
}
