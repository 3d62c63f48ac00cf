//! `score`, on pictures whose faces are known.

use crate::support::Desk;
use pareido_core::seed::Seed;
use pareido_stimuli::field::Field;
use pareido_stimuli::picture::{self, Picture};
use rand::RngExt;
use serde_json::Value;
use std::fs;

/// Two dark eyes over a dark mouth, on a pale disc. `(x, y)` is between the eyes, which are `eye_distance` apart.
fn smiley(width: usize, height: usize, (x, y): (f32, f32), eye_distance: f32) -> Picture {
    let field = Field::from_fn(width, height, |column, row| {
        let u = (column as f32 - x) / eye_distance;
        let v = (row as f32 - y) / eye_distance;
        let in_eye = (u.abs() - 0.5).hypot(v) < 0.17;
        let in_mouth = (u / 0.55).hypot((v - 0.9 + 0.5 * u * u) / 0.13) < 1.0;
        match (in_eye || in_mouth, u.hypot(v - 0.35) < 1.25) {
            (true, _) => 0.1,
            (false, true) => 0.85,
            (false, false) => 0.45,
        }
    });
    field.to_grey().into()
}

fn usual_smiley() -> Picture {
    smiley(300, 300, (130.0, 120.0), 70.0)
}

fn flat(width: usize, height: usize) -> Picture {
    Field::filled(width, height, 0.5).to_grey().into()
}

fn save(desk: &Desk, name: &str, picture: &Picture) {
    fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
    fs::write(desk.path(name), picture::png(picture)).unwrap();
}

fn faceness(result: &Value) -> Vec<f64> {
    result["images"].as_array().unwrap().iter().map(|image| image["faceness"].as_f64().unwrap()).collect()
}

#[test]
fn a_face_is_found_with_its_eyes_and_mouth_at_any_size_and_shape() {
    let desk = Desk::new();
    let mut rng = Seed(1).rng();
    for (width, height) in [(48, 48), (200, 600), (1800, 300), (640, 480), (2400, 2000)] {
        let eye_distance = width.min(height) as f32 * rng.random_range(0.22..0.35);
        let mut place = |side: usize| rng.random_range(1.3 * eye_distance..side as f32 - 1.4 * eye_distance);
        let (x, y) = (place(width), place(height));
        save(&desk, "face.png", &smiley(width, height, (x, y), eye_distance));

        let result = desk.json("score face.png");
        assert!(faceness(&result)[0] > 0.5, "{width}×{height}: {result}");
        let face = &result["images"][0]["faces"][0];
        for (found, (u, v)) in
            [(&face["eyes"][0], (-0.5, 0.0)), (&face["eyes"][1], (0.5, 0.0)), (&face["mouth"], (0.0, 0.85))]
        {
            let [found_x, found_y] = [0, 1].map(|axis| found[axis].as_f64().unwrap() as f32);
            let error = (found_x - x - u * eye_distance).hypot(found_y - y - v * eye_distance);
            assert!(error < 0.2 * eye_distance, "{width}×{height}: {face}");
        }
    }
}

#[test]
fn the_same_parts_upside_down_are_no_face_and_a_mirror_changes_nothing() {
    let desk = Desk::new();
    save(&desk, "upright.png", &usual_smiley());
    save(&desk, "inverted.png", &usual_smiley().flipv());
    save(&desk, "mirrored.png", &usual_smiley().fliph());
    let scores = faceness(&desk.json("score inverted.png upright.png mirrored.png"));
    assert!(scores[0] < 0.5 && scores[1] > 0.5 && (scores[1] - scores[2]).abs() < 0.01, "{scores:?}");
    assert!(desk.run("score upright.png").contains("prediction"));
}

#[test]
fn a_picture_of_nothing_scores_low_whatever_its_shape() {
    let desk = Desk::new();
    for (width, height) in [(1, 1), (1, 4000), (4000, 2), (500, 500)] {
        save(&desk, &format!("flat/{width}x{height}.png"), &flat(width, height));
    }
    let result = desk.json("score flat --report gallery.html");
    assert!(faceness(&result).iter().all(|&score| score > 0.0 && score < 0.05), "{result}");
}

