//! A form of pictures that the user owns. A picture with a region holds a face; one without does not.

mod regions;

use crate::Error;
use crate::form::{Draft, Form, NewForm, has_size};
use crate::picture::{self, Picture};
use pareido_core::Progress;
use pareido_core::geometry::Ellipse;
use pareido_core::manifest::{Truth, form_kind};
use pareido_core::seed::Seed;
use pareido_files::Existing;
pub use regions::Regions;
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// Larger pictures are shrunk, with their regions: no screen or page shows more.
pub const MAX_SIDE_PX: u32 = 4096;

#[derive(Clone, Debug, Default, Serialize)]
pub struct ImportForm {
    /// The names of the pictures that are for practice, with or without their extension.
    pub practice: Vec<String>,
    /// Lists the pictures in a random order, and not by name.
    #[serde(skip)]
    pub shuffle: Option<Seed>,
    #[serde(skip)]
    pub credits: Vec<String>,
}

impl ImportForm {
    pub fn write(
        &self,
        pictures: &Path,
        regions: &Regions,
        folder: &Path,
        existing: Existing,
        progress: Progress,
    ) -> Result<Form, Error> {
        let mut paths = picture::list(pictures)?;
        paths.sort_by_cached_key(|path| natural_key(&picture::stem(path)));
        let names = Names::of(pictures, &paths);
        let mut marked = vec![None; paths.len()];
        for (name, annotation) in &regions.0 {
            // A picture that was opened but not marked, and has since been taken away, loses nothing.
            match names.find(name, "has regions") {
                Ok(index) if !annotation.faces.is_empty() => marked[index] = Some(annotation),
                Err(error) if !annotation.faces.is_empty() => return Err(error),
                _ => (),
            }
        }
        let practice: Vec<usize> =
            self.practice.iter().map(|name| names.find(name, "is named for practice")).collect::<Result<_, _>>()?;
        let mut order: Vec<usize> = (0..paths.len()).collect();
        order.sort_by_key(|index| !practice.contains(index));
        if order.iter().all(|index| practice.contains(index)) {
            return Err(Error::unusable(pictures, "holds nothing but practice pictures; add those to be scored"));
        }
        let sources = picture::distinct_stems(&paths);
        let credits =
            [vec![format!("Pictures from the folder \"{}\"", crate::folder_name(pictures))], self.credits.clone()]
                .concat();
        let about = NewForm {
            credits,
            shuffled: self.shuffle.is_some(),
            ..NewForm::new(form_kind::IMPORT, self.shuffle, self)
        };
        about.write(folder, existing, paths.len(), progress, |item| {
            let index = order[item];
            let draft = draft(&paths[index], picture::read(&paths[index])?, marked[index])?;
            Ok(Draft { practice: practice.contains(&index), ..draft }.with("source", &sources[index]))
        })
    }
}

fn draft(path: &Path, picture: Picture, annotation: Option<&regions::Annotation>) -> Result<Draft, Error> {
    let (width, height) = (picture.width(), picture.height());
    let picture = picture::at_most(picture, MAX_SIDE_PX);
    let Some(annotation) = annotation else { return Ok(Draft::new(picture, Truth::Noise)) };
    if let Some([drawn_width, drawn_height]) = annotation.size.filter(|&size| size != [width, height].map(f64::from)) {
        let problem = format!(
            "is {width}×{height} pixels, but its regions were drawn on {drawn_width}×{drawn_height}; draw them again on this picture"
        );
        return Err(Error::unusable(path, problem));
    }
    let is_inside = |face: &Ellipse| (0.0..width.into()).contains(&face.cx) && (0.0..height.into()).contains(&face.cy);
    if !annotation.faces.iter().all(|face| has_size(face) && is_inside(face)) {
        return Err(Error::unusable(path, "has a region with no size or outside the picture; draw it again"));
    }
    let by = f64::from(picture.width()) / f64::from(width);
    let scaled =
        |face: &Ellipse| Ellipse { cx: by * face.cx, cy: by * face.cy, rx: by * face.rx, ry: by * face.ry, ..*face };
    Ok(Draft { regions: annotation.faces.iter().map(scaled).collect(), ..Draft::new(picture, Truth::Signal) })
}

/// Sorts `2` before `10`, as a file manager does.
fn natural_key(name: &str) -> String {
    let letters: Vec<char> = name.to_lowercase().chars().collect();
    let runs = letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_iter);
    runs.map(|run| if run.starts_with(|first: char| first.is_ascii_digit()) { format!("{run:0>20}") } else { run })
        .collect()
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
