//! The groups of pixels that share a mean and a variance: each picture, or the whole batch.

use std::ops::Range;
use std::sync::Mutex;

/// Maps as consecutive groups of `len` values.
#[derive(Clone, Copy)]
pub struct NormGroups {
    pub len: usize,
}

/// The values that a piece of maps has in one group.
pub struct GroupPart {
    pub group: usize,
    /// Their offsets from the start of the maps.
    pub in_maps: Range<usize>,
    /// Their offsets from the start of the piece.
    pub in_piece: Range<usize>,
}

impl NormGroups {
    /// Cuts the piece of `piece_len` values at offset `piece_start` where groups meet.
    pub fn cut(self, piece_start: usize, piece_len: usize) -> impl Iterator<Item = GroupPart> {
        let piece_end = piece_start + piece_len;
        (piece_start / self.len..piece_end.div_ceil(self.len)).map(move |group| {
            let start = piece_start.max(group * self.len);
            let end = piece_end.min((group + 1) * self.len);
            GroupPart { group, in_maps: start..end, in_piece: start - piece_start..end - piece_start }
        })
    }
}

/// What tasks found in their pieces of maps, to be read in an order that does not depend on the threads.
pub struct PieceResults<T> {
    /// Each with its piece's offset, in the order that they came.
    results: Mutex<Vec<(usize, T)>>,
}

impl<T> PieceResults<T> {
    pub fn new() -> PieceResults<T> {
        PieceResults { results: Mutex::new(Vec::new()) }
    }

    /// For the piece at offset `start`, which lies within one group.
    pub fn record(&self, start: usize, result: T) {
        self.results.lock().expect("no task panicked").push((start, result));
    }

    /// The results of each group, in the order of their pieces.
    pub fn by_group(self, groups: NormGroups) -> Vec<Vec<T>> {
        let mut results = self.results.into_inner().expect("no task panicked");
        results.sort_unstable_by_key(|(start, _)| *start);

        let mut by_group = Vec::new();
        for (start, result) in results {
            let group = start / groups.len;
            by_group.resize_with(group + 1, Vec::new);
            by_group[group].push(result);
        }
        by_group
    }
}
