use crate::support::Desk;
use pareido_core::seed::Seed;
use pareido_neural::weights::{Storage, Weights};
use pareido_stimuli::{gan::landscape, picture};
use serde_json::Value;
use std::fs;

const TINY: &str = "--width 4 --blocks 1";

/// With a folder `scenes` and a set `set` of 32 px pictures.
fn prepared(scenes: usize, options: &str) -> Desk {
    let desk = Desk::new();
    fs::create_dir(desk.path("scenes")).unwrap();
    for index in 0..scenes {
        fs::write(desk.path(&format!("scenes/{index}.png")), picture::png(&landscape(32, index, Seed(1)).into()))
            .unwrap();
    }
    desk.run(&format!("gan prepare --scenes scenes --size 32 -o set {options}"));
    desk
}

fn items(desk: &Desk, form: &str) -> Vec<Value> {
    let manifest: Value = serde_json::from_slice(&fs::read(desk.path(form).join("manifest.json")).unwrap()).unwrap();
    manifest["items"].as_array().unwrap().clone()
}

fn checkpoint(desk: &Desk, run: &str, job: &str) -> Vec<u8> {
    fs::read(desk.path(run).join(job).join("checkpoint.safetensors")).unwrap()
}

#[test]
fn three_commands_make_the_thesis_design_and_its_answers_can_be_analysed() {
    let desk = prepared(30, "--preprocess blur,noise");
    desk.run(&format!("gan train set -o run --lambda 2,10,20 --steps 2 {TINY}"));
    fs::remove_dir_all(desk.path("set")).unwrap();
    desk.run("init study");
    let made = desk.json("gan generate run -o study/forms/gan --size 36");
    assert_eq!((&made["items"], &made["signal"]), (&210.into(), &105.into()));
    let conditions = made["conditions"].as_array().unwrap();
    assert_eq!(conditions.len(), 14);
    assert!(conditions.iter().all(|condition| condition["pictures"] == 15 && condition["spectral_slope"].is_f64()));
    for item in items(&desk, "study/forms/gan") {
        assert_eq!(item["truth"] == "signal", item["mask"].is_string());
    }
    desk.run("simulate study --form gan --people 6");
    let analysis = desk.json("analyze study --compare lambda --within preprocess --report report.html");
    assert!(analysis["comparisons"].as_array().unwrap().iter().any(|pair| pair["a"] == "10" && pair["b"] == "20"));
}

#[test]
fn the_built_in_dial_raises_the_features_contrast_and_leaves_the_controls_alone() {
    let desk = Desk::new();
    let made = desk.json("gan generate -o form --count 3 --power 0,0.5,1");
    assert_eq!((&made["items"], &made["signal"]), (&18.into(), &6.into()));
    let measure =
        |name: &str| -> [f64; 6] { std::array::from_fn(|row| made["conditions"][row][name].as_f64().unwrap()) };
    let [none, half, full, controls @ ..] = measure("feature_contrast");
    assert!(none + 0.1 < half && half + 0.1 < full, "{none} {half} {full}");
    assert!(controls.iter().all(|control| (control - none).abs() < 0.03));
    assert!(measure("luminance").windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.01));
    desk.refuses("gan generate -o form", "--force");
}

#[test]
fn a_stopped_run_resumes_to_the_very_same_checkpoint() {
    let desk = prepared(4, "");
    // The thesis recipe's pools begin to give back old fakes after 50 steps.
    for (recipe, stop, steps) in [("compact --dial", 3, 6), ("thesis", 52, 56)] {
        let train = format!("gan train set --recipe {recipe} {TINY}");
        desk.run(&format!("{train} -o whole --steps {steps} --force"));
        desk.run(&format!("{train} -o parts --steps {stop} --force"));
        desk.run(&format!("{train} -o parts --steps {steps}"));
        assert!(
            checkpoint(&desk, "whole", "shade-lambda10-seed1") == checkpoint(&desk, "parts", "shade-lambda10-seed1")
        );
    }
}

#[test]
fn jobs_that_start_together_give_what_one_command_gives() {
    let desk = prepared(4, "");
    let train = format!("gan train set --lambda 2,20 --seed 1,2 --steps 2 {TINY}");
    desk.run(&format!("{train} -o together"));
    let tasks: Vec<_> = (0..4).map(|job| desk.command(&format!("{train} -o array --job {job}"))).collect();
    std::thread::scope(|scope| {
        for mut task in tasks {
            scope.spawn(move || assert!(task.output().unwrap().status.success()));
        }
    });
    let jobs = ["shade-lambda2-seed1", "shade-lambda2-seed2", "shade-lambda20-seed1", "shade-lambda20-seed2"];
    assert!(jobs.iter().all(|job| checkpoint(&desk, "array", job) == checkpoint(&desk, "together", job)));
    let generator =
        |job: &str| Weights::read(&desk.path(&format!("array/{job}/generator.safetensors"))).unwrap().tensors;
    assert!(generator(jobs[0]) != generator(jobs[1]) && generator(jobs[0]) != generator(jobs[2]));
    desk.refuses(&format!("{train} -o array --job 4"), "from 0 to 3");
}

