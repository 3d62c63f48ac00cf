//! The visit details whose meaning is known, and the numbers that each can be.

use crate::{Error, Result};
use pareido_core::names;

/// Each detail's name and its highest value, and the reason with which any other is declined.
const NUMBERS: [(&str, f64, &str); 4] =
    [("age", 120.0, "age"), ("education_years", 40.0, "education"), ("moca", 30.0, "moca"), ("mmse", 30.0, "mmse")];

/// A detail as it is to be stored. Only what is being typed comes here: what was stored earlier stays as it is.
pub fn checked(name: &str, typed: &str) -> Result<String> {
    let known = NUMBERS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name));
    let Some(&(_, highest, reason)) = known.filter(|_| !typed.trim().is_empty()) else {
        return Ok(typed.trim().into());
    };
    let number = names::tidy(typed).replace(',', ".");
    if number.parse().is_ok_and(|number: f64| (0.0..=highest).contains(&number)) {
        Ok(number)
    } else {
        Err(Error::declined(reason, typed))
    }
}
