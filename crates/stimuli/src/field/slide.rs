//! Cross-correlation with a small template.

use super::Field;

impl Field {
    /// The sum of products with a template, for each place of its top left corner at which it fits.
    pub fn slid_under(&self, template: &Field) -> Field {
        const RUN: usize = 32;
        let (width, height) = (self.width + 1 - template.width, self.height + 1 - template.height);
        let taps: Vec<(usize, f32)> = (0..template.values.len())
            .map(|tap| (tap / template.width * self.width + tap % template.width, template.values[tap]))
            .filter(|&(_, weight)| weight != 0.0)
            .collect();
        // The field is taken as one long row, a run at a time so that the sums stay in registers.
        let padded = [&self.values[..], &vec![0.0; template.width + RUN]].concat();
        let mut sums = Vec::with_capacity(height * self.width + RUN);
        for start in (0..height * self.width).step_by(RUN) {
            let mut run = [0.0; RUN];
            for &(offset, weight) in &taps {
                run.iter_mut().zip(&padded[start + offset..][..RUN]).for_each(|(sum, value)| *sum += weight * value);
            }
            sums.extend(run);
        }
        Field::from_fn(width, height, |x, y| sums[y * self.width + x])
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
