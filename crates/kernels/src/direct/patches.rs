//! The left operand of a phase's product: a padded copy of a band's input, and where each patch lies in it.

use super::layout::{DirectLayout, Phase};
use crate::border::{Border, Window};
use crate::buffers::Buffer;
use crate::maps::Maps;
use crate::product::{GridAxis, Left, NumberFormat, WORD_BYTES, grid_offsets, to_bf16};
use crate::simd::dispatch;

/// The window of the padded input that a band reads, in the product's number format.
pub struct BandInput<'a> {
    layout: &'a DirectLayout,
    pub window: Window,
    words: Buffer,
}

/// The patches of one phase. Offsets are in bytes.
pub struct Patches<'a> {
    /// The band's input, from the first patch's start on.
    bytes: &'a [u8],
    /// From there to each patch's start.
    starts: Vec<u32>,
    /// From a patch's start to each of its words.
    words: Vec<u32>,
}

impl<'a> BandInput<'a> {
    pub fn read(layout: &'a DirectLayout, x: Maps, border: Border, window: Window) -> BandInput<'a> {
        // A patch row with an odd count of 16-bit numbers reads one more. Its weight is zero, but it must be no NaN.
        let mut words = Buffer::private(layout.format.words(window.pixels() * layout.inputs + 1));
        *words.last_mut().expect("there is a spare word") = 0.0;
        dispatch!(layout.isa, |_| match layout.format {
            NumberFormat::F32 => border.copy_window(x, &window, &mut words, |value| value),
            _ => border.copy_window(x, &window, bytemuck::cast_slice_mut(&mut words[..]), to_bf16),
        });
        BandInput { layout, window, words }
    }

    /// For a phase that has `height` by `width` outputs in each picture of the band.
    pub fn patches(&self, phase: Phase, height: usize, width: usize) -> Patches<'_> {
        let DirectLayout { format, inputs, rows, columns, .. } = self.layout;
        let pixel_bytes = inputs * WORD_BYTES / format.numbers_per_word();
        let row_bytes = self.window.columns.len() * pixel_bytes;
        let picture_bytes = self.window.rows.len() * row_bytes;

        let first_start =
            rows.offset_in_window(phase.row) * row_bytes + columns.offset_in_window(phase.column) * pixel_bytes;
        let starts = grid_offsets([
            GridAxis { count: self.window.pictures.len(), step: picture_bytes },
            GridAxis { count: height, step: rows.inputs_per_period * row_bytes },
            GridAxis { count: width, step: columns.inputs_per_period * pixel_bytes },
        ]);

        let patch_height = rows.phases[phase.row].len();
        let patch_width = columns.phases[phase.column].len();
        let words = grid_offsets([
            GridAxis { count: patch_height, step: row_bytes },
            GridAxis { count: format.words(patch_width * inputs), step: WORD_BYTES },
        ]);
        Patches { bytes: &bytemuck::cast_slice(&self.words)[first_start..], starts, words }
    }
}

impl Patches<'_> {
    pub fn as_left(&self) -> Left<'_> {
        Left { bytes: self.bytes, rows: &self.starts, words: &self.words, units: &[] }
    }
}
