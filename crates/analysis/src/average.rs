//! Means of values that come one at a time.

use std::ops::{AddAssign, Div};

/// The sum and the number of the values so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunningMean<T = f64> {
    pub sum: T,
    pub count: T,
}

impl<T: Copy + From<u8> + AddAssign + Div<Output = T>> RunningMean<T> {
    #[inline]
    pub fn add(&mut self, value: T) {
        self.sum += value;
        self.count += T::from(1);
    }

    /// NaN if there are no values.
    #[inline]
    pub fn mean(self) -> T {
        self.sum / self.count
    }
}

impl RunningMean {
    #[inline]
    pub fn of(values: impl IntoIterator<Item = f64>) -> RunningMean {
        let mut running = RunningMean::default();
        for value in values {
            running.add(value);
        }
        running
    }

    /// A missing value changes nothing.
    #[inline]
    pub fn add_present(&mut self, value: Option<f64>) {
        self.sum += value.unwrap_or(0.0);
        self.count += f64::from(value.is_some());
    }

    /// `None` if there are no values.
    #[inline]
    pub fn checked_mean(self) -> Option<f64> {
        (self.count > 0.0).then(|| self.mean())
    }
}

/// Zero if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    RunningMean::of(values).checked_mean().unwrap_or(0.0)
}
