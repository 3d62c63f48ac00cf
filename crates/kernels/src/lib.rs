//! Tuned CPU convolution on slices.
