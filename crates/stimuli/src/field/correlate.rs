//! Cross-correlation with a small template.

use super::plane::Field;

/// How many sums are worked on at once. So few stay in registers.
const BLOCK: usize = 64;

/// A pixel of the template that is not zero.
struct TemplateTap {
    /// From the template's top left corner, as a step in the field's `values`.
    offset: usize,
    weight: f32,
}

impl Field {
    /// `out(x, y) = Σ template(i, j) · self(x + i, y + j)`, for each `(x, y)` at which the whole template fits.
    pub(crate) fn cross_correlated(&self, template: &Field) -> Field {
        let width = self.width + 1 - template.width;
        let height = self.height + 1 - template.height;

        let mut taps = Vec::new();
        for (index, &weight) in template.values.iter().enumerate() {
            if weight != 0.0 {
                let (x, y) = template.pixel_of(index);
                taps.push(TemplateTap { offset: y * self.width + x, weight });
            }
        }

        // The field is taken as one long row. The sums at which the template wraps round an edge are then dropped.
        let padding = vec![0.0; template.width + BLOCK];
        let padded = [self.values.as_slice(), &padding].concat();
        let mut sums = vec![0.0; (height * self.width).next_multiple_of(BLOCK)];
        // Compiled for each instruction set, of which the best that this processor has is run.
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || sum_taps(&padded, &taps, &mut sums),
        );
        Field::from_fn(width, height, |x, y| sums[y * self.width + x])
    }
}

/// The order of the additions is the same at any vector width, and so is the result.
#[inline(always)]
fn sum_taps(values: &[f32], taps: &[TemplateTap], sums: &mut [f32]) {
    let (blocks, _) = sums.as_chunks_mut::<BLOCK>();
    for (index, block) in blocks.iter_mut().enumerate() {
        let mut block_sums = [0.0; BLOCK];
        for &TemplateTap { offset, weight } in taps {
            for (sum, value) in block_sums.iter_mut().zip(&values[index * BLOCK + offset..][..BLOCK]) {
                *sum += weight * value;
            }
        }
        *block = block_sums;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_the_plain_sum_at_every_place() {
        let field = Field::from_fn(37, 9, |x, y| ((x * 7 + y * 13) % 11) as f32);
        let template = Field::from_fn(5, 3, |x, y| x as f32 - y as f32);
        let plain_sum = |x, y| field.cropped(x, y, 5, 3).times(&template).values.iter().sum();
        assert_eq!(field.cross_correlated(&template), Field::from_fn(33, 7, plain_sum));
    }
}
