//! Pareido's side of the networks' benchmarks, which `benchmarks/run.py` starts.
//!
//! For each line of its input, it does the work named by its arguments and prints the seconds taken.

use pareido_core::geometry::Ellipse;
use pareido_core::seed::Seed;
use pareido_neural::compute::{Compute, Device, Precision, on_pool};
use pareido_neural::detector::{Detector, DetectorTrainer, Example};
use pareido_neural::gan::{Generator, Recipe, SweepPoint, Training, TrainingSettings};
use pareido_neural::schedule::Schedule;
use pareido_stimuli::field::Field;
use pareido_stimuli::gan::{Preprocess, Set};
use pareido_stimuli::picture::Picture;
use rand::RngExt;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use std::convert::Infallible;
use std::error::Error;
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn noise(width: usize, height: usize, seed: Seed) -> Picture {
    let mut rng = seed.rng();
    Field::from_fn(width, height, |_, _| rng.random()).to_grey().into()
}

/// `steps` steps of training the detector.
fn fine_tuning(batch: usize, steps: usize) -> Result<()> {
    let schedule = Schedule { steps: 100_000, batch, rate: 2e-4 };
    let mut trainer = DetectorTrainer::new(&Detector::untrained(Seed(1), &Compute::default()), schedule, Seed(2));
    let picture = noise(320, 240, Seed(3));
    let faces = [Ellipse::upright(100.0, 100.0, 30.0, 40.0)];
    let example = |_| Ok::<_, Infallible>(Example::new(picture.clone(), &faces));
    time_on_request(|| {
        for _ in 0..steps {
            let Ok(_) = trainer.step(example);
        }
    })
}

/// Finding the faces in `count` pictures.
fn detection(weights: &str, count: usize) -> Result<()> {
    let detector = Detector::open(Some(weights.as_ref()), &Compute::default())?;
    let pictures: Vec<_> = (0..count).map(|index| noise(320, 240, Seed(4).at(index))).collect();
    time_on_request(|| {
        pictures.par_iter().for_each(|picture| {
            detector.faces(picture, 0.5);
        });
    })
}

/// Translating `count` pictures as a form is made: a picture to a thread, in mixed precision.
fn generation(weights: &str, size: usize, count: usize) -> Result<()> {
    let generator = Generator::read(weights.as_ref(), &Compute::new(Device::Cpu, Precision::Mixed)?)?;
    let picture = noise(size, size, Seed(5)).into_rgb8();
    time_on_request(|| {
        (0..count).into_par_iter().for_each(|index| {
            generator.translate(&picture, Seed(6).at(index));
        });
    })
}

/// `steps` steps of CycleGAN, on the pictures of the training set in `folder`.
fn training(folder: &str, recipe: Recipe, precision: Precision, steps: usize) -> Result<()> {
    let point = SweepPoint { preprocess: Preprocess::Shade, lambda: 10.0, seed: 1 };
    let training = Training {
        point,
        settings: &TrainingSettings { precision, ..TrainingSettings::of(recipe) },
        pictures: &Set::open(folder.as_ref())?.training_pictures(point.preprocess)?,
        steps: recipe.steps(),
        compute: &Compute::new(Device::Cpu, precision)?,
    };
    let mut take_step = training.rehearsal();
    time_on_request(|| {
        for _ in 0..steps {
            take_step();
        }
    })
}

/// Does the work once for each line of input, and prints the seconds taken.
fn time_on_request(mut work: impl FnMut()) -> Result<()> {
    for line in std::io::stdin().lines() {
        line?;
        let start = Instant::now();
        work();
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}

/// The variant of an enum that is stored under this name.
fn named<T: DeserializeOwned>(name: &str) -> Result<T> {
    Ok(serde_json::from_value(name.into())?)
}

fn main() -> Result<()> {
    // As in the `pareido` program.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 60_000);
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, 1 << 20);
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    on_pool(|| match arguments[..] {
        ["fine-tune", batch, count] => fine_tuning(batch.parse()?, count.parse()?),
        ["detect", weights, count] => detection(weights, count.parse()?),
        ["generate", weights, size, count] => generation(weights, size.parse()?, count.parse()?),
        ["train", set, recipe, precision, count] => training(set, named(recipe)?, named(precision)?, count.parse()?),
        _ => Err("no such job; benchmarks/cases/networks.py has the arguments".into()),
    })
}
