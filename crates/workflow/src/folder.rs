//! What lies where in a study's folder, and the names that its forms and models may have.

use crate::{Declined, Result};
use pareido_core::names;
use std::path::{Path, PathBuf};

pub use pareido_files::{FORMS, SETTINGS, STORE};

pub const MODELS: &str = "models";
pub const MAX_NAME_CHARS: usize = 60;

pub fn is_study(folder: &Path) -> bool {
    folder.join(SETTINGS).is_file()
}

/// Relative to the study's folder.
pub fn form_path(name: &str) -> PathBuf {
    Path::new(FORMS).join(name)
}

/// Relative to the study's folder.
pub fn model_path(name: &str) -> PathBuf {
    Path::new(MODELS).join(format!("{name}.json"))
}

/// Whether a name is safe as a file's on every system.
pub fn is_plain_name(name: &str) -> bool {
    name.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter))
        && name.starts_with(char::is_alphanumeric)
        && !name.ends_with('.')
        && name.chars().count() <= MAX_NAME_CHARS
}

/// What was typed as a plain name, which must differ from those taken by more than letter case.
pub fn free_name(typed: &str, taken: &[String]) -> Result<String> {
    let name = names::tidy(typed).replace(' ', "-");
    if !is_plain_name(&name) {
        return Err(Declined::BadName { typed: typed.into() }.into());
    }
    if taken.iter().any(|other| other.to_lowercase() == name.to_lowercase()) {
        return Err(Declined::NameTaken { name }.into());
    }
    Ok(name)
}

/// In order, without hidden files or unfinished output. A folder that is not there is empty.
pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let paths = pareido_files::visible_in(folder)?;
    Ok(paths.iter().filter_map(|path| path.file_name()?.to_str()).map(String::from).collect())
}
