//! What scoring gives. Every score in it is a prediction.

use super::pictures::Pictures;
use crate::fields::{path_as_text, paths_as_text};
use indexmap::IndexMap;
use pareido_analysis::predictions::{Agreement, LevelPrediction, by_level, role_of};
use pareido_core::manifest::Truth;
use pareido_neural::faceness::{SeenFace, Sight};
use pareido_stimuli::form::Form;
use serde::Serialize;
use std::path::PathBuf;

#[derive(Default, Serialize)]
pub struct Scores {
    /// In the order given.
    pub images: Vec<ScoredPicture>,
    pub unreadable: Vec<Unreadable>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<FormScores>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Against>,
    #[serde(serialize_with = "paths_as_text")]
    pub written: Vec<PathBuf>,
}

impl Scores {
    /// The most face-like first.
    pub fn ranked(&self) -> Vec<&ScoredPicture> {
        let mut ranked: Vec<&ScoredPicture> = self.images.iter().collect();
        ranked.sort_by(|a, b| b.faceness.total_cmp(&a.faceness));
        ranked
    }
}

#[derive(Serialize)]
pub struct ScoredPicture {
    /// Among all that were given, whether or not they could be read.
    #[serde(skip)]
    pub(super) index: usize,
    #[serde(serialize_with = "path_as_text")]
    pub file: PathBuf,
    /// From 0 to 1.
    pub faceness: f64,
    /// The strongest first. There is always one, however weak.
    pub faces: Vec<ScoredFace>,
    /// Over the raters that it was compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share_of_yes: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_rating: Option<f64>,
    #[serde(flatten)]
    pub of_item: Option<OfItem>,
}

impl ScoredPicture {
    pub(super) fn new(pictures: &Pictures, index: usize, sight: &Sight, threshold: f32) -> ScoredPicture {
        let faceness = sight.faceness();
        let mut faces = sight.faces(threshold.into());
        if faces.is_empty() {
            faces.push(sight.strongest_face());
        }
        let of_item = pictures.item(index).map(|item| OfItem {
            item: item.id.clone(),
            truth: item.truth,
            role: role_of(item),
            practice: item.practice,
            conditions: item.conditions.clone(),
            accidental: item.truth == Truth::Noise && faceness > f64::from(threshold),
        });
        let faces = faces.into_iter().map(ScoredFace::from).collect();
        ScoredPicture {
            index,
            file: pictures.path(index),
            faceness,
            faces,
            share_of_yes: None,
            mean_rating: None,
            of_item,
        }
    }
}

/// Places are in the picture's pixels, from its top left corner.
#[derive(Serialize)]
pub struct ScoredFace {
    pub score: f64,
    /// Left, top, right and bottom.
    #[serde(rename = "box")]
    pub corners: [f32; 4],
    /// The `[x, y]` of each, the picture's left one first.
    pub eyes: [[f32; 2]; 2],
    pub mouth: [f32; 2],
}

impl From<SeenFace> for ScoredFace {
    fn from(SeenFace { score, layout }: SeenFace) -> ScoredFace {
        ScoredFace { score, corners: layout.corners(), eyes: layout.eyes.map(Into::into), mouth: layout.mouth.into() }
    }
}

/// What a form's manifest says of a picture.
#[derive(Serialize)]
pub struct OfItem {
    pub item: String,
    pub truth: Truth,
    /// Such as `blank`, `lure` or `planted face`.
    pub role: String,
    pub practice: bool,
    pub conditions: IndexMap<String, String>,
    /// No face was planted in it, and yet one is predicted.
    pub accidental: bool,
}

#[derive(Serialize)]
pub struct Unreadable {
    #[serde(serialize_with = "path_as_text")]
    pub file: PathBuf,
    pub problem: String,
}

#[derive(Serialize)]
pub struct FormScores {
    pub name: String,
    pub by_power: Vec<LevelPrediction>,
    /// The ids of the items that hold an accidental face.
    pub accidental: Vec<String>,
}

impl FormScores {
    pub(super) fn of(form: &Form, images: &[ScoredPicture], threshold: f32) -> FormScores {
        let predictions: Vec<_> =
            images.iter().map(|image| (&form.manifest.items[image.index], image.faceness)).collect();
        let flagged = images.iter().flat_map(|image| &image.of_item).filter(|of_item| of_item.accidental);
        FormScores {
            name: form.name(),
            by_power: by_level(&predictions, threshold.into()),
            accidental: flagged.map(|of_item| of_item.item.clone()).collect(),
        }
    }
}

#[derive(Serialize)]
pub struct Against {
    /// The answers are not those of real people.
    pub simulated: bool,
    pub agreement: Vec<Agreement>,
    /// How many of the table's items are none of the pictures.
    pub unmatched_items: usize,
    /// How many of the pictures nobody answered.
    pub unrated_pictures: usize,
    /// The same in words, and anything else that was left out.
    pub notes: Vec<String>,
}
