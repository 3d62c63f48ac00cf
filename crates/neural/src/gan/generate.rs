//! A form of generated stimuli, their matched controls and real anchors (Endo, section 5.2.1).

use super::generator::MAX_SIDE_PX;
use super::lineup::{self, Maker};
use super::{Error, Recipe, Run};
use crate::compute::Compute;
use pareido_core::Progress;
use pareido_core::geometry::Ellipse;
use pareido_core::manifest::{Truth, form_kind};
use pareido_core::seed::Seed;
use pareido_files::Existing;
use pareido_stimuli::dial::Dial;
use pareido_stimuli::field::Field;
use pareido_stimuli::form::{Draft, Form, MAX_ITEMS, NewForm};
use pareido_stimuli::gan::confounds::{self, Condition, Measured};
use pareido_stimuli::gan::statistics::{Statistics, feature_contrast};
use pareido_stimuli::gan::{Material, Pair, Portrait, Preprocess, Scene, check_size, most_pictures};
use pareido_stimuli::picture::{GrayImage, RgbImage};
use rayon::prelude::*;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const STATISTICS: &str = "statistics.csv";
const BUILT_IN_SIZE_PX: u32 = 256;
const DIAL_POWERS: [f32; 3] = [0.4, 0.7, 1.0];

pub struct Design {
    /// With none, the built-in generator.
    pub run: Option<PathBuf>,
    /// With none, a dial gives three powers and any other generator the whole face.
    pub dial: Option<Dial>,
    pub faces: Option<PathBuf>,
    pub scenes: Vec<PathBuf>,
    /// Of faces.
    pub count: usize,
    /// With none, the size that was trained on.
    pub size_px: Option<u32>,
    /// Add the faces and scenes themselves, unless they are the built-in ones.
    pub anchors: bool,
    pub credits: Vec<String>,
}

