//! HTML reports, plots, PDF booklets and translations. Each renderer returns text or bytes, and knows no files.

pub mod analysis;
pub mod booklet;
pub mod faceness;
pub mod i18n;
mod map;
pub mod method;
pub mod page;
pub mod participant;
pub mod picture;
pub mod plot;
mod text_width;
pub mod training;
