//! Matches people's answers with the pictures that are scored.

use super::pictures::Pictures;
use super::result::{Against, ScoredPicture};
use crate::data::DataSource;
use crate::error::{Error, Result};
use crate::job::Watcher;
use pareido_analysis::predictions::{AnswerKind, agreements};
use pareido_core::manifest::FormKind;
use pareido_core::names;
use pareido_core::table::TrialTable;
use pareido_stimuli::picture;
use pareido_study::tables::Reading;
use std::collections::HashMap;

pub struct Answers {
    table: TrialTable,
    /// For each of the table's items, in the order of their codes.
    picture_of_item: Vec<Option<usize>>,
}

impl Answers {
    pub fn read(source: &DataSource, pictures: &Pictures, watcher: &dyn Watcher) -> Result<Answers> {
        let reading = Reading { ratings_suffice: true, ..source.reading.clone() };
        let table = DataSource { reading, ..source.clone() }.load(&["item"], &[], watcher)?.table;
        let names = PictureNames::of(pictures);
        let picture_of_item: Vec<_> = table.item.levels().map(|item| names.find(item)).collect::<Result<_>>()?;

        if picture_of_item.iter().all(Option::is_none) {
            let theirs = table.item.get(0);
            let ours = pictures.item(0).map_or_else(|| picture::stem(&pictures.path(0)), |item| item.id.clone());
            return Err(Error::Refused(format!(
                "no item in {} is one of these pictures: it has items such as `{theirs}`, and they have names such as \
                 `{ours}`. Score the pictures that were rated, or name a table's column of them with \
                 [[columns: item=THEIRS]]",
                source.name()
            )));
        }
        Ok(Answers { table, picture_of_item })
    }

    /// Also gives each image its raters' mean.
    pub fn compare_with(&self, images: &mut [ScoredPicture], watcher: &dyn Watcher) -> Against {
        let among_scored = |index: usize| images.binary_search_by_key(&index, |image| image.index).ok();
        let image_of_item: Vec<_> = self.picture_of_item.iter().map(|index| index.and_then(among_scored)).collect();
        let predictions: Vec<f64> = images.iter().map(|image| image.faceness).collect();
        let agreement = agreements(&self.table, &image_of_item, &predictions);

        for of_measure in &agreement {
            for rated in &of_measure.rated {
                match of_measure.measure {
                    AnswerKind::Seen => images[rated.index].share_of_yes = Some(rated.mean),
                    AnswerKind::Rating => images[rated.index].mean_rating = Some(rated.mean),
                }
            }
        }

        let items = self.table.item.levels().zip(&image_of_item);
        let unmatched: Vec<&str> = items.filter(|(_, image)| image.is_none()).map(|(item, _)| item).collect();
        let unrated = images.iter().filter(|image| image.share_of_yes.or(image.mean_rating).is_none()).count();
        let with_a_no = agreement.iter().map(|of_measure| of_measure.left_out).sum();
        Against {
            simulated: self.table.simulated || self.table.emulated,
            agreement,
            unmatched_items: unmatched.len(),
            unrated_pictures: unrated,
            notes: watcher.reword_all(&notes_on_what_is_left_out(&unmatched, unrated, with_a_no)),
        }
    }
}

fn notes_on_what_is_left_out(unmatched: &[&str], unrated: usize, ratings_with_a_no: usize) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(first) = unmatched.first() {
        let count = unmatched.len();
        notes.push(format!("Items that are none of the scored pictures are left out: {count}, such as `{first}`."));
    }
    if unrated > 0 {
        notes.push(format!("Pictures that nobody answered are left out of the comparison: {unrated}."));
    }
    if ratings_with_a_no > 0 {
        notes.push(format!(
            "Ratings that go with a no may be of confidence, and are left out: {ratings_with_a_no}. If they are of \
             face-likeness, give [[columns: response=]] to use them all."
        ));
    }
    notes
}

/// Every name that a table might give each picture.
struct PictureNames<'a> {
    pictures: &'a Pictures,
    by_name: HashMap<String, Vec<usize>>,
}

impl<'a> PictureNames<'a> {
    fn of(pictures: &'a Pictures) -> PictureNames<'a> {
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        let is_imported = pictures.form().is_some_and(|form| form.manifest.kind == FormKind::Import);
        for index in 0..pictures.count() {
            let mut names = spellings(&pictures.path(index).to_string_lossy());
            if let Some(item) = pictures.item(index) {
                names.push(item.id.to_lowercase());
                // In any other kind of form, many pictures share a source.
                if is_imported && let Some(source) = item.conditions.get("source") {
                    names.extend(spellings(source));
                }
            }
            for name in names {
                by_name.entry(name).or_default().push(index);
            }
        }
        PictureNames { pictures, by_name }
    }

    /// By the fullest spelling that any picture has.
    fn find(&self, item: &str) -> Result<Option<usize>> {
        let Some(found) = spellings(item).iter().find_map(|name| self.by_name.get(name)) else { return Ok(None) };
        let first = self.pictures.path(found[0]);
        match found.iter().map(|&index| self.pictures.path(index)).find(|path| *path != first) {
            None => Ok(Some(found[0])),
            Some(other) => Err(Error::Refused(format!(
                "the item `{item}` could be {} or {}; score only one of them, or give its folder or extension in the table",
                first.display(),
                other.display()
            ))),
        }
    }
}

/// In lower case and from the fullest: with its nearest folder and without, and each with its extension and without.
fn spellings(path: &str) -> Vec<String> {
    const EXTENSIONS: [&str; 7] = [".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp"];
    let path = names::tidy(path).to_lowercase();
    let mut parts = path.rsplit(['/', '\\']);
    let file = parts.next().unwrap_or_default();
    let stem = EXTENSIONS.iter().find_map(|extension| file.strip_suffix(extension)).unwrap_or(file);

    let mut spellings = Vec::new();
    if let Some(folder) = parts.next() {
        spellings.push(format!("{folder}/{file}"));
        spellings.push(format!("{folder}/{stem}"));
    }
    spellings.push(file.into());
    spellings.push(stem.into());
    spellings
}
