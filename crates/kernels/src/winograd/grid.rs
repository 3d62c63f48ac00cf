//! How a batch is cut into tiles, and into chunks of them.

use super::tile::TILE;
use crate::bands::{even_part_len, ranges};
use crate::shape::Shape;
use std::ops::Range;

/// The tiles of a batch. Rows of tiles are numbered through all the pictures. The last row and the last column of a
/// picture may reach beyond its edges.
#[derive(Clone, Copy)]
pub struct TileGrid {
    pub pictures: usize,
    /// In pixels.
    pub height: usize,
    pub width: usize,
}

/// The tiles of one task: whole rows of them.
pub struct Chunk {
    pub tile_rows: Range<usize>,
    /// The lines of maps that lie under them.
    pub lines: Range<usize>,
    pub tile_count: usize,
}

impl TileGrid {
    pub fn of(Shape { pictures, height, width, .. }: Shape) -> TileGrid {
        TileGrid { pictures, height, width }
    }

    pub fn rows_per_picture(self) -> usize {
        self.height.div_ceil(TILE)
    }

    pub fn columns(self) -> usize {
        self.width.div_ceil(TILE)
    }

    /// The top line of a row of tiles.
    pub fn first_line(self, tile_row: usize) -> usize {
        let picture = tile_row / self.rows_per_picture();
        let row_in_picture = tile_row % self.rows_per_picture();
        picture * self.height + row_in_picture * TILE
    }

    pub fn chunk(self, tile_rows: Range<usize>) -> Chunk {
        let lines = self.first_line(tile_rows.start)..self.first_line(tile_rows.end);
        Chunk { tile_count: tile_rows.len() * self.columns(), tile_rows, lines }
    }

    /// Chunks of about this many tiles, and of at least one row.
    pub fn chunks(self, tiles: usize) -> Vec<Chunk> {
        let all_rows = self.pictures * self.rows_per_picture();
        let rows_per_chunk = even_part_len(all_rows, tiles / self.columns());
        ranges(all_rows, rows_per_chunk).map(|tile_rows| self.chunk(tile_rows)).collect()
    }
}
