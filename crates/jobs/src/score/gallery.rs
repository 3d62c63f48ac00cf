//! Gathers the pictures of the ranked gallery.

use super::pictures::Pictures;
use super::result::{ScoredPicture, Scores};
use crate::error::Result;
use crate::job::{Stage, Watcher};
use pareido_core::ticker;
use pareido_neural::faceness::Faceness;
use pareido_report::faceness::{Card, FaceOutline, Gallery};
use pareido_report::page::{decimal, percent};
use pareido_stimuli::field::Field;
use pareido_stimuli::{heat_map, picture};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// Of more pictures than these, the highest and the lowest are shown, and any that are flagged.
const HIGHEST_SHOWN: usize = 400;
const LOWEST_SHOWN: usize = 100;
const FLAGGED_SHOWN: usize = 200;
const THUMBNAIL_PX: u32 = 288;

/// How the pictures were scored.
#[derive(Clone, Copy)]
pub struct Scoring<'a> {
    pub network: &'a Faceness,
    /// `None` for the built-in ones.
    pub weights: Option<&'a Path>,
    pub threshold: f32,
}

pub fn render(scoring: Scoring, scores: &Scores, pictures: &Pictures, watcher: &dyn Watcher) -> Result<String> {
    let shown = shown_with_ranks(scores);
    let is_one_folder = shown.iter().all(|(_, image)| image.file.parent() == shown[0].1.file.parent());
    let name_parts = if is_one_folder { 1 } else { 2 };
    let progress = watcher.progress(Stage::MakingPictures);
    let tick = ticker(&progress, shown.len());
    // Each is looked at again, since keeping every picture's map would take memory in step with the folder.
    let cards = shown.par_iter().map(|&(rank, image)| {
        let card = card(rank, last_parts(&image.file, name_parts), image, scoring.network, pictures)?;
        tick()?;
        Ok(card)
    });

    let gallery = Gallery {
        form: scores.form.as_ref().map(|form| form.name.as_str()),
        scored: scores.images.len(),
        threshold: scoring.threshold.into(),
        cards: cards.collect::<Result<_>>()?,
        by_power: scores.form.as_ref().map_or(&[], |form| &form.by_power),
        accidental: scores.form.as_ref().map_or(0, |form| form.accidental.len()),
        agreement: scores.against.as_ref().map_or(&[], |against| &against.agreement),
        simulated: scores.against.as_ref().is_some_and(|against| against.simulated),
        notes: notes(scoring, scores),
    };
    Ok(gallery.render())
}

fn notes(scoring: Scoring, scores: &Scores) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(weights) = scoring.weights {
        notes.push(format!("These scores come from {}, and not from the built-in network.", last_parts(weights, 1)));
    }
    if !scores.unreadable.is_empty() {
        let names: Vec<String> = scores.unreadable.iter().map(|unreadable| last_parts(&unreadable.file, 1)).collect();
        notes.push(format!("These could not be read, and are not scored: {}.", names.join(", ")));
    }
    if let Some(against) = &scores.against {
        notes.extend_from_slice(&against.notes);
    }
    notes
}

fn shown_with_ranks(scores: &Scores) -> Vec<(usize, &ScoredPicture)> {
    let mut shown = Vec::new();
    let mut flagged = 0;
    for (rank, image) in (1..).zip(scores.ranked()) {
        let is_flagged = image.of_item.as_ref().is_some_and(|of_item| of_item.accidental);
        flagged += usize::from(is_flagged);
        let is_at_an_end = rank <= HIGHEST_SHOWN || rank + LOWEST_SHOWN > scores.images.len();
        if is_at_an_end || (is_flagged && flagged <= FLAGGED_SHOWN) {
            shown.push((rank, image));
        }
    }
    shown
}

fn card(rank: usize, name: String, image: &ScoredPicture, network: &Faceness, pictures: &Pictures) -> Result<Card> {
    let picture = pictures.read(image.index)?;
    let thumbnail = picture::fitted(&picture, THUMBNAIL_PX, THUMBNAIL_PX);
    let grey = Field::luminance(&thumbnail);
    let heat = network.look(&picture).heat(grey.width, grey.height);

    let outlines = image
        .faces
        .iter()
        .map(|face| FaceOutline { corners: face.corners, features: [face.eyes[0], face.eyes[1], face.mouth] });
    Ok(Card {
        rank,
        name,
        faceness: image.faceness,
        details: details(image),
        is_accidental: image.of_item.as_ref().is_some_and(|of_item| of_item.accidental),
        size_px: [picture.width(), picture.height()],
        picture_jpeg: picture::jpeg(&thumbnail),
        heat_map_jpeg: picture::jpeg(&heat_map::over(&grey, &heat).into()),
        faces: outlines.collect(),
    })
}

fn details(image: &ScoredPicture) -> Vec<String> {
    let mut details = Vec::new();
    if let Some(of_item) = &image.of_item {
        details.push(if of_item.practice { format!("{}, for practice", of_item.role) } else { of_item.role.clone() });
        // The role already says what these do.
        let is_news = |name: &str| !["kind", "control", "features", "anchor"].contains(&name);
        for (name, value) in of_item.conditions.iter().filter(|(name, _)| is_news(name)) {
            details.push(format!("{}: {value}", name.replace('_', " ")));
        }
    }
    if let Some(share) = image.share_of_yes {
        details.push(format!("{} said yes", percent(share)));
    }
    if let Some(rating) = image.mean_rating {
        details.push(format!("mean rating: {}", decimal(rating, 1)));
    }
    details
}

/// A report holds no whole path.
fn last_parts(path: &Path, count: usize) -> String {
    let before = path.components().count().saturating_sub(count);
    PathBuf::from_iter(path.components().skip(before)).display().to_string()
}
