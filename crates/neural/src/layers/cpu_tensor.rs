//! Between Burn's tensors on the CPU, whose backend is called Flex, and the slices that the kernels take.

use burn::backend::Flex;
use burn::backend::flex::FlexTensor;
use burn::tensor::{Tensor, TensorData};
use pareido_kernels::Maps;

/// A CPU tensor's numbers, last axis fastest. They are copied only if they were in another order.
pub fn contiguous(tensor: Tensor<4>) -> FlexTensor {
    in_order(tensor.without_autodiff().try_into_primitive::<Flex>().expect("the tensor is on the CPU"))
}

/// As [`contiguous`].
pub fn in_order(tensor: FlexTensor) -> FlexTensor {
    if tensor.is_contiguous() { tensor } else { tensor.to_contiguous() }
}

pub fn slice(tensor: &FlexTensor) -> &[f32] {
    tensor.as_slice().expect("the tensor is contiguous f32")
}

/// If other tensors share the numbers, this one first gets a copy of its own.
pub fn slice_mut(tensor: &mut FlexTensor) -> &mut [f32] {
    let (start, end) = tensor.layout().contiguous_offsets().expect("the tensor is contiguous");
    &mut tensor.storage_mut()[start..end]
}

pub fn dims(tensor: &FlexTensor) -> [usize; 4] {
    tensor.layout().shape().dims()
}

pub fn maps(tensor: &FlexTensor) -> Maps<'_> {
    Maps::new(slice(tensor), dims(tensor))
}

pub fn from_values(values: Vec<f32>, shape: [usize; 4]) -> FlexTensor {
    FlexTensor::from_data(TensorData::new(values, shape))
}

/// The inverse of [`contiguous`]. The result has no gradient.
pub fn untracked(tensor: FlexTensor) -> Tensor<4> {
    Tensor::from_primitive::<Flex>(tensor)
}
