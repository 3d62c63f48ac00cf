//! The SSD's anchors, which the paper calls default boxes, and the offsets that move one onto a face (Liu et al. 2016,
//! section 2).

use super::boxes::Bounds;
use std::sync::LazyLock;

/// Every picture is stretched to this size.
pub const INPUT_WIDTH: usize = 320;
pub const INPUT_HEIGHT: usize = 240;

/// Offsets are in these units. SSD's implementations call them variances.
const CENTRE_VARIANCE: f32 = 0.1;
const SIZE_VARIANCE: f32 = 0.2;

/// The anchors of one level of the network: some squares around the centre of each cell of a grid.
pub struct AnchorGrid {
    columns: usize,
    rows: usize,
    /// In pixels of the input.
    sides_px: &'static [f32],
}

/// From the finest level to the coarsest.
pub const GRIDS: [AnchorGrid; 4] = [
    AnchorGrid { columns: 40, rows: 30, sides_px: &[10.0, 16.0, 24.0] },
    AnchorGrid { columns: 20, rows: 15, sides_px: &[32.0, 48.0] },
    AnchorGrid { columns: 10, rows: 8, sides_px: &[64.0, 96.0] },
    AnchorGrid { columns: 5, rows: 4, sides_px: &[128.0, 192.0, 256.0] },
];

/// Ordered by level, row, column and size, as the network's outputs are.
pub static ANCHORS: LazyLock<Vec<Bounds>> = LazyLock::new(|| GRIDS.iter().flat_map(AnchorGrid::anchors).collect());

impl AnchorGrid {
    pub fn anchors_per_cell(&self) -> usize {
        self.sides_px.len()
    }

    pub fn anchor_count(&self) -> usize {
        self.columns * self.rows * self.anchors_per_cell()
    }

    fn anchors(&self) -> Vec<Bounds> {
        let mut anchors = Vec::new();
        for row in 0..self.rows {
            for column in 0..self.columns {
                for side_px in self.sides_px {
                    anchors.push(Bounds {
                        cx: (column as f32 + 0.5) / self.columns as f32,
                        cy: (row as f32 + 0.5) / self.rows as f32,
                        width: (side_px / INPUT_WIDTH as f32).min(1.0),
                        height: (side_px / INPUT_HEIGHT as f32).min(1.0),
                    });
                }
            }
        }
        anchors
    }
}

/// What the network should say of a face at an anchor (Eq. 2): the shift of the centre across and down, in anchor
/// sizes, and the log ratios of the widths and of the heights.
pub fn encode_offsets(anchor: &Bounds, face: &Bounds) -> [f32; 4] {
    [
        (face.cx - anchor.cx) / anchor.width / CENTRE_VARIANCE,
        (face.cy - anchor.cy) / anchor.height / CENTRE_VARIANCE,
        (face.width / anchor.width).ln() / SIZE_VARIANCE,
        (face.height / anchor.height).ln() / SIZE_VARIANCE,
    ]
}

/// The inverse of [`encode_offsets`].
pub fn decode_offsets(anchor: &Bounds, [across, down, log_width, log_height]: [f32; 4]) -> Bounds {
    Bounds {
        cx: anchor.cx + across * CENTRE_VARIANCE * anchor.width,
        cy: anchor.cy + down * CENTRE_VARIANCE * anchor.height,
        width: anchor.width * (log_width * SIZE_VARIANCE).exp(),
        height: anchor.height * (log_height * SIZE_VARIANCE).exp(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detector::boxes::tests::random_detections;

    #[test]
    fn offsets_lead_back_to_the_face_from_any_anchor() {
        assert_eq!(ANCHORS.len(), 4420);
        for (anchor, face) in ANCHORS.iter().step_by(75).zip(random_detections(1)) {
            let decoded = decode_offsets(anchor, encode_offsets(anchor, &face.bounds));
            assert!(decoded.iou(&face.bounds) > 0.9999);
        }
    }
}
