//! Options that many commands share.

use pareido_core::seed::Seed;
use pareido_files::Existing;
use pareido_stimuli::faces::Faces;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ForceOption {
    /// Replace the output if it is already there. Real answers and their pictures are never replaced
    #[arg(long, display_order = 800)]
    force: bool,
}

impl ForceOption {
    pub fn existing(&self) -> Existing {
        pareido_workflow::guard::sparing_answers(self.force)
    }
}

#[derive(clap::Args)]
pub struct SeedOption {
    /// The same seed gives the same result
    #[arg(long, default_value_t = 1, display_order = 799)]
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

impl FacesOption {
    pub fn open(&self) -> Result<Faces, pareido_stimuli::Error> {
        Faces::open(self.faces.as_deref())
    }
}
