//! Gaussian blur whose cost does not grow with its width.

use super::plane::Field;

/// A narrower Gaussian leaves a pixel's neighbours next to no weight.
const MIN_SIGMA_PX: f32 = 0.2;
/// Above this, three box filters stand in for the Gaussian.
const EXACT_UP_TO_SIGMA_PX: f32 = 2.5;
/// The exact kernel is cut off this many standard deviations from its middle.
const KERNEL_RADIUS_SD: f32 = 3.0;

impl Field {
    /// Beyond an edge, the edge's value goes on.
    pub fn blurred(&self, sigma_px: f32) -> Field {
        if sigma_px < MIN_SIGMA_PX {
            self.clone()
        } else if sigma_px <= EXACT_UP_TO_SIGMA_PX {
            self.convolved(&gaussian_kernel(sigma_px))
        } else {
            self.box_blurred(sigma_px)
        }
    }

    /// The detail between two scales: a difference of Gaussians. With a fine scale of 0 it is a high-pass filter.
    pub(crate) fn band_passed(&self, fine_sigma_px: f32, coarse_sigma_px: f32) -> Field {
        self.blurred(fine_sigma_px).minus(&self.blurred(coarse_sigma_px))
    }

    fn row_or_edge(&self, y: isize) -> &[f32] {
        self.row(y.clamp(0, self.height as isize - 1) as usize)
    }

    /// A separable convolution: the same kernel down the columns and then along the rows.
    fn convolved(&self, kernel: &[f32]) -> Field {
        let radius = kernel.len() / 2;
        let width = self.width;
        let mut blurred = Field::filled(width, self.height, 0.0);
        // One row, blurred down the columns, with room to repeat its ends.
        let mut padded = vec![0.0; width + 2 * radius];

        for (y, row) in blurred.values.chunks_exact_mut(width).enumerate() {
            let top = y as isize - radius as isize;
            let rows: Vec<_> = (0..kernel.len()).map(|tap| self.row_or_edge(top + tap as isize)).collect();
            weighted_sum(kernel, |tap| rows[tap], &mut padded[radius..radius + width]);

            let first = padded[radius];
            let last = padded[radius + width - 1];
            padded[..radius].fill(first);
            padded[radius + width..].fill(last);
            weighted_sum(kernel, |tap| &padded[tap..], row);
        }
        blurred
    }

    /// Three passes of a box filter come close to a Gaussian. Their variances add, so each has a third of it.
    fn box_blurred(&self, sigma_px: f32) -> Field {
        let filter = BoxFilter::with_variance(sigma_px * sigma_px / 3.0);
        let blur_columns = |field: &Field| field.box_filtered(filter).box_filtered(filter).box_filtered(filter);
        let on_its_side = blur_columns(self).transposed();
        blur_columns(&on_its_side).transposed()
    }

    /// A running mean down each column.
    fn box_filtered(&self, filter: BoxFilter) -> Field {
        let BoxFilter { radius, end_weight, scale } = filter;
        // For each column, the sum of the rows within `radius` of the current one.
        let mut sums = vec![0.0; self.width];
        for y in -radius..=radius {
            add_scaled(&mut sums, self.row_or_edge(y), 1.0);
        }

        let mut values = Vec::with_capacity(self.values.len());
        for y in 0..self.height as isize {
            let above = self.row_or_edge(y - radius - 1);
            let top = self.row_or_edge(y - radius);
            let below = self.row_or_edge(y + radius + 1);

            let columns = sums.iter().zip(above).zip(below);
            values.extend(columns.map(|((sum, above), below)| (sum + end_weight * (above + below)) * scale));

            for ((sum, leaving), entering) in sums.iter_mut().zip(top).zip(below) {
                *sum += entering - leaving;
            }
        }
        Field { values, ..*self }
    }
}

/// A mean over `2·radius + 1` whole pixels and a part of one more at each end, so that it can have any variance.
#[derive(Clone, Copy)]
struct BoxFilter {
    radius: isize,
    end_weight: f32,
    /// One over the sum of the weights.
    scale: f32,
}

impl BoxFilter {
    /// A plain box of radius `r` has variance `r(r + 1)/3`. This takes the largest whose variance is at most `v`, and
    /// makes up the rest with an end weight of `(2r + 1)(v − r(r + 1)/3) / (2((r + 1)² − v))`.
    fn with_variance(variance: f32) -> BoxFilter {
        let radius = (0.5 * (12.0 * variance + 1.0).sqrt() - 0.5).floor();
        let shortfall = variance - radius * (radius + 1.0) / 3.0;
        let end_weight = (2.0 * radius + 1.0) * shortfall / (2.0 * ((radius + 1.0).powi(2) - variance));
        let total_weight = 2.0 * (radius + end_weight) + 1.0;
        BoxFilter { radius: radius as isize, end_weight, scale: 1.0 / total_weight }
    }
}

/// Weights in proportion to `exp(−k² / 2σ²)` at each offset `k`, which sum to 1.
fn gaussian_kernel(sigma_px: f32) -> Vec<f32> {
    let radius = (KERNEL_RADIUS_SD * sigma_px).ceil() as i32;
    let weights: Vec<f32> = (-radius..=radius).map(|k| (-0.5 * (k as f32 / sigma_px).powi(2)).exp()).collect();
    let total: f32 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

/// Sets `sums[i]` to the sum over the taps of `kernel[tap] · line(tap)[i]`.
fn weighted_sum<'a>(kernel: &[f32], line: impl Fn(usize) -> &'a [f32], sums: &mut [f32]) {
    // A block at a time, so that its sums stay in registers.
    const BLOCK: usize = 32;
    let (blocks, rest) = sums.as_chunks_mut::<BLOCK>();
    for (index, block) in blocks.iter_mut().enumerate() {
        let mut block_sums = [0.0; BLOCK];
        for (tap, &weight) in kernel.iter().enumerate() {
            add_scaled(&mut block_sums, &line(tap)[index * BLOCK..][..BLOCK], weight);
        }
        *block = block_sums;
    }

    rest.fill(0.0);
    for (tap, &weight) in kernel.iter().enumerate() {
        add_scaled(rest, &line(tap)[blocks.len() * BLOCK..], weight);
    }
}

#[inline]
fn add_scaled(sums: &mut [f32], values: &[f32], scale: f32) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += scale * value;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_spreads_with_the_variance_asked_for_and_keeps_its_mass() {
        let point = Field::from_fn(81, 91, |x, y| f32::from((x, y) == (40, 45)));
        let column_numbers = Field::from_fn(81, 91, |x, _| x as f32);
        for sigma in [0.8, 2.5, 2.6, 4.3, 11.0] {
            let spread = point.blurred(sigma);
            let (centre, sd) = column_numbers.mean_and_sd_under(&spread);
            assert!((centre - 40.0).abs() < 1e-3, "{sigma}: {centre}");
            assert!((sd / sigma - 1.0).abs() < 0.02, "{sigma}: {sd}");
            assert!((spread.values.iter().sum::<f32>() - 1.0).abs() < 1e-3);
            assert!((spread[(42, 45)] - spread[(40, 43)]).abs() < 1e-6, "it spreads alike across and down");
        }
    }
}
