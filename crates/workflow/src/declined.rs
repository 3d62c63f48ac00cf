//! The refusals that an examiner may meet. Each can be worded in any language.

use pareido_core::language::Language;
use pareido_report::i18n::Words;
use std::path::PathBuf;

/// Why what an examiner asked for was not done. It is displayed in English.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", self.message(Words(Language::English)))]
#[rustfmt::skip]
pub enum Declined {
    // Participants.
    /// An id is empty, too long or holds a control character.
    BadId { max_chars: usize },
    IdTaken { id: String },
    /// The examiner may overrule this one and the next.
    IdAlike { other_id: String },
    GroupAlike { other_group: String },
    UnknownId { id: String },
    /// Nobody has the id that was typed, but one looks like it.
    UnknownIdAlike { other_id: String },
    /// The study holds simulated or emulated people.
    NotReal,
    /// The id that confirms an erasure was mistyped.
    NotConfirmed { id: String },
    /// An erasure is done, but for the traces in the store's log.
    NotScrubbed,

    // Changes that cross each other.
    ChangedElsewhere { stored: String },
    SheetChanged,
    /// Someone was erased or corrected while a job worked on their answers.
    PeopleChanged,

    // Giving a test.
    NoForm,
    PictureChanged { path: PathBuf },
    AdaptiveOnPaper,
    SimulatedModel { model: String },
    /// It is not due, or the protocol does not allow it.
    UnsuitableAnswer,
    NoStopReason,

    // A visit's record.
    BadAge { typed: String },
    BadEducation { typed: String },
    BadMoca { typed: String },
    BadMmse { typed: String },
    BadDate { typed: String },
    NoVoidReason,
    /// A visit cannot be moved while these forms and models rest on it.
    VisitInUse { paths: Vec<String> },

    // Forms and short tests.
    BadName { typed: String },
    NameTaken { name: String },
    FormInUse { form: String },
    FormInShortTest { short_test: String },
    FormUnderWay { form: String },
    ModelWithoutForm { model: String },
    TooFewPeople,
    UploadGone,
    NoRegions,
    OnlyPractice,

    // Exports and backups.
    NoAnswers,
    NoFolder { folder: PathBuf },
    BackupInside { folder: PathBuf },
}

impl Declined {
    pub fn message(&self, words: Words) -> String {
        let about = |id: &str, subject: &str| words.with(id, &[("subject", subject.into())]);
        match self {
            Self::BadId { max_chars } => about("declined-bad-id", &max_chars.to_string()),
            Self::IdTaken { id } => about("declined-id-taken", id),
            Self::IdAlike { other_id } => about("declined-id-alike", other_id),
            Self::GroupAlike { other_group } => about("declined-group-alike", other_group),
            Self::UnknownId { id } => about("declined-unknown-id", id),
            Self::UnknownIdAlike { other_id } => about("declined-unknown-id-alike", other_id),
            Self::NotReal => words.get("declined-not-real"),
            Self::NotConfirmed { id } => about("declined-not-confirmed", id),
            Self::NotScrubbed => words.get("declined-not-scrubbed"),

            Self::ChangedElsewhere { stored } => about("declined-changed-elsewhere", stored),
            Self::SheetChanged => words.get("declined-sheet-changed"),
            Self::PeopleChanged => words.get("declined-people-changed"),

            Self::NoForm => words.get("declined-no-form"),
            Self::PictureChanged { path } => about("declined-picture-changed", &path.to_string_lossy()),
            Self::AdaptiveOnPaper => words.get("declined-adaptive-on-paper"),
            Self::SimulatedModel { model } => about("declined-simulated-model", model),
            Self::UnsuitableAnswer => words.get("declined-answer"),
            Self::NoStopReason => words.get("declined-no-reason"),

            Self::BadAge { typed } => about("declined-age", typed),
            Self::BadEducation { typed } => about("declined-education", typed),
            Self::BadMoca { typed } => about("declined-moca", typed),
            Self::BadMmse { typed } => about("declined-mmse", typed),
            Self::BadDate { typed } => about("declined-date", typed),
            Self::NoVoidReason => words.get("declined-no-void-reason"),
            Self::VisitInUse { paths } => about("declined-visit-in-use", &paths.join(", ")),

            Self::BadName { typed } => about("declined-bad-name", &format!("{typed:?}")),
            Self::NameTaken { name } => about("declined-name-taken", name),
            Self::FormInUse { form } => about("declined-form-in-use", form),
            Self::FormInShortTest { short_test } => about("declined-form-in-short-test", short_test),
            Self::FormUnderWay { form } => about("declined-form-under-way", form),
            Self::ModelWithoutForm { model } => about("declined-model-without-form", model),
            Self::TooFewPeople => words.get("declined-too-few-people"),
            Self::UploadGone => words.get("declined-upload-gone"),
            Self::NoRegions => words.get("declined-no-regions"),
            Self::OnlyPractice => words.get("declined-only-practice"),

            Self::NoAnswers => words.get("declined-no-answers"),
            Self::NoFolder { folder } => about("declined-no-folder", &folder.to_string_lossy()),
            Self::BackupInside { folder } => about("declined-backup-inside", &folder.to_string_lossy()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_message_is_used_and_is_given_a_subject_if_it_names_one() {
        let source = include_str!("declined.rs");
        let prefix = "declined-";
        for words in Language::ALL.map(Words) {
            for id in words.ids(prefix) {
                let names_a_subject = words.with(id, &[("subject", "SUBJECT".into())]).contains("SUBJECT");
                let call = if names_a_subject { format!("about({id:?}, ") } else { format!("words.get({id:?})") };
                assert!(source.contains(&call), "{call}");
            }
            let arms = source.lines().filter(|line| line.trim_start().starts_with("Self::"));
            assert_eq!(arms.count(), words.ids(prefix).count());
        }
    }
}
