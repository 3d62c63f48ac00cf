//! What to do when the output is already there.
//!
//! Every output passes through [`Existing::check`], so this is the one place that keeps a study's answers and pictures
//! from being replaced. It knows a study by its layout alone, and leaves it to a [`Guard`] to say what is in one.

use crate::error::Error;
use crate::scratch::is_scratch;
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// The names in a study's folder.
pub const SETTINGS: &str = "study.toml";
pub const STORE: &str = "study.db";
pub const FORMS: &str = "forms";

/// Something of a study's that replacing an output would destroy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StudyPart {
    /// A folder that is a study, or has one somewhere below it.
    Whole { study: PathBuf },
    /// A form, or its manifest or one of its pictures.
    Form { study: PathBuf, name: String },
    /// The store, its log or the settings.
    OwnFile,
}

/// Lets a part of a study go, or gives the reason why it stays, as a clause that can follow "since".
pub type Guard = fn(&StudyPart) -> Result<(), String>;

/// What to do when an output is already there.
#[derive(Clone, Copy, Debug)]
pub enum Existing {
    /// Replaces nothing.
    Refuse,
    /// Replaces anything but a part of a study.
    Replace,
    /// Refuses or replaces as `force` says. A part of a study is replaced only if `guard` lets it go.
    Guarded { force: bool, guard: Guard },
}

impl Existing {
    pub fn replaces(self) -> bool {
        matches!(self, Existing::Replace | Existing::Guarded { force: true, .. })
    }

    /// Call it before long work, so that a refusal comes at once. An empty folder holds no earlier work.
    pub fn check(self, path: &Path) -> Result<(), Error> {
        for part in study_parts(path) {
            let verdict = match self {
                Existing::Guarded { guard, .. } => guard(&part),
                Existing::Refuse | Existing::Replace => Err("it holds or belongs to a study".into()),
            };
            verdict.map_err(|reason| Error::Protected { path: path.into(), reason })?;
        }
        if !self.replaces() && holds_work(path) {
            return Err(Error::Exists(path.into()));
        }
        Ok(())
    }
}

/// Whether there is a file at the path, or a folder with something in it.
pub(crate) fn holds_work(path: &Path) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.next().is_some(),
        Err(_) => path.exists(),
    }
}

/// Everything of a study's that replacing the path would destroy.
fn study_parts(path: &Path) -> Vec<StudyPart> {
    let mut parts = Vec::new();

    // A link may lead into a study, and a study's form may itself be a link, so both spellings are looked at.
    let spellings = [std::path::absolute(path), fs::canonicalize(path)];
    for spelling in spellings.iter().flatten() {
        if let Some(part) = part_at(spelling) {
            parts.push(part);
        }
    }

    if path.is_dir() {
        let stores = WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_name() == STORE);
        for store in stores {
            if let Some(study) = store.path().parent() {
                parts.push(StudyPart::Whole { study: study.into() });
            }
        }
    }

    parts.dedup();
    parts
}

/// What a path is to the nearest study above it.
fn part_at(path: &Path) -> Option<StudyPart> {
    let study = path.ancestors().skip(1).find(|folder| folder.join(STORE).is_file())?;
    let inside = path.strip_prefix(study).ok()?;
    let names: Vec<&str> = inside.iter().map(|name| name.to_str().unwrap_or_default()).collect();
    let is_picture_or_manifest = path.extension().is_some_and(|extension| extension == "png" || extension == "json");
    match names[..] {
        // The store's log comes and goes, so its name is protected even while there is no such file.
        [name] if name.starts_with(STORE) => Some(StudyPart::OwnFile),
        _ if !holds_work(path) => None,
        [SETTINGS | FORMS] => Some(StudyPart::OwnFile),
        [FORMS, name, ..] if !is_scratch(name) && (path.is_dir() || is_picture_or_manifest) => {
            Some(StudyPart::Form { study: study.into(), name: name.into() })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_a_study_is_replaced_unless_a_guard_lets_it_go() {
        let desk = tempfile::tempdir().unwrap();
        let study = desk.path().join("sites/clinic");
        fs::create_dir_all(study.join("forms/A")).unwrap();
        for file in [STORE, SETTINGS, "forms/A/manifest.json", "forms/A/booklet.pdf", "trials.csv"] {
            fs::write(study.join(file), "").unwrap();
        }
        let lenient = Existing::Guarded { force: true, guard: |_| Ok(()) };
        for part in ["..", "", STORE, "study.db-wal", SETTINGS, FORMS, "forms/A", "forms/A/manifest.json"] {
            assert!(matches!(Existing::Replace.check(&study.join(part)), Err(Error::Protected { .. })), "{part}");
            lenient.check(&study.join(part)).unwrap();
        }
        for other in ["trials.csv", "forms/B", "forms/A/booklet.pdf"] {
            Existing::Replace.check(&study.join(other)).unwrap();
        }
    }
}
