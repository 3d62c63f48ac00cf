//! Keeps a slip in a study's name from quietly making a new, empty study.

use crate::folder::{is_study, names_in};
use crate::{Error, Result};
use std::path::Path;

/// A name that is this many letters from a study's, or fewer, may be a slip for it.
const MAX_SLIPS: usize = 2;
/// A short name may have fewer slips: one for each this many of its letters.
const LETTERS_PER_SLIP: usize = 3;
/// A backup's name ends in its date and time, so it has at least this many digits.
const DIGITS_OF_A_DATE: usize = 8;
/// How many studies a message names.
const MAX_NAMED: usize = 5;

/// Fails if whoever asks for a study at `folder`, where there is none, probably means one that exists.
pub fn check_is_meant_to_be_new(folder: &Path) -> Result<()> {
    check_holds_no_study(folder)?;
    let Some(doubt) = reason_to_doubt(folder) else { return Ok(()) };
    let folder = folder.display();
    Err(Error::Refused(format!("there is no study {folder}; {doubt} To make a new one, run [[job: init {folder}]]")))
}

/// Why `folder` looks like a slip, as the end of a sentence.
fn reason_to_doubt(folder: &Path) -> Option<String> {
    let whole_path = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
    let name = whole_path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let parent = whole_path.parent().unwrap_or(&whole_path);
    let parent_as_typed = folder.parent().unwrap_or(folder);

    let mut near = studies_in(parent);
    near.retain(|study| could_be_slip_for(&name, &study.to_lowercase()));
    if !near.is_empty() {
        return Some(format!("did you mean {}?", listed(parent_as_typed, &near)));
    }
    if !parent.is_dir() {
        let parent = parent_as_typed.display();
        return Some(format!("nor is there a folder {parent}, so check the path and that its drive is there."));
    }
    if name.chars().filter(char::is_ascii_digit).count() >= DIGITS_OF_A_DATE {
        return Some("its name is like a backup's, so check the spelling.".into());
    }
    None
}

/// A slip leaves off the end of the name, such as a backup's date, or is a few edits from it (Damerau-Levenshtein).
fn could_be_slip_for(typed: &str, study: &str) -> bool {
    let is_cut_short = study.starts_with(&format!("{typed}-"));
    let allowed_slips = MAX_SLIPS.min(typed.chars().count() / LETTERS_PER_SLIP);
    is_cut_short || strsim::damerau_levenshtein(study, typed) <= allowed_slips
}

/// Fails with the names of the studies that lie directly in a folder, such as a drive with backups.
pub fn check_holds_no_study(folder: &Path) -> Result<()> {
    let inside = studies_in(folder);
    if inside.is_empty() {
        return Ok(());
    }
    let studies = listed(folder, &inside);
    Err(Error::Refused(format!("{} is not a study, but it holds some; name one: {studies}", folder.display())))
}

/// The last by name comes first, which among backups is the newest.
fn studies_in(folder: &Path) -> Vec<String> {
    let mut names = names_in(folder).unwrap_or_default();
    names.retain(|name| is_study(&folder.join(name)));
    names.reverse();
    names
}

fn listed(folder: &Path, names: &[String]) -> String {
    let paths: Vec<String> = names.iter().take(MAX_NAMED).map(|name| folder.join(name).display().to_string()).collect();
    paths.join(" or ")
}
