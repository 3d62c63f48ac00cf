use crate::detections::{detect_in, hits_and_false_alarms};
use crate::support::Desk;
use std::fs;

#[test]
fn the_built_in_detector_finds_planted_faces_and_leaves_blank_noise_alone() {
    let desk = Desk::new();
    desk.run("form noise -o form --items 80 --signal 40 --seed 31");
    let (hits, false_alarms) = hits_and_false_alarms(&detect_in(&desk, "form"));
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
