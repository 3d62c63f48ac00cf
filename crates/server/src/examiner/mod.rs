//! The examiner's pages. Their links are relative to `/e/SECRET/`, and `routes.rs` lists them.
//!
//! A page is HTML made here. Its forms are sent by `assets/examiner/forms.js`, which follows a [`reply::Done`] or shows the
//! error beside the form, so nothing that was typed is lost.

mod answer_log;
mod console;
mod data;
mod desk;
mod erasure;
mod fields;
mod forms;
mod import;
mod labels;
mod layout;
mod links;
mod live;
mod models;
mod paper;
mod people;
mod person;
mod record;
mod reply;
mod routes;
mod shelf;
mod start;
mod test_choice;

pub use routes::routes;
