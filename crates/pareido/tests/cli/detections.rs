//! Scores the detector on a form.

use crate::support::Desk;
use serde_json::Value;
use std::fs;

/// Runs the detector on a form: each scored item, with the faces found in it.
pub fn detect_in(desk: &Desk, form: &str) -> Vec<(Value, Vec<Value>)> {
    let manifest: Value = serde_json::from_slice(&fs::read(desk.path(form).join("manifest.json")).unwrap()).unwrap();
    let items: Vec<&Value> =
        manifest["items"].as_array().unwrap().iter().filter(|item| item["practice"] == false).collect();
    let files: Vec<String> = items.iter().map(|item| format!("{form}/{}", item["file"].as_str().unwrap())).collect();
    let output = desk.json(&format!("detector run {}", files.join(" ")));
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