#[test]
fn unreadable_files_are_named_and_the_rest_are_scored() {
    let desk = Desk::new();
    save(&desk, "photos/=<b>.png", &usual_smiley());
    desk.write("photos/broken.jpg", "not a picture");
    desk.write("photos/phone.HEIC", "of another kind");
    let result = desk.json("score gone.png photos --table scores.csv --report gallery.html");
    assert_eq!(faceness(&result).len(), 1);
    assert_eq!(result["unreadable"].as_array().unwrap().len(), 3);
    assert!(desk.notes("score photos").contains("broken.jpg is not a whole picture"));
    assert_eq!(desk.rows("scores.csv")[0]["faceness"].parse::<f64>().unwrap(), faceness(&result)[0]);
    let gallery = desk.read("gallery.html");
    assert!(gallery.contains("broken.jpg") && gallery.contains("=&lt;b&gt;.png") && gallery.contains("Heat map of"));

    desk.refuses("score photos/broken.jpg", "is not a whole picture");
    desk.refuses("score photos --table scores.csv", "already exists");
    desk.run("score photos --table scores.csv --force");
}

#[test]
fn no_picture_or_table_of_answers_is_taken_for_an_output() {
    let desk = Desk::new();
    save(&desk, "a.png", &flat(40, 40));
    save(&desk, "b.png", &flat(40, 40));
    desk.write("answers.csv", "participant,item,response\nA,a,yes\n");
    desk.refuses("score --report a.png b.png --force", "ends in .html");
    desk.refuses("score a.png --table answers.csv --force", "is no table of scores");
    desk.refuses("score a.png --against answers.csv more.csv", "put --against before each table");
    assert_eq!(desk.json("score a.png --against answers.csv")["images"][0]["share_of_yes"], 1.0);
}

#[test]
fn lures_are_kept_apart_from_blanks() {
    let desk = Desk::new();
    desk.run("form noise -o form --items 6 --signal 1 --lures 2 --lure-power 0.7 --width 240");
    let result = desk.json("score form");
    let levels = result["form"]["by_power"].as_array().unwrap().iter();
    let rows: Vec<String> =
        levels.map(|level| format!("{} {} {}", level["role"], level["power"], level["pictures"])).collect();
    assert_eq!(rows, ["\"blank\" null 3", "\"lure\" 0.7 2", "\"planted face\" 1.0 1"]);
}

#[test]
fn a_forms_prediction_rises_with_power() {
    let desk = Desk::new();
    desk.run("form noise -o form --items 48 --signal 36 --power 0.2,0.5,1 --width 400");
    let result = desk.json("score form --table scores.csv");
    let levels = result["form"]["by_power"].as_array().unwrap();
    let means: Vec<f64> = levels.iter().map(|level| level["mean"].as_f64().unwrap()).collect();
    assert!(levels.iter().all(|level| level["pictures"] == 12));
    assert!(means[0] < 0.2 && means[1] < means[2] && means[2] < means[3] && means[3] > 0.9, "{means:?}");
    let ids = desk.items("form").into_iter().map(|item| item["id"].as_str().unwrap().to_owned());
    assert!(desk.rows("scores.csv").into_iter().map(|row| row["item"].clone()).eq(ids));
}

#[test]
fn a_blank_that_holds_a_face_is_flagged() {
    let desk = Desk::new();
    save(&desk, "scans/a.png", &flat(300, 300));
    save(&desk, "scans/b.png", &usual_smiley());
    desk.run("form import scans -o form");
    let result = desk.json("score form --report gallery.html");
    assert_eq!(result["form"]["accidental"], serde_json::json!([desk.items("form")[1]["id"]]));
    assert_eq!(desk.read("gallery.html").matches("where none should be seen").count(), 1);
}

/// Six pictures, `p0` to `p5`, and the rank of each one's prediction.
fn ranked_pictures(desk: &Desk) -> Vec<usize> {
    for index in 0..6 {
        let faded = Field::luminance(&usual_smiley()).map(|shade| 0.5 + (shade - 0.5) * (index * index) as f32 / 25.0);
        save(desk, &format!("pictures/p{index}.png"), &faded.to_grey().into());
    }
    let scores = faceness(&desk.json("score pictures"));
    scores.iter().map(|score| scores.iter().filter(|other| *other < score).count()).collect()
}

