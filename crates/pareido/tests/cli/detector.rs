use crate::support::Desk;
use serde_json::Value;
use std::fs;

/// Runs the detector on a form: each scored item, with the faces found in it.
pub fn detect_in(desk: &Desk, form: &str, options: &str) -> Vec<(Value, Vec<Value>)> {
    let manifest: Value = serde_json::from_slice(&fs::read(desk.path(form).join("manifest.json")).unwrap()).unwrap();
    let items: Vec<&Value> =
        manifest["items"].as_array().unwrap().iter().filter(|item| item["practice"] == false).collect();
    let files: Vec<String> = items.iter().map(|item| format!("{form}/{}", item["file"].as_str().unwrap())).collect();
    let output = desk.json(&format!("detector run {} {options}", files.join(" ")));
    let images = output["images"].as_array().unwrap();
    assert!(images.iter().map(|image| &image["file"]).eq(&files), "pictures come back in the order given");
    items.into_iter().cloned().zip(images.iter().map(|image| image["faces"].as_array().unwrap().clone())).collect()
}

/// The share of planted faces that a box's centre falls on, and the share of blank pictures with any box.
pub fn hits_and_false_alarms(results: &[(Value, Vec<Value>)]) -> (f64, f64) {
    let (signal, noise): (Vec<_>, Vec<_>) = results.iter().partition(|(item, _)| item["truth"] == "signal");
    let lies_on = |face: &Value, region: &Value| {
        [("cx", "rx", 0), ("cy", "ry", 1)].iter().all(|&(centre, radius, axis)| {
            let middle = (face["box"][axis].as_f64().unwrap() + face["box"][axis + 2].as_f64().unwrap()) / 2.0;
            (middle - region[centre].as_f64().unwrap()).abs() < region[radius].as_f64().unwrap() / 2.0
        })
    };
    let hits =
        signal.iter().filter(|(item, faces)| faces.iter().any(|face| lies_on(face, &item["regions"][0]))).count();
    let false_alarms = noise.iter().filter(|(_, faces)| !faces.is_empty()).count();
    (hits as f64 / signal.len() as f64, false_alarms as f64 / noise.len() as f64)
}

#[test]
fn the_built_in_detector_finds_planted_faces_and_leaves_blank_noise_alone() {
    let desk = Desk::new();
    desk.run("form noise -o form --items 80 --signal 40 --seed 31");
    let (hits, false_alarms) = hits_and_false_alarms(&detect_in(&desk, "form", ""));
    assert!(hits >= 0.95 && false_alarms <= 0.05, "{hits} and {false_alarms}");
}

#[test]
fn trained_weights_follow_the_seed_at_any_thread_count_and_load_again() {
    let desk = Desk::new();
    for threads in ["1", "3"] {
        let mut train = desk.command(&format!("detector train --steps 2 --batch 2 -o {threads}.safetensors"));
        assert!(train.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
    }
    assert!(fs::read(desk.path("1.safetensors")).unwrap() == fs::read(desk.path("3.safetensors")).unwrap());
    desk.refuses("detector train --steps 1 -o 1.safetensors", "already exists");

    desk.run("form noise -o form --items 2 --signal 1");
    fs::write(desk.path("form/boxes.txt"), "contact-sheet.png\n1\n20 20 40 50 0 0 0 0 0 0\n").unwrap();
    desk.run("detector train --annotations form/boxes.txt --weights 1.safetensors --steps 1 --batch 2 -o tuned");
    let raw = |weights| desk.json(&format!("detector run form/contact-sheet.png --anchors --weights {weights}"));
    assert_eq!(raw("tuned")["images"][0]["anchors"].as_array().unwrap().len(), 4420);
    assert_ne!(raw("tuned"), raw("1.safetensors"));
}

#[test]
fn bad_input_is_named() {
    let desk = Desk::new();
    fs::write(desk.path("notes.txt"), "gone.jpg\n1\n1 2 3 4\n").unwrap();
    desk.run("detector train-backbone --steps 1 -o backbone");
    desk.refuses("detector run notes.txt", "notes.txt is not a whole picture");
    desk.refuses("detector run a.png --weights notes.txt", "notes.txt is not a whole .pth or safetensors file");
    desk.refuses("detector run a.png --weights backbone", "backbone has no tensor base_net");
    desk.refuses("detector run a.png --threshold 2", "--threshold must be from 0 to 1");
    desk.refuses("detector train --annotations notes.txt -o out", "gone.jpg is listed but missing");
    desk.refuses("detector train --steps 0 -o out", "steps must be from 1");
    assert!(!desk.path("out").exists());
}
