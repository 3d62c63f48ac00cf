//! One named tensor of a layer, and its conversion to and from PyTorch's layout.

use crate::compute::{Compute, values};
use crate::weights::Array;
use burn::tensor::Tensor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Parameters get gradients. A batch norm uses the batch's statistics and updates its running ones.
    Train,
    /// Nothing changes or gets a gradient, and a batch norm uses its running statistics. Gradients still pass through
    /// to an input that is tracked.
    Frozen,
}

/// How PyTorch lays a tensor out, and so how it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StoredLayout {
    /// `[channel]`.
    Vector,
    /// `[output, input, row, column]`.
    Conv,
    /// `[input, output, row, column]`.
    TransposedConv,
}

impl StoredLayout {
    /// For each axis of the stored layout, ours.
    fn our_axes(self) -> [usize; 4] {
        match self {
            StoredLayout::Vector => [0, 1, 2, 3],
            StoredLayout::Conv => [3, 2, 0, 1],
            StoredLayout::TransposedConv => [2, 3, 0, 1],
        }
    }

    /// For each of our axes, the stored layout's.
    fn stored_axes(self) -> [usize; 4] {
        let mut stored_axes = [0; 4];
        for (stored, ours) in self.our_axes().into_iter().enumerate() {
            stored_axes[ours] = stored;
        }
        stored_axes
    }

    /// The stored shape of a tensor that has these `dims` here.
    pub(super) fn shape(self, dims: [usize; 4]) -> Vec<usize> {
        let [.., channels] = dims;
        if self == StoredLayout::Vector { vec![channels] } else { self.our_axes().map(|axis| dims[axis]).into() }
    }

    /// A tensor with these `dims`, from its values in the stored layout.
    pub(super) fn load(self, stored: Vec<f32>, dims: [usize; 4], compute: &Compute) -> Tensor<4> {
        if self == StoredLayout::Vector {
            return compute.tensor(stored, dims);
        }
        let as_stored = Compute::default().tensor(stored, self.our_axes().map(|axis| dims[axis]));
        // Going through the values leaves them contiguous in our order, which the kernels need.
        compute.tensor(values(as_stored.permute(self.stored_axes())), dims)
    }
}

/// A named tensor: weights as `[row, column, input, output]`, and vectors as `[1, 1, 1, channel]`.
#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub tensor: Tensor<4>,
    pub(super) layout: StoredLayout,
}

impl Parameter {
    /// A tensor shaped like this one (itself, its gradient or a moment) in PyTorch's layout.
    pub fn to_stored(&self, tensor: Tensor<4>) -> Array {
        let tensor = tensor.without_autodiff().permute(self.layout.our_axes());
        Array { shape: self.stored_shape(), values: values(tensor) }
    }

    pub fn stored_shape(&self) -> Vec<usize> {
        self.layout.shape(self.tensor.dims())
    }

    /// The inverse of [`Parameter::to_stored`].
    pub fn like_stored(&self, stored: Vec<f32>, compute: &Compute) -> Tensor<4> {
        self.layout.load(stored, self.tensor.dims(), compute)
    }

    /// The gradient in PyTorch's layout, if there is one.
    #[cfg(test)]
    pub fn gradient(&self, gradients: &burn::tensor::Gradients) -> Option<Array> {
        self.tensor.grad(gradients).map(|gradient| self.to_stored(gradient))
    }

    /// A copy that is cut off from this one's gradients.
    pub(super) fn in_mode(&self, mode: Mode) -> Parameter {
        let tensor = self.tensor.clone().without_autodiff();
        self.with_tensor(if mode == Mode::Frozen { tensor } else { tensor.autodiff().require_grad() })
    }

    pub(super) fn with_tensor(&self, tensor: Tensor<4>) -> Parameter {
        Parameter { name: self.name.clone(), tensor, layout: self.layout }
    }

    /// Replaces the tensor with `change(name, tensor)`. That gets the only handle on the numbers, unless the layer was
    /// copied, so it can work in place.
    pub(super) fn replace(&mut self, change: impl FnOnce(&str, Tensor<4>) -> Tensor<4>) {
        let trains = self.tensor.is_require_grad();
        let placeholder = Tensor::empty([1; 4], &self.tensor.device());
        let old = std::mem::replace(&mut self.tensor, placeholder).without_autodiff();
        let new = change(&self.name, old);
        self.tensor = if trains { new.autodiff().require_grad() } else { new };
    }

    /// `(1 - share) * self + share * target`.
    pub(super) fn move_toward(&mut self, target: &Parameter, share: f32) {
        self.replace(|_, value| value * (1.0 - share) + target.tensor.clone().without_autodiff() * share);
    }
}
