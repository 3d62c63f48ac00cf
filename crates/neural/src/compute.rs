//! Where the networks run, and how exactly.

use burn::tensor::{Tensor, TensorData};
use serde::{Deserialize, Serialize};

pub use pareido_kernels::on_pool;

/// A GPU needs a build with the cargo feature of the same name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Device {
    #[default]
    Cpu,
    Cuda,
    Wgpu,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    #[default]
    F32,
    /// Convolutions multiply 16-bit numbers on CPUs where that is quicker. Weights, sums and all else stay in f32.
    Mixed,
}

/// The device of this name is not in this build.
#[derive(Debug, thiserror::Error)]
#[error("this Pareido was built without {0} support; use [[device: cpu]], or build it with `--features {0}`")]
pub struct NotBuiltIn(&'static str);

/// A device that this build supports, and a precision. The default is the CPU in f32.
#[derive(Clone, Debug)]
pub struct Compute {
    pub(crate) device: burn::tensor::Device,
    pub(crate) precision: Precision,
}

impl Compute {
    pub fn new(device: Device, precision: Precision) -> Result<Compute, NotBuiltIn> {
        let device = match device {
            Device::Cpu => burn::tensor::Device::flex(),
            #[cfg(feature = "cuda")]
            Device::Cuda => burn::tensor::Device::cuda(0),
            #[cfg(not(feature = "cuda"))]
            Device::Cuda => return Err(NotBuiltIn("cuda")),
            #[cfg(feature = "wgpu")]
            Device::Wgpu => burn::tensor::Device::wgpu(burn::tensor::DeviceKind::DefaultDevice),
            #[cfg(not(feature = "wgpu"))]
            Device::Wgpu => return Err(NotBuiltIn("wgpu")),
        };
        Ok(Compute { device, precision })
    }

    /// The same device, in mixed precision.
    pub fn mixed(&self) -> Compute {
        Compute { precision: Precision::Mixed, ..self.clone() }
    }

    pub(crate) fn is_cpu(&self) -> bool {
        self.device == burn::tensor::Device::flex()
    }

    /// A constant on this device. It can be mixed freely with tensors whose gradients are tracked.
    pub(crate) fn tensor<const D: usize>(&self, values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
        Tensor::from_data(TensorData::new(values, shape), &self.device)
    }
}

impl Default for Compute {
    fn default() -> Compute {
        Compute { device: burn::tensor::Device::flex(), precision: Precision::F32 }
    }
}

/// A tensor's values, last dimension fastest.
pub(crate) fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.try_into_vec_as().expect("the device returns its tensor")
}
