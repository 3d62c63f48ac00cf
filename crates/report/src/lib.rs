//! HTML reports, plots, PDF booklets and translations.

pub mod page;
pub mod picture;
pub mod plot;

pub mod i18n;
