//! A column as a factor: its distinct values, in order.

use super::error::Error;
use pareido_core::table::{Labels, TrialTable};
use std::cmp::Ordering;

/// `None` unless the text is a finite number.
pub fn parse_number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

#[derive(Clone, Copy, Debug)]
pub struct FactorLevel<'a> {
    pub name: &'a str,
    /// Where the name is a number.
    pub value: Option<f64>,
}

impl<'a> FactorLevel<'a> {
    fn named(name: &'a str) -> FactorLevel<'a> {
        FactorLevel { name, value: parse_number(name) }
    }

    /// Numbers ascend, and other names follow them alphabetically.
    fn order(&self, other: &FactorLevel) -> Ordering {
        match (self.value, other.value) {
            (Some(own), Some(others)) => own.partial_cmp(&others).expect("finite numbers"),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => self.name.cmp(other.name),
        }
    }

    /// `10.0` is the same level as `10`.
    fn is_same_as(&self, other: &FactorLevel) -> bool {
        self.order(other).is_eq()
    }
}

pub struct Factor<'a> {
    pub levels: Vec<FactorLevel<'a>>,
    /// Whether the order means something: the values are numbers, or the user gave it.
    pub is_ordered: bool,
    labels: &'a Labels,
    /// For each of the column's codes, its index in `levels`.
    level_by_code: Vec<Option<usize>>,
}

impl<'a> Factor<'a> {
    /// `chosen`, if not empty, picks the levels and their order. More than `limit` levels are refused.
    pub fn of(table: &'a TrialTable, column: &str, chosen: &[String], limit: usize) -> Result<Factor<'a>, Error> {
        let labels = table.labels(column).ok_or_else(|| Error::NoColumn(column.into()))?;
        let mut levels: Vec<_> = labels.levels().filter(|name| !name.is_empty()).map(FactorLevel::named).collect();
        levels.sort_by(|a, b| a.order(b));
        levels.dedup_by(|a, b| a.is_same_as(b));

        if !chosen.is_empty() {
            levels = choose(&levels, chosen, column)?;
        }
        if levels.is_empty() {
            return Err(Error::NoValues(column.into()));
        }
        if levels.len() > limit {
            return Err(Error::TooManyLevels { column: column.into(), found: levels.len(), limit });
        }

        let is_ordered = !chosen.is_empty() || levels.iter().all(|level| level.value.is_some());
        let level_by_code = labels.levels().map(|name| position_of(name, &levels)).collect();
        Ok(Factor { levels, is_ordered, labels, level_by_code })
    }

    /// The index in `levels` of a row's value. `None` if it is blank or was not chosen.
    #[inline]
    pub fn level_of(&self, row: usize) -> Option<usize> {
        self.level_by_code[self.labels.codes()[row] as usize]
    }
}

fn position_of(name: &str, levels: &[FactorLevel]) -> Option<usize> {
    let wanted = FactorLevel::named(name);
    levels.iter().position(|level| level.is_same_as(&wanted))
}

fn choose<'a>(levels: &[FactorLevel<'a>], names: &[String], column: &str) -> Result<Vec<FactorLevel<'a>>, Error> {
    let mut chosen = Vec::new();
    for name in names {
        let Some(index) = position_of(name, levels) else {
            return Err(Error::NoLevel { column: column.into(), level: name.clone() });
        };
        chosen.push(levels[index]);
    }
    Ok(chosen)
}