#[test]
fn a_run_is_not_resumed_with_other_settings_or_pictures() {
    let desk = prepared(6, "");
    let train = format!("gan train set -o run --steps 1 {TINY}");
    desk.run(&train);
    desk.refuses(&format!("{train} --dial"), "other settings");
    fs::remove_file(picture::list(&desk.path("set/shade/trainB")).unwrap().remove(0)).unwrap();
    desk.refuses(&train, "other pictures");
    desk.run(&format!("{train} --force"));
    desk.refuses("gan train set -o scenes --force", "did not make");
    desk.refuses("gan train scenes -o other", "gan prepare");
    desk.refuses("gan generate set -o form", "gan train");
}

#[test]
fn training_notices_inverted_colours_and_divergence() {
    let desk = prepared(4, "");
    let train = |steps: usize| format!("gan train set -o run --recipe thesis {TINY} --steps {steps}");
    let scale = |name: &str, factor: f32| {
        let path = desk.path("run/shade-lambda10-seed1/checkpoint.safetensors");
        let mut state = Weights::read(&path).unwrap();
        for value in &mut state.tensors.get_mut(name).unwrap().values {
            *value *= factor;
        }
        state.write(&path, pareido_files::Existing::Replace, Storage::F32).unwrap();
    };
    assert_eq!(desk.json(&train(120))["jobs"][0]["inverted"], false);
    scale("to_scene.model.18.weight", -1.0);
    assert_eq!(desk.json(&train(120))["jobs"][0]["inverted"], true);
    assert!(desk.json("gan generate run -o form")["notes"].to_string().contains("swaps light and dark"));
    scale("scene_critic.model.11.weight", 1e6);
    desk.refuses(&train(121), "diverged at step 121");
}

#[test]
fn prepare_lists_what_it_skips_and_holds_out_what_it_does_not_train_on() {
    let desk = prepared(6, "");
    fs::write(desk.path("scenes/broken.jpg"), b"").unwrap();
    fs::write(desk.path("scenes/notes.txt"), b"hills").unwrap();
    fs::write(desk.path("scenes/Thumbs.db"), b"").unwrap();
    fs::copy(desk.path("scenes/0.png"), desk.path("scenes/again.png")).unwrap();
    let made = desk.json("gan prepare --scenes scenes --size 32 -o set --force");
    assert_eq!(made["skipped"].as_array().unwrap().len(), 3);
    for reason in ["broken.jpg is not a whole picture", "notes.txt is not a picture", "is a copy of"] {
        assert!(made["skipped"].to_string().contains(reason), "{reason}");
    }
    let pictures =
        |folder: &str| picture::list(&desk.path(folder)).unwrap().into_iter().map(|path| fs::read(path).unwrap());
    assert_eq!((pictures("set/shade/trainB").count(), pictures("set/shade/testB").count()), (3, 3));
    assert!(pictures("set/shade/testB").all(|test| pictures("set/shade/trainB").all(|train| train != test)));
    desk.refuses("gan prepare --scenes scenes --size 50 -o other", "divisible by 4");
}

#[test]
fn translate_keeps_each_stem_and_size_and_writes_all_or_nothing() {
    let desk = prepared(2, "");
    desk.run(&format!("gan train set -o run --steps 1 {TINY}"));
    fs::write(desk.path("wide.v2.png"), picture::png(&picture::GrayImage::new(45, 18).into())).unwrap();
    fs::write(desk.path("empty.png"), b"").unwrap();
    let translate = "gan translate --weights run/shade-lambda10-seed1/generator.safetensors -o out";
    desk.refuses(&format!("{translate} wide.v2.png empty.png"), "empty.png");
    assert!(!desk.path("out/wide.v2.png").exists());
    desk.run(&format!("{translate} wide.v2.png"));
    assert_eq!(picture::read(&desk.path("out/wide.v2.png")).unwrap().into_rgb8().dimensions(), (45, 18));
    desk.refuses(&format!("{translate} wide.v2.png"), "--force");
    desk.refuses(
        "gan translate wide.v2.png --weights run/shade-lambda10-seed1/checkpoint.safetensors -o other",
        "generator.safetensors",
    );
}

#[test]
fn damaged_sets_and_runs_give_errors_and_never_panics() {
    let desk = prepared(2, "--test 1");
    let train = format!("gan train set -o run --steps 1 {TINY}");
    desk.run(&train);
    let generate = "gan generate run -o form --force";
    let job = "run/shade-lambda10-seed1";
    for (file, command) in [
        ("set/set.json", train.as_str()),
        (&format!("{job}/checkpoint.safetensors"), &train),
        ("run/run.json", generate),
        ("run/held-out/held-out.json", generate),
        (&format!("{job}/job.json"), generate),
    ] {
        let whole = fs::read(desk.path(file)).unwrap();
        let digits: Vec<usize> = (0..whole.len().min(2000)).filter(|&at| whole[at].is_ascii_digit()).collect();
        for round in 0..10 {
            let mut bytes = whole.clone();
            let draw = Seed(round).named(file).0 as usize;
            match round {
                0..2 => bytes.truncate(draw % whole.len() * round as usize),
                _ => bytes[digits[draw % digits.len()]] = b"0199-e"[draw / 1000 % 6],
            }
            fs::write(desk.path(file), bytes).unwrap();
            let output = desk.command(command).output().unwrap();
            assert!(matches!(output.status.code(), Some(0 | 1)), "{file}, round {round}: {output:?}");
        }
        fs::write(desk.path(file), whole).unwrap();
    }
}
