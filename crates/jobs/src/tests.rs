//! What holds for every job. What each one computes is tested through the program, in `crates/pareido/tests`.

use crate::analyze::Analyze;
use crate::cohort::{Evaluate, Fit, Identify};
use crate::demo::Demo;
use crate::detector::{DetectFaces, TrainBackbone, TrainDetector, TrainFaceness};
use crate::emulate::Emulate;
use crate::faces::{DrawFaces, LearnFaces};
use crate::forms::{MakeForm, PrintForm, RemakeForm};
use crate::gan::{PrepareSet, TrainGenerators, Translate};
use crate::score::Score;
use crate::simulate::Simulate;
use crate::study::{BackUp, Export, FindOrInit, Import, InitStudy};
use crate::{Error, Job, Stage, Unwatched, Watcher};
use pareido_neural::gan::GanForm;
use pareido_stimuli::blend::BlendForm;
use pareido_stimuli::import::ImportForm;
use pareido_stimuli::noise_form::NoiseForm;
use pareido_workflow::Study;
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Mutex;

fn request<J: Job>(fields: Value) -> J {
    serde_json::from_value(fields).unwrap()
}

/// Only what is required is given. The rest takes its defaults, which come back the same, and no other field is taken.
fn check_request<J: Job>(required: Value) {
    let in_full = serde_json::to_value(request::<J>(required.clone())).unwrap();
    assert_eq!(serde_json::to_value(request::<J>(in_full.clone())).unwrap(), in_full);

    let mut misspelt = required;
    misspelt["outptu"] = json!("x");
    assert!(serde_json::from_value::<J>(misspelt).is_err(), "{in_full}");
}

#[test]
fn every_request_can_be_written_as_json_and_read_back() {
    let output = json!({ "output": "out" });
    let of_study = json!({ "study": "study", "output": "out" });
    let data = json!({ "paths": ["trials.csv"], "reading": { "columns": ["participant=subject"] } });
    let cohort = json!({ "data": data, "positive": "DLB" });

    check_request::<Demo>(output.clone());
    check_request::<InitStudy>(output.clone());
    check_request::<FindOrInit>(json!({}));
    check_request::<BackUp>(of_study.clone());
    check_request::<Import>(json!({ "study": "study", "paths": ["trials.csv"] }));
    check_request::<Export>(json!({ "study": "study", "format": "redcap", "redcap": {}, "output": "out" }));
    check_request::<Simulate>(json!({ "study": "study" }));
    check_request::<Emulate>(of_study);
    check_request::<Analyze>(json!({ "data": data }));
    check_request::<Evaluate>(json!({ "cohort": cohort }));
    check_request::<Fit>(json!({ "cohort": cohort, "output": "out" }));
    check_request::<Identify>(json!({ "data": data, "model": "model.json" }));
    check_request::<MakeForm<NoiseForm>>(output.clone());
    check_request::<MakeForm<BlendForm>>(output.clone());
    check_request::<MakeForm<ImportForm>>(output.clone());
    check_request::<MakeForm<GanForm>>(output.clone());
    check_request::<RemakeForm>(json!({ "manifest": "manifest.json", "output": "out" }));
    check_request::<PrintForm>(json!({ "form": "form", "output": "out" }));
    check_request::<LearnFaces>(json!({ "portraits": "portraits", "output": "out" }));
    check_request::<DrawFaces>(output);
    check_request::<PrepareSet>(json!({ "preparation": { "scenes": ["scenes"] }, "output": "out" }));
    check_request::<TrainGenerators>(json!({ "set": "set", "output": "out" }));
    check_request::<Translate>(json!({ "pictures": ["a.png"], "weights": "g.pth", "output": "out" }));
    check_request::<DetectFaces>(json!({ "pictures": ["a.png"] }));
    check_request::<TrainDetector>(json!({ "output": { "file": "out" } }));
    check_request::<Score>(json!({ "pictures": ["a.png"], "against": data }));
    check_request::<TrainFaceness>(json!({ "output": { "file": "out" } }));
    check_request::<TrainBackbone>(json!({ "output": { "file": "out" } }));
}

