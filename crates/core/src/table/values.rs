//! Columns that take only values that have passed their rule. Each reads as a plain slice.

use super::rules::CheckedMark;
use crate::geometry::Mark;
use std::marker::PhantomData;
use std::ops::Deref;

/// A column of numbers, each of which is missing or was a `T`.
#[derive(Clone, Debug, PartialEq)]
pub struct Numbers<T> {
    values: Vec<Option<f64>>,
    rule: PhantomData<T>,
}

impl<T: Into<f64>> Numbers<T> {
    #[inline]
    pub fn push(&mut self, value: Option<T>) {
        self.values.push(value.map(T::into));
    }

    pub fn reserve(&mut self, rows: usize) {
        self.values.reserve(rows);
    }

    /// A column of these rows, in this order.
    pub(super) fn select(&self, rows: &[usize]) -> Numbers<T> {
        Numbers { values: rows.iter().map(|&row| self.values[row]).collect(), rule: PhantomData }
    }
}

impl<T> Default for Numbers<T> {
    fn default() -> Numbers<T> {
        Numbers { values: Vec::new(), rule: PhantomData }
    }
}

impl<T> Deref for Numbers<T> {
    type Target = [Option<f64>];

    #[inline]
    fn deref(&self) -> &[Option<f64>] {
        &self.values
    }
}

impl<'a, T> IntoIterator for &'a Numbers<T> {
    type Item = &'a Option<f64>;
    type IntoIter = std::slice::Iter<'a, Option<f64>>;

    fn into_iter(self) -> Self::IntoIter {
        self.values.iter()
    }
}

/// A table's marks, each as `(row, mark)`, in row order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks(Vec<(usize, Mark)>);

impl Marks {
    /// Adds a mark after the row's others. It is quickest to add marks in row order.
    pub fn add(&mut self, row: usize, mark: CheckedMark) {
        let place = match self.0.last() {
            Some(&(last_row, _)) if last_row > row => self.0.partition_point(|&(marked, _)| marked <= row),
            _ => self.0.len(),
        };
        self.0.insert(place, (row, mark.into()));
    }

    pub(super) fn of_row(&self, row: usize) -> impl Iterator<Item = &Mark> {
        let first = self.0.partition_point(|&(marked, _)| marked < row);
        self.0[first..].iter().take_while(move |(marked, _)| *marked == row).map(|(_, mark)| mark)
    }

    /// The marks of a table of these rows, in this order.
    pub(super) fn select(&self, rows: &[usize]) -> Marks {
        let mut chosen = Vec::new();
        for (new_row, &row) in rows.iter().enumerate() {
            chosen.extend(self.of_row(row).map(|&mark| (new_row, mark)));
        }
        Marks(chosen)
    }
}

impl Deref for Marks {
    type Target = [(usize, Mark)];

    #[inline]
    fn deref(&self) -> &[(usize, Mark)] {
        &self.0
    }
}

impl<'a> IntoIterator for &'a Marks {
    type Item = &'a (usize, Mark);
    type IntoIter = std::slice::Iter<'a, (usize, Mark)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
