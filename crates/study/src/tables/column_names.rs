//! The names of columns that mean something to us.

/// Any other column is a condition.
pub const STANDARD: [&str; 19] = [
    "participant",
    "group",
    "form",
    "session",
    "replicate",
    "trial",
    "item",
    "pattern_of",
    "truth",
    "response",
    "count",
    "located",
    "false_faces",
    "rating",
    "rt_ms",
    "rt_s",
    "practice",
    "simulated",
    "emulated",
];
/// Goes before the key of a column that is kept as it was written. No key has a space, so none can clash with it.
pub const AS_WRITTEN: &str = "as written ";

/// Goes before the name of another tool's column that is called as one of ours and means something else.
pub const IMPORTED: &str = "imported_";

/// Columns that say where a person was tested. One id at two sites is two people.
pub const SITE_COLUMNS: [&str; 5] = ["site", "site_id", "centre", "center", "施設"];

/// Stands for a column that holds the file's name in every row.
pub const FILE_NAME: &str = "@file";
/// Likewise for the name of the file's folder.
pub const FOLDER_NAME: &str = "@folder";

/// The columns of a file of marks.
pub mod mark {
    /// The columns that name a mark's trial.
    pub const KEYS: [&str; 6] = ["participant", "form", "session", "replicate", "trial", "item"];
    /// Which of the trials that the other columns name is meant, from 1. It is there only if they name several.
    pub const SHOWING: &str = "showing";

    pub const X: &str = "x_px";
    pub const Y: &str = "y_px";
    pub const RX: &str = "rx_px";
    pub const RY: &str = "ry_px";
    pub const THETA: &str = "theta_rad";
    pub const GEOMETRY: [&str; 5] = [X, Y, RX, RY, THETA];
}
