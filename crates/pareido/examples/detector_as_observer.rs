//! Uses the libraries directly: makes noise tests of rising power, has the detector take them, and prints its d′.

use pareido_analysis::detection::{Counts, Scoring};
use pareido_core::NO_PROGRESS;
use pareido_core::geometry::Mark;
use pareido_core::scoring::{Outcome, Response, Score};
use pareido_core::seed::Seed;
use pareido_files::Existing;
use pareido_neural::compute::Compute;
use pareido_neural::detector::Detector;
use pareido_stimuli::dial::Dial;
use pareido_stimuli::faces::Faces;
use pareido_stimuli::noise_form::NoiseForm;

fn main() -> anyhow::Result<()> {
    let (faces, detector) = (Faces::open(None)?, Detector::open(None, &Compute::default())?);
    let scratch = tempfile::tempdir()?;
    println!("power  d′ (95% interval)");
    for power in [0.2, 0.4, 0.6, 0.8, 1.0] {
        let settings = NoiseForm { items: 60, signal: 30, dial: Dial::nominal(vec![power]), ..NoiseForm::default() };
        let form = settings.write(&faces, Seed(1), &scratch.path().join("form"), Existing::Replace, NO_PROGRESS)?;
        let mut outcomes = Vec::new();
        for item in form.manifest.scored_items() {
            let found = detector.faces(&form.picture(item)?, 0.5);
            let outlines = found.iter().map(|face| face.bounds.ellipse(settings.width, settings.height));
            let marks: Vec<Mark> = outlines.map(|outline| Mark::Point(outline.centre())).collect();
            let response = if marks.is_empty() { Response::No } else { Response::Yes };
            outcomes.extend(Outcome::of(item.truth, response, Score::of_marks(item, &[], response, &marks).located));
        }
        if let Some(d_prime) = Counts::of(outcomes, Scoring::Standard).d_prime() {
            println!("{power:<6} {:.2} ({:.2} to {:.2})", d_prime.value, d_prime.low, d_prime.high);
        }
    }
    Ok(())
}
