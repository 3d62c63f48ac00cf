//! How values are written in a table.

use crate::page::decimal;
use pareido_analysis::estimate::{Defined, Estimate};

/// A cell's text, or the reason why its value is undefined. A value that does not apply has an empty text.
pub type TableCell = Defined<String>;

pub const BLANK: TableCell = Ok(String::new());

/// It may be a user's own, so control characters become spaces.
pub fn text(value: impl ToString) -> TableCell {
    Ok(value.to_string().replace(char::is_control, " "))
}

/// Blank where there is no value.
pub fn optional<T>(value: Option<T>, write: impl Fn(T) -> String) -> TableCell {
    value.map_or(BLANK, |value| Ok(write(value)))
}

/// A result of a test, or the reason why the test is `undefined`.
pub fn test_result(value: Option<f64>, undefined: Option<&'static str>, write: fn(f64) -> String) -> TableCell {
    value.map(write).ok_or(undefined.unwrap_or_default())
}

/// With a decimal place only if it is not whole.
pub fn count(value: f64) -> String {
    let places = if value.fract() == 0.0 { 0 } else { 1 };
    decimal(value, places)
}

pub fn one_place(value: f64) -> String {
    decimal(value, 1)
}

/// Two decimal places, or none for a number as large as a time in milliseconds.
pub fn two_places(value: f64) -> String {
    let places = if value.abs() < 100.0 { 2 } else { 0 };
    decimal(value, places)
}

pub fn p_value(p: f64) -> String {
    if p < 0.0001 { "<0.0001".into() } else { decimal(p, 4) }
}

/// Such as `0.52 [0.31, open]`, where an open end is an infinite one.
pub fn with_interval(value: f64, interval: Option<[f64; 2]>) -> String {
    let value = two_places(value);
    let Some(ends) = interval else { return value };
    let [low, high] = ends.map(|end| if end.is_finite() { two_places(end) } else { "open".into() });
    format!("{value} [{low}, {high}]")
}

pub fn estimate(estimate: Estimate) -> String {
    with_interval(estimate.value, Some(estimate.interval()))
}
