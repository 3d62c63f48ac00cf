//! Face regions as VIA (projects, and JSON or CSV exports) and LabelMe write them.
//!
//! Every shape becomes an ellipse: a rectangle or polygon, the one that fits its bounding box.

mod labelme;
mod shape;
mod via;

use crate::Error;
use indexmap::IndexMap;
use pareido_core::geometry::Ellipse;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// LabelMe keeps a copy of the picture in each file.
const MAX_FILE_MB: u64 = 128;
const MAX_FACES_PER_PICTURE: usize = 1000;

/// By the picture's file name. Places are in pixels of the upright picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations(pub(super) IndexMap<String, Annotation>);

/// What was drawn on one picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Annotation {
    pub faces: Vec<Ellipse>,
    /// The width and height of the picture that they were drawn on, where the tool records it.
    pub size: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FileKind {
    Regions,
    /// JSON or a table that no tool for drawing regions wrote.
    Other,
}

impl Annotations {
    /// Adds faces to a picture. One that it already has is not added again, so a project may lie beside its export.
    pub fn insert(&mut self, file_name: &str, faces: impl IntoIterator<Item = Ellipse>) {
        let known = &mut self.annotation(file_name).faces;
        for face in faces {
            // One over the limit is kept, which is enough for `read` to refuse the picture.
            if known.len() <= MAX_FACES_PER_PICTURE && !known.contains(&face) {
                known.push(face);
            }
        }
    }

    /// Whether no picture has a face.
    pub fn is_empty(&self) -> bool {
        self.0.values().all(|annotation| annotation.faces.is_empty())
    }

    /// One file, or all the region files in a folder, where JSON and CSV files of other kinds are passed over.
    pub fn read(path: &Path) -> Result<Annotations, Error> {
        let mut regions = Annotations::default();
        if path.is_dir() {
            for file in json_and_csv_files(path)? {
                regions.add_file(&file)?;
            }
        } else if regions.add_file(path)? == FileKind::Other {
            return Err(unreadable(path, "it is of another kind"));
        }

        for (name, annotation) in &regions.0 {
            if annotation.faces.len() > MAX_FACES_PER_PICTURE {
                let problem = format!("gives {name:?} over {MAX_FACES_PER_PICTURE} regions; mark only its faces");
                return Err(Error::unusable(path, problem));
            }
        }
        Ok(regions)
    }

    /// Other tools record a path, from any system, of which only the file's name counts.
    fn annotation(&mut self, path: &str) -> &mut Annotation {
        let file_name = path.rsplit(['/', '\\']).next().unwrap_or_default().trim();
        self.0.entry(file_name.into()).or_default()
    }

    fn add_file(&mut self, file: &Path) -> Result<FileKind, Error> {
        let bytes = pareido_files::read(file, MAX_FILE_MB)?;
        let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
        self.add_text(&text).map_err(|cause| unreadable(file, &cause))
    }

    /// The tool is told from the content. An error is a clause that says what is wrong with it.
    fn add_text(&mut self, text: &str) -> Result<FileKind, String> {
        if text.trim().is_empty() {
            return Err("it is empty".into());
        }

        let is_json = text.trim_start().starts_with(['{', '[']);
        let via_regions = if is_json {
            let json: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
            if let Some(picture) = labelme::read(&json)? {
                self.annotation(&picture.path).size = picture.size;
                self.insert(&picture.path, picture.faces);
                return Ok(FileKind::Regions);
            }
            via::read_json(&json)?
        } else {
            via::read_csv(text)?
        };

        let Some(via_regions) = via_regions else { return Ok(FileKind::Other) };
        for region in via_regions {
            self.insert(&region.picture, [region.face]);
        }
        Ok(FileKind::Regions)
    }
}

fn unreadable(file: &Path, cause: &str) -> Error {
    let remedy = "give a VIA project or export, or LabelMe files, \
                  with an ellipse, circle, rectangle or polygon round each face";
    Error::unusable(file, format!("cannot be read as regions ({cause}); {remedy}"))
}

fn json_and_csv_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = crate::names::visible_files(folder)?;
    files.retain(|file| {
        let extension = file.extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("json") || extension.eq_ignore_ascii_case("csv")
    });
    Ok(files)
}

#[cfg(test)]
mod tests;
