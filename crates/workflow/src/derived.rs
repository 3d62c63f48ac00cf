//! What in a study's folder was made from a participant's answers.

use crate::locks::LOCK_FILES;
use crate::study::{FORMS, MODELS, SETTINGS, STORE};
use crate::{Result, Study, models};
use pareido_analysis::cohort::{Answer, Model, Reference};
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
const SAME_PLACE: f64 = 1e-4;

/// Each path is inside the study's folder.
#[derive(Debug, Default)]
pub struct Derived {
    /// They hold a pattern that the participant marked.
    pub forms: Vec<PathBuf>,
    /// They were fitted on the participant, or use those patterns.
    pub models: Vec<(PathBuf, Model)>,
    /// Forms and models that name the same id, but come from another study.
    pub foreign: Vec<PathBuf>,
    /// Whatever is neither the study's own nor a form or model that can be read, such as a report or a copy.
    pub other_files: Vec<PathBuf>,
    /// The hidden folders of unfinished work.
    pub scratch: Vec<PathBuf>,
}

/// What a path inside the study's folder is.
enum Entry {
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
    pub fn derived_from(&self, person: &Participant) -> Result<Derived> {
        let owners = self.store.read(|db| db.pattern_owners())?;
        let is_theirs = |item: &String| owners.get(item) == Some(&person.id);
        let mut derived = Derived::default();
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
                    let manifest = form.manifest;
                    if manifest.items.iter().any(|item| is_theirs(&item.id)) {
                        derived.forms.push(path);
                    } else if manifest.items.iter().any(|item| item.pattern_of.as_ref() == Some(&person.id)) {
                        derived.foreign.push(path);
                    }
                }
                Entry::Model(model) => {
                    if model.items.iter().any(is_theirs) || self.was_fitted_on(&model, person)? {
                        derived.models.push((path, *model));
                    } else if model.participants().any(|id| id == person.id) {
                        derived.foreign.push(path);
                    }
                }
            }
        }
        Ok(derived)
    }

    fn entry_at(&self, path: &Path) -> Entry {
        let whole = self.folder.join(path);
        let is_own = |name: &str| path == Path::new(name);
        let is_shelved = path.starts_with(FORMS) || path.starts_with(MODELS);
        if pareido_files::is_scratch(&path.file_name().unwrap_or_default().to_string_lossy()) {
            Entry::Scratch
        } else if [SETTINGS, STORE, "study.db-wal", "study.db-shm"].into_iter().chain(LOCK_FILES).any(is_own) {
            Entry::Own
        } else if !is_shelved || Study::is_at(&whole) {
            Entry::Other
        } else if whole.join(MANIFEST).is_file() {
            Form::open(&whole).map_or(Entry::Other, |form| Entry::Form(form.into()))
        } else if whole.is_dir() {
            Entry::Shelf
        } else if path.starts_with(MODELS) && whole.is_file() {
            models::read(&whole).map_or(Entry::Other, |model| Entry::Model(model.into()))
        } else {
            Entry::Other
        }
    }

    fn was_fitted_on(&self, model: &Model, person: &Participant) -> Result<bool> {
        let sessions = self.store.read(|db| db.sessions_of(person.key))?;
        let visits: HashSet<&str> = sessions.iter().map(|session| session.id.as_str()).collect();
        let has_their_visit = model.references.iter().any(|reference| visits.contains(reference.visit.as_str()));
        let names_them = model.participants().any(|id| id == person.id);
        Ok(match &model.study {
            Some(study) => *study == self.id()? && (has_their_visit || names_them),
            None => has_their_visit || names_them && self.has_the_people_of(model)?,
        })
    }

    /// For a model of format 1, or one that was fitted on a table. Its people must be here under the same ids and
    /// groups and, unless it was fitted on their emulations, with answers that put them where its map has them.
    fn has_the_people_of(&self, model: &Model) -> Result<bool> {
        let table = self.trial_table()?;
        let mut visits_by_id = HashMap::<&str, Vec<Visit>>::new();
        for visit in Visit::all(&table) {
            visits_by_id.entry(visit.participant).or_default().push(visit);
        }
        let is_here = |reference: &&Reference| {
            let mut visits = visits_by_id.get(reference.participant.as_str()).into_iter().flatten();
            visits.any(|visit| {
                if model.emulated {
                    same_group(table.group.get(visit.first_row()), &reference.group)
                } else {
                    is_at_its_place(model, reference, &table, visit)
                }
            })
        };
        Ok(model.references.iter().filter(is_here).count() as f64 >= ENOUGH_PEOPLE * model.references.len() as f64)
    }
}

fn is_at_its_place(model: &Model, reference: &Reference, table: &TrialTable, visit: &Visit) -> bool {
    let trials = visit.rows.iter().map(|&row| table.get(row as usize));
    let by_item: HashMap<&str, Option<Answer>> = trials.map(|trial| (trial.item, Answer::of(&trial))).collect();
    let answers: Vec<_> = model.items.iter().map(|item| by_item.get(item.as_str()).copied().flatten()).collect();
    let place = model.identify_one("", &answers).place;
    (place[0] - reference.place[0]).hypot(place[1] - reference.place[1]) < SAME_PLACE
}
