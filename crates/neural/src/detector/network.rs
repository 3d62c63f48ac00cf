//! The slim-320 SSD of Ultra-Light-Fast-Generic-Face-Detector-1MB, under its PyTorch names.
//!
//! A trunk makes coarser and coarser maps. At each of four levels, two heads read the map: one gives each anchor's
//! logits, and the other its offsets.

use super::anchors::{ANCHORS, GRIDS, INPUT_HEIGHT, INPUT_WIDTH, decode_offsets};
use super::boxes::Detection;
use crate::compute::{Compute, values};
use crate::layers::{Layers, Spec, through};
use burn::tensor::Tensor;
use pareido_stimuli::picture::{self, Picture};
use rayon::prelude::*;

const LOGITS_PER_ANCHOR: usize = 2;
const OFFSETS_PER_ANCHOR: usize = 4;
/// Each head's name, and how many numbers it gives for an anchor.
const HEADS: [(&str, usize); 2] =
    [("classification_headers", LOGITS_PER_ANCHOR), ("regression_headers", OFFSETS_PER_ANCHOR)];

const STEM_CHANNELS: usize = 16;

/// Two layers: a depthwise convolution with this stride, and a 1×1 convolution to this many channels.
struct SeparableBlock {
    channels: usize,
    stride: usize,
}

const fn keeping_size(channels: usize) -> SeparableBlock {
    SeparableBlock { channels, stride: 1 }
}

const fn halving(channels: usize) -> SeparableBlock {
    SeparableBlock { channels, stride: 2 }
}

/// The blocks that lead to each of the first three levels.
const BLOCKS: [&[SeparableBlock]; 3] = [
    &[
        keeping_size(32),
        halving(32),
        keeping_size(32),
        halving(64),
        keeping_size(64),
        keeping_size(64),
        keeping_size(64),
    ],
    &[halving(128), keeping_size(128), keeping_size(128)],
    &[halving(256), keeping_size(256)],
];

/// How many layers [`specs`] lists for a level.
struct LevelDepth {
    trunk: usize,
    each_head: usize,
}

const DEPTHS: [LevelDepth; GRIDS.len()] = [
    LevelDepth { trunk: 1 + 2 * BLOCKS[0].len(), each_head: 2 },
    LevelDepth { trunk: 2 * BLOCKS[1].len(), each_head: 2 },
    LevelDepth { trunk: 2 * BLOCKS[2].len(), each_head: 2 },
    LevelDepth { trunk: 3, each_head: 1 },
];

/// The layers in the order that [`forward`] runs them: for each level, its part of the trunk and then its two heads.
pub fn specs() -> Vec<Spec> {
    let stem = Spec::conv("base_net.0.0", 3, STEM_CHANNELS, 3).stride(2).batch_norm("base_net.0.1").relu();
    let mut specs = vec![stem];
    let mut channels = STEM_CHANNELS;
    let mut block_number = 0;
    for (level, blocks) in BLOCKS.into_iter().enumerate() {
        for block in blocks {
            block_number += 1;
            let name = |module: usize| format!("base_net.{block_number}.{module}");
            specs.push(Spec::depthwise(name(0), channels).stride(block.stride).batch_norm(name(1)).relu());
            specs.push(Spec::conv(name(3), channels, block.channels, 1).batch_norm(name(4)).relu());
            channels = block.channels;
        }
        for (head, numbers_per_anchor) in HEADS {
            let outputs = numbers_per_anchor * GRIDS[level].anchors_per_cell();
            specs.push(Spec::depthwise(format!("{head}.{level}.0"), channels).relu());
            specs.push(Spec::conv(format!("{head}.{level}.2"), channels, outputs, 1));
        }
    }

    // The last level has no norms, and its heads are plain convolutions.
    let level = BLOCKS.len();
    specs.push(Spec::conv("extras.0.0", channels, 64, 1).relu());
    specs.push(Spec::depthwise("extras.0.2.0", 64).stride(2).relu());
    specs.push(Spec::conv("extras.0.2.2", 64, 256, 1).relu());
    for (head, numbers_per_anchor) in HEADS {
        let outputs = numbers_per_anchor * GRIDS[level].anchors_per_cell();
        specs.push(Spec::conv(format!("{head}.{level}"), 256, outputs, 3));
    }
    specs
}

/// A batch of the pictures, stretched to the input's size.
pub fn input(pictures: &[&Picture], compute: &Compute) -> Tensor<4> {
    let stretch = |picture: &&Picture| picture::resized(picture, INPUT_WIDTH as u32, INPUT_HEIGHT as u32);
    let stretched: Vec<Picture> = pictures.par_iter().map(stretch).collect();

    // Collecting whole rows writes them straight into the batch.
    let all_rows = (0..pictures.len() * INPUT_HEIGHT).into_par_iter().with_min_len(INPUT_HEIGHT);
    let rows: Vec<_> = all_rows.map(|row| input_row(&stretched[row / INPUT_HEIGHT], row % INPUT_HEIGHT)).collect();
    compute.tensor(rows.into_flattened().into_flattened(), [pictures.len(), INPUT_HEIGHT, INPUT_WIDTH, 3])
}

