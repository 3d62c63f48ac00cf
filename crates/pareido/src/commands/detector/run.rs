use crate::terminal::Terminal;
use anyhow::Result;
use pareido_core::ticker;
use pareido_neural::compute::Compute;
use pareido_neural::detector::{Detection, Detector};
use pareido_stimuli::{Error, picture};
use rayon::prelude::*;
use serde::Serialize;
use std::fmt::Write;
use std::path::{Path, PathBuf};

/// Find the faces in pictures
///
/// The built-in weights know two-tone faces. For photographs, give weights trained on WIDER FACE.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido detector run one.png two.png --threshold 0.3")]
pub struct Args {
    #[arg(required = true, value_name = "PICTURE")]
    pictures: Vec<PathBuf>,
    /// A .pth or safetensors file of slim-320 weights [default: built in]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Report faces that score above this, from 0 to 1
    #[arg(long, default_value_t = 0.5)]
    threshold: f32,
    /// Add the raw output: each of the 4,420 anchors' score and corners, as fractions of the picture
    #[arg(long)]
    anchors: bool,
}

#[derive(Serialize)]
struct Output {
    images: Vec<Image>,
}

#[derive(Serialize)]
struct Image {
    file: String,
    faces: Vec<Found>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    anchors: Vec<Found>,
}

#[derive(Serialize)]
struct Found {
    score: f32,
    #[serde(rename = "box")]
    corners: [f32; 4],
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        Error::unless_within("--threshold", self.threshold, 0.0..=1.0)?;
        let detector = Detector::open(self.weights.as_deref(), &Compute::default())?;
        let progress = terminal.progress("Detecting");
        let tick = ticker(&progress, self.pictures.len());
        let one = |path: &PathBuf| self.detect(&detector, path).and_then(|found| Ok(tick().map(|()| found)?));
        let output = Output { images: self.pictures.par_iter().map(one).collect::<Result<_>>()? };
        drop(tick);
        drop(progress);
        terminal.finish(&output, || output.images.iter().map(summary).collect())
    }

    fn detect(&self, detector: &Detector, path: &Path) -> Result<Image> {
        let picture = picture::read(path)?;
        let size = [picture.width() as f32, picture.height() as f32];
        let in_pixels = |face: Detection| {
            let corners = face.bounds.corners();
            Found { score: face.score, corners: std::array::from_fn(|i| corners[i].clamp(0.0, 1.0) * size[i % 2]) }
        };
        let anchors = if self.anchors { detector.anchors(&picture) } else { Vec::new() };
        Ok(Image {
            file: path.display().to_string(),
            faces: detector.faces(&picture, self.threshold).into_iter().map(in_pixels).collect(),
            anchors: anchors.iter().map(|raw| Found { score: raw.score, corners: raw.bounds.corners() }).collect(),
        })
    }
}

fn summary(image: &Image) -> String {
    let count = image.faces.len();
    let mut text = format!("{}: {count} face{}\n", image.file, if count == 1 { "" } else { "s" });
    for Found { score, corners: [x1, y1, x2, y2] } in &image.faces {
        let _ = writeln!(text, "  score {score:.3}, from ({x1:.0}, {y1:.0}) to ({x2:.0}, {y2:.0})");
    }
    if !image.anchors.is_empty() {
        text.push_str("face_prob,x1,y1,x2,y2\n");
    }
    for Found { score, corners: [x1, y1, x2, y2] } in &image.anchors {
        let _ = writeln!(text, "{score:.6},{x1:.6},{y1:.6},{x2:.6},{y2:.6}");
    }
    text
}
