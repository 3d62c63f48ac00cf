//! The one kind of layer that every network here is made of, and a list of them.
//!
//! Activations are `[pictures, rows, columns, channels]`. A network is a list of [`Spec`]s and a function that calls
//! the layers in its own order:
//!
//! ```text
//! let mut net = Layers::random(specs, Init::He, seed, &compute);
//! let x = net[0].forward(compute.tensor(pixels, [8, 240, 320, 3]));
//! let y = through_adding(&net[1..], x.clone(), x);
//! adam.step(&mut net, &mut [loss(y).backward()], 1e-3);
//! ```
//!
//! | File | Job |
//! |---|---|
//! | `forward` | Runs layers, by one of the next two |
//! | `extension`, `burn_ops` | On the CPU, by `pareido-kernels`; on any device, by Burn's own operations |
//! | `list`, `layer`, `parameter` | A network's layers; one layer and its numbers; one tensor of those |
//! | `spec` | What a layer is, apart from its numbers |
//! | `cpu_tensor` | A CPU tensor as a slice |

mod burn_ops;
pub mod cpu_tensor;
mod extension;
mod forward;
mod layer;
mod list;
mod parameter;
mod spec;
#[cfg(test)]
mod tests;

pub use forward::{through, through_adding};
pub use layer::Layer;
pub use list::{Init, Layers};
pub use parameter::Mode;
pub use spec::Spec;
