use pareido_core::language::Language;
use pareido_report::i18n::Words;

/// Why a job failed. Every message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cancelled(#[from] pareido_core::Cancelled),
    #[error(transparent)]
    OutOfRange(#[from] pareido_core::fields::OutOfRange),
    #[error(transparent)]
    File(#[from] pareido_files::Error),
    #[error(transparent)]
    Store(#[from] pareido_study::store::Error),
    #[error(transparent)]
    Settings(#[from] pareido_study::settings::Error),
    #[error(transparent)]
    Table(#[from] pareido_study::tables::Error),
    #[error(transparent)]
    Cohort(#[from] pareido_analysis::cohort::Error),
    #[error(transparent)]
    Stimuli(#[from] pareido_stimuli::Error),
    /// A request that cannot be met as it stands.
    #[error("{0}")]
    Refused(String),
    /// The same, where an examiner is the one who asked.
    #[error("{}", .0.message(Words(Language::English)))]
    Declined(Declined),
    /// No such participant, session, form or model.
    #[error("the study has no {0}")]
    Missing(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// `reason` follows `declined-` in the id of a message, which names `subject` as its `$subject`.
    pub fn declined(reason: &'static str, subject: impl ToString) -> Error {
        Error::Declined(Declined { reason, subject: subject.to_string() })
    }
}

/// A refusal that can be worded in any language.
#[derive(Debug)]
pub struct Declined {
    pub reason: &'static str,
    subject: String,
}

impl Declined {
    pub fn message(&self, words: Words) -> String {
        words.with(&format!("declined-{}", self.reason), &[("subject", (&self.subject).into())])
    }
}
