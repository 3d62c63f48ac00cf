//! The study's SQLite store, and tables in and out.
