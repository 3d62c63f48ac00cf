//! The conditions of a trial table that describe a whole visit.

/// It never changes, whatever is corrected.
pub const ID: &str = "visit_id";
/// The visit's number in REDCap, among those of its participant.
pub const INSTANCE: &str = "visit_instance";
/// As `2027-01-31`.
pub const DATE: &str = "visit_date";
/// A [`super::Status`].
pub const STATUS: &str = "visit_status";
/// How a visit that is not complete was left: `open`, `paused`, `stopped` or `shortened`.
pub const ENDING: &str = "session_status";
/// The protocol's name.
pub const PROTOCOL: &str = "protocol";
/// How long and how large the pictures were shown; see [`crate::protocol::Protocol::viewing`].
pub const VIEWING: &str = "viewing";

pub const ALL: [&str; 7] = [ID, INSTANCE, DATE, STATUS, ENDING, PROTOCOL, VIEWING];
