//! What every job has in common: how it is run, watched and cancelled.

use crate::error::Result;
use pareido_core::Cancelled;
use pareido_core::fields::in_plain_words;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// One thing that a user can ask for.
///
/// A request's `output` is where it writes, and its `force` lets it replace what is there. Real answers and their
/// pictures are never replaced. The same request, with the same `seed`, gives the same result.
pub trait Job: Serialize + DeserializeOwned {
    type Output: Serialize;

    fn run(&self, watcher: &dyn Watcher) -> Result<Self::Output>;
}

/// Whoever is waiting for a job. It is called from any thread.
pub trait Watcher: Sync {
    /// `done` of `total` pieces of a stage are finished. A stage may count from 0 more than once.
    fn advanced(&self, _stage: &Stage, _done: usize, _total: usize) {}

    /// Something that the user should know. It may name fields, as an error does.
    fn note(&self, _text: &str) {}

    /// Words the fields that a note names, for a note that is kept in a report or a result.
    fn reword(&self, note: &str) -> String {
        in_plain_words(note)
    }

    /// Once this is true, the job ends with [`crate::Error::Cancelled`] after the piece of work that it is on. Each of
    /// its outputs is then whole or absent, and training keeps its last checkpoint.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// For a caller that shows nothing and never cancels.
pub struct Unwatched;

impl Watcher for Unwatched {}

/// What a job is busy with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    MakingPictures,
    ReadingPortraits,
    TestingSimulatedPeople,
    MakingTestForm,
    Emulating,
    Evaluating,
    Detecting,
    Scoring,
    PreparingSet,
    Training,
    /// With the generator's name.
    TrainingGenerator(String),
    Translating,
}

impl dyn Watcher + '_ {
    /// The [`pareido_core::Progress`] that a library takes.
    pub(crate) fn progress(&self, stage: Stage) -> impl Fn(usize, usize) -> Result<(), Cancelled> + Sync {
        move |done, total| {
            self.advanced(&stage, done, total);
            self.stop_if_cancelled()
        }
    }

    /// For the gaps between steps that are too short to count.
    pub(crate) fn stop_if_cancelled(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }

    pub(crate) fn reword_all(&self, notes: &[String]) -> Vec<String> {
        notes.iter().map(|note| self.reword(note)).collect()
    }

    pub(crate) fn notes(&self, notes: &[String]) {
        for note in notes {
            self.note(note);
        }
    }
}
