//! A form of generated stimuli, their matched controls and real anchors (Endo, section 5.2.1).

use super::error::Error;
use super::generator::MAX_SIDE_PX;
use super::lineup::{self, LabelledGenerator, MaterialChoice};
use super::recipe::Recipe;
use super::run::Run;
use crate::compute::{Compute, Device, Precision};
use pareido_core::fields::check_range;
use pareido_core::geometry::Ellipse;
use pareido_core::manifest::{FormKind, Manifest};
use pareido_core::seed::Seed;
use pareido_stimuli::dial::Dial;
use pareido_stimuli::field::Field;
use pareido_stimuli::form::{Depicts, Design, Draft, FormPlan, Inputs, MAX_ITEMS};
use pareido_stimuli::gan::confounds::PictureMeasures;
use pareido_stimuli::gan::statistics::{Statistics, feature_contrast};
use pareido_stimuli::gan::{Material, Pair, Portrait, Preprocess, Scene, check_size, most_pictures};
use pareido_stimuli::picture::{GrayImage, RgbImage};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const BUILT_IN_SIZE_PX: u32 = 256;
const DIAL_POWERS: [f32; 3] = [0.4, 0.7, 1.0];

/// Each face goes through each generator with its eyes and mouth kept, and removed.
///
/// Of its inputs, `run` has the generators, and `pictures` are folders of scenes to lay the faces on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GanForm {
    /// With none, a generator that was trained with a dial gives three powers, and any other the whole face.
    pub dial: Option<Dial>,
    /// Of faces.
    pub count: usize,
    /// With none, the size that was trained on.
    pub size_px: Option<u32>,
    /// Adds the faces and scenes themselves, unless they are the built-in ones.
    pub anchors: bool,
    pub device: Device,
    pub precision: Precision,
}

impl Default for GanForm {
    fn default() -> GanForm {
        GanForm { dial: None, count: 15, size_px: None, anchors: true, device: Device::Cpu, precision: Precision::F32 }
    }
}

/// A manifest's settings.
#[derive(Serialize, Deserialize)]
struct Recorded {
    generator: Origin,
    /// The run's settings and how far each of its generators was trained. They are a record, and are never read back.
    training: Value,
    jobs: Value,
    count: usize,
    size_px: u32,
    #[serde(flatten)]
    dial: Dial,
    #[serde(default, skip_serializing_if = "is_full")]
    precision: Precision,
}

fn is_full(precision: &Precision) -> bool {
    *precision == Precision::F32
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Origin {
    BuiltIn,
    Run,
}

impl Design for GanForm {
    type Error = Error;

    fn kind() -> FormKind {
        FormKind::Gan
    }

    fn plan(&self, inputs: &Inputs, seed: Seed) -> Result<FormPlan, Error> {
        let compute = Compute::new(self.device, self.precision)?;
        let run = inputs.run.as_deref().map(Run::open).transpose()?;
        let run = run.as_ref();
        let size_px = self.size_px.or(run.map(|run| run.size_px)).unwrap_or(BUILT_IN_SIZE_PX);
        check_size(size_px, MAX_SIDE_PX)?;
        check_range("count", self.count, 1..=most_pictures(size_px))?;

        let dial = self.dial_for(run)?;
        let powers = match &dial {
            Some(dial) => dial.powers.iter().copied().map(Some).collect(),
            None => vec![None],
        };
        let trained = run.map(Run::trained).transpose()?.unwrap_or_default();
        // With the features kept and removed, at each power, through each generator.
        let per_face = 2 * powers.len() * trained.len().max(1);
        pareido_stimuli::Error::check_derived("the number of items", per_face * self.count, 1..=MAX_ITEMS)?;

        let choice = MaterialChoice {
            faces: inputs.faces.as_deref(),
            scenes: &inputs.pictures,
            count: self.count,
            credits: &inputs.credits,
            size_px,
            seed,
        };
        let (material, notes) = choice.gather(run)?;
        let generators = lineup::generators(run, &trained, &compute)?;
        let subjects = self.subjects(inputs, &material, generators.len(), &powers);
        let credits = material.credits.clone();
        let doubts = lineup::doubts(&trained);
        let recorded = Recorded {
            generator: if run.is_some() { Origin::Run } else { Origin::BuiltIn },
            training: json!(run.map(|run| &run.settings)),
            jobs: json!(trained),
            count: material.portraits.len(),
            size_px,
            dial: dial.unwrap_or_default(),
            precision: self.precision,
        };

        let recipe = run.map_or(Recipe::Compact, |run| run.settings.recipe);
        let drafter = Drafter { sketches: sketches(recipe, &generators, &material, seed), generators, material, seed };
        let count = subjects.len();
        let mut plan =
            FormPlan::new(Self::kind(), &recorded, Some(seed), count, move |index| Ok(drafter.draft(subjects[index])))?;
        plan.credits = credits;
        plan.sheet_columns = if per_face < 6 { 8 } else { per_face.min(12) };
        plan.notes = [notes, doubts].concat();
        Ok(plan)
    }

    fn set_dial(&mut self, dial: Dial) -> Result<(), pareido_stimuli::Error> {
        self.dial = Some(dial);
        Ok(())
    }

    fn recorded_in(manifest: &Manifest) -> Result<GanForm, serde_json::Error> {
        let recorded = Recorded::deserialize(&manifest.settings)?;
        let has_column = |name: &str| manifest.items.iter().any(|item| item.conditions.contains_key(name));
        Ok(GanForm {
            dial: has_column("power").then_some(recorded.dial),
            count: recorded.count,
            size_px: Some(recorded.size_px),
            anchors: has_column("anchor"),
            device: Device::Cpu,
            precision: recorded.precision,
        })
    }
}

/// What one picture of the form shows. Faces and scenes are numbered as in the material.
#[derive(Clone, Copy)]
enum Subject {
    Generated(Generated),
    RealFace(usize),
    RealScene(usize),
}

#[derive(Clone, Copy)]
struct Generated {
    generator: usize,
    face: usize,
    /// `None` where there is no dial.
    power: Option<f32>,
    /// Without its eyes and mouth, it is the control.
    keeps_features: bool,
}

impl GanForm {
    fn dial_for(&self, run: Option<&Run>) -> Result<Option<Dial>, Error> {
        let was_trained_with_dial = run.is_none_or(|run| run.settings.dial);
        match &self.dial {
            Some(dial) => {
                dial.check()?;
                Ok(Some(dial.clone()))
            }
            None => Ok(was_trained_with_dial.then(|| Dial::nominal(DIAL_POWERS.into()))),
        }
    }

    fn subjects(
        &self,
        inputs: &Inputs,
        material: &Material,
        generators: usize,
        powers: &[Option<f32>],
    ) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for face in 0..material.portraits.len() {
            for keeps_features in [true, false] {
                for generator in 0..generators {
                    for &power in powers {
                        subjects.push(Subject::Generated(Generated { generator, face, power, keeps_features }));
                    }
                }
            }
        }
        let has_real_faces = inputs.run.is_some() || inputs.faces.is_some();
        if self.anchors && has_real_faces {
            subjects.extend((0..material.portraits.len()).map(Subject::RealFace));
        }
        let has_real_scenes = inputs.run.is_some() || !inputs.pictures.is_empty();
        if self.anchors && has_real_scenes {
            subjects.extend((0..material.scenes.len()).map(Subject::RealScene));
        }
        subjects
    }
}

