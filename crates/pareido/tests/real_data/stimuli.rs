use crate::data;
use crate::support::Desk;
use pareido_core::seed::Seed;
use pareido_stimuli::faces::{FaceFolder, FaceModel, FaceView, is_held_out};
use pareido_stimuli::field::Field;
use pareido_stimuli::form::Form;
use std::collections::HashSet;

/// Runs a command that ends with a path in the data folder.
fn run_on(desk: &Desk, line: &str, path: &str) {
    let output = desk.command(line).arg(data(path)).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn faces_learn_rebuilds_the_built_in_model_without_the_held_out_sitters() {
    let desk = Desk::new();
    run_on(&desk, "faces learn -o faces.safetensors --hold-out 5", "faces/london");
    let rebuilt = FaceModel::read(&desk.path("faces.safetensors")).unwrap();
    let held_out = FaceFolder::open(&data("faces/london")).unwrap().keeping(|index| is_held_out(index, 5));
    assert_eq!((rebuilt.sitters(), held_out.count()), (82, 20));
    let [new, old] = [&rebuilt, FaceModel::built_in()]
        .map(|model| model.draw(Seed(1)).render(&FaceView::default(), 128).luminance());
    assert!(new.zip(&old, |a, b| (a - b).abs()).mean_and_sd().0 < 0.002);
}

#[test]
fn every_layout_of_portraits_makes_a_form_with_dark_features_under_its_masks() {
    for folder in ["faces/london", "faces/celebamask-layout", "faces/celebamask-layout/CelebA-HQ-img"] {
        let desk = Desk::new();
        run_on(&desk, "form noise -o form --items 6 --signal 6 --practice 0 --faces", folder);
        let form = Form::open(&desk.path("form")).unwrap();
        let items = &form.manifest.items;
        assert_eq!(items.iter().map(|item| &item.conditions["source"]).collect::<HashSet<_>>().len(), 6);
        for item in items {
            let picture = Field::luminance(&form.picture(item).unwrap());
            let features = form.mask_points(item).unwrap();
            let white: f32 = features.iter().map(|at| picture.sample(at.x as f32, at.y as f32)).sum();
            assert!(white < 0.35 * features.len() as f32, "{folder}: {item:?}");
        }
    }
}
