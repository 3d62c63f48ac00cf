//! Puts a column's values in order.

use super::Error;
use pareido_core::table::{Labels, TrialTable};

#[derive(Clone, Copy, Debug)]
pub struct Level<'a> {
    pub name: &'a str,
    pub value: Option<f64>,
}

pub struct Levels<'a> {
    pub all: Vec<Level<'a>>,
    /// Whether the order means something: the values are numbers, or the user gave it.
    pub is_ordered: bool,
    labels: &'a Labels,
    /// For each of the column's codes.
    indices: Vec<Option<usize>>,
}

pub fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

impl<'a> Levels<'a> {
    /// Numbers ascend, and `10.0` is `10`; names follow them alphabetically. `chosen`, if not empty, picks and orders.
    pub fn of(table: &'a TrialTable, column: &str, chosen: &[String], limit: usize) -> Result<Levels<'a>, Error> {
        let labels = table.labels(column).ok_or_else(|| Error::NoColumn(column.into()))?;
        let level = |name| Level { name, value: number(name) };
        let order = |a: &Level, b: &Level| match (a.value, b.value) {
            (Some(a), Some(b)) => (a + 0.0).total_cmp(&(b + 0.0)),
            _ => (a.value.is_none(), a.name).cmp(&(b.value.is_none(), b.name)),
        };
        let mut all: Vec<_> = labels.levels().filter(|name| !name.is_empty()).map(level).collect();
        all.sort_by(order);
        all.dedup_by(|a, b| order(a, b).is_eq());
        if !chosen.is_empty() {
            let find = |name: &String| {
                let found = all.iter().find(|known| order(known, &Level { name, value: number(name) }).is_eq());
                found.copied().ok_or_else(|| Error::NoLevel { column: column.into(), level: name.clone() })
            };
            all = chosen.iter().map(find).collect::<Result<_, _>>()?;
        }
        if all.is_empty() {
            return Err(Error::NoValues(column.into()));
        } else if all.len() > limit {
            return Err(Error::TooManyLevels { column: column.into(), found: all.len(), limit });
        }
        let indices = labels.levels().map(level).map(|this| all.iter().position(|known| order(known, &this).is_eq()));
        let is_ordered = !chosen.is_empty() || all.iter().all(|level| level.value.is_some());
        Ok(Levels { indices: indices.collect(), is_ordered, labels, all })
    }

    #[inline]
    pub fn index_of(&self, row: usize) -> Option<usize> {
        self.indices[self.labels.codes()[row] as usize]
    }
}
