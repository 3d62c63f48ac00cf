//! Options that many commands share.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use pareido_core::seed::Seed;
use pareido_jobs::USUAL_SEED;
use serde::de::DeserializeOwned;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ForceOption {
    /// Replace the output if it is already there. Real answers and their pictures are never replaced
    #[arg(long, display_order = 800)]
    pub force: bool,
}

#[derive(clap::Args)]
pub struct SeedOption {
    /// The same seed gives the same result
    #[arg(long, default_value_t = USUAL_SEED.0, display_order = 799)]
    seed: u64,
}

impl SeedOption {
    pub fn seed(&self) -> Seed {
        Seed(self.seed)
    }
}

#[derive(clap::Args)]
pub struct FacesOption {
    /// Portraits (with WebMorph .tem files, in CelebAMask-HQ's layout, or plain and aligned), or a model from `faces
    /// learn` [default: the built-in model]
    #[arg(long, value_name = "FOLDER")]
    pub faces: Option<PathBuf>,
}

/// Parses a library's enum by the names that it is stored under.
pub fn one_of<T>(names: &[&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}