pub struct Generated {
    pub form: Form,
    pub conditions: Vec<Condition>,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// One picture of the form.
enum Plan<'a> {
    Generated { maker: &'a Maker, face: usize, power: Option<f32>, kept: bool },
    Face(&'a Portrait),
    Scene(&'a Scene),
}

/// For each preprocessing, each face's input and where it is.
type Inputs = BTreeMap<Preprocess, Vec<(Pair, Ellipse)>>;

impl Design {
    pub fn write(
        &self,
        folder: &Path,
        existing: Existing,
        seed: Seed,
        compute: &Compute,
        progress: Progress,
    ) -> Result<Generated, Error> {
        existing.check(folder)?;
        let run = self.run.as_deref().map(Run::open).transpose()?;
        let run = run.as_ref();
        let size_px = self.size_px.or(run.map(|run| run.size_px)).unwrap_or(BUILT_IN_SIZE_PX);
        check_size(size_px, MAX_SIDE_PX)?;
        pareido_stimuli::Error::unless_within("--count", self.count, 1..=most_pictures(size_px))?;
        let is_dial = run.is_none_or(|run| run.settings.dial);
        let dial = self.dial.clone().or(is_dial.then(|| Dial::nominal(DIAL_POWERS.into())));
        dial.iter().try_for_each(Dial::check)?;
        let powers = dial.as_ref().map_or(vec![None], |dial| dial.powers.iter().copied().map(Some).collect());
        let jobs = run.map(Run::trained).transpose()?.unwrap_or_default();
        let per_face = 2 * powers.len() * jobs.len().max(1);
        pareido_stimuli::Error::unless_within("the number of items", per_face * self.count, 1..=MAX_ITEMS)?;

        let (material, mut notes) = lineup::material(self, run, size_px, seed)?;
        let recipe = run.map_or(Recipe::Compact, |run| run.settings.recipe);
        let makers = lineup::makers(run, &jobs, compute)?;
        let (inputs, plans) = (inputs(recipe, &makers, &material, seed), self.plans(&makers, &powers, &material));
        let settings = json!({
            "generator": if run.is_some() { "run" } else { "built-in" },
            "training": run.map(|run| &run.settings),
            "jobs": jobs,
            "count": material.portraits.len(),
            "size_px": size_px,
        });
        let mut form = NewForm::new(
            form_kind::GAN,
            Some(seed),
            &Recorded { settings, dial: dial.unwrap_or(Dial::nominal(vec![1.0])) },
        );
        (form.credits, form.sheet_columns) =
            (material.credits.clone(), if per_face < 6 { 8 } else { per_face.min(12) });
        let measured = Mutex::new(BTreeMap::new());
        let form = form.write(folder, existing, plans.len(), progress, |index| {
            let (draft, measures) = plans[index].draft(&inputs, &material, seed);
            measured.lock().expect("no thread panicked").insert(index, measures);
            Ok::<_, Error>(draft.with("kind", form_kind::GAN))
        })?;
        let measured: Vec<Measured> = measured.into_inner().expect("no thread panicked").into_values().collect();
        let items = &form.manifest.items;
        pareido_files::write(&folder.join(STATISTICS), Existing::Replace, confounds::csv(items, &measured).as_bytes())?;
        notes.extend(lineup::doubts(&jobs));
        Ok(Generated { conditions: confounds::by_condition(items, &measured), form, notes })
    }

    fn plans<'a>(&self, makers: &'a [Maker], powers: &[Option<f32>], material: &'a Material) -> Vec<Plan<'a>> {
        let mut plans = Vec::new();
        for (face, kept) in (0..material.portraits.len()).flat_map(|face| [(face, true), (face, false)]) {
            for maker in makers {
                plans.extend(powers.iter().map(|&power| Plan::Generated { maker, face, power, kept }));
            }
        }
        if self.anchors && (self.run.is_some() || self.faces.is_some()) {
            plans.extend(material.portraits.iter().map(Plan::Face));
        }
        if self.anchors && (self.run.is_some() || !self.scenes.is_empty()) {
            plans.extend(material.scenes.iter().map(Plan::Scene));
        }
        plans
    }
}

/// A manifest's settings.
#[derive(serde::Serialize)]
struct Recorded {
    #[serde(flatten)]
    settings: serde_json::Value,
    #[serde(flatten)]
    dial: Dial,
}

fn inputs(recipe: Recipe, makers: &[Maker], Material { portraits, scenes, .. }: &Material, seed: Seed) -> Inputs {
    let mut inputs = Inputs::new();
    for &Maker { preprocess, .. } in makers {
        let input = |face: usize| {
            recipe.input(
                preprocess,
                &portraits[face],
                &scenes[face % scenes.len()].picture,
                seed.named("place").at(face),
            )
        };
        inputs.entry(preprocess).or_insert_with(|| (0..portraits.len()).into_par_iter().map(input).collect());
    }
    inputs
}

impl Plan<'_> {
    fn draft(&self, inputs: &Inputs, material: &Material, seed: Seed) -> (Draft, Measured) {
        let measure = |picture: &RgbImage, mask: Option<&GrayImage>| {
            Measured(Statistics::of(picture), mask.map(|mask| feature_contrast(picture, mask)))
        };
        let signal = |picture: RgbImage, region, mask| Draft {
            regions: vec![region],
            mask: Some(mask),
            ..Draft::new(picture, Truth::Signal)
        };
        match *self {
            Plan::Generated { maker, face, power, kept } => {
                let ((pair, region), shown) =
                    (&inputs[&maker.preprocess][face], if kept { maker.strength * power.unwrap_or(1.0) } else { 0.0 });
                // A picture shares its fine texture with its control, and with no other.
                let texture = seed.named("texture").at(face).named(&format!("{power:?}"));
                let picture = maker.generator.translate(&pair.at_power(shown), texture);
                let measured = measure(&picture, Some(&pair.mask));
                let draft = if shown > 0.0 {
                    signal(picture, *region, pair.mask.clone())
                } else {
                    Draft::new(picture, Truth::Noise)
                };
                let draft = draft.with("source", &material.portraits[face].source).with("preprocess", maker.preprocess);
                let levels = maker.conditions.iter().cloned().chain(power.map(|power| ("power", power.to_string())));
                let draft = levels.fold(draft, |draft, (name, level)| draft.with(name, level));
                (draft.with("features", if kept { "kept" } else { "removed" }), measured)
            }
            Plan::Face(Portrait { source, region, picture, mask }) => {
                let draft = signal(picture.clone(), *region, Field::from_grey(mask).threshold(0.5));
                (draft.with("source", source).with("anchor", "face"), measure(picture, Some(mask)))
            }
            Plan::Scene(Scene { source, picture }) => {
                let draft = Draft::new(picture.clone(), Truth::Noise);
                (draft.with("source", source).with("anchor", "scene"), measure(picture, None))
            }
        }
    }
}
