//! A study as a whole: making one, finding the one to serve, copying one, and taking trials in and out.

mod backup;
mod export;
mod import;
mod init;

pub use backup::{BackUp, BackedUp};
pub use export::Export;
pub use import::Import;
pub use init::{FindOrInit, FoundStudy, InitStudy, NewStudy};
