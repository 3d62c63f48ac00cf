//! The network's layers: a stem that shrinks the picture eightfold, three residual blocks, and a 1×1 head.
//!
//! A cell sees 123 pixels across, which is nearly twice the largest face that it learns.

use super::cell::{CELL_VALUES, Grid};
use crate::compute::{Compute, values};
use crate::layers::{Layers, Spec, through, through_adding};
use burn::tensor::Tensor;
use pareido_stimuli::picture::RgbImage;

/// Every file of these weights has a tensor of this name, and no detector's file has.
pub const FIRST_TENSOR: &str = "stem.0.weight";

/// The channels and the stride of each of its 3×3 layers.
const STEM: [(usize, usize); 5] = [(32, 2), (32, 1), (64, 2), (64, 1), (96, 2)];
const BLOCKS: usize = 3;
const LAYERS_PER_BLOCK: usize = 2;

pub fn specs() -> Vec<Spec> {
    let normed =
        |name: String, inputs, outputs| Spec::conv(&name, inputs, outputs, 3).batch_norm(name + ".norm").relu();
    let mut specs = Vec::new();
    let mut channels = 3;
    for (index, (outputs, stride)) in STEM.into_iter().enumerate() {
        specs.push(normed(format!("stem.{index}"), channels, outputs).stride(stride));
        channels = outputs;
    }
    for index in 0..BLOCKS * LAYERS_PER_BLOCK {
        specs.push(normed(format!("blocks.{index}"), channels, channels));
    }
    specs.push(Spec::conv("head", channels, CELL_VALUES, 1));
    specs
}

/// A batch of pictures of one size, as values of `(byte − 127) / 128`.
pub fn input(pictures: &[&RgbImage], compute: &Compute) -> Tensor<4> {
    let (width, height) = pictures[0].dimensions();
    let mut values = Vec::with_capacity(pictures.len() * pictures[0].len());
    for picture in pictures {
        values.extend(picture.iter().map(|&byte| (f32::from(byte) - 127.0) / 128.0));
    }
    compute.tensor(values, [pictures.len(), height as usize, width as usize, 3])
}

pub fn forward(layers: &Layers, pictures: Tensor<4>) -> Tensor<4> {
    let (stem, rest) = layers.split_at(STEM.len());
    let (blocks, head) = rest.split_at(BLOCKS * LAYERS_PER_BLOCK);
    let mut x = through(stem, pictures);
    for block in blocks.chunks(LAYERS_PER_BLOCK) {
        x = through_adding(block, x.clone(), x);
    }
    through(head, x)
}

/// One for each picture.
pub fn grids(output: Tensor<4>) -> Vec<Grid> {
    let [_, rows, columns, _] = output.dims();
    values(output).chunks(rows * columns * CELL_VALUES).map(|cells| Grid::from_output(cells, columns)).collect()
}
