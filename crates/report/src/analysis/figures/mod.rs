//! The plots: Endo's Figures 6.5 to 6.9, and the psychometric curves.

mod curves;
mod figure;
mod levels;
mod participants;

pub use curves::curve_figures;
pub use figure::Figure;
pub use levels::level_figures;
pub use participants::participant_figures;
