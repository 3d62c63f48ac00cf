//! Why a table cannot be summarised.

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("no trial has a `truth`, so nothing can be scored; give each picture `signal` or `noise`")]
    NoTruth,
    #[error("every visit is voided, so there is nothing to score")]
    AllVoided,
    #[error("there is no column `{0}` to compare by")]
    NoColumn(String),
    #[error("`{column}` has no value `{level}`; check the spelling after [[levels]]")]
    NoLevel { column: String, level: String },
    #[error("no trial has a value in `{0}`; compare by another column")]
    NoValues(String),
    #[error("`{column}` has {found} values, and the limit is {limit}; group them in a new column, or use [[filters]]")]
    TooManyLevels { column: String, found: usize, limit: usize },
}