/// A row of a stretched picture, which is grey or RGB, as RGB values of `(byte − 127) / 128`.
#[inline]
fn input_row(picture: &Picture, row: usize) -> [[f32; 3]; INPUT_WIDTH] {
    let normalised = |byte: u8| (f32::from(byte) - 127.0) / 128.0;
    if let Picture::ImageLuma8(grey) = picture {
        let (rows, _) = grey.as_chunks::<INPUT_WIDTH>();
        return rows[row].map(|byte| [normalised(byte); 3]);
    }
    let (pixels, _) = picture.as_bytes().as_chunks::<3>();
    let (rows, _) = pixels.as_chunks::<INPUT_WIDTH>();
    rows[row].map(|pixel| pixel.map(normalised))
}

pub fn forward(layers: &Layers, mut x: Tensor<4>) -> NetworkOutputs {
    let mut remaining = layers.iter();
    let mut through_next = |count: usize, x| through(remaining.by_ref().take(count), x);
    let mut levels = Vec::new();
    for depth in DEPTHS {
        x = through_next(depth.trunk, x);
        let logits = through_next(depth.each_head, x.clone());
        let offsets = through_next(depth.each_head, x.clone());
        levels.push(LevelOutputs { logits, offsets });
    }
    NetworkOutputs { levels }
}

/// What the network says of one picture at every anchor, or a loss's gradient with respect to that.
#[derive(Clone, Debug, Default)]
pub struct Prediction {
    /// Background, then face.
    pub logits: Vec<[f32; LOGITS_PER_ANCHOR]>,
    pub offsets: Vec<[f32; OFFSETS_PER_ANCHOR]>,
}

impl Prediction {
    pub fn zeros() -> Prediction {
        Prediction {
            logits: vec![[0.0; LOGITS_PER_ANCHOR]; ANCHORS.len()],
            offsets: vec![[0.0; OFFSETS_PER_ANCHOR]; ANCHORS.len()],
        }
    }

    /// Of a face at this anchor.
    pub fn log_odds(&self, anchor: usize) -> f32 {
        let [background, face] = self.logits[anchor];
        face - background
    }

    /// Its score is the softmax over the two classes, `1 / (1 + exp(−log odds))`.
    pub fn detection(&self, anchor: usize) -> Detection {
        let score = 1.0 / (1.0 + (-self.log_odds(anchor)).exp());
        Detection { score, bounds: decode_offsets(&ANCHORS[anchor], self.offsets[anchor]) }
    }
}

struct LevelOutputs {
    logits: Tensor<4>,
    offsets: Tensor<4>,
}

/// What the heads give for a batch.
pub struct NetworkOutputs {
    levels: Vec<LevelOutputs>,
}

impl NetworkOutputs {
    /// One for each picture.
    pub fn predictions(&self) -> Vec<Prediction> {
        let [pictures, ..] = self.levels[0].logits.dims();
        let mut predictions = vec![Prediction::default(); pictures];
        for (level, grid) in self.levels.iter().zip(&GRIDS) {
            let logits = values(level.logits.clone());
            let offsets = values(level.offsets.clone());
            let (logits, _) = logits.as_chunks::<LOGITS_PER_ANCHOR>();
            let (offsets, _) = offsets.as_chunks::<OFFSETS_PER_ANCHOR>();
            for (picture, prediction) in predictions.iter_mut().enumerate() {
                let anchors = picture * grid.anchor_count()..(picture + 1) * grid.anchor_count();
                prediction.logits.extend_from_slice(&logits[anchors.clone()]);
                prediction.offsets.extend_from_slice(&offsets[anchors]);
            }
        }
        predictions
    }

    /// `Σ gradient × output`. Its own gradient with respect to the outputs is `gradients`, so a backward pass from it
    /// carries a gradient that was worked out by hand through the network.
    pub fn surrogate_loss(self, gradients: &[Prediction], compute: &Compute) -> Tensor<1> {
        let dot = |gradient: Vec<f32>, output: Tensor<4>| (compute.tensor(gradient, output.dims()) * output).sum();
        let mut terms = Vec::new();
        let mut first_anchor = 0;
        for (level, grid) in self.levels.into_iter().zip(&GRIDS) {
            let anchors = first_anchor..first_anchor + grid.anchor_count();
            let of_logits: Vec<_> = gradients.iter().map(|one| one.logits[anchors.clone()].as_flattened()).collect();
            let of_offsets: Vec<_> = gradients.iter().map(|one| one.offsets[anchors.clone()].as_flattened()).collect();
            terms.push(dot(of_logits.concat(), level.logits));
            terms.push(dot(of_offsets.concat(), level.offsets));
            first_anchor = anchors.end;
        }
        Tensor::cat(terms, 0).sum()
    }
}
