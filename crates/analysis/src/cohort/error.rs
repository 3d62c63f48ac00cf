//! Why a table gives no cohort, or a model cannot be fitted or used.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cancelled(#[from] pareido_core::Cancelled),
    #[error(transparent)]
    OutOfRange(#[from] pareido_core::fields::OutOfRange),
    #[error("the data hold no answers; check that it is the right file or study")]
    Empty,
    #[error("the data have no `{0}` column, or it is empty; add one, or name yours with [[columns: {0}=NAME]]")]
    NoColumn(&'static str),
    #[error("an answer of participant {0} has no item; fill it in, or remove the row")]
    NoItem(String),
    #[error("item {0} has no truth; fill in `signal` or `noise`")]
    NoTruth(String),
    #[error("item {0} is signal in one row and noise in another; give each picture an id of its own")]
    TwoTruths(String),
    #[error("item {0} has another truth in the model; check that the data come from the model's form")]
    OtherTruth(String),
    #[error("participant {participant} is in both group {first} and group {second}; give each person one group")]
    TwoGroups { participant: String, first: String, second: String },
    #[error(
        "participant {participant} gave different answers to item {item} in one session; add a `session` column that \
         tells the visits apart"
    )]
    TwoAnswers { participant: String, item: String },
    #[error("nobody took a form named {form}; the forms are: {known}")]
    NoSuchForm { form: String, known: String },
    #[error("nobody with a complete session is in group {group}; the groups are: {known}")]
    NoSuchGroup { group: String, known: String },
    #[error("everyone is in a single group, {0}; add people from a second group to compare them with")]
    SingleGroup(String),
    #[error(
        "too few people: {positive} in group {group} and {others} outside it have a complete session; at least 2 of \
         each and 6 in all are needed"
    )]
    TooFewPeople { group: String, positive: usize, others: usize },
    #[error(
        "{sheets} sets of answers to {items} different items are too many (the limits are 10,000 items and 100 million \
         answers); check that everyone answered the same items"
    )]
    TooLarge { sheets: usize, items: usize },
    #[error("most of the {0} items were answered by one person at most; check that everyone took the same form")]
    NoCommonItems(usize),
    #[error(
        "the data lack {count} of the model's {of} items ({examples}); check that they come from the model's form, add \
         the missing items as skipped, or give [[adaptive]] if the sessions were adaptive"
    )]
    MissingItems { count: usize, of: usize, examples: String },
    #[error(
        "the model was fitted on {model} people and these are {data}; the two are never mixed, so fit on {data} people"
    )]
    Simulated { model: &'static str, data: &'static str },
    #[error(
        "the model was fitted on {model} and these are {data}; detectors and people answer on different scales, so use \
         a model fitted on {data}"
    )]
    Emulated { model: &'static str, data: &'static str },
    #[error("the paper's method has no adaptive test; use the default method")]
    NotAdaptive,
    #[error("a test needs at least 1 item; raise [[max_items]]")]
    ZeroItems,
    #[error("[[mean_items]] must be at least 5")]
    BadMeanItems(f64),
    #[error("[[prior]] must lie between 0 and 1, such as 0.2")]
    BadPrior(f64),
    #[error("[[lambda]] must be 0 or a little more, such as 0.02")]
    BadLambda(f64),
    #[error("[[lambda]] decides the length, so leave out [[max_items]]")]
    LambdaWithMaxItems,
    #[error("no item was kept; lower [[lambda]], and check that the answers vary")]
    NoItemKept,
}
