//! Feature maps to read and to write.

use crate::ahead::Ahead;
use crate::blank::Blank;
use crate::buffers::{Buffer, Values};
use crate::formula::Formula;
use crate::tasks::{self, Band};
use std::ops::Range;

/// `[pictures, rows, columns, channels]`, channels fastest. Rows numbered through all the pictures are *lines*.
#[derive(Clone, Copy)]
pub struct Maps<'a> {
    source: Source<'a>,
    pub(crate) shape: [usize; 4],
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Stored(&'a [f32]),
    Computed(&'a dyn Computed),
}

/// Maps that are quicker to work out as they are read than to write to memory and fetch back.
pub trait Computed: Sync {
    /// Writes the whole lines that start at this offset.
    fn fill(&self, at: usize, lines: &mut [f32]);

    /// Adds what it reads for these offsets.
    fn expect(&self, range: Range<usize>, ahead: Ahead) -> Ahead;

    /// For the picture at these offsets, if there is one.
    fn formula(&self, picture: Range<usize>) -> Option<Formula<'_>>;
}

/// A [`Formula`] for each picture.
pub struct Formulas<'a> {
    maps: Maps<'a>,
    /// All the values, if they have no other formula.
    stored: Option<Values<'a>>,
}

impl Formulas<'_> {
    pub fn picture(&self, index: usize) -> Formula<'_> {
        let len = self.maps.shape[1] * self.maps.line_len();
        let picture = index * len..(index + 1) * len;
        match &self.stored {
            Some(values) => Formula::Stored(&values[picture]),
            None => self.maps.formula(picture).expect("all pictures are alike"),
        }
    }
}

impl<'a> Maps<'a> {
    /// # Panics
    /// If the values do not fill the shape, or there are none.
    pub fn new(values: &'a [f32], shape: [usize; 4]) -> Maps<'a> {
        assert!(!values.is_empty() && values.len() == value_count(shape), "values for the shape {shape:?}");
        Maps { source: Source::Stored(values), shape }
    }

    pub(crate) fn computed(source: &'a dyn Computed, shape: [usize; 4]) -> Maps<'a> {
        Maps { source: Source::Computed(source), shape }
    }

    pub(crate) fn line_len(&self) -> usize {
        self.shape[2] * self.shape[3]
    }

    pub(crate) fn lines(&self, lines: Range<usize>) -> Values<'a> {
        let (at, len) = (lines.start * self.line_len(), lines.len() * self.line_len());
        match self.source {
            Source::Stored(values) => Values::Borrowed(&values[at..][..len]),
            Source::Computed(source) => {
                let mut values = Buffer::private(len);
                source.fill(at, &mut values);
                Values::Own(values)
            }
        }
    }

    /// Adds what reading these lines will need. They may lie beyond the last.
    pub(crate) fn expect(&self, lines: Range<usize>, ahead: Ahead) -> Ahead {
        let range = lines.start * self.line_len()..lines.end * self.line_len();
        match self.source {
            Source::Stored(values) => ahead.and(values, range),
            Source::Computed(source) => source.expect(range, ahead),
        }
    }

    pub(crate) fn formulas(self) -> Formulas<'a> {
        let has_none = self.formula(0..0).is_none();
        Formulas { maps: self, stored: has_none.then(|| self.lines(0..self.shape[0] * self.shape[1])) }
    }

    fn formula(&self, picture: Range<usize>) -> Option<Formula<'a>> {
        if let Source::Computed(source) = self.source { source.formula(picture) } else { None }
    }

    /// Zeros if there is no such row.
    pub(crate) fn row(&self, picture: usize, row: Option<usize>) -> Values<'a> {
        match row.map(|row| picture * self.shape[1] + row) {
            Some(line) => self.lines(line..line + 1),
            None => Values::Own(Buffer::private(self.line_len()).zeroed()),
        }
    }
}

/// Called on each finished piece of an output while it is still in the cache, with its offset in the whole. A piece
/// is whole lines.
pub type Finish<'a> = &'a (dyn Fn(usize, &mut [f32]) + Sync);

/// Maps to be written.
pub struct Output<'a> {
    pub values: Blank<'a>,
    pub shape: [usize; 4],
    pub finish: Finish<'a>,
    /// Maps of the same shape that `finish` reads, if there are any.
    pub finish_reads: &'a [f32],
}

impl<'a> Output<'a> {
    pub fn plain(values: Blank<'a>, shape: [usize; 4]) -> Output<'a> {
        Output { values, shape, finish: &|_, _| (), finish_reads: &[] }
    }

    /// Has `write` fill bands of about this many lines, in parallel, and finishes each.
    pub fn by_bands<R: Send>(mut self, lines: usize, write: impl Fn(&Band, &mut Blank) -> R + Sync) -> Vec<R> {
        let [pictures, height, width, channels] = self.shape;
        let line_len = width * channels;
        let mut bands = Vec::new();
        for band in Band::cut([pictures, height], lines) {
            let blank = self.values.split_off(band.lines.len() * line_len);
            bands.push((band, blank));
        }
        tasks::map(bands, |(band, mut blank)| {
            let result = write(&band, &mut blank);
            (self.finish)(band.lines.start * line_len, blank.finish());
            result
        })
    }
}

/// The product of a shape's sides.
///
/// # Panics
/// If it overflows. A count that wrapped round would pass the checks that unchecked reads rely on.
#[inline(always)]
pub fn value_count<const N: usize>(shape: [usize; N]) -> usize {
    let mut count: usize = 1;
    for side in shape {
        count = count.checked_mul(side).expect("the shape fits in memory");
    }
    count
}

#[inline(always)]
pub fn add(sums: &mut [f32], terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}
