//! HTML reports, plots, PDF booklets and translations.

pub mod analysis;
pub mod booklet;
mod map;
pub mod method;
pub mod page;
pub mod participant;
pub mod picture;
pub mod plot;
pub mod training;

pub mod i18n;
