//! A manifest is enough to make its form again.

use crate::forms::photos;
use crate::support::Desk;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

fn files_of(desk: &Desk, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let root = desk.path(folder);
    let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.is_file());
    files.map(|path| (path.strip_prefix(&root).unwrap().into(), fs::read(path).unwrap())).collect()
}

/// Makes a form, and then makes it again from a lone copy of its manifest and these options.
fn assert_comes_back(desk: &Desk, command: &str, inputs: &str) {
    desk.run(&format!("{command} -o first --force"));
    fs::copy(desk.path("first/manifest.json"), desk.path("sent.json")).unwrap();
    desk.run(&format!("form remake sent.json -o again --force {inputs}"));
    assert!(files_of(desk, "first") == files_of(desk, "again"), "{command}");
}

#[test]
fn a_form_of_built_in_faces_comes_back_byte_for_byte() {
    let desk = Desk::new();
    assert_comes_back(&desk, "form noise --items 6 --width 320 --power 0.3,0.7 --lures 1 --noise perlin --seed 9", "");
    assert_comes_back(&desk, "gan generate --count 2 --size 64 --power 0.15,1 --seed 4 --credit Someone", "");
}

#[test]
fn a_form_of_ones_own_pictures_comes_back_when_they_are_given_again() {
    let desk = Desk::new();
    photos(&desk, &["a.png", "b.png", "c.png"]);
    assert_comes_back(&desk, "form blend photos --controls --power 0,0.6 --seed 3", "--pictures photos");
    assert_comes_back(&desk, "form import photos --shuffle --practice b --seed 2", "--pictures photos");
    assert_comes_back(&desk, "gan generate --count 2 --size 64 --scenes photos", "--pictures photos");
}

#[test]
fn the_faces_of_an_imported_form_come_from_its_manifest() {
    let desk = Desk::new();
    photos(&desk, &["a.png", "b.png"]);
    let shapes = serde_json::json!([{ "shape_type": "rectangle", "points": [[10, 20], [50, 80]] }]);
    desk.write("outlines/a.json", &serde_json::json!({ "imagePath": "a.png", "shapes": shapes }).to_string());
    assert_comes_back(&desk, "form import photos --regions outlines", "--pictures photos");
    assert_eq!(desk.items("again")[0]["truth"], "signal");
}

#[test]
fn other_pictures_are_refused_and_nothing_is_written() {
    let desk = Desk::new();
    photos(&desk, &["a.png", "b.png"]);
    desk.run("form blend photos/a.png photos/b.png --power 0.5 -o first");
    desk.refuses("form remake first -o again --pictures photos/b.png photos/a.png", "2 of the 2 pictures");
    desk.refuses("form remake first -o again", "--pictures");
    desk.write("other.json", &desk.read("first/manifest.json").replacen("\"blend\"", "\"emulation\"", 1));
    desk.refuses("form remake other.json -o again", "cannot be made again");
    assert!(!desk.path("again").exists());
}

#[test]
fn a_manifest_that_was_edited_is_refused_and_one_that_was_only_saved_again_is_not() {
    let desk = Desk::new();
    desk.run("form noise -o first --items 3 --signal 1 --practice 0 --width 256");
    let manifest = desk.read("first/manifest.json");
    desk.write("moved.json", &manifest.replacen("\"cx\": ", "\"cx\": 1", 1));
    desk.refuses("form remake moved.json -o again", "is not what its settings give");
    desk.write("narrow.json", &manifest.replacen("\"width\": 256", "\"width\": 0", 1));
    desk.refuses("form remake narrow.json -o again", "the manifest has a setting");
    desk.write("saved.json", &format!("\u{feff}{}", manifest.replace('\n', "\r\n")));
    desk.run("form remake saved.json -o again");
}

#[test]
fn a_folder_is_not_replaced_for_a_manifest_that_lies_among_other_files() {
    let desk = Desk::new();
    desk.run("form noise -o first --items 3 --signal 1 --width 256");
    desk.write("downloads/manifest.json", &desk.read("first/manifest.json"));
    desk.write("downloads/letters/letter.txt", "Dear colleague");
    desk.refuses("form remake downloads -o downloads --force", "letter.txt, which is no part of its form");
    desk.refuses("form noise -o downloads --force", "letter.txt, which is no part of its form");
    assert_eq!(desk.read("downloads/letters/letter.txt"), "Dear colleague");
}
