//! The report of a summary: the thesis's figures, the tables behind them, and where people saw faces.

mod figures;
mod methods;
mod render;
pub mod tables;

pub use figures::Figure;
pub use methods::methods;
pub use render::{AnalysisReport, Materials, render};
