//! Cross-correlation with a small template.

use super::Field;

const RUN: usize = 64;

impl Field {
    /// The sum of products with a template, for each place of its top left corner at which it fits.
    pub(crate) fn slid_under(&self, template: &Field) -> Field {
        let (width, height) = (self.width + 1 - template.width, self.height + 1 - template.height);
        let taps: Vec<(usize, f32)> = (0..template.values.len())
            .map(|tap| (tap / template.width * self.width + tap % template.width, template.values[tap]))
            .filter(|&(_, weight)| weight != 0.0)
            .collect();
        // The field is taken as one long row, a run at a time so that the sums stay in registers.
        let padded = [&self.values[..], &vec![0.0; template.width + RUN]].concat();
        let mut sums = vec![0.0; (height * self.width).next_multiple_of(RUN)];
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || sum_runs(&padded, &taps, &mut sums),
        );
        Field::from_fn(width, height, |x, y| sums[y * self.width + x])
    }
}

/// The order of the additions is the same at any vector width, and so is the result.
#[inline(always)]
fn sum_runs(values: &[f32], taps: &[(usize, f32)], sums: &mut [f32]) {
    for (index, sums) in sums.as_chunks_mut::<RUN>().0.iter_mut().enumerate() {
        let mut run = [0.0; RUN];
        for &(offset, weight) in taps {
            for (sum, value) in run.iter_mut().zip(&values[index * RUN + offset..][..RUN]) {
                *sum += weight * value;
            }
        }
        *sums = run;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_the_plain_sum_at_every_place() {
        let field = Field::from_fn(37, 9, |x, y| ((x * 7 + y * 13) % 11) as f32);
        let template = Field::from_fn(5, 3, |x, y| x as f32 - y as f32);
        let plain = |x, y| field.cropped(x, y, 5, 3).zip(&template, |a, b| a * b).values.iter().sum();
        assert_eq!(field.slid_under(&template), Field::from_fn(33, 7, plain));
    }
}
