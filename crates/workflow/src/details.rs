//! The visit details whose meaning is known, and the numbers that each can be.

use crate::{Declined, Result};
use pareido_core::names;

#[derive(Clone, Copy)]
enum NumericDetail {
    Age,
    EducationYears,
    /// The Montreal Cognitive Assessment.
    Moca,
    /// The Mini-Mental State Examination.
    Mmse,
}

impl NumericDetail {
    fn named(name: &str) -> Option<NumericDetail> {
        match name.to_ascii_lowercase().as_str() {
            "age" => Some(NumericDetail::Age),
            "education_years" => Some(NumericDetail::EducationYears),
            "moca" => Some(NumericDetail::Moca),
            "mmse" => Some(NumericDetail::Mmse),
            _ => None,
        }
    }

    fn highest(self) -> f64 {
        match self {
            NumericDetail::Age => 120.0,
            NumericDetail::EducationYears => 40.0,
            NumericDetail::Moca | NumericDetail::Mmse => 30.0,
        }
    }

    fn refusal(self, typed: String) -> Declined {
        match self {
            NumericDetail::Age => Declined::BadAge { typed },
            NumericDetail::EducationYears => Declined::BadEducation { typed },
            NumericDetail::Moca => Declined::BadMoca { typed },
            NumericDetail::Mmse => Declined::BadMmse { typed },
        }
    }
}

/// A detail as it is to be stored. Only what is being typed comes here: what was stored earlier stays as it is.
pub fn checked(name: &str, typed: &str) -> Result<String> {
    if typed.trim().is_empty() {
        return Ok(String::new());
    }
    let Some(detail) = NumericDetail::named(name) else { return Ok(typed.trim().into()) };

    let number = names::tidy(typed).replace(',', ".");
    let is_in_range = number.parse().is_ok_and(|number: f64| (0.0..=detail.highest()).contains(&number));
    if !is_in_range {
        return Err(detail.refusal(typed.into()).into());
    }
    Ok(number)
}
