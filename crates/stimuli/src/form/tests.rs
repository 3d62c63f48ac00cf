use super::*;
use crate::picture::{GrayImage, Luma};
use pareido_core::geometry::{Ellipse, Point};
use pareido_core::manifest::FormKind;
use pareido_core::{Cancelled, NO_PROGRESS};
use pareido_files::Existing;
use proptest::prelude::*;
use std::fs;
use std::path::Path;

/// Three items, of which the first two have the same picture.
fn plan() -> FormPlan {
    let draft = |index: usize| {
        let mask = GrayImage::from_fn(4, 3, |x, y| Luma([255 * u8::from((x, y) == (2, 1))]));
        let picture = GrayImage::from_pixel(4, 3, Luma([index as u8 / 2]));
        Ok(Draft::new(picture, Depicts::face(Ellipse::upright(2.0, 1.0, 1.0, 1.0), mask)))
    };
    FormPlan::new(FormKind::Import, &(), None, 3, draft).unwrap()
}

fn written(folder: &Path) -> Form {
    plan().write(folder, Existing::Refuse, NO_PROGRESS).unwrap().form
}

#[test]
fn a_form_reads_back_with_an_id_for_each_item_and_refuses_a_changed_picture() {
    let desk = tempfile::tempdir().unwrap();
    let made = written(&desk.path().join("a"));
    let form = Form::open(&desk.path().join("a")).unwrap();
    let items = &form.manifest.items;
    assert_eq!(form.manifest, made.manifest);
    assert_eq!(form.name(), "a");
    assert_eq!(items[1].id, format!("{}-2", items[0].id));
    assert_eq!(form.picture(&items[2]).unwrap().as_bytes(), [1; 12]);
    assert_eq!(form.mask_points(&items[0]).unwrap(), [Point { x: 2.5, y: 1.5 }]);
    form.verify().unwrap();
    fs::copy(form.path_of(&items[0].file), form.path_of(&items[2].file)).unwrap();
    assert!(form.verify().unwrap_err().to_string().contains("has changed"));
}

#[test]
fn a_form_made_in_memory_is_the_one_made_in_a_folder() {
    let desk = tempfile::tempdir().unwrap();
    let on_disk = written(&desk.path().join("written"));
    let in_memory = plan().make(NO_PROGRESS).unwrap().form;
    assert_eq!(in_memory.folder(), None);
    assert_eq!(in_memory.mask_points(&in_memory.manifest.items[0]).unwrap(), [Point { x: 2.5, y: 1.5 }]);

    let saved = in_memory.save(&desk.path().join("saved"), Existing::Refuse).unwrap();
    let items_files = on_disk.manifest.items.iter().flat_map(|item| item.files());
    for file in items_files.chain([MANIFEST, CONTACT_SHEET]) {
        assert_eq!(fs::read(saved.path_of(file)).unwrap(), fs::read(on_disk.path_of(file)).unwrap(), "{file}");
    }
}

#[test]
fn a_cancelled_form_leaves_nothing() {
    let desk = tempfile::tempdir().unwrap();
    let outcome = plan().write(&desk.path().join("a"), Existing::Refuse, &|_, _| Err(Cancelled));
    assert!(matches!(outcome, Err(crate::Error::Cancelled(_))));
    assert_eq!(fs::read_dir(desk.path()).unwrap().count(), 0);
}

proptest! {
    #![proptest_config(crate::seeded_cases(60))]

    #[test]
    fn a_damaged_manifest_is_refused_or_still_whole(at: prop::sample::Index, value in 32u8..127) {
        let desk = tempfile::tempdir().unwrap();
        let path = written(desk.path()).path_of(MANIFEST);
        let mut bytes = fs::read(&path).unwrap();
        *at.get_mut(&mut bytes) = value;
        fs::write(&path, bytes).unwrap();
        prop_assert!(Form::open(desk.path()).map_or(true, |form| form.manifest.items.len() == 3));
    }
}
