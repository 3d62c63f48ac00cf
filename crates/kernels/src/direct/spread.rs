//! A variant for few output channels, which would leave the product's vectors nearly empty.
//!
//! The product then has a row for each column of the *input*. That row is the column's *share*: what it adds to each of
//! the `kernel` neighbouring output pixels that it reaches. The shares overlap, and are added up afterwards.

use super::geometry::{Direction, Geometry};
use crate::blank::Blank;
use crate::buffers::Buffer;
use crate::simd::{Isa, Vector, dispatch};
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Spread {
    isa: Isa,
    geometry: Geometry,
    /// The output's.
    channels: usize,
    /// The values in a share: `kernel` pixels, and zeros to fill whole vectors.
    pub share_len: usize,
}

impl Spread {
    /// `None` unless it takes fewer vectors than the usual one for each tap.
    pub fn if_quicker(isa: Isa, geometry: Geometry, channels: usize) -> Option<Spread> {
        let lanes = isa.lanes();
        let reaches_neighbours = geometry.stride == 1 || geometry.direction == Direction::Scatter;
        let share_len = (geometry.kernel * channels).next_multiple_of(lanes);
        let saves_vectors = channels < lanes && share_len < geometry.kernel * lanes;
        (reaches_neighbours && saves_vectors).then_some(Spread { isa, geometry, channels, share_len })
    }

    /// Adds up `shares`, which has one for each of `input_columns` in each line, and pushes lines of `width` pixels.
    pub fn push_lines(self, shares: &[f32], input_columns: Range<isize>, width: usize, y: &mut Blank) {
        let Spread { isa, geometry, channels, share_len } = self;
        let column_count = input_columns.len();
        let line_len = width * channels;
        let lanes = isa.lanes();

        // Shares reach beyond both ends of a line, so they are added up in a longer one. It begins with the first share
        // or with the line itself, whichever comes first.
        let first_pixel = geometry.first_reached() + input_columns.start * geometry.stride as isize;
        let first_share_start = first_pixel.max(0) as usize * channels;
        let line_start = (-first_pixel).max(0) as usize * channels;
        let share_step = geometry.stride * channels;
        let shares_end = first_share_start + column_count * share_step + share_len;
        let mut sums = Buffer::private(shares_end.max(line_start + line_len));

        // A load that straddles a recent store stalls. So each round adds shares that are too far apart to overlap.
        let rounds = share_len.div_ceil(share_step);
        dispatch!(isa, |simd| for line_shares in shares.chunks(column_count * share_len) {
            sums.fill(0.0);
            for round in 0..rounds {
                for column in (round..column_count).step_by(rounds) {
                    let share = &line_shares[column * share_len..][..share_len];
                    let reached = &mut sums[first_share_start + column * share_step..][..share_len];
                    let mut at = 0;
                    while at < share_len {
                        let sum = Vector::load(simd, &share[at..]) + Vector::load(simd, &reached[at..]);
                        sum.store(&mut reached[at..]);
                        at += lanes;
                    }
                }
            }
            y.push(&sums[line_start..][..line_len]);
        });
    }
}
