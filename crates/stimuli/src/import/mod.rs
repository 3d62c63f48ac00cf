//! A form of pictures that the user owns. A picture with a region holds a face; one without does not.

mod regions;

use crate::error::Error;
use crate::form::{Depicts, Design, Draft, FormPlan, Inputs, has_size};
use crate::names::folder_name;
use crate::picture;
use pareido_core::geometry::Ellipse;
use pareido_core::manifest::{FormKind, Manifest};
use pareido_core::seed::Seed;
use regions::Annotation;
pub use regions::Annotations;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// Larger pictures are shrunk, with their regions: no screen or page shows more.
pub const MAX_SIDE_PX: u32 = 4096;

/// Its inputs are one folder of pictures, and their regions. With no `regions`, any that lie beside the pictures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportForm {
    /// The names of the pictures that are for practice, with or without their extension.
    pub practice: Vec<String>,
    /// Lists the pictures in a random order, and not by name.
    pub shuffle: bool,
}

/// One of the folder's pictures, with what is known of it.
struct Imported {
    path: PathBuf,
    /// Its name in the trial table.
    source: String,
    annotation: Option<Annotation>,
    practice: bool,
}

impl Design for ImportForm {
    type Error = Error;

    fn kind() -> FormKind {
        FormKind::Import
    }

    fn plan(&self, inputs: &Inputs, seed: Seed) -> Result<FormPlan, Error> {
        let [folder] = &inputs.pictures[..] else {
            return Err(Error::Setting(
                "an imported form needs its pictures; give [[pictures]] the one folder that holds them".into(),
            ));
        };
        let regions = Annotations::read(inputs.regions.as_ref().unwrap_or(folder))?;
        let pictures = self.pictures_in(folder, &regions)?;

        let mut plan = self.plan_of(pictures.len(), move |index| pictures[index].draft())?;
        plan.seed = self.shuffle.then_some(seed);
        plan.shuffled = self.shuffle;
        plan.credits = vec![format!("Pictures from the folder \"{}\"", folder_name(folder))];
        plan.credits.extend_from_slice(&inputs.credits);
        if regions.is_empty() {
            let note = "No regions were found, so every picture counts as noise. Give [[regions]] if some hold a face.";
            plan.notes.push(note.into());
        }
        Ok(plan)
    }

    fn recorded_in(manifest: &Manifest) -> Result<ImportForm, serde_json::Error> {
        Ok(ImportForm { shuffle: manifest.seed.is_some(), ..ImportForm::deserialize(&manifest.settings)? })
    }
}

impl ImportForm {
    /// For pictures that come from elsewhere than a folder.
    pub fn plan_of(
        &self,
        count: usize,
        draft: impl Fn(usize) -> Result<Draft, Error> + Sync + 'static,
    ) -> Result<FormPlan, Error> {
        // A manifest shows by its seed whether it was shuffled.
        FormPlan::new(Self::kind(), &serde_json::json!({ "practice": self.practice }), None, count, draft)
    }

    /// The practice pictures and then the others, each in order of name.
    fn pictures_in(&self, folder: &Path, regions: &Annotations) -> Result<Vec<Imported>, Error> {
        let mut paths = picture::list(folder)?;
        paths.sort_by_cached_key(|path| natural_key(&picture::stem(path)));
        let names = Names::of(folder, &paths);
        let sources = picture::distinct_stems(&paths);
        let mut pictures = Vec::new();
        for (path, source) in paths.into_iter().zip(sources) {
            pictures.push(Imported { path, source, annotation: None, practice: false });
        }

        for (name, annotation) in &regions.0 {
            // A picture that was opened but not marked may since have been taken away, and nothing is lost.
            if !annotation.faces.is_empty() {
                pictures[names.find(name, "has regions")?].annotation = Some(annotation.clone());
            }
        }
        for name in &self.practice {
            pictures[names.find(name, "is named for practice")?].practice = true;
        }
        if pictures.iter().all(|picture| picture.practice) {
            return Err(Error::unusable(folder, "holds nothing but practice pictures; add those to be scored"));
        }
        pictures.sort_by_key(|picture| !picture.practice);
        Ok(pictures)
    }
}

impl Imported {
    fn draft(&self) -> Result<Draft, Error> {
        let whole = picture::read(&self.path)?;
        let full_width = whole.width();
        let faces = self.faces(full_width, whole.height())?;

        let shrunk = picture::at_most(whole, MAX_SIDE_PX);
        let zoom = f64::from(shrunk.width()) / f64::from(full_width);
        let zoomed = faces.iter().map(|face| Ellipse {
            cx: zoom * face.cx,
            cy: zoom * face.cy,
            rx: zoom * face.rx,
            ry: zoom * face.ry,
            theta: face.theta,
        });
        let mut draft = Draft::new(shrunk, Depicts::outlined(zoomed.collect()));
        draft.practice = self.practice;
        Ok(draft.with("source", &self.source))
    }

    /// The outlined faces, unless they were not drawn on a picture of this size.
    fn faces(&self, width: u32, height: u32) -> Result<&[Ellipse], Error> {
        let Some(annotation) = &self.annotation else { return Ok(&[]) };
        let size = [f64::from(width), f64::from(height)];
        if let Some([drawn_width, drawn_height]) = annotation.size.filter(|&drawn_on| drawn_on != size) {
            let problem = format!(
                "is {width}×{height} pixels, but its regions were drawn on {drawn_width}×{drawn_height}; draw them again on this picture"
            );
            return Err(Error::unusable(&self.path, problem));
        }
        for face in &annotation.faces {
            let is_inside = (0.0..width.into()).contains(&face.cx) && (0.0..height.into()).contains(&face.cy);
            if !has_size(face) || !is_inside {
                let problem = "has a region with no size or outside the picture; draw it again";
                return Err(Error::unusable(&self.path, problem));
            }
        }
        Ok(&annotation.faces)
    }
}

/// Sorts `2` before `10`, as a file manager does.
fn natural_key(name: &str) -> String {
    let letters: Vec<char> = name.to_lowercase().chars().collect();
    let mut key = String::new();
    for run in letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let text = String::from_iter(run);
        key += &if run[0].is_ascii_digit() { format!("{text:0>20}") } else { text };
    }
    key
}

/// Finds a folder's pictures by the names that other tools give them: in any case, and perhaps with another extension.
struct Names<'a> {
    folder: &'a Path,
    by_name: HashMap<String, Vec<usize>>,
}

impl<'a> Names<'a> {
    fn of(folder: &'a Path, paths: &[PathBuf]) -> Names<'a> {
        let mut names = Names { folder, by_name: Default::default() };
        for (index, path) in paths.iter().enumerate() {
            let whole = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            for key in HashSet::from([whole.to_lowercase(), picture::stem(path).to_lowercase(), whole]) {
                names.by_name.entry(key).or_default().push(index);
            }
        }
        names
    }

    fn find(&self, name: &str, role: &str) -> Result<usize, Error> {
        let keys = [name.into(), name.to_lowercase(), picture::stem(name.as_ref()).to_lowercase()];
        match keys.iter().find_map(|key| self.by_name.get(key)).map(Vec::as_slice) {
            Some(&[index]) => Ok(index),
            Some(_) => Err(Error::unusable(
                self.folder,
                format!("has several pictures called {name:?}, which {role}; rename all but one"),
            )),
            None => Err(Error::unusable(
                self.folder,
                format!("has no picture {name:?}, which {role}; add it, or correct the name"),
            )),
        }
    }
}
