//! A form's `manifest.json`: what is in each picture, where, and how it was made.

use crate::geometry::Ellipse;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The version of the manifest that this release writes.
pub const FORMAT: u32 = 1;

/// What can make a form: the values of [`Manifest::kind`], and of the `kind` condition that calibrations go by.
pub mod form_kind {
    pub const NOISE: &str = "noise";
    pub const BLEND: &str = "blend";
    pub const GAN: &str = "gan";
    pub const IMPORT: &str = "import";
    pub const EMULATION: &str = "emulation";
}

/// Whether a face was planted in a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Truth {
    Signal,
    Noise,
}

impl Truth {
    pub fn name(self) -> &'static str {
        match self {
            Truth::Signal => "signal",
            Truth::Noise => "noise",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// What made the form: one of [`form_kind`].
    #[serde(default)]
    pub kind: String,
    #[serde(default)]
    pub product_version: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// Every setting needed to make the form again.
    #[serde(default)]
    pub settings: serde_json::Value,
    /// Who made the source pictures, and under which licence.
    #[serde(default)]
    pub credits: Vec<String>,
    pub items: Vec<Item>,
}

impl Manifest {
    /// The items that count: all but practice.
    pub fn scored_items(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| !item.practice)
    }

    /// How many of the scored items hold a face.
    pub fn signal_count(&self) -> usize {
        self.scored_items().filter(|item| item.truth == Truth::Signal).count()
    }
}

/// One picture of a form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// Comes from the picture's hash, so that a model cannot be applied to other pictures.
    pub id: String,
    /// The PNG, beside the manifest. Its name gives no answer away.
    pub file: String,
    pub sha256: String,
    pub truth: Truth,
    #[serde(default)]
    pub practice: bool,
    /// The planted faces; in a noise item, the place that was treated as a control, if any.
    #[serde(default)]
    pub regions: Vec<Ellipse>,
    /// A PNG that is white on the eyes and mouth.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mask: Option<String>,
    /// The participant whose pattern the picture holds. It is never written, so that a form can be shared: the study
    /// keeps it, and fills it in. Only a manifest from version 0.1.0 has it.
    #[serde(default, skip_serializing)]
    pub pattern_of: Option<String>,
    /// Each becomes a column of the trial table. `source` names the face or photograph that the item was made from.
    #[serde(default)]
    pub conditions: IndexMap<String, String>,
}

impl Item {
    /// Where the planted faces are. A control's region holds none.
    pub fn faces(&self) -> &[Ellipse] {
        if self.truth == Truth::Signal { &self.regions } else { &[] }
    }
}
