use crate::data;
use crate::detections::{detect_in, hits_and_false_alarms};
use crate::support::Desk;
use pareido_stimuli::faces::is_held_out;
use pareido_stimuli::field::Field;
use pareido_stimuli::picture;
use std::fs;
use std::path::PathBuf;

/// The London sitters that neither the face model nor the detector was trained on.
fn held_out_sitters() -> Vec<PathBuf> {
    let portraits = picture::list(&data("faces/london")).unwrap().into_iter().enumerate();
    portraits.filter(|(index, _)| is_held_out(*index, 5)).map(|(_, path)| path).collect()
}

fn desk_with(files: &[&str]) -> Desk {
    let desk = Desk::new();
    for name in files {
        fs::copy(data("detector").join(name), desk.path(name)).unwrap();
    }
    desk
}

#[test]
fn the_wider_weights_give_onnx_runtimes_output_at_every_anchor() {
    let reference = fs::read_to_string(data("detector/reference-slim-320.csv")).unwrap();
    let expected: Vec<f64> =
        reference.lines().skip(1).flat_map(|row| row.split(',')).map(|x| x.parse().unwrap()).collect();
    for weights in ["version-slim-320.pth", "version-slim-320.safetensors"] {
        let desk = desk_with(&[weights, "reference-input.png"]);
        let output = desk.json(&format!("detector run reference-input.png --anchors --weights {weights}"));
        let anchors = output["images"][0]["anchors"].as_array().unwrap().iter();
        let ours: Vec<_> =
            anchors.flat_map(|raw| [&raw["score"]].into_iter().chain(raw["box"].as_array().unwrap())).collect();
        assert_eq!(ours.len(), expected.len());
        assert!(ours.iter().zip(&expected).all(|(ours, expected)| (ours.as_f64().unwrap() - expected).abs() < 1e-4));
        assert_eq!(output["images"][0]["faces"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn the_built_in_detector_finds_sitters_that_it_never_saw() {
    let desk = Desk::new();
    fs::create_dir(desk.path("unseen")).unwrap();
    for file in held_out_sitters().iter().flat_map(|portrait| [portrait.clone(), portrait.with_extension("tem")]) {
        fs::copy(&file, desk.path("unseen").join(file.file_name().unwrap())).unwrap();
    }
    desk.run("form noise -o form --faces unseen --items 400 --signal 200");
    let (hits, false_alarms) = hits_and_false_alarms(&detect_in(&desk, "form"));
    println!("held-out sitters: {hits} found, {false_alarms} of blanks");
    assert!(hits >= 0.95 && false_alarms <= 0.05);
}

#[test]
fn thresholded_photographs_score_higher_upright_than_inverted() {
    let desk = Desk::new();
    let mut scores = [Vec::new(), Vec::new()];
    for portrait in held_out_sitters() {
        let grey = Field::luminance(&picture::read(&portrait).unwrap().crop_imm(110, 50, 292, 400)).blurred(4.0);
        let upright = picture::Picture::from(grey.threshold(0.85 * grey.mean_and_sd().0));
        fs::write(desk.path("inverted.png"), picture::png(&upright.rotate180())).unwrap();
        fs::write(desk.path("upright.png"), picture::png(&upright)).unwrap();
        let output = desk.json("detector run upright.png inverted.png --threshold 0.001");
        for (index, scores) in scores.iter_mut().enumerate() {
            scores.push(output["images"][index]["faces"][0]["score"].as_f64().unwrap_or(0.0));
        }
    }
    let wins = scores[0].iter().flat_map(|upright| scores[1].iter().filter(move |inverted| upright > inverted));
    let auc = wins.count() as f64 / (scores[0].len() * scores[1].len()) as f64;
    println!("upright against inverted: AUC {auc}");
    assert!(auc >= 0.75);
}

#[test]
fn fine_tuning_from_the_wider_weights_learns_two_tone_faces() {
    let desk = desk_with(&["version-slim-320.pth"]);
    desk.run("init study");
    desk.run("simulate study --people 0,0,2");
    let options = "--method fine-tune --weights version-slim-320.pth --replicates 1 --steps 100 --items 7";
    let fidelity = &desk.json(&format!("emulate study -o out.csv {options}"))["fidelity"];
    assert!(fidelity["faces"].as_f64().unwrap() > fidelity["blank"].as_f64().unwrap() + 0.5, "{fidelity}");
}
