//! Uses the libraries directly: makes noise tests of rising power, has the detector take them, and prints its d′.
//! Everything stays in memory.

use pareido_analysis::detection::{Counts, Scoring};
use pareido_core::NO_PROGRESS;
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Seed;
use pareido_neural::compute::Compute;
use pareido_neural::detector::Detector;
use pareido_stimuli::Error;
use pareido_stimuli::dial::Dial;
use pareido_stimuli::form::{Design, Inputs};
use pareido_stimuli::noise_form::NoiseForm;
use pareido_stimuli::observer::{Answer, AnswerSheet, Observer, Sitting, give_form};
use pareido_stimuli::picture::Picture;

/// Says yes to every picture in which the detector finds a face.
struct FaceFinder {
    detector: Detector,
    threshold: f32,
}

impl Observer for FaceFinder {
    /// The outline of each face that it found.
    type Percept = Vec<Ellipse>;

    fn look(&self, picture: Picture) -> Vec<Ellipse> {
        let (width, height) = (picture.width() as usize, picture.height() as usize);
        let faces = self.detector.faces(&picture, self.threshold);
        faces.iter().map(|face| face.bounds.ellipse(width, height)).collect()
    }

    fn answer(&mut self, percepts: &[Vec<Ellipse>], sheet: &mut AnswerSheet) -> Result<(), Error> {
        let answers = percepts.iter().cloned().map(Answer::detected);
        sheet.add(Sitting { participant: "detector", ..Sitting::default() }, answers.enumerate())
    }
}

fn main() -> anyhow::Result<()> {
    let mut observer = FaceFinder { detector: Detector::open(None, &Compute::default())?, threshold: 0.5 };
    println!("power  d′ (95% interval)");
    for power in [0.2, 0.4, 0.6, 0.8, 1.0] {
        let design =
            NoiseForm { items: 60, signal: Some(30), dial: Dial::nominal(vec![power]), ..NoiseForm::default() };
        let form = design.plan(&Inputs::default(), Seed(1))?.make(NO_PROGRESS)?.form;
        let trials = give_form(&form, None, &mut observer, NO_PROGRESS)?;

        let outcomes = (0..trials.len()).filter_map(|row| trials.outcome(row));
        if let Some(d_prime) = Counts::of(outcomes, Scoring::Standard).d_prime() {
            println!("{power:<6} {:.2} ({:.2} to {:.2})", d_prime.value, d_prime.low, d_prime.high);
        }
    }
    Ok(())
}
