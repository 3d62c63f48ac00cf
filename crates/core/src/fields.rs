//! How a message names a field of a request, or another job, without knowing who will read it.
//!
//! | A library writes | The command line says |
//! |---|---|
//! | `[[max_items]]` | `--max-items` |
//! | `[[date_order: dmy]]` | `--date-order dmy` |
//! | `[[job: gan train]]` | `` `pareido gan train` `` |
//!
//! Each interface passes a message through [`reword`] before it shows it.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// What stands between double brackets in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention<'a> {
    /// A field of the request, and perhaps a value to give it.
    Field { name: &'a str, value: Option<&'a str> },
    /// Another job, and perhaps what to give it.
    Job(&'a str),
}

impl Mention<'_> {
    /// `None` for other text in brackets, which may be a user's own.
    fn parse(text: &str) -> Option<Mention<'_>> {
        let (name, value) = match text.split_once(": ") {
            Some((name, value)) => (name, Some(value)),
            None => (text, None),
        };
        let is_name = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_');
        match (name, value) {
            ("job", Some(job)) => Some(Mention::Job(job)),
            _ if is_name => Some(Mention::Field { name, value }),
            _ => None,
        }
    }
}

/// The message with each mention as `say` words it. One that `say` does not know is left as it is.
pub fn reword(message: &str, mut say: impl FnMut(Mention) -> Option<String>) -> String {
    let mut reworded = String::new();
    let mut rest = message;
    while let Some((before, after_opening)) = rest.split_once("[[") {
        reworded.push_str(before);
        let said = after_opening.split_once("]]").and_then(|(inside, after)| {
            let words = say(Mention::parse(inside)?)?;
            Some((words, after))
        });
        let (words, after) = said.unwrap_or(("[[".into(), after_opening));
        reworded.push_str(&words);
        rest = after;
    }
    reworded + rest
}

/// The message as a program that fills in requests would say it, with each name in backticks.
pub fn in_plain_words(message: &str) -> String {
    reword(message, |mention| {
        Some(match mention {
            Mention::Field { name, value: None } => format!("`{name}`"),
            Mention::Field { name, value: Some(value) } => format!("`{name}` {value}"),
            Mention::Job(job) => format!("`{job}`"),
        })
    })
}

/// A field's value is not among those that it may take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("[[{field}]] must be from {least} to {most}, not {value}")]
pub struct OutOfRange {
    pub field: &'static str,
    pub value: String,
    pub least: String,
    pub most: String,
}

/// Refuses a value outside its range, NaN included.
pub fn check_range<T>(field: &'static str, value: T, range: RangeInclusive<T>) -> Result<(), OutOfRange>
where
    T: PartialOrd + Display,
{
    if range.contains(&value) {
        return Ok(());
    }
    Err(OutOfRange { field, value: value.to_string(), least: range.start().to_string(), most: range.end().to_string() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_are_reworded_and_other_brackets_are_kept() {
        let message = "[[1, 2]] and [[ are not dates; give [[date_order: dmy]] or [[force]], or run [[job: gan train]]";
        let expected = "[[1, 2]] and [[ are not dates; give `date_order` dmy or `force`, or run `gan train`";
        assert_eq!(in_plain_words(message), expected);
        assert_eq!(reword(message, |_| None), message);
    }

    #[test]
    fn a_value_out_of_range_is_refused_with_its_field() {
        assert_eq!(check_range("power", 1.0, 0.0..=1.0), Ok(()));
        let refusal = check_range("power", f64::NAN, 0.0..=1.0).unwrap_err();
        assert_eq!(refusal.to_string(), "[[power]] must be from 0 to 1, not NaN");
    }
}
