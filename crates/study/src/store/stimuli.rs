//! What was shown. The store keeps its own record, so that answers outlive a form that is moved or replaced.

use super::answers::StoredAnswer;
use super::columns::{RowReader, single};
use super::db::Db;
use super::error::{Error, Result};
use indexmap::IndexMap;
use pareido_core::geometry::Ellipse;
use pareido_core::manifest::{Item, Regions, Truth};
use pareido_core::scoring::Outcome;
use rusqlite::Row;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// An item of a form, or the little that an imported row says of one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stimulus {
    pub id: String,
    pub truth: Option<Truth>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub practice: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub file: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub sha256: String,
    #[serde(skip_serializing_if = "Regions::is_empty")]
    pub regions: Regions,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mask: Option<String>,
    pub conditions: IndexMap<String, String>,
    /// The id of the participant whose pattern it holds. It has a column of its own,
    /// so that a corrected or erased id can be found.
    #[serde(skip)]
    pub pattern_of: String,
}

impl From<&Item> for Stimulus {
    fn from(item: &Item) -> Stimulus {
        let Item { id, file, sha256, truth, practice, regions, mask, pattern_of, conditions } = item.clone();
        let pattern_of = pattern_of.unwrap_or_default();
        Stimulus { id, truth: Some(truth), practice, file, sha256, regions, mask, conditions, pattern_of }
    }
}

impl Stimulus {
    /// Where the planted faces are.
    pub fn faces(&self) -> &[Ellipse] {
        self.truth.map_or(&[], |truth| self.regions.faces(truth))
    }

    /// `None` for a missing answer or an unknown truth.
    pub fn outcome(&self, answer: &StoredAnswer) -> Option<Outcome> {
        Outcome::of(self.truth?, answer.response, answer.score.located)
    }
}

fn read(row: &Row) -> Result<Stimulus> {
    let mut columns = RowReader::of(row);
    let item = columns.json()?;
    Ok(Stimulus { pattern_of: columns.value()?, ..item })
}

impl Db<'_> {
    /// The key of a stimulus, which is added if it is new.
    pub fn stimulus_key(&self, stimulus: &Stimulus) -> Result<i64> {
        let values = [&serde_json::to_string(stimulus)?, &stimulus.pattern_of];
        match self.one("SELECT key FROM stimuli WHERE item = ? AND pattern_of = ?", values, single)? {
            Some(key) => Ok(key),
            None => self.insert("INSERT INTO stimuli (item, pattern_of) VALUES (?, ?)", values),
        }
    }

    /// As [`Db::stimulus`], but one that is in `cache` is not read again.
    pub(super) fn stimulus_among<'a>(&self, cache: &'a mut HashMap<i64, Stimulus>, key: i64) -> Result<&'a Stimulus> {
        Ok(match cache.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(self.stimulus(key)?),
        })
    }

    pub fn stimulus(&self, key: i64) -> Result<Stimulus> {
        let found = self.one("SELECT item, pattern_of FROM stimuli WHERE key = ?", [key], read)?;
        found.ok_or_else(|| Error::Damaged(format!("stimulus {key} is missing")))
    }
}
