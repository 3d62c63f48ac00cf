//! A 3×3 filter for each channel, with a padding of one zero and stride 1 or 2.
//!
//! There is so little arithmetic that any further pass over memory would double the time. So the norm before it and
//! the one after it are computed in the same loop, by `crate::formula`. That loop walks along a row for one vector of
//! channels. It reads each column of three pixels once, and adds it to all the sums that it reaches.

mod backward;
mod filters;
mod forward;

pub use backward::backward;
pub use forward::forward;
