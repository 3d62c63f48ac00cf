//! The options that say where and how a network is run.

use crate::commands::options::one_of;
use pareido_neural::compute::{Device, Precision};

#[derive(clap::Args)]
pub struct DeviceOption {
    /// A GPU needs a build with the cargo feature of the same name
    #[arg(long, default_value = "cpu", value_parser = one_of::<Device>(&["cpu", "cuda", "wgpu"]))]
    pub device: Device,
}

#[derive(clap::Args)]
pub struct PrecisionOption {
    /// mixed multiplies in 16 bits where that is quicker
    #[arg(long, default_value = "f32", value_parser = one_of::<Precision>(&["f32", "mixed"]))]
    pub precision: Precision,
}
