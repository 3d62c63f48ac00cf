//! Making a form of any kind, making one again, and printing one.

mod make;
mod print;
mod remake;

pub use make::{FormStatistics, MakeForm, WrittenForm};
pub use print::{PrintForm, Printed};
pub use remake::RemakeForm;
