//! How an answer came about: its timing, the device, and who entered it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// It is stored as JSON beside its answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Circumstances {
    /// Drawn by the page that sent the answer, so that sending it again adds nothing.
    pub id: String,
    /// When the server received it.
    pub received: Timestamp,
    pub by_examiner: bool,
    /// The picture had been shown before: there was a reload, a pause or an undo.
    pub shown_twice: bool,
    /// `touch`, `mouse`, `pen` or `key`. An imported table may say anything.
    pub input: String,
    /// From the picture's first frame to the end of marking and rating.
    pub total_ms: Option<f64>,
    /// From when the picture was due to its first frame.
    pub onset_delay_ms: Option<f64>,
    /// How long the picture really stayed, if it was taken away.
    pub exposure_ms: Option<f64>,
    pub display: Option<DisplaySizes>,
}

impl Circumstances {
    /// The columns of an export.
    pub const COLUMNS: [&str; 12] = [
        "shown_twice",
        "by_examiner",
        "input",
        "onset_delay_ms",
        "exposure_ms",
        "total_ms",
        "window_width",
        "window_height",
        "picture_width",
        "picture_height",
        "pixel_ratio",
        "picture_width_mm",
    ];

    /// Each column with its cell, which is empty for what was not recorded.
    pub fn columns(&self) -> impl Iterator<Item = (&'static str, String)> {
        let display = self.display;
        let cells = [
            flag_cell(self.shown_twice),
            flag_cell(self.by_examiner),
            self.input.clone(),
            number_cell(self.onset_delay_ms),
            number_cell(self.exposure_ms),
            number_cell(self.total_ms),
            number_cell(display.map(|display| display.window_width)),
            number_cell(display.map(|display| display.window_height)),
            number_cell(display.map(|display| display.picture_width)),
            number_cell(display.map(|display| display.picture_height)),
            number_cell(display.map(|display| display.pixel_ratio)),
            number_cell(display.and_then(|display| display.picture_width_mm)),
        ];
        Circumstances::COLUMNS.into_iter().zip(cells)
    }

    /// From the cells that [`Circumstances::columns`] gave; `None` if a row has none.
    pub fn read<'a>(cell: impl Fn(&str) -> &'a str) -> Option<Circumstances> {
        let number = |column: &str| cell(column).parse().ok().filter(|number: &f64| number.is_finite());
        Some(Circumstances {
            shown_twice: number("shown_twice")? != 0.0,
            by_examiner: number("by_examiner")? != 0.0,
            input: cell("input").into(),
            onset_delay_ms: number("onset_delay_ms"),
            exposure_ms: number("exposure_ms"),
            total_ms: number("total_ms"),
            display: DisplaySizes::read(number),
            ..Circumstances::default()
        })
    }
}

fn flag_cell(is_set: bool) -> String {
    u8::from(is_set).to_string()
}

/// Rounded to two decimals.
fn number_cell(value: Option<f64>) -> String {
    match value {
        Some(value) => ((value * 100.0).round() / 100.0).to_string(),
        None => String::new(),
    }
}

/// Sizes are in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DisplaySizes {
    pub window_width: f64,
    pub window_height: f64,
    pub picture_width: f64,
    pub picture_height: f64,
    pub pixel_ratio: f64,
    /// Known once the screen has been matched to a bank card.
    pub picture_width_mm: Option<f64>,
}

impl DisplaySizes {
    /// `number` gives what a column of that name holds.
    fn read(number: impl Fn(&str) -> Option<f64>) -> Option<DisplaySizes> {
        Some(DisplaySizes {
            window_width: number("window_width")?,
            window_height: number("window_height")?,
            picture_width: number("picture_width")?,
            picture_height: number("picture_height")?,
            pixel_ratio: number("pixel_ratio")?,
            picture_width_mm: number("picture_width_mm"),
        })
    }
}
