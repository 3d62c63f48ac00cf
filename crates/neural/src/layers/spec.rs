//! What a layer is, apart from its numbers.

use pareido_kernels::{Activation, Conv, ConvKind, PaddingMode};

#[derive(Clone, Debug, PartialEq)]
pub enum NormSpec {
    None,
    /// Each picture's channel to mean 0 and variance 1, with no learned part.
    Instance,
    /// PyTorch's `BatchNorm2d` of this name.
    Batch(String),
}

/// Padding, convolution, bias, norm and activation, in that order:
/// `Spec::conv("model.4", 64, 128, 3).stride(2).instance_norm().relu()`.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    /// The convolution's name in PyTorch, without `.weight`.
    pub name: String,
    pub conv: Conv,
    /// Whether the convolution has a bias of its own.
    pub bias: bool,
    pub norm: NormSpec,
    pub activation: Activation,
}

impl Spec {
    /// Stride 1, with a bias, and `(kernel - 1) / 2` pixels of zeros on each side.
    pub fn conv(name: impl Into<String>, inputs: usize, outputs: usize, kernel: usize) -> Spec {
        let padding = (kernel - 1) / 2;
        let conv = Conv {
            kind: ConvKind::Dense,
            inputs,
            outputs,
            kernel,
            stride: 1,
            padding,
            padding_mode: PaddingMode::Zero,
        };
        Spec { name: name.into(), conv, bias: true, norm: NormSpec::None, activation: Activation::None }
    }

    /// A 3×3 filter for each channel.
    pub fn depthwise(name: impl Into<String>, channels: usize) -> Spec {
        Spec::conv(name, channels, channels, 3).kind(ConvKind::Depthwise)
    }

    /// Doubles the size as `ConvTranspose2d(stride=2)` does, with the `output_padding` which that takes.
    pub fn transposed(self) -> Spec {
        self.kind(ConvKind::Transposed).stride(2)
    }

    fn kind(self, kind: ConvKind) -> Spec {
        Spec { conv: Conv { kind, ..self.conv }, ..self }
    }

    pub fn stride(self, stride: usize) -> Spec {
        Spec { conv: Conv { stride, ..self.conv }, ..self }
    }

    /// Pads with mirrored pixels, in place of zeros.
    pub fn reflect(self) -> Spec {
        Spec { conv: Conv { padding_mode: PaddingMode::Reflect, ..self.conv }, ..self }
    }

    /// The bias stays, as in the reference CycleGAN, although the norm cancels it and its gradient is zero.
    pub fn instance_norm(self) -> Spec {
        Spec { norm: NormSpec::Instance, ..self }
    }

    /// The norm's own bias replaces the convolution's.
    pub fn batch_norm(self, name: impl Into<String>) -> Spec {
        Spec { norm: NormSpec::Batch(name.into()), bias: false, ..self }
    }

    pub fn relu(self) -> Spec {
        self.leaky_relu(0.0)
    }

    pub fn leaky_relu(self, slope: f32) -> Spec {
        Spec { activation: Activation::Relu { slope }, ..self }
    }

    pub fn tanh(self) -> Spec {
        Spec { activation: Activation::Tanh, ..self }
    }
}
