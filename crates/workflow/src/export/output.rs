//! The files of an export before they are written, and the two places that they can go: the disk, and memory.

use crate::Result;
use crate::analysis::beside;
use pareido_files::{Error as FileError, Existing, Staged};
use std::fs::{self, File};
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

/// Streams a file's bytes to a writer, so that a large table need not be in memory twice.
pub type Fill<'a> = Box<dyn FnOnce(&mut (dyn Write + Send)) -> io::Result<()> + 'a>;

pub enum ExportOutput<'a> {
    /// A file, and others that are named after it.
    File { main: PlannedFile<'a>, companions: Vec<Companion<'a>> },
    /// `marker` is one of the files. It shows that a folder is such an export, so that no other is ever replaced.
    Folder { marker: &'static str, files: Vec<PlannedFile<'a>> },
}

pub struct PlannedFile<'a> {
    /// In a folder, its path from there. A main file has this name unless the user gives another.
    name: String,
    fill: Fill<'a>,
}

/// A file beside the main one.
pub struct Companion<'a> {
    /// Follows the main file's stem in its name, as `_marks.csv` does.
    pub suffix: &'static str,
    /// If not, it is written only to replace an earlier export's, which must not be left beside this one.
    pub has_rows: bool,
    pub fill: Fill<'a>,
}

/// A file in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedFile {
    /// In a folder, its path from there, with `/` between the parts.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl<'a> PlannedFile<'a> {
    pub fn streamed(
        name: impl Into<String>,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()> + 'a,
    ) -> Self {
        PlannedFile { name: name.into(), fill: Box::new(fill) }
    }

    pub fn text(name: impl Into<String>, text: String) -> Self {
        PlannedFile::streamed(name, move |out| out.write_all(text.as_bytes()))
    }
}

impl ExportOutput<'_> {
    /// The main file comes first.
    pub fn into_memory(self) -> Result<Vec<NamedFile>> {
        let mut files = Vec::new();
        for PlannedFile { name, fill } in self.into_files() {
            let mut bytes = Vec::new();
            fill(&mut bytes).map_err(|cause| FileError::Write { path: name.clone().into(), cause })?;
            files.push(NamedFile { name, bytes });
        }
        Ok(files)
    }

    /// Writes each file, or the folder, whole or not at all, for its owner alone. Returns their paths.
    pub fn write(self, path: &Path, existing: Existing) -> Result<Vec<PathBuf>> {
        match self {
            ExportOutput::File { main, companions } => write_files(main, companions, path, existing),
            ExportOutput::Folder { marker, files } => {
                let staged = Staged::folder(path, existing, marker)?.private();
                fill_folder(staged.path(), files).map_err(|cause| FileError::Write { path: path.into(), cause })?;
                staged.commit()?;
                Ok(vec![path.into()])
            }
        }
    }
}

impl<'a> ExportOutput<'a> {
    /// Under their own names, and without a companion that has no rows.
    fn into_files(self) -> Vec<PlannedFile<'a>> {
        match self {
            ExportOutput::Folder { files, .. } => files,
            ExportOutput::File { main, companions } => {
                let main_name = PathBuf::from(&main.name);
                let mut files = vec![main];
                for companion in companions.into_iter().filter(|companion| companion.has_rows) {
                    let name = beside(&main_name, companion.suffix).display().to_string();
                    files.push(PlannedFile { name, fill: companion.fill });
                }
                files
            }
        }
    }
}

/// `path` is that of the main file, or of a folder to put it in.
fn write_files(main: PlannedFile, companions: Vec<Companion>, path: &Path, existing: Existing) -> Result<Vec<PathBuf>> {
    let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let main_path = if is_folder { path.join(&main.name) } else { path.into() };
    // A refusal must come before the first file is written.
    for companion in &companions {
        existing.check(&beside(&main_path, companion.suffix))?;
    }

    write_file(&main_path, existing, main.fill)?;
    let mut written = vec![main_path.clone()];
    for companion in companions {
        let path = beside(&main_path, companion.suffix);
        if companion.has_rows || path.exists() {
            write_file(&path, existing, companion.fill)?;
            written.push(path);
        }
    }
    Ok(written)
}

fn write_file(path: &Path, existing: Existing, fill: Fill) -> Result<()> {
    Ok(Staged::new(path, existing)?.private().write(|file| fill(file))?)
}

/// The files are many and the folder is staged as a whole, so they are written plainly.
fn fill_folder(folder: &Path, files: Vec<PlannedFile>) -> io::Result<()> {
    let mut last_made = folder.to_owned();
    for PlannedFile { name, fill } in files {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(folder);
        if parent != last_made {
            fs::create_dir_all(parent)?;
            last_made = parent.into();
        }
        fill(&mut File::create(&path)?)?;
    }
    Ok(())
}

/// The files as one ZIP archive, since a page can hand over only one.
pub fn zipped(files: &[NamedFile]) -> Result<Vec<u8>> {
    Ok(zip_archive(files).map_err(|cause| FileError::Write { path: "the ZIP archive".into(), cause })?)
}

fn zip_archive(files: &[NamedFile]) -> io::Result<Vec<u8>> {
    const OWNER_ONLY: u32 = 0o600;
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for file in files {
        archive.start_file(&file.name, zip::write::SimpleFileOptions::default().unix_permissions(OWNER_ONLY))?;
        archive.write_all(&file.bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
