//! The pictures to score, which are read one at a time.

use crate::error::{Error, Result};
use pareido_core::manifest::Item;
use pareido_stimuli::form::{Form, MANIFEST};
use pareido_stimuli::picture::{self, Picture};
use pareido_workflow::Study;
use std::path::{Path, PathBuf};

pub enum Pictures {
    Files(Vec<PathBuf>),
    Form(Form),
}

impl Pictures {
    pub fn open(paths: &[PathBuf]) -> Result<Pictures> {
        if paths.is_empty() {
            return Err(Error::Refused("there is nothing to score; name a picture, a folder or a form".into()));
        }
        if let Some(study) = paths.iter().find(|path| Study::is_at(path)) {
            let forms = study.join("forms");
            let message = format!("{} is a study; name one of the forms in {}", study.display(), forms.display());
            return Err(Error::Refused(message));
        }
        if let Some(table) = paths.iter().find(|path| has_extension(path, &["csv", "tsv", "xlsx"])) {
            let table = table.display();
            return Err(Error::Refused(format!("{table} is a table; put [[against]] before each table of answers")));
        }
        match paths.iter().find_map(|path| form_folder(path)) {
            Some(folder) if paths.len() == 1 => Ok(Pictures::Form(Form::open(folder)?)),
            Some(folder) => Err(Error::Refused(format!("{} is a form; score it on its own", folder.display()))),
            None => Ok(Pictures::Files(files_of(paths)?)),
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Pictures::Files(files) => files.len(),
            Pictures::Form(form) => form.manifest.items.len(),
        }
    }

    pub fn form(&self) -> Option<&Form> {
        match self {
            Pictures::Files(_) => None,
            Pictures::Form(form) => Some(form),
        }
    }

    pub fn item(&self, index: usize) -> Option<&Item> {
        self.form().map(|form| &form.manifest.items[index])
    }

    pub fn path(&self, index: usize) -> PathBuf {
        match self {
            Pictures::Files(files) => files[index].clone(),
            Pictures::Form(form) => form.path_of(&form.manifest.items[index].file),
        }
    }

    pub fn read(&self, index: usize) -> Result<Picture, pareido_stimuli::Error> {
        match self {
            Pictures::Files(files) => picture::read(&files[index]),
            Pictures::Form(form) => form.picture(&form.manifest.items[index]),
        }
    }
}

/// With those in a folder that are of a kind that cannot be read, so that they are named and not passed over.
fn files_of(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    const UNREADABLE_KINDS: [&str; 9] = ["gif", "heic", "heif", "avif", "jxl", "svg", "psd", "dng", "cr2"];
    let mut files = picture::picture_files(paths)?;
    for folder in paths.iter().filter(|path| path.is_dir()) {
        for file in pareido_files::visible_in(folder)? {
            if has_extension(&file, &UNREADABLE_KINDS) && !picture::is_picture(&file) {
                files.push(file);
            }
        }
    }
    Ok(files)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// A form is named by its folder, or by its manifest.
fn form_folder(path: &Path) -> Option<&Path> {
    if path.ends_with(MANIFEST) {
        return path.parent();
    }
    path.join(MANIFEST).is_file().then_some(path)
}
