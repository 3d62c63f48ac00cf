//! Feature maps to read. They are either stored, or computed from other maps as they are read.

use crate::buffers::{Buffer, CowBuffer};
use crate::formula::Formula;
use crate::prefetch::Prefetch;
use crate::shape::Shape;
use std::ops::Range;

/// `[pictures, rows, columns, channels]`, channels fastest.
#[derive(Clone, Copy)]
pub struct Maps<'a> {
    source: MapsSource<'a>,
    pub(crate) shape: Shape,
}

#[derive(Clone, Copy)]
enum MapsSource<'a> {
    Stored(&'a [f32]),
    Computed(&'a dyn ComputedMaps),
}

/// Maps that are quicker to compute as they are read than to write to memory and fetch back. Offsets count values
/// from the start of the batch.
pub trait ComputedMaps: Sync {
    /// Writes the whole lines that begin at offset `start`.
    fn fill(&self, start: usize, lines: &mut [f32]);

    /// Adds to `prefetch` what it reads to compute the values at these offsets.
    fn queue(&self, offsets: Range<usize>, prefetch: Prefetch) -> Prefetch;

    /// The formula of the picture at these offsets. Either every picture has one, or none has.
    fn formula(&self, picture: Range<usize>) -> Option<Formula<'_>>;
}

impl<'a> Maps<'a> {
    /// # Panics
    /// If the values do not fill the shape, or there are none.
    pub fn new(values: &'a [f32], shape: [usize; 4]) -> Maps<'a> {
        Maps::stored(values, shape.into())
    }

    /// As [`Maps::new`].
    pub(crate) fn stored(values: &'a [f32], shape: Shape) -> Maps<'a> {
        assert!(!values.is_empty() && values.len() == shape.len(), "values for {shape:?}");
        Maps { source: MapsSource::Stored(values), shape }
    }

    pub(crate) fn computed(source: &'a dyn ComputedMaps, shape: Shape) -> Maps<'a> {
        Maps { source: MapsSource::Computed(source), shape }
    }

    /// The values of some lines.
    pub(crate) fn lines(&self, lines: Range<usize>) -> CowBuffer<'a> {
        let start = lines.start * self.shape.line_len();
        let len = lines.len() * self.shape.line_len();
        match self.source {
            MapsSource::Stored(values) => CowBuffer::Borrowed(&values[start..][..len]),
            MapsSource::Computed(source) => {
                let mut values = Buffer::private(len);
                source.fill(start, &mut values);
                CowBuffer::Owned(values)
            }
        }
    }

    pub(crate) fn all_lines(&self) -> CowBuffer<'a> {
        self.lines(0..self.shape.lines())
    }

    /// The values of one row. `None` stands for a row of padding, and gives zeros.
    pub(crate) fn row(&self, picture: usize, row: Option<usize>) -> CowBuffer<'a> {
        let Some(row) = row else {
            return CowBuffer::Owned(Buffer::private(self.shape.line_len()).zeroed());
        };
        let line = picture * self.shape.height + row;
        self.lines(line..line + 1)
    }

    /// Adds to `prefetch` what reading these lines will need. They may lie beyond the last.
    pub(crate) fn queue(&self, lines: Range<usize>, prefetch: Prefetch) -> Prefetch {
        let line_len = self.shape.line_len();
        let offsets = lines.start * line_len..lines.end * line_len;
        match self.source {
            MapsSource::Stored(values) => prefetch.with(values, offsets),
            MapsSource::Computed(source) => source.queue(offsets, prefetch),
        }
    }

    /// For a loop that reads a vector at a time. Computed maps that have no formula are computed now, in full.
    pub(crate) fn formulas(self) -> Formulas<'a> {
        let picture_len = self.shape.picture_len();
        match self.source {
            MapsSource::Computed(source) if source.formula(0..picture_len).is_some() => {
                Formulas::Computed { source, picture_len }
            }
            _ => Formulas::Stored { values: self.all_lines(), picture_len },
        }
    }
}

/// A [`Formula`] for each picture of some maps.
pub enum Formulas<'a> {
    Stored { values: CowBuffer<'a>, picture_len: usize },
    Computed { source: &'a dyn ComputedMaps, picture_len: usize },
}

impl Formulas<'_> {
    pub fn picture(&self, index: usize) -> Formula<'_> {
        let (Formulas::Stored { picture_len, .. } | Formulas::Computed { picture_len, .. }) = self;
        let offsets = index * picture_len..(index + 1) * picture_len;
        match self {
            Formulas::Stored { values, .. } => Formula::Stored(&values[offsets]),
            Formulas::Computed { source, .. } => source.formula(offsets).expect("all pictures are alike"),
        }
    }
}
