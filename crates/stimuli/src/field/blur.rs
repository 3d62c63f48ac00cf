//! Gaussian blur whose cost does not grow with its width.

use super::Field;

/// Above this, three box filters stand in for the Gaussian.
const EXACT_UP_TO_SIGMA_PX: f32 = 2.5;

impl Field {
    /// Beyond an edge, the edge's value goes on.
    pub fn blurred(&self, sigma_px: f32) -> Field {
        if sigma_px < 0.2 {
            self.clone()
        } else if sigma_px <= EXACT_UP_TO_SIGMA_PX {
            self.convolved(&gaussian(sigma_px))
        } else {
            let down = |field: &Field| field.boxed(sigma_px).boxed(sigma_px).boxed(sigma_px).transposed();
            down(&down(self))
        }
    }

    fn row_or_edge(&self, y: isize) -> &[f32] {
        self.row(y.clamp(0, self.height as isize - 1) as usize)
    }

    fn convolved(&self, taps: &[f32]) -> Field {
        let (radius, width) = (taps.len() / 2, self.width);
        let mut blurred = Field::filled(width, self.height, 0.0);
        let mut padded = vec![0.0; width + 2 * radius];
        for (y, row) in blurred.values.chunks_exact_mut(width).enumerate() {
            let rows: Vec<_> = (0..taps.len()).map(|k| self.row_or_edge((y + k) as isize - radius as isize)).collect();
            weighted_sum(taps, |k| rows[k], &mut padded[radius..radius + width]);
            let (first, last) = (padded[radius], padded[radius + width - 1]);
            padded[..radius].fill(first);
            padded[radius + width..].fill(last);
            weighted_sum(taps, |k| &padded[k..], row);
        }
        blurred
    }

    /// A running mean down each column. Its two end rows count in part, so that its variance is a third of `sigma_px²`.
    fn boxed(&self, sigma_px: f32) -> Field {
        let variance = sigma_px * sigma_px / 3.0;
        let whole = (0.5 * (12.0 * variance + 1.0).sqrt() - 0.5).floor();
        let part =
            (2.0 * whole + 1.0) * (variance - whole * (whole + 1.0) / 3.0) / (2.0 * ((whole + 1.0).powi(2) - variance));
        let (radius, scale) = (whole as isize, 1.0 / (2.0 * (whole + part) + 1.0));
        let mut sums = vec![0.0; self.width];
        (-radius..=radius).for_each(|y| add_scaled(&mut sums, self.row_or_edge(y), 1.0));
        let mut values = Vec::with_capacity(self.values.len());
        for y in 0..self.height as isize {
            let [above, top, below] = [y - radius - 1, y - radius, y + radius + 1].map(|y| self.row_or_edge(y));
            values.extend(sums.iter().zip(above).zip(below).map(|((sum, a), b)| (sum + part * (a + b)) * scale));
            sums.iter_mut().zip(top).zip(below).for_each(|((sum, leaving), entering)| *sum += entering - leaving);
        }
        Field { values, ..*self }
    }
}

/// A block at a time, so that its sums stay in registers.
fn weighted_sum<'a>(taps: &[f32], line: impl Fn(usize) -> &'a [f32], sums: &mut [f32]) {
    const BLOCK: usize = 32;
    let (blocks, rest) = sums.as_chunks_mut::<BLOCK>();
    for (index, block) in blocks.iter_mut().enumerate() {
        let mut own = [0.0; BLOCK];
        taps.iter().enumerate().for_each(|(k, &tap)| add_scaled(&mut own, &line(k)[index * BLOCK..][..BLOCK], tap));
        *block = own;
    }
    rest.fill(0.0);
    taps.iter().enumerate().for_each(|(k, &tap)| add_scaled(rest, &line(k)[blocks.len() * BLOCK..], tap));
}

fn gaussian(sigma_px: f32) -> Vec<f32> {
    let radius = (3.0 * sigma_px).ceil() as i32;
    let taps: Vec<f32> = (-radius..=radius).map(|k| (-0.5 * (k as f32 / sigma_px).powi(2)).exp()).collect();
    let total: f32 = taps.iter().sum();
    taps.iter().map(|tap| tap / total).collect()
}

#[inline]
fn add_scaled(sums: &mut [f32], values: &[f32], scale: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_spreads_with_the_variance_asked_for_and_keeps_its_mass() {
        let point = Field::from_fn(81, 91, |x, y| f32::from((x, y) == (40, 45)));
        for sigma in [0.8, 2.5, 2.6, 4.3, 11.0] {
            let spread = point.blurred(sigma);
            let (centre, sd) = Field::from_fn(81, 91, |x, _| x as f32).mean_and_sd_under(&spread);
            assert!((centre - 40.0).abs() < 1e-3 && (sd / sigma - 1.0).abs() < 0.02, "{sigma}: {centre} {sd}");
            assert!((spread.values.iter().sum::<f32>() - 1.0).abs() < 1e-3);
            assert!((spread[(42, 45)] - spread[(40, 43)]).abs() < 1e-6);
        }
    }
}