/// Keeps what it is told, and cancels once it has been told of so many steps.
struct Impatient {
    patience: usize,
    steps: Mutex<Vec<(Stage, usize, usize)>>,
}

impl Impatient {
    fn new(patience: usize) -> Impatient {
        Impatient { patience, steps: Mutex::default() }
    }
}

impl Watcher for Impatient {
    fn advanced(&self, stage: &Stage, done: usize, total: usize) {
        self.steps.lock().unwrap().push((stage.clone(), done, total));
    }

    fn is_cancelled(&self) -> bool {
        self.steps.lock().unwrap().len() >= self.patience
    }
}

fn small_form(output: &Path) -> MakeForm<NoiseForm> {
    request(json!({ "design": { "items": 5, "practice": 0, "width": 160 }, "output": output }))
}

#[test]
fn a_job_tells_its_progress_and_gives_a_typed_result() {
    let desk = tempfile::tempdir().unwrap();
    let watcher = Impatient::new(usize::MAX);
    let written = small_form(&desk.path().join("form")).run(&watcher).unwrap();
    assert_eq!((written.items, written.signal), (5, 1));

    let mut steps = watcher.steps.into_inner().unwrap();
    steps.sort_by_key(|&(_, done, _)| done);
    assert_eq!(steps, (1..=5).map(|done| (Stage::MakingPictures, done, 5)).collect::<Vec<_>>());
}

#[test]
fn a_cancelled_job_says_so_and_leaves_nothing() {
    fn is_cancelled(job: impl Job) -> bool {
        matches!(job.run(&Impatient::new(2)), Err(Error::Cancelled(_)))
    }
    let desk = tempfile::tempdir().unwrap();
    let output = desk.path().join("out");
    assert!(is_cancelled(small_form(&output)));
    assert!(is_cancelled(request::<InitStudy>(json!({ "output": output }))));
    assert!(is_cancelled(request::<Demo>(json!({ "output": output }))));
    assert!(is_cancelled(request::<MakeForm<GanForm>>(json!({ "design": { "size_px": 64 }, "output": output }))));
    assert!(is_cancelled(request::<TrainDetector>(
        json!({ "schedule": { "batch": 1 }, "output": { "file": output } })
    )));
    assert_eq!(std::fs::read_dir(desk.path()).unwrap().count(), 0);
}

#[test]
fn simulated_groups_are_data_and_a_cancelled_simulation_adds_nobody() {
    let desk = tempfile::tempdir().unwrap();
    let folder = desk.path().join("study");
    let study = Study::create(&folder, Default::default(), pareido_files::Existing::Refuse, |_| Ok(())).unwrap();
    small_form(&study.form_folder("A")).run(&Unwatched).unwrap();
    let asleep = json!({
        "name": "asleep", "people": 2, "with_illusion": 0.5, "distortion": 0.0, "lapse_rate": 1.0, "median_rt_ms": 900.0
    });
    let job: Simulate = request(json!({ "study": folder, "simulation": { "groups": [asleep] } }));

    assert!(matches!(job.run(&Impatient::new(1)), Err(Error::Cancelled(_))));
    assert!(study.trial_table().unwrap().is_empty());

    let added = job.run(&Unwatched).unwrap();
    assert_eq!(added.groups[0].group, "asleep");
    assert_eq!(added.groups[0].hit_rate, Some(0.0));
    assert_eq!(study.trial_table().unwrap().len(), 10);
}

#[test]
fn a_field_out_of_range_is_named_with_its_value() {
    let job: MakeForm<NoiseForm> = request(json!({ "design": { "threshold_sd": 9.0 }, "output": "never-made" }));
    let Err(Error::OutOfRange(refusal)) = job.run(&Unwatched) else { panic!("it was not refused") };
    assert_eq!((refusal.field, refusal.value.as_str()), ("threshold_sd", "9"));
}
