//! A study: a folder with `study.toml`, `study.db`, `forms/` and `models/`.

use crate::folder::{FORMS, MODELS, STORE, form_path, is_plain_name, is_study, model_path};
use crate::opening::check_holds_no_study;
use crate::{Declined, Error, Result};
use pareido_core::Progress;
use pareido_core::language::Language;
use pareido_core::seed::Seed;
use pareido_core::table::TrialTable;
use pareido_files::{Existing, Scratch, Staged};
use pareido_stimuli::form::{Design, Inputs};
use pareido_stimuli::form::{Form, MANIFEST};
use pareido_stimuli::noise_form::NoiseForm;
use pareido_study::settings::StudySettings;
use pareido_study::store::{self, Population, Store};
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use crate::folder::{SETTINGS, names_in};

/// The parallel forms of a new study.
const FIRST_FORMS: [&str; 2] = ["A", "B"];

/// An open study, to be shared between threads. Other processes may have it open too.
pub struct Study {
    pub folder: PathBuf,
    pub settings: StudySettings,
    pub store: Store,
}

impl Study {
    pub fn is_at(folder: &Path) -> bool {
        is_study(folder)
    }

    pub fn open(folder: &Path) -> Result<Study> {
        Study::open_with(folder, Store::open)
    }

    /// For a backup, or a look at another study: one of an older format is not upgraded, and can only be read.
    pub fn open_as_it_is(folder: &Path) -> Result<Study> {
        Study::open_with(folder, Store::open_as_it_is)
    }

    fn open_with(folder: &Path, open_store: fn(&Path) -> store::Result<Store>) -> Result<Study> {
        if !Study::is_at(folder) {
            check_holds_no_study(folder)?;
            let folder = folder.display();
            return Err(Error::Refused(format!(
                "{folder} is not a study: it has no {SETTINGS}; make one with [[job: init]]"
            )));
        }
        let settings = StudySettings::read(&folder.join(SETTINGS))?;
        let store = open_store(&folder.join(STORE))?;
        let study = Study { folder: folder.into(), settings, store };
        // A chore that cannot be done now must not keep the study shut. It is tried again at the next change.
        study.catch_up().ok();
        Ok(study)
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
            for (index, name) in FIRST_FORMS.into_iter().enumerate() {
                let overall = |done, total| progress(index * total + done, FIRST_FORMS.len() * total);
                let plan = NoiseForm::default().plan(&Inputs::default(), seed.named(name))?;
                plan.write(&forms.join(name), existing, &overall)?;
            }
            Ok(())
        })
    }

    /// Makes a study that only its owner can open, whole or not at all. `add_forms` is given its empty `forms/` folder.
    pub fn create(
        folder: &Path,
        language: Language,
        existing: Existing,
        add_forms: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Study> {
        let staged = Staged::folder(folder, existing, SETTINGS)?.private();
        for name in [FORMS, MODELS] {
            let made = fs::create_dir(staged.path().join(name));
            made.map_err(|cause| pareido_files::Error::Write { path: folder.join(name), cause })?;
        }
        add_forms(&staged.path().join(FORMS))?;
        Store::create(&staged.path().join(STORE))?;
        let settings = StudySettings::template(language);
        pareido_files::write(&staged.path().join(SETTINGS), existing, settings.as_bytes())?;
        staged.commit()?;
        Study::open(folder)
    }

    /// It never changes, and a backup has it too.
    pub fn id(&self) -> Result<String> {
        Ok(self.store.read(|db| db.study_id())?)
    }

    /// The name of its folder.
    pub fn name(&self) -> String {
        let whole_path = self.folder.canonicalize().unwrap_or_default();
        whole_path.file_name().unwrap_or_default().display().to_string()
    }

    /// A hidden folder for temporary files, inside the study so that nobody's data go through the system's shared one.
    pub fn scratch(&self) -> Result<Scratch> {
        let made = Scratch::new_in(&self.folder);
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
        self.with_pattern_owners(Form::open(&self.form_folder(name))?)
    }

    /// Where a form of this name is, or would be written.
    pub fn form_folder(&self, name: &str) -> PathBuf {
        self.folder.join(form_path(name))
    }

    /// Where a form that a user has named would be written, unless the name could lead anywhere else.
    pub fn new_form_folder(&self, name: &str) -> Result<PathBuf> {
        if !is_plain_name(name) {
            return Err(Declined::BadName { typed: name.into() }.into());
        }
        Ok(self.form_folder(name))
    }

    /// The JSON files in `models/`, without their extension, in order.
    pub(crate) fn model_names(&self) -> Result<Vec<String>> {
        let names = names_in(&self.folder.join(MODELS))?;
        Ok(names.iter().filter_map(|name| name.strip_suffix(".json")).map(String::from).collect())
    }

    pub fn model_file(&self, name: &str) -> PathBuf {
        self.folder.join(model_path(name))
    }

    /// Whether the people are simulated or emulated; `None` while there are none.
    pub fn population(&self) -> Result<Option<Population>> {
        Ok(self.store.read(|db| db.population())?)
    }

    /// Every answer with its marks, less practice, rehearsals, voided visits and superseded answers. Each person's
    /// visits run from first to latest.
    pub fn trial_table(&self) -> Result<TrialTable> {
        Ok(self.store.read(|db| db.trial_table())?)
    }
}
