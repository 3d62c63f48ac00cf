//! Layers in a row and a sum, with as few passes over memory as their norms allow.

use crate::Activation;
use crate::blank::write_vector;
use crate::doubling;
use crate::groups::Tally;
use crate::layer::Layer;
use crate::maps::{Maps, Output};
use crate::norm::Addend;
use crate::stage::{Sifted, Stage};
use crate::tasks;
use std::borrow::Cow;

/// Each layer in turn, of which there is at least one.
#[derive(Clone, Copy, Debug)]
pub struct Chain<'a>(pub &'a [Layer<'a>]);

/// Which of the costly gradients to compute.
#[derive(Clone, Copy, Debug)]
pub struct Wanted<'a> {
    pub input: bool,
    /// For each layer.
    pub weights: &'a [bool],
}

#[derive(Debug)]
pub struct Gradients {
    pub input: Option<Vec<f32>>,
    /// For each layer whose weights' is wanted: that, its scale's and its bias's.
    pub layers: Vec<Option<[Vec<f32>; 3]>>,
}

impl Chain<'_> {
    /// The last layer's output plus `addend`, which is first doubled bilinearly if its sides are half as long. Give
    /// `for_backward` if [`Chain::backward`] is to follow.
    ///
    /// # Panics
    /// If a slice has the wrong length, or the addend the wrong shape.
    pub fn forward(&self, x: Maps, addend: Option<Maps>, for_backward: bool) -> (Vec<f32>, Vec<Stage>) {
        let shape = self.0.iter().fold(x.shape, |shape, layer| layer.filter.conv.output_shape(shape));
        let same = addend.filter(|addend| addend.shape == shape).map(|addend| addend.lines(0..shape[0] * shape[1]));
        let addend = match (&same, addend) {
            (Some(values), _) => Addend::Same(values),
            (_, Some(small @ Maps { shape: [pictures, height, width, channels], .. })) => {
                assert_eq!(shape, [pictures, 2 * height, 2 * width, channels], "the shape of the doubled addend");
                Addend::Doubled(small)
            }
            _ => Addend::None,
        };

        let mut stages: Vec<Stage> = Vec::new();
        for (index, layer) in self.0.iter().enumerate() {
            let addend = if index + 1 == self.0.len() { addend } else { Addend::None };
            let stage = layer.forward(stages.last().map_or(x, Stage::output), addend, for_backward);
            if let Some(before) = stages.last_mut().filter(|_| !for_backward) {
                before.values = Vec::new();
            }
            stages.push(stage);
        }
        (stages.last_mut().expect("a chain has a layer").take_output(addend, for_backward), stages)
    }

    /// From the `gradient` of the output `y`. The addend's gradient is that one, or [`Chain::undoubled`].
    ///
    /// # Panics
    /// If a slice has the wrong length.
    pub fn backward(&self, x: Maps, y: &[f32], mut stages: Vec<Stage>, gradient: &[f32], wanted: Wanted) -> Gradients {
        assert!(stages.len() == self.0.len() && wanted.weights.len() == self.0.len(), "one for each layer");
        let (mut gradient, mut sums) = self.sift_last(&stages[self.0.len() - 1], y, gradient, wanted);
        let mut layers = Vec::new();
        for (layer, &wants_weights) in self.0.iter().zip(wanted.weights).rev() {
            // Dropping each stage when it is done with lets the next gradient have its memory.
            let stage = stages.pop().expect("a stage for each layer");
            let sifted = Sifted::new(&stage, gradient, std::mem::replace(&mut sums, Tally::new()));
            let (before, x) = (stages.last(), stages.last().map_or(x, Stage::output));
            assert_eq!(layer.checked_output_shape(x), stage.shape, "the input of the forward pass");
            let wants_input = before.is_some() || wanted.input;
            let len = if wants_input { x.shape.iter().product() } else { 0 };
            let finish =
                &|at, piece: &mut [f32]| before.iter().for_each(|before| before.sift_in_place(at, piece, &sums));
            let (of_input, of_weights) = write_vector(len, |blank| {
                let out = wants_input.then(|| Output { finish, ..Output::plain(blank, x.shape) });
                layer.filter.backward(layer.weights, [x, sifted.maps()], out, wants_weights)
            });
            let [scale, bias] = sifted.scale_and_bias;
            layers.push(of_weights.map(|of_weights| [of_weights, scale, bias]));
            gradient = Cow::Owned(of_input);
        }
        layers.reverse();
        Gradients { input: wanted.input.then(|| gradient.into_owned()), layers }
    }

    /// The gradient of an addend that was doubled, from the output's.
    ///
    /// # Panics
    /// If a side is odd.
    pub fn undoubled(&self, gradient: Maps) -> Vec<f32> {
        doubling::adjoint(self.0[0].filter.isa, gradient)
    }

    /// The other stages' gradients are sifted as they are made.
    fn sift_last<'a>(
        &self,
        stage: &Stage,
        y: &[f32],
        gradient: &'a [f32],
        wanted: Wanted,
    ) -> (Cow<'a, [f32]>, Tally<Vec<f32>>) {
        let (z, last, sums) = (if stage.is_pending { &stage.values } else { y }, self.0.len() - 1, Tally::new());
        assert!([z, gradient].iter().all(|values| values.len() == stage.shape.iter().product()), "the output's shape");
        let is_identity = !stage.is_pending && self.0[last].activation == Activation::None;
        if is_identity && !wanted.weights[last] {
            return (Cow::Borrowed(gradient), sums);
        }
        let line_len = stage.shape[2] * stage.shape[3];
        let len = line_len * tasks::even_parts(z.len() / line_len, tasks::light_lines(line_len));
        if is_identity || stage.measures() {
            tasks::map(tasks::ranges(z.len(), len), |piece| {
                stage.sift(z, (piece.start, &gradient[piece]), None, &sums)
            });
            return (Cow::Borrowed(gradient), sums);
        }
        let (sifted, _) = write_vector(z.len(), |mut blank| {
            let pieces = tasks::ranges(z.len(), len).map(|piece| (blank.split_off(piece.len()), piece));
            tasks::map(pieces, |(mut blank, piece)| {
                let out = blank.push_zeros(piece.len());
                stage.sift(z, (piece.start, &gradient[piece]), Some(out), &sums);
                blank.finish();
            })
        });
        (Cow::Owned(sifted), sums)
    }
}
