//! Keeps a slip in a study's name from quietly making a new, empty study.

use crate::study::names_in;
use crate::{Error, Result, Study};
use std::path::Path;

/// A name that is this many letters from a study's, or fewer, may be a slip for it.
const MAX_SLIPS: usize = 2;
/// A backup's name ends in its date and time, so it has at least this many digits.
const DIGITS_OF_A_DATE: usize = 8;
const MAX_NAMED: usize = 5;

/// Fails if whoever asks for a study at `folder`, where there is none, probably means one that exists.
pub fn check_is_meant_to_be_new(folder: &Path) -> Result<()> {
    check_holds_no_study(folder)?;
    let whole = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
    let name = whole.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let beside = folder.parent().unwrap_or(folder);
    let is_near = |other: &String| {
        let other = other.to_lowercase();
        let is_cut_short = other.starts_with(&format!("{name}-"));
        is_cut_short || strsim::damerau_levenshtein(&other, &name) <= MAX_SLIPS.min(name.chars().count() / 3)
    };
    let parent = whole.parent().unwrap_or(&whole);
    let near: Vec<String> = studies_in(parent).into_iter().filter(is_near).collect();
    let doubt = if !near.is_empty() {
        format!("did you mean {}?", listed(beside, &near))
    } else if !parent.is_dir() {
        format!("nor is there a folder {}, so check the path and that its drive is there.", beside.display())
    } else if name.matches(|letter: char| letter.is_ascii_digit()).count() >= DIGITS_OF_A_DATE {
        "its name is like a backup's, so check the spelling.".into()
    } else {
        return Ok(());
    };
    let folder = folder.display();
    Err(Error::Refused(format!("there is no study {folder}; {doubt} To make a new one, run `pareido init {folder}`")))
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
    names.retain(|name| Study::is_at(&folder.join(name)));
    names.reverse();
    names
}

fn listed(folder: &Path, names: &[String]) -> String {
    let paths: Vec<String> = names.iter().take(MAX_NAMED).map(|name| folder.join(name).display().to_string()).collect();
    paths.join(" or ")
}
