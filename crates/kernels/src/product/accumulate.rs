//! A product of any width, as one term of a sum. Weight gradients are such sums, with a term for each band.

use super::format::NumberFormat;
use super::multiply::multiply;
use super::operands::{Left, Right, Target};
use super::panel::Panel;
use crate::bands::even_part_len;
use crate::buffers::Buffer;
use crate::matrix::{MatrixMut, MatrixRef};
use crate::prefetch::Prefetch;
use crate::simd::Isa;
use crate::tasks;

/// A task makes about this many of the sums.
const TASK_VALUES: usize = 48 << 10;
/// A right operand of up to this many panels is not worth packing.
const MAX_UNPACKED_PANELS: usize = 2;

/// Makes `left × right` term number `term` of `sums`: see [`Target::term`]. `left` is already in `format`.
pub fn accumulate_product(
    isa: Isa,
    format: NumberFormat,
    left: Left,
    right: MatrixRef,
    sums: &mut [f32],
    term: usize,
    prefetch: &mut Prefetch,
) {
    let columns = right.columns;
    let panel_columns = isa.panel_columns();
    let is_read_in_place = format == NumberFormat::F32
        && columns.is_multiple_of(isa.lanes())
        && columns <= MAX_UNPACKED_PANELS * panel_columns;
    let packed = (!is_read_in_place).then(|| Panel::pack_all(isa, format, right, Buffer::private));

    // Only the first task prefetches.
    let mut prefetch = Some(prefetch);
    let task_rows = even_part_len(left.rows.len(), TASK_VALUES / columns);
    let pieces = left.rows.chunks(task_rows).zip(sums.chunks_mut(task_rows * columns));
    let pieces = pieces.map(|(rows, sums)| (rows, sums, prefetch.take()));

    tasks::map(pieces, |(rows, sums, prefetch)| {
        let mut nothing = Prefetch::default();
        let prefetch = prefetch.unwrap_or(&mut nothing);
        for (index, out) in MatrixMut::new(sums, columns).split_columns(panel_columns).enumerate() {
            let panel = match &packed {
                Some(panels) => panels[index].as_right(0),
                None => Right::new(&right.values[index * panel_columns..], columns),
            };
            multiply(isa, format, Left { rows, ..left }, panel, Target::term(out, term), prefetch);
        }
    });
}
