//! One picture as a design draws it, before it has a file or an id.

use crate::gan::confounds::PictureMeasures;
use crate::picture::{GrayImage, Picture};
use indexmap::IndexMap;
use pareido_core::geometry::Ellipse;
use pareido_core::manifest::{Regions, Truth};

/// What a picture holds, which decides whether it is a signal.
pub enum Depicts {
    /// Nothing that counts as a face.
    NoFace,
    /// No face, but this place was treated as that of a face is.
    Control { site: Ellipse },
    /// `mask` is white on their eyes and mouths.
    Faces { regions: Vec<Ellipse>, mask: Option<GrayImage> },
}

impl Depicts {
    /// One face whose features are known.
    pub fn face(region: Ellipse, mask: GrayImage) -> Depicts {
        Depicts::Faces { regions: vec![region], mask: Some(mask) }
    }

    /// The faces that someone outlined. With none, the picture is noise.
    pub fn outlined(regions: Vec<Ellipse>) -> Depicts {
        if regions.is_empty() { Depicts::NoFace } else { Depicts::Faces { regions, mask: None } }
    }

    pub fn truth(&self) -> Truth {
        match self {
            Depicts::NoFace | Depicts::Control { .. } => Truth::Noise,
            Depicts::Faces { .. } => Truth::Signal,
        }
    }

    pub fn into_mask(self) -> Option<GrayImage> {
        match self {
            Depicts::NoFace | Depicts::Control { .. } => None,
            Depicts::Faces { mask, .. } => mask,
        }
    }

    pub(super) fn regions(&self) -> Regions {
        match self {
            Depicts::NoFace => Regions::default(),
            Depicts::Control { site } => vec![*site].into(),
            Depicts::Faces { regions, .. } => regions.clone().into(),
        }
    }
}

/// [`pareido_core::manifest::Item`] documents the fields that it shares.
pub struct Draft {
    pub picture: Picture,
    pub depicts: Depicts,
    pub practice: bool,
    pub pattern_of: Option<String>,
    pub conditions: IndexMap<String, String>,
    /// If every draft has it, the form reports its pictures' statistics by condition.
    pub measured: Option<PictureMeasures>,
}

impl Draft {
    pub fn new(picture: impl Into<Picture>, depicts: Depicts) -> Draft {
        Draft {
            picture: picture.into(),
            depicts,
            practice: false,
            pattern_of: None,
            conditions: IndexMap::new(),
            measured: None,
        }
    }

    /// Adds a condition.
    pub fn with(mut self, name: &str, value: impl ToString) -> Draft {
        self.conditions.insert(name.into(), value.to_string());
        self
    }
}
