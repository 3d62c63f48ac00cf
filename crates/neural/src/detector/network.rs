//! The slim-320 SSD of Ultra-Light-Fast-Generic-Face-Detector-1MB, under its PyTorch names.

use super::boxes::{ANCHORS, Bounds, Detection, INPUT_HEIGHT, INPUT_WIDTH, LEVELS};
use crate::compute::{Compute, values};
use crate::layers::{Layers, Spec, through};
use burn::tensor::Tensor;
use pareido_stimuli::picture::{self, Picture};
use rayon::prelude::*;

/// The channels and stride of each depthwise-separable block, grouped by the head that follows them.
const BLOCKS: [&[(usize, usize)]; 3] = [
    &[(32, 1), (32, 2), (32, 1), (64, 2), (64, 1), (64, 1), (64, 1)],
    &[(128, 2), (128, 1), (128, 1)],
    &[(256, 2), (256, 1)],
];
/// For each level: the layers that lead to it, and the layers in each of its two heads.
const DEPTHS: [(usize, usize); 4] =
    [(1 + 2 * BLOCKS[0].len(), 2), (2 * BLOCKS[1].len(), 2), (2 * BLOCKS[2].len(), 2), (3, 1)];
/// Each head's name, and how many numbers it gives for an anchor.
const HEADS: [(&str, usize); 2] = [("classification_headers", 2), ("regression_headers", 4)];

/// The layers, in the order that [`Heads::of`] runs them.
pub fn specs() -> Vec<Spec> {
    let mut specs = vec![Spec::conv("base_net.0.0", 3, 16, 3).stride(2).batch_norm("base_net.0.1").relu()];
    let (mut block, mut channels) = (0, 16);
    for (level, blocks) in BLOCKS.into_iter().enumerate() {
        for &(outputs, stride) in blocks {
            block += 1;
            let name = |part: usize| format!("base_net.{block}.{part}");
            specs.push(Spec::depthwise(name(0), channels).stride(stride).batch_norm(name(1)).relu());
            specs.push(Spec::conv(name(3), channels, outputs, 1).batch_norm(name(4)).relu());
            channels = outputs;
        }
        for (head, numbers) in HEADS {
            specs.push(Spec::depthwise(format!("{head}.{level}.0"), channels).relu());
            specs.push(Spec::conv(format!("{head}.{level}.2"), channels, numbers * LEVELS[level].2.len(), 1));
        }
    }
    specs.push(Spec::conv("extras.0.0", channels, 64, 1).relu());
    specs.push(Spec::depthwise("extras.0.2.0", 64).stride(2).relu());
    specs.push(Spec::conv("extras.0.2.2", 64, 256, 1).relu());
    specs.extend(HEADS.map(|(head, numbers)| Spec::conv(format!("{head}.3"), 256, numbers * LEVELS[3].2.len(), 3)));
    specs
}

/// Pictures stretched to the input's size, as `(x − 127) / 128`.
pub fn input(pictures: &[&Picture], compute: &Compute) -> Tensor<4> {
    let stretched = |picture: &&Picture| picture::resized(picture, INPUT_WIDTH as u32, INPUT_HEIGHT as u32);
    let pictures: Vec<_> = pictures.par_iter().map(stretched).collect();
    let scaled = |byte: u8| (f32::from(byte) - 127.0) / 128.0;
    let row = |line: usize| -> [[f32; 3]; INPUT_WIDTH] {
        let (picture, row) = (&pictures[line / INPUT_HEIGHT], line % INPUT_HEIGHT);
        match picture {
            Picture::ImageLuma8(grey) => grey.as_chunks::<INPUT_WIDTH>().0[row].map(|byte| [scaled(byte); 3]),
            colour => colour.as_bytes().as_chunks::<3>().0.as_chunks().0[row].map(|pixel| pixel.map(scaled)),
        }
    };
    let rows: Vec<_> = (0..pictures.len() * INPUT_HEIGHT).into_par_iter().with_min_len(INPUT_HEIGHT).map(row).collect();
    compute.tensor(rows.into_flattened().into_flattened(), [pictures.len(), INPUT_HEIGHT, INPUT_WIDTH, 3])
}

/// What the network says of one picture at every anchor, or a loss's gradient with respect to that.
#[derive(Clone, Debug, Default)]
pub struct Prediction {
    /// Background, then face.
    pub logits: Vec<[f32; 2]>,
    pub offsets: Vec<[f32; 4]>,
}

impl Prediction {
    /// The log odds of a face.
    pub fn margin(&self, anchor: usize) -> f32 {
        self.logits[anchor][1] - self.logits[anchor][0]
    }

    pub fn detection(&self, anchor: usize) -> Detection {
        let bounds: Bounds = ANCHORS[anchor].moved_by(&self.offsets[anchor]);
        Detection { score: 1.0 / (1.0 + (-self.margin(anchor)).exp()), bounds }
    }
}

/// Each level's logits and offsets, for a batch.
pub struct Heads(Vec<[Tensor<4>; 2]>);

impl Heads {
    pub fn of(layers: &Layers, mut x: Tensor<4>) -> Heads {
        let mut layers = layers.iter();
        let mut run = |count: usize, x| through(layers.by_ref().take(count), x);
        let mut levels = Vec::new();
        for (trunk, head) in DEPTHS {
            x = run(trunk, x);
            levels.push([run(head, x.clone()), run(head, x.clone())]);
        }
        Heads(levels)
    }

    pub fn predictions(&self) -> Vec<Prediction> {
        let batch = self.0[0][0].dims()[0];
        let mut predictions = vec![Prediction::default(); batch];
        for level in &self.0 {
            let [logits, offsets] = level.clone().map(values);
            let by_picture = logits.chunks(logits.len() / batch).zip(offsets.chunks(offsets.len() / batch));
            for (prediction, (logits, offsets)) in predictions.iter_mut().zip(by_picture) {
                prediction.logits.extend(logits.as_chunks::<2>().0);
                prediction.offsets.extend(offsets.as_chunks::<4>().0);
            }
        }
        predictions
    }

    /// A number whose gradient with respect to the heads is `gradients`.
    pub fn weighted_by(self, gradients: &[Prediction], compute: &Compute) -> Tensor<1> {
        let (mut terms, mut start) = (Vec::new(), 0);
        for (heads, (columns, rows, sides)) in self.0.into_iter().zip(LEVELS) {
            let anchors = start..start + columns * rows * sides.len();
            let logits: Vec<_> = gradients.iter().map(|one| one.logits[anchors.clone()].as_flattened()).collect();
            let offsets: Vec<_> = gradients.iter().map(|one| one.offsets[anchors.clone()].as_flattened()).collect();
            for (head, weights) in heads.into_iter().zip([logits, offsets]) {
                terms.push((compute.tensor(weights.concat(), head.dims()) * head).sum());
            }
            start = anchors.end;
        }
        Tensor::cat(terms, 0).sum()
    }
}
