//! A form's `manifest.json`: what is in each picture, where, and how it was made.

use crate::geometry::Ellipse;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The version of the manifest that this release writes.
pub const FORMAT: u32 = 1;

/// What made a form. Its name is also the value of the `kind` condition, which calibrations go by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FormKind {
    Noise,
    Blend,
    Gan,
    Import,
    /// Pictures of participants' patterns, on which their emulations are tested.
    Emulation,
    /// Any kind that needs no special treatment, such as that of another program's manifest.
    #[serde(untagged)]
    Other(String),
}

impl FormKind {
    pub fn name(&self) -> &str {
        match self {
            FormKind::Noise => "noise",
            FormKind::Blend => "blend",
            FormKind::Gan => "gan",
            FormKind::Import => "import",
            FormKind::Emulation => "emulation",
            FormKind::Other(name) => name,
        }
    }
}

impl Default for FormKind {
    fn default() -> FormKind {
        FormKind::Other(String::new())
    }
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
    #[serde(default)]
    pub kind: FormKind,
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
    #[serde(default)]
    pub regions: Regions,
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
    /// Where the planted faces are.
    pub fn faces(&self) -> &[Ellipse] {
        self.regions.faces(self.truth)
    }

    /// Where a control was given everything but a face.
    pub fn control_sites(&self) -> &[Ellipse] {
        self.regions.control_sites(self.truth)
    }

    /// The names of its picture and, if it has one, its mask.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        [Some(self.file.as_str()), self.mask.as_deref()].into_iter().flatten()
    }

    /// The `(column, value)` pairs that a trial on this item has.
    pub fn condition_pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.conditions.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

/// The places that are recorded for a picture: a signal's faces, or a control's site.
///
/// They can be read only together with the picture's truth, so a control's site is never taken for a face.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Regions(Vec<Ellipse>);

impl Regions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn faces(&self, truth: Truth) -> &[Ellipse] {
        match truth {
            Truth::Signal => &self.0,
            Truth::Noise => &[],
        }
    }

    pub fn control_sites(&self, truth: Truth) -> &[Ellipse] {
        match truth {
            Truth::Signal => &[],
            Truth::Noise => &self.0,
        }
    }
}

impl From<Vec<Ellipse>> for Regions {
    fn from(places: Vec<Ellipse>) -> Regions {
        Regions(places)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_is_stored_under_its_name_and_an_unknown_one_is_kept() {
        for name in ["noise", "blend", "gan", "import", "emulation", "stripes", ""] {
            let kind: FormKind = serde_json::from_value(name.into()).unwrap();
            assert_eq!(matches!(kind, FormKind::Other(_)), name == "stripes" || name.is_empty());
            assert_eq!(kind.name(), name);
            assert_eq!(serde_json::to_value(kind).unwrap(), name);
        }
    }
}