#[test]
fn agreement_is_with_the_raters_mean_however_the_table_names_the_pictures() {
    let desk = Desk::new();
    let mut table = "Participant;Item;Rating\n".to_owned();
    for (index, rank) in ranked_pictures(&desk).into_iter().enumerate() {
        // B swaps the two lowest, and C gives everything a 5.
        let swapped = if rank < 2 { 1 - rank } else { rank };
        table += &format!("A;p{index};{}\nB;img\\P{index}.PNG;{swapped}\nC;p{index}.jpg;5\n", 2 * rank);
    }
    desk.write("ratings.csv", &(table + "A;elsewhere;3\n"));

    let command = "score pictures --against ratings.csv";
    let agreement = &desk.json(command)["against"]["agreement"][0];
    assert_eq!(
        (&agreement["pictures"], &agreement["raters"], &agreement["spearman"]),
        (&6.into(), &3.into(), &1.0.into())
    );
    // With one swap among six, ρ = 1 − 6 × 2 / (6 × 35). C has no correlation.
    assert!((agreement["between_raters"].as_f64().unwrap() - 33.0 / 35.0).abs() < 1e-12);
    assert!(desk.run(command).contains("1, such as `elsewhere`"));

    desk.run("form import pictures -o form");
    assert_eq!(desk.json("score form --against ratings.csv")["against"]["agreement"][0], *agreement);
}

#[test]
fn people_who_always_say_yes_or_who_guess_give_no_agreement() {
    let desk = Desk::new();
    desk.run("init study");
    desk.run("form noise -o study/forms/long --items 120 --signal 60 --width 240 --practice 0");
    let mut rng = Seed(1).rng();
    let mut table = "participant,item,response,style\n".to_owned();
    for item in desk.items("study/forms/long") {
        for person in 0..5 {
            let id = item["id"].as_str().unwrap();
            let guess = if rng.random() { "yes" } else { "no" };
            table += &format!("Y{person},{id},yes,always\nG{person},{id},{guess},guess\n");
        }
    }
    desk.write("answers.csv", &table);
    let against = |data: &str| desk.json(&format!("score study/forms/long --against {data}"))["against"].clone();

    let always = &against("answers.csv --where style=always")["agreement"][0];
    assert!(always["spearman"].is_null() && always["between_raters"].is_null());
    let guess = &against("answers.csv --where style=guess")["agreement"][0];
    assert!(guess["interval"][0].as_f64().unwrap() < 0.0 && guess["interval"][1].as_f64().unwrap() > 0.0);

    desk.run("simulate study --form long --people 3,0,0");
    let simulated = against("study");
    assert!(simulated["simulated"] == true && simulated["agreement"][0]["spearman"].as_f64().unwrap() > 0.6);
    desk.refuses("score study", "is a study");
}

#[test]
fn an_item_that_could_be_two_pictures_or_none_is_refused() {
    let desk = Desk::new();
    save(&desk, "cats/1.png", &flat(40, 40));
    save(&desk, "dogs/1.png", &flat(40, 40));
    desk.write("bare.csv", "participant,item,rating\nA,1,3\n");
    desk.refuses("score cats dogs --against bare.csv", "could be");
    desk.write("other.csv", "participant,item,rating\nA,2,3\n");
    desk.refuses("score cats --against other.csv", "no item in other.csv is one of these pictures");
    desk.write("full.csv", "participant,item,rating\nA,cats/1.png,3\nA,dogs/1,4\n");
    assert_eq!(desk.json("score cats dogs --against full.csv")["against"]["agreement"][0]["pictures"], 2);
}

#[test]
fn training_follows_the_seed_at_any_thread_count_and_its_weights_load() {
    let desk = Desk::new();
    for threads in ["1", "3"] {
        let mut train = desk.command(&format!("detector train-faceness --steps 3 --batch 4 -o {threads}.safetensors"));
        assert!(train.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
    }
    assert!(fs::read(desk.path("1.safetensors")).unwrap() == fs::read(desk.path("3.safetensors")).unwrap());

    save(&desk, "face.png", &usual_smiley());
    let scored = desk.json("score face.png --weights 1.safetensors");
    assert_ne!(faceness(&scored), faceness(&desk.json("score face.png")));
    let own = scored["images"][0]["faces"][0]["score"].as_f64().unwrap();
    let detected = desk.json("detector run face.png --weights 1.safetensors --threshold 0");
    assert!((detected["images"][0]["faces"][0]["score"].as_f64().unwrap() - own).abs() < 1e-6);
}
