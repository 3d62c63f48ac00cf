use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::detector::{DetectFaces, DetectedFace, PictureFaces, USUAL_THRESHOLD};
use std::path::PathBuf;

/// Find the faces in pictures
///
/// The built-in network is that of `score`, and its scores are predictions of what people would see. It finds real,
/// two-tone and illusory faces.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido detector run one.png two.png --threshold 0.3")]
pub struct Args {
    #[arg(required = true, value_name = "PICTURE")]
    pictures: Vec<PathBuf>,
    /// A .pth or safetensors file, of the slim-320 SSD or from `train-faceness` [default: built in]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Report faces that score above this, from 0 to 1
    #[arg(long, default_value_t = USUAL_THRESHOLD)]
    threshold: f32,
    /// Add the raw output: each anchor's score and corners, as fractions of the picture
    #[arg(long)]
    anchors: bool,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let job = DetectFaces {
            pictures: self.pictures,
            weights: self.weights,
            threshold: self.threshold,
            anchors: self.anchors,
        };
        terminal.run(&job, |detected| detected.images.iter().map(describe).collect())
    }
}

fn describe(image: &PictureFaces) -> String {
    let count = image.faces.len();
    let mut text = format!("{}: {count} face{}\n", image.file.display(), if count == 1 { "" } else { "s" });
    for DetectedFace { score, corners: [x1, y1, x2, y2] } in &image.faces {
        text += &format!("  predicted score {score:.3}, from ({x1:.0}, {y1:.0}) to ({x2:.0}, {y2:.0})\n");
    }
    if !image.anchors.is_empty() {
        text += "face_prob,x1,y1,x2,y2\n";
    }
    for DetectedFace { score, corners: [x1, y1, x2, y2] } in &image.anchors {
        text += &format!("{score:.6},{x1:.6},{y1:.6},{x2:.6},{y2:.6}\n");
    }
    text
}
