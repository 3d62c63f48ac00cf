//! The right operand of a phase's product: a row for each value of a patch, and a column for each output channel.

use super::geometry::Direction;
use super::layout::{DirectLayout, Phase};
use crate::buffers::Buffer;
use crate::matrix::MatrixRef;
use crate::product::Panel;

/// `weights` are `[kernel row, kernel column, input, output]`.
pub fn pack_phase(layout: &DirectLayout, phase: Phase, weights: &[f32]) -> Vec<Panel> {
    let pack = |matrix: &[f32]| {
        Panel::pack_all(layout.isa, layout.format, MatrixRef::new(matrix, layout.product_width()), Buffer::shared)
    };
    if is_stored_in_order(layout, phase) { pack(weights) } else { pack(&rearranged(layout, phase, weights)) }
}

/// The numbers in one row of a patch. In a 16-bit format it is rounded up to whole words, and the spare one's weights
/// are zeros.
fn patch_row_len(layout: &DirectLayout, phase: Phase) -> usize {
    let numbers = layout.columns.phases[phase.column].len() * layout.inputs;
    numbers.next_multiple_of(layout.format.numbers_per_word())
}

/// Whether the weights as they are stored are already the phase's matrix.
fn is_stored_in_order(layout: &DirectLayout, phase: Phase) -> bool {
    let kernel = layout.geometry.kernel;
    layout.geometry.direction == Direction::Gather
        && layout.rows.phases[phase.row].len() == kernel
        && patch_row_len(layout, phase) == kernel * layout.inputs
        && layout.product_width() == layout.outputs
}

/// The phase's matrix, with zeros where no tap joins an input to an output.
fn rearranged(layout: &DirectLayout, phase: Phase, weights: &[f32]) -> Buffer {
    let DirectLayout { geometry, inputs, outputs, .. } = *layout;
    let input_rows = &layout.rows.phases[phase.row];
    let input_columns = &layout.columns.phases[phase.column];
    // The output pixels whose channels lie side by side in a row of the matrix. Only a spread product has several.
    let output_columns = match layout.spread {
        Some(_) => geometry.first_reached()..geometry.kernel as isize,
        None => phase.column as isize..phase.column as isize + 1,
    };

    let width = layout.product_width();
    let tap_len = inputs * outputs;
    let len_per_input_row = patch_row_len(layout, phase) * width;
    let mut matrix = Buffer::private(input_rows.len() * len_per_input_row).zeroed();

    for (input_row, row_part) in input_rows.clone().zip(matrix.chunks_exact_mut(len_per_input_row)) {
        let Some(kernel_row) = geometry.tap(phase.row as isize, input_row) else { continue };
        for (input_column, pixel_part) in input_columns.clone().zip(row_part.chunks_exact_mut(inputs * width)) {
            let kernel_columns = output_columns.clone().filter_map(|output| geometry.tap(output, input_column));
            for (output_pixel, kernel_column) in kernel_columns.enumerate() {
                let tap = &weights[(kernel_row * geometry.kernel + kernel_column) * tap_len..][..tap_len];
                copy_columns(MatrixRef::new(tap, outputs), pixel_part, width, output_pixel * outputs);
            }
        }
    }
    matrix
}

/// Copies `from` into a matrix of as many rows and `width` columns, starting at `first_column`.
fn copy_columns(from: MatrixRef, to: &mut [f32], width: usize, first_column: usize) {
    if width == from.columns {
        return to.copy_from_slice(from.values);
    }
    for (to_row, from_row) in to.chunks_exact_mut(width).zip(from.values.chunks_exact(from.columns)) {
        to_row[first_column..][..from.columns].copy_from_slice(from_row);
    }
}
