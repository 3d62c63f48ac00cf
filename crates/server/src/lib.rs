//! The examiner's and the participant's pages.
