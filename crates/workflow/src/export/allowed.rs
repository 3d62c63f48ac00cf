//! What may leave a study. A column is exported only if it is on a list here, or if the user names it.

use super::session_names;
use crate::{Error, Result};
use pareido_core::table::{TrialTable, column_key};
use pareido_core::visit::column;
use pareido_stimuli::form::Form;
use pareido_study::note_column;
use pareido_study::store::Circumstances;
use pareido_study::tables::TableWithVisits;
use serde::{Deserialize, Serialize};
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
/// How a user names the sessions' own names.
const SESSION_NAMES: &str = "session";

/// What is exported only on request.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Include {
    /// Notes, remarks and visit details.
    pub notes: bool,
    /// The date of each visit.
    pub dates: bool,
    /// Voided visits.
    pub voided: bool,
    /// Imported columns, by name. `session` gives imported sessions' own names.
    pub columns: Vec<String>,
}

impl Include {
    fn names(&self, column: &str) -> bool {
        self.columns.iter().any(|named| column_key(named) == column_key(column))
    }

    /// Refuses a name that is no column of the table.
    fn check_names(&self, table: &TrialTable) -> Result<()> {
        let Some(unknown) = self.columns.iter().find(|name| table.labels(name).is_none()) else { return Ok(()) };
        let known: Vec<&str> = table.conditions.keys().map(String::as_str).collect();
        Err(Error::Refused(format!("the study has no column `{unknown}` to include; it has {}", known.join(", "))))
    }
}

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
    pub fn lets_out<'a>(&self, name: &str, values: impl IntoIterator<Item = &'a str>, include: &Include) -> bool {
        if include.names(name) || (include.notes && note_column::is_note(name)) {
            return true;
        }
        if name == column::DATE {
            return include.dates;
        }
        if column::ALL.contains(&name) {
            return true;
        }
        self.names.contains(&column_key(name)) && values.into_iter().all(|value| self.is_own(value))
    }

    /// Whether Pareido could have written the value.
    fn is_own(&self, value: &str) -> bool {
        let is_built_in_face = value.strip_prefix("face-").is_some_and(|seed| u32::from_str_radix(seed, 16).is_ok());
        value.is_empty() || value.parse::<f64>().is_ok() || is_built_in_face || self.values.contains(value)
    }

    /// Takes out of the table all that may not leave, and returns the names of the imported columns among it.
    pub fn apply(&self, answers: &mut TableWithVisits, include: &Include) -> Result<Vec<String>> {
        answers.retain_conditions(|_, labels| !labels.is_blank());
        include.check_names(answers.table())?;

        let mut held_back = Vec::new();
        if !include.names(SESSION_NAMES) {
            let were_names_held_back = session_names::number_where_needed(answers, include.dates);
            if were_names_held_back {
                held_back.push(SESSION_NAMES.into());
            }
        }
        answers.retain_conditions(|name, labels| {
            let may_leave = self.lets_out(name, labels.levels(), include);
            if !may_leave && name != column::DATE {
                held_back.push(name.into());
            }
            may_leave
        });
        answers.sort_conditions(ColumnPlace::of);
        Ok(held_back)
    }
}

/// Where a condition stands in an export, so that the order does not depend on how the answers came into the study.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ColumnPlace {
    /// These keep their order.
    OfPicture,
    /// By its place in [`column::ALL`].
    OfVisit(usize),
    /// By its place in [`Circumstances::COLUMNS`].
    Circumstance(usize),
    /// By its name.
    Note(String),
}

impl ColumnPlace {
    fn of(name: &str) -> ColumnPlace {
        let place_in = |names: &[&str]| names.iter().position(|known| *known == name);
        if let Some(place) = place_in(&column::ALL) {
            ColumnPlace::OfVisit(place)
        } else if let Some(place) = place_in(&Circumstances::COLUMNS) {
            ColumnPlace::Circumstance(place)
        } else if note_column::is_note(name) {
            ColumnPlace::Note(name.into())
        } else {
            ColumnPlace::OfPicture
        }
    }
}
