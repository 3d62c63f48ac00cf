//! The columns in which an export gives what the examiner typed.

pub const PARTICIPANT: &str = "participant_notes";
pub const VISIT: &str = "visit_notes";
pub const STOP_REASON: &str = "stop_reason_note";
pub const VOID_REASON: &str = "void_reason_note";
/// What the participant said about one picture.
pub const REMARK: &str = "remark";
/// Goes before the name of a visit detail.
pub const DETAIL: &str = "visit_note_";

/// Whether the column is any of these.
pub fn is_note(column: &str) -> bool {
    [PARTICIPANT, VISIT, STOP_REASON, VOID_REASON, REMARK].contains(&column) || column.starts_with(DETAIL)
}
