//! `pareido gan …`, and what its subcommands share.

mod generate;
mod prepare;
mod train;
mod translate;

use crate::terminal::Terminal;
use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use pareido_neural::compute::{Compute, Device, Precision};
use serde::de::DeserializeOwned;

/// Make scene-like stimuli with CycleGAN
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pareido gan generate -o my-study/forms/scenes

  pareido gan prepare --faces portraits --scenes landscapes -o set
  pareido gan train set -o run
  pareido gan generate run -o my-study/forms/scenes")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Prepare(prepare::Args),
    Train(train::Args),
    Generate(generate::Args),
    Translate(translate::Args),
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        match self.command {
            Command::Prepare(args) => args.run(terminal),
            Command::Train(args) => args.run(terminal),
            Command::Generate(args) => args.run(terminal),
            Command::Translate(args) => args.run(terminal),
        }
    }
}

/// Parses a library's enum by the names that it is stored under.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

#[derive(clap::Args)]
struct DeviceOption {
    /// A GPU needs a build with the cargo feature of the same name
    #[arg(long, default_value = "cpu", value_parser = one_of::<Device>(&["cpu", "cuda", "wgpu"]))]
    device: Device,
}

#[derive(clap::Args)]
struct PrecisionOption {
    /// mixed multiplies in 16 bits where that is quicker
    #[arg(long, default_value = "f32", value_parser = one_of::<Precision>(&["f32", "mixed"]))]
    precision: Precision,
}

impl DeviceOption {
    fn compute(&self, precision: Precision) -> Result<Compute> {
        Ok(Compute::new(self.device, precision)?)
    }
}
