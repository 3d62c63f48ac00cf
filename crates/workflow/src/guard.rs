//! Which parts of a study an output may replace. Real answers, and the pictures that they refer to, go only by erasure.

use crate::{Result, Study};
use pareido_files::{Existing, StudyPart};

/// For every output that a user names. With `force` it replaces what is there, unless that holds answers.
pub fn sparing_answers(force: bool) -> Existing {
    Existing::Guarded { force, guard: may_go }
}

/// The error is the reason to keep it. What cannot be checked is kept.
fn may_go(part: &StudyPart) -> Result<(), String> {
    match reason_to_keep(part) {
        Ok(None) => Ok(()),
        Ok(Some(reason)) => Err(reason),
        Err(error) => Err(format!("its study could not be checked for answers ({error})")),
    }
}

fn reason_to_keep(part: &StudyPart) -> Result<Option<String>> {
    let reason = match part {
        StudyPart::OwnFile => Some("it is one of a study's own files".into()),
        StudyPart::Whole { study } if Study::is_served(study) => Some(format!("{} is being served", study.display())),
        StudyPart::Whole { study } => {
            let population = Study::open_as_it_is(study)?.population()?;
            let has_real_people = population.is_some_and(|people| !people.simulated);
            has_real_people.then(|| format!("{} holds real people's records", study.display()))
        }
        StudyPart::Form { study, name } => {
            let is_used = Study::open_as_it_is(study)?.is_form_used(name)?;
            is_used.then(|| format!("people in the study have been given form {name}"))
        }
    };
    Ok(reason)
}
