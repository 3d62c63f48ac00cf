//! The choices that shape a booklet, and the sizes that follow from them.

use pareido_core::language::Language;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// The most that fits both papers, so that a picture is the same size on either.
pub const MAX_WIDTH_MM: f32 = 240.0;

#[derive(Clone, Copy, Debug)]
pub struct BookletLayout {
    pub paper: Paper,
    pub language: Language,
    /// Each picture is fitted to this width and three quarters of it in height.
    pub width_mm: f32,
}

impl Default for BookletLayout {
    fn default() -> BookletLayout {
        BookletLayout { paper: Paper::A4, language: Language::English, width_mm: MAX_WIDTH_MM }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Paper {
    #[default]
    A4,
    Letter,
}

impl Paper {
    pub(super) fn portrait(self) -> SizeMm {
        match self {
            Paper::A4 => SizeMm { width: 210.0, height: 297.0 },
            Paper::Letter => SizeMm { width: 215.9, height: 279.4 },
        }
    }

    pub(super) fn landscape(self) -> SizeMm {
        let portrait = self.portrait();
        SizeMm { width: portrait.height, height: portrait.width }
    }
}

impl FromStr for Paper {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Paper, &'static str> {
        match name.to_lowercase().as_str() {
            "a4" => Ok(Paper::A4),
            "letter" => Ok(Paper::Letter),
            _ => Err("choose a4 or letter"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SizeMm {
    pub width: f32,
    pub height: f32,
}

impl SizeMm {
    /// The space that a picture is fitted into, which is 4 by 3.
    pub const fn of_picture_space(width: f32) -> SizeMm {
        SizeMm { width, height: 0.75 * width }
    }

    /// The left and top margins that put something smaller in the middle.
    pub fn margins_around(self, inner: SizeMm) -> [f32; 2] {
        [(self.width - inner.width) / 2.0, (self.height - inner.height) / 2.0]
    }
}
