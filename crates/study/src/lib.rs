//! The study's SQLite store, and tables in and out.

pub mod dates;
pub mod note_column;
pub mod settings;
pub mod store;
pub mod tables;
