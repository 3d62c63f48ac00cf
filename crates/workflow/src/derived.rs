//! What in a study's folder was made from a participant's answers.

use crate::folder::{FORMS, MODELS, SETTINGS, STORE};
use crate::locks::LOCK_FILES;
use crate::{Result, Study, models};
use pareido_analysis::cohort::{self, Model, Reference};
use pareido_core::names::same_group;
use pareido_core::table::TrialTable;
use pareido_core::visit::Visit;
use pareido_stimuli::form::{Form, MANIFEST};
use pareido_study::store::Participant;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// A model that does not name its study is this one's if this share of its people are here as it describes them.
const ENOUGH_PEOPLE: f64 = 0.75;
/// Two places on a model's map that are nearer than this differ only by rounding.
const SAME_PLACE: f64 = 1e-4;
/// SQLite's log, and its index of the log.
const STORE_COMPANIONS: [&str; 2] = ["study.db-wal", "study.db-shm"];

/// A model, and where it lies inside the study's folder.
#[derive(Debug)]
pub struct ModelFile {
    pub path: PathBuf,
    pub model: Model,
}

/// Each path is inside the study's folder.
#[derive(Debug, Default)]
pub struct DerivedFiles {
    /// They hold a pattern that the participant marked.
    pub forms: Vec<PathBuf>,
    /// They were fitted on the participant, or use those patterns.
    pub models: Vec<ModelFile>,
    /// Forms and models that name the same id, but come from another study.
    pub foreign: Vec<PathBuf>,
    /// Whatever is neither the study's own nor a form or model that can be read, such as a report or a copy.
    pub other_files: Vec<PathBuf>,
    /// The hidden folders of unfinished work.
    pub scratch: Vec<PathBuf>,
}

/// What a path inside the study's folder is.
enum Entry {
    /// The settings, the store or a lock file.
    Own,
    /// A folder in which forms or models may lie.
    Shelf,
    Form(Box<Form>),
    Model(Box<Model>),
    Scratch,
    Other,
}

impl Study {
    /// Forms and models are known by what they hold, whatever they are called and however deep they lie.
    pub fn derived_from(&self, person: &Participant) -> Result<DerivedFiles> {
        let owners = self.store.read(|db| db.pattern_owners())?;
        let holds_their_pattern = |item: &String| owners.get(item) == Some(&person.id);

        let mut derived = DerivedFiles::default();
        let mut walk = WalkDir::new(&self.folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        while let Some(found) = walk.next() {
            let Ok(found) = found else { continue };
            let path = found.path().strip_prefix(&self.folder).unwrap_or(found.path()).to_owned();
            let entry = self.entry_at(&path);
            if found.file_type().is_dir() && !matches!(entry, Entry::Shelf) {
                walk.skip_current_dir();
            }

            match entry {
                Entry::Own | Entry::Shelf => (),
                Entry::Scratch => derived.scratch.push(path),
                Entry::Other => derived.other_files.push(path),
                Entry::Form(form) => {
                    let items = &form.manifest.items;
                    if items.iter().any(|item| holds_their_pattern(&item.id)) {
                        derived.forms.push(path);
                    } else if items.iter().any(|item| item.pattern_of.as_ref() == Some(&person.id)) {
                        derived.foreign.push(path);
                    }
                }
                Entry::Model(model) => {
                    if model.items.iter().any(holds_their_pattern) || self.was_fitted_on(&model, person)? {
                        derived.models.push(ModelFile { path, model: *model });
                    } else if model.participants().any(|id| id == person.id) {
                        derived.foreign.push(path);
                    }
                }
            }
        }
        Ok(derived)
    }

    /// `path` is relative to the study's folder.
    fn entry_at(&self, path: &Path) -> Entry {
        let whole_path = self.folder.join(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_shelved = path.starts_with(FORMS) || path.starts_with(MODELS);
        if pareido_files::is_scratch(&name) {
            Entry::Scratch
        } else if is_own_file(path) {
            Entry::Own
        } else if !is_shelved || Study::is_at(&whole_path) {
            Entry::Other
        } else if whole_path.join(MANIFEST).is_file() {
            Form::open(&whole_path).map_or(Entry::Other, |form| Entry::Form(Box::new(form)))
        } else if whole_path.is_dir() {
            Entry::Shelf
        } else if path.starts_with(MODELS) && whole_path.is_file() {
            models::read(&whole_path).map_or(Entry::Other, |model| Entry::Model(Box::new(model)))
        } else {
            Entry::Other
        }
    }

    /// An id alone does not say so, since another study may have a participant with the same one.
    fn was_fitted_on(&self, model: &Model, person: &Participant) -> Result<bool> {
        let sessions = self.store.read(|db| db.sessions_of(person.key))?;
        let visit_ids: HashSet<&str> = sessions.iter().map(|session| session.id.as_str()).collect();
        let has_their_visit = model.references.iter().any(|reference| visit_ids.contains(reference.visit.as_str()));
        let has_their_id = model.participants().any(|id| id == person.id);
        Ok(match &model.study {
            Some(study) => *study == self.id()? && (has_their_visit || has_their_id),
            None => has_their_visit || (has_their_id && self.has_the_people_of(model)?),
        })
    }

    /// For a model that names no study: one of format 1, or one that was fitted on a table.
    fn has_the_people_of(&self, model: &Model) -> Result<bool> {
        let table = self.trial_table()?;
        let mut visits_by_id = HashMap::<&str, Vec<Visit>>::new();
        for visit in Visit::all(&table) {
            visits_by_id.entry(visit.participant).or_default().push(visit);
        }

        let mut people_found = 0;
        for reference in &model.references {
            let Some(visits) = visits_by_id.get(reference.participant.as_str()) else { continue };
            if visits.iter().any(|visit| fits_reference(model, reference, &table, visit)) {
                people_found += 1;
            }
        }
        Ok(f64::from(people_found) >= ENOUGH_PEOPLE * model.references.len() as f64)
    }
}

fn is_own_file(path: &Path) -> bool {
    let mut names = [SETTINGS, STORE].into_iter().chain(STORE_COMPANIONS).chain(LOCK_FILES);
    names.any(|name| path == Path::new(name))
}

/// Whether a visit's answers put it where the model's map has the reference. A model of emulations was not fitted on
/// these answers, so there the group must do.
fn fits_reference(model: &Model, reference: &Reference, table: &TrialTable, visit: &Visit) -> bool {
    if model.emulated {
        return same_group(table.group.get(visit.first_row()), &reference.group);
    }
    let mut answers_by_item = HashMap::new();
    for &row in &visit.rows {
        let trial = table.get(row as usize);
        answers_by_item.insert(trial.item, cohort::ItemAnswer::of(&trial));
    }
    let answer_to = |item: &String| answers_by_item.get(item.as_str()).copied().flatten();
    let answers: Vec<_> = model.items.iter().map(answer_to).collect();

    let [x, y] = model.identify_one("", &answers).place;
    let [reference_x, reference_y] = reference.place;
    (x - reference_x).hypot(y - reference_y) < SAME_PLACE
}
