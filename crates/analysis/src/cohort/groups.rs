//! The two sides of every comparison: the positive group, and everyone else.

use serde::{Deserialize, Serialize};

/// A value for each side. It is stored as `[others, positive]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[T; 2]", into = "[T; 2]", bound(serialize = "T: Clone + Serialize"))]
pub struct ByGroup<T> {
    pub others: T,
    pub positive: T,
}

impl<T> ByGroup<T> {
    /// From a function of whether the side is the positive one.
    pub fn from_fn(mut value: impl FnMut(bool) -> T) -> ByGroup<T> {
        ByGroup { others: value(false), positive: value(true) }
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> ByGroup<U> {
        ByGroup { others: change(self.others), positive: change(self.positive) }
    }

    #[inline]
    pub fn side(&self, is_positive: bool) -> &T {
        if is_positive { &self.positive } else { &self.others }
    }

    #[inline]
    pub fn side_mut(&mut self, is_positive: bool) -> &mut T {
        if is_positive { &mut self.positive } else { &mut self.others }
    }
}

impl ByGroup<usize> {
    /// How many people are on each side, from whether each is positive.
    pub fn count(labels: impl IntoIterator<Item = bool>) -> ByGroup<usize> {
        let mut sizes = ByGroup::default();
        for is_positive in labels {
            *sizes.side_mut(is_positive) += 1;
        }
        sizes
    }
}

impl<T> From<[T; 2]> for ByGroup<T> {
    fn from([others, positive]: [T; 2]) -> ByGroup<T> {
        ByGroup { others, positive }
    }
}

impl<T> From<ByGroup<T>> for [T; 2] {
    fn from(sides: ByGroup<T>) -> [T; 2] {
        [sides.others, sides.positive]
    }
}

/// Something known of one person, such as their evidence, with the side that they are really on.
#[derive(Clone, Copy, Debug)]
pub struct Labelled<T> {
    pub value: T,
    pub is_positive: bool,
}
