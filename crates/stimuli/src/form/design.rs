//! What a kind of stimulus has to provide.

use super::plan::FormPlan;
use crate::dial::Dial;
use crate::error::Error;
use crate::faces::Faces;
use crate::picture::picture_files;
use pareido_core::manifest::{FormKind, Manifest};
use pareido_core::seed::Seed;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The settings of one kind of form. With the same inputs and seed, they always give the same pictures.
///
/// ```
/// # use pareido_core::{NO_PROGRESS, manifest::FormKind, seed::Seed};
/// # use pareido_stimuli::{Error, field::Field, form::*};
/// #[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
/// struct Stripes {
///     count: usize,
/// }
///
/// impl Design for Stripes {
///     type Error = Error;
///
///     fn kind() -> FormKind {
///         FormKind::Other("stripes".into())
///     }
///
///     fn plan(&self, _: &Inputs, seed: Seed) -> Result<FormPlan, Error> {
///         FormPlan::new(Self::kind(), self, Some(seed), self.count, |index| {
///             let stripes = Field::from_fn(64, 64, |x, _| (x / (index + 1) % 2) as f32);
///             Ok(Draft::new(stripes.to_grey(), Depicts::NoFace).with("width", index + 1))
///         })
///     }
/// }
///
/// let form = Stripes { count: 3 }.plan(&Inputs::default(), Seed(1))?.make(NO_PROGRESS)?.form;
/// assert_eq!(form.manifest.items.len(), 3);
/// # Ok::<(), Error>(())
/// ```
pub trait Design: Clone + Default + Serialize + DeserializeOwned {
    type Error: From<Error>;

    fn kind() -> FormKind;

    /// Checks the settings, and does the work that the items share.
    fn plan(&self, inputs: &Inputs, seed: Seed) -> Result<FormPlan, Self::Error>;

    /// Takes the powers that a calibration gives. A design without a dial refuses them.
    fn set_dial(&mut self, _dial: Dial) -> Result<(), Error> {
        Err(Error::Setting("this kind of form has no power to set; leave out [[calibration]]".into()))
    }

    /// The design that made a form. Unless a kind says otherwise, that is the manifest's settings.
    fn recorded_in(manifest: &Manifest) -> Result<Self, serde_json::Error> {
        Self::deserialize(&manifest.settings)
    }
}

/// The user's own files that a form is made from. A manifest credits them but holds no path, so that it can be shared.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Inputs {
    /// A folder of portraits, or a face model. With none, the built-in model draws the faces.
    pub faces: Option<PathBuf>,
    /// Photographs, or folders of them.
    pub pictures: Vec<PathBuf>,
    /// Where the faces are in `pictures`: a file from VIA or LabelMe, or a folder of them.
    pub regions: Option<PathBuf>,
    /// A folder of trained generators. With none, the built-in generator.
    pub run: Option<PathBuf>,
    /// Who made these, and their licence.
    pub credits: Vec<String>,
}

impl Inputs {
    pub fn open_faces(&self) -> Result<Faces, Error> {
        Faces::open(self.faces.as_deref())
    }

    /// `pictures`, with each folder replaced by the pictures in it.
    pub fn picture_files(&self) -> Result<Vec<PathBuf>, Error> {
        picture_files(&self.pictures)
    }
}
