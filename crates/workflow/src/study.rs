//! A study: a folder with `study.toml`, `study.db`, `forms/` and `models/`.

use crate::{Error, Result};
use pareido_core::Progress;
use pareido_core::language::Language;
use pareido_core::seed::Seed;
use pareido_core::table::TrialTable;
use pareido_files::{Existing, Staged};
use pareido_stimuli::faces::Faces;
use pareido_stimuli::form::{Form, MANIFEST};
use pareido_stimuli::noise_form::NoiseForm;
use pareido_study::settings::Settings;
use pareido_study::store::{Imported, Participant, Population, Session, Store};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub(crate) const SETTINGS: &str = "study.toml";
pub(crate) const STORE: &str = "study.db";
pub(crate) const FORMS: &str = "forms";
pub(crate) const MODELS: &str = "models";

/// An open study, to be shared between threads. Other processes may have it open too.
pub struct Study {
    pub folder: PathBuf,
    pub settings: Settings,
    pub store: Store,
}

impl Study {
    pub fn is_at(folder: &Path) -> bool {
        folder.join(SETTINGS).is_file()
    }

    pub fn open(folder: &Path) -> Result<Study> {
        if !Study::is_at(folder) {
            let folder = folder.display();
            return Err(Error::Refused(format!(
                "{folder} is not a study: it has no {SETTINGS}; make one with `pareido init`"
            )));
        }
        let settings = Settings::read(&folder.join(SETTINGS))?;
        Ok(Study { folder: folder.into(), settings, store: Store::open(&folder.join(STORE))? })
    }

    /// Makes a study with two noise forms, `A` and `B`, that differ only in their seeds.
    pub fn init(
        folder: &Path,
        language: Language,
        seed: Seed,
        existing: Existing,
        progress: Progress,
    ) -> Result<Study> {
        Study::create(folder, language, existing, |forms| {
            let faces = Faces::open(None)?;
            for (index, name) in ["A", "B"].into_iter().enumerate() {
                let progress = |done, total| progress(index * total + done, 2 * total);
                NoiseForm::default().write(&faces, seed.named(name), &forms.join(name), existing, &progress)?;
            }
            Ok(())
        })
    }

    /// Makes a study, whole or not at all. `add_forms` is given its empty `forms/` folder.
    pub fn create(
        folder: &Path,
        language: Language,
        existing: Existing,
        add_forms: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Study> {
        let staged = Staged::folder(folder, existing, SETTINGS)?;
        if Study::is_at(folder) && Study::open(folder)?.population()?.is_some_and(|people| !people.simulated) {
            let folder = folder.display();
            return Err(Error::Refused(format!(
                "{folder} holds real people's answers, so it is not replaced; choose another name"
            )));
        }
        for name in [FORMS, MODELS] {
            let made = fs::create_dir(staged.path().join(name));
            made.map_err(|cause| pareido_files::Error::Write { path: folder.join(name), cause })?;
        }
        add_forms(&staged.path().join(FORMS))?;
        Store::create(&staged.path().join(STORE))?;
        pareido_files::write(&staged.path().join(SETTINGS), existing, Settings::template(language).as_bytes())?;
        staged.commit()?;
        Study::open(folder)
    }

    /// The name of its folder.
    pub fn name(&self) -> String {
        self.folder.canonicalize().unwrap_or_default().file_name().unwrap_or_default().display().to_string()
    }

    /// A hidden folder for passing files, inside the study so that nobody's data go through the system's shared one.
    pub fn scratch(&self) -> Result<TempDir> {
        let made = pareido_files::scratch_in(&self.folder);
        Ok(made.map_err(|cause| pareido_files::Error::Write { path: self.folder.clone(), cause })?)
    }

    /// The folders in `forms/` that hold a manifest, in order.
    pub fn form_names(&self) -> Result<Vec<String>> {
        let mut names = names_in(&self.folder.join(FORMS))?;
        names.retain(|name| self.form_folder(name).join(MANIFEST).is_file());
        Ok(names)
    }

    pub fn form(&self, name: &str) -> Result<Form> {
        if !self.form_names()?.iter().any(|known| known == name) {
            return Err(Error::Missing(format!("form called {name:?}")));
        }
        Ok(Form::open(&self.form_folder(name))?)
    }

    /// Where a form of this name is, or would be written.
    pub fn form_folder(&self, name: &str) -> PathBuf {
        self.folder.join(FORMS).join(name)
    }

    /// Where a form that a user has named would be written, unless the name could lead anywhere else.
    pub fn new_form_folder(&self, name: &str) -> Result<PathBuf> {
        Ok(self.form_folder(plain_name(name)?))
    }

    /// The JSON files in `models/`, without their extension, in order.
    pub(crate) fn model_names(&self) -> Result<Vec<String>> {
        let names = names_in(&self.folder.join(MODELS))?;
        Ok(names.iter().filter_map(|name| name.strip_suffix(".json")).map(String::from).collect())
    }

    pub fn model_file(&self, name: &str) -> PathBuf {
        self.folder.join(MODELS).join(format!("{name}.json"))
    }

    /// Whether the people are simulated or emulated; `None` while there are none.
    pub fn population(&self) -> Result<Option<Population>> {
        Ok(self.store.read(|db| db.population())?)
    }

    /// Adds a table's participants and finished sessions, marks included, all or nothing. Sessions that the study
    /// already holds are passed over. The rows need no form or item in the study.
    pub fn import(&self, table: &TrialTable) -> Result<Imported> {
        Ok(self.store.write(|db| db.import(table))?)
    }

    /// Every answer with its marks, less practice, rehearsals and superseded answers; sessions from first to latest.
    pub fn trial_table(&self) -> Result<TrialTable> {
        Ok(self.store.read(|db| db.trial_table())?)
    }

    /// The trial table and all that goes with it, as at one moment.
    pub fn contents(&self) -> Result<Contents> {
        self.store.read(|db| {
            let (participants, sessions) = (db.participants()?, db.sessions()?);
            Ok(Contents { table: db.trial_table_of(&participants, &sessions)?, participants, sessions })
        })
    }
}

/// A row of `table` belongs to the session with its participant, `session` (the label), `form` and `replicate`.
pub struct Contents {
    pub table: TrialTable,
    pub participants: Vec<Participant>,
    /// From first to latest, with visit details, notes and dates.
    pub sessions: Vec<Session>,
}

/// A name that is safe as a file's on every system.
pub(crate) fn plain_name(name: &str) -> Result<&str> {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
    if is_plain && name.starts_with(char::is_alphanumeric) && !name.ends_with('.') && name.chars().count() <= 60 {
        return Ok(name);
    }
    Err(Error::declined("bad-name", format!("{name:?}")))
}

/// In order, without hidden files or unfinished output. A folder that is not there is empty.
pub(crate) fn names_in(folder: &Path) -> Result<Vec<String>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let paths = pareido_files::visible_in(folder)?;
    Ok(paths.iter().filter_map(|path| path.file_name()?.to_str()).map(String::from).collect())
}