/// For each preprocessing and face: what a generator is given, and where the face is in it.
type Sketches = BTreeMap<Preprocess, Vec<(Pair, Ellipse)>>;

fn sketches(recipe: Recipe, generators: &[LabelledGenerator], material: &Material, seed: Seed) -> Sketches {
    let mut sketches = Sketches::new();
    for &LabelledGenerator { preprocess, .. } in generators {
        sketches.entry(preprocess).or_insert_with(|| {
            let of_faces = material.portraits.par_iter().enumerate().map(|(face, portrait)| {
                let scene = &material.scenes[face % material.scenes.len()];
                recipe.input(preprocess, portrait, &scene.picture, seed.named("place").at(face))
            });
            of_faces.collect()
        });
    }
    sketches
}

struct Drafter {
    generators: Vec<LabelledGenerator>,
    material: Material,
    sketches: Sketches,
    seed: Seed,
}

impl Drafter {
    fn draft(&self, subject: Subject) -> Draft {
        let draft = match subject {
            Subject::Generated(generated) => self.generate(generated),
            Subject::RealFace(face) => {
                let Portrait { source, region, picture, mask } = &self.material.portraits[face];
                let depicts = Depicts::face(*region, Field::from_grey(mask).threshold(0.5));
                measured(picture.clone(), depicts, Some(mask)).with("source", source).with("anchor", "face")
            }
            Subject::RealScene(scene) => {
                let Scene { source, picture } = &self.material.scenes[scene];
                measured(picture.clone(), Depicts::NoFace, None).with("source", source).with("anchor", "scene")
            }
        };
        draft.with("kind", FormKind::Gan.name())
    }

    fn generate(&self, Generated { generator, face, power, keeps_features }: Generated) -> Draft {
        let generator = &self.generators[generator];
        let (pair, region) = &self.sketches[&generator.preprocess][face];
        let strength = if keeps_features { generator.strength * power.unwrap_or(1.0) } else { 0.0 };
        // A picture shares its fine texture with its control, and with no other.
        let texture = self.seed.named("texture").at(face).named(&format!("{power:?}"));
        let picture = generator.network.translate(&pair.at_power(strength), texture);

        let depicts = if strength > 0.0 { Depicts::face(*region, pair.mask.clone()) } else { Depicts::NoFace };
        let mut draft = measured(picture, depicts, Some(&pair.mask))
            .with("source", &self.material.portraits[face].source)
            .with("preprocess", generator.preprocess);
        for (name, level) in &generator.conditions {
            draft = draft.with(name, level);
        }
        if let Some(power) = power {
            draft = draft.with("power", power);
        }
        draft.with("features", if keeps_features { "kept" } else { "removed" })
    }
}

/// `features` is white where the eyes and mouth are, or would be.
fn measured(picture: RgbImage, depicts: Depicts, features: Option<&GrayImage>) -> Draft {
    let measured = PictureMeasures {
        statistics: Statistics::of(&picture),
        feature_contrast: features.map(|mask| feature_contrast(&picture, mask)),
    };
    Draft { measured: Some(measured), ..Draft::new(picture, depicts) }
}
