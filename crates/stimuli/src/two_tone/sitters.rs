//! Whose faces are shown, and in what pose and light.

use crate::Error;
use crate::faces::{Face, FaceFolder, FaceModel, FaceView, Head, Light};
use pareido_core::seed::{Rng, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

const FACE_PX: usize = 128;
/// More portraits than this would take gigabytes.
const MAX_PORTRAITS: usize = 1000;

/// The built-in model's identities, and perhaps a user's portraits.
pub struct Sitters {
    portraits: Vec<Head>,
}

impl Sitters {
    pub fn read(folder: Option<&FaceFolder>) -> Result<Sitters, Error> {
        let Some(folder) = folder else { return Ok(Sitters { portraits: Vec::new() }) };
        let count = folder.count().min(MAX_PORTRAITS);
        let portraits = (0..count).into_par_iter().map(|index| folder.head(index)).collect::<Result<_, _>>()?;
        Ok(Sitters { portraits })
    }

    /// The portraits and this many new identities. Keeping heads saves making one for every picture.
    pub fn into_heads(self, identities: usize, seed: Seed) -> Vec<Head> {
        let mut heads = self.portraits;
        heads.par_extend((0..identities).into_par_iter().map(|index| FaceModel::built_in().draw(seed.at(index))));
        heads
    }

    /// Half the time a portrait, if there are any, and otherwise a new identity.
    pub fn random_face(&self, view: &FaceView, rng: &mut Rng) -> Face {
        match self.portraits.choose(rng) {
            Some(portrait) if rng.random() => portrait.render(view, FACE_PX),
            _ => FaceModel::built_in().draw(Seed(rng.random())).render(view, FACE_PX),
        }
    }
}

/// A far wider range than [`FaceView::mild`].
pub fn any_view(rng: &mut Rng) -> FaceView {
    let mut within = |least: f32, most: f32| rng.random_range(least..most);
    FaceView {
        // The second factor makes small angles the more common.
        yaw_deg: within(-75.0, 75.0) * within(0.2, 1.0),
        pitch_deg: within(-25.0, 25.0) * within(0.3, 1.0),
        roll_deg: within(-30.0, 30.0) * within(0.2, 1.0),
        smile: within(-0.5, 1.0),
        // Half of the mouths are closed.
        gape: within(-1.0, 1.0).max(0.0),
        light: Light {
            azimuth_deg: within(-85.0, 85.0),
            elevation_deg: within(-5.0, 60.0),
            // Any over 1 counts as 1, so the lamp is often the only light.
            strength: within(0.3, 1.3),
        },
    }
}
