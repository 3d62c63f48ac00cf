//! HTML reports, plots, PDF booklets and translations.
