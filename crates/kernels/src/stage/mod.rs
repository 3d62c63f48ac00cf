//! A layer's result, and the gradient on its way back to the layer's convolution.
//!
//! A norm that measures its statistics cannot be applied until the whole convolution is done. Nor is it applied then:
//! whatever reads the result applies it to each line on the way, which saves writing the maps out and reading them
//! again. The gradient comes back through such a norm in the same way.

mod backward;
mod forward;

pub use backward::{StageGradient, ZGradient};
pub use forward::Stage;
