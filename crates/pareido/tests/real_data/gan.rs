use crate::data;
use crate::support::Desk;

#[test]
fn a_short_compact_training_keeps_unseen_faces_and_lambda_sets_their_strength() {
    let desk = Desk::new();
    let mut prepare = desk.command("gan prepare --train 30 -o set");
    prepare.arg("--faces").arg(data("faces/london")).arg("--scenes").arg(data("scenes/small"));
    assert!(prepare.output().unwrap().status.success());
    desk.run("gan train set -o run --lambda 2,20 --steps 150");
    let made = desk.json("gan generate run -o form --no-anchors");
    let measure =
        |name: &str| -> [f64; 4] { std::array::from_fn(|row| made["conditions"][row][name].as_f64().unwrap()) };
    let [faint, strong, controls @ ..] = measure("feature_contrast");
    assert!(0.15 < faint && faint + 0.2 < strong, "{faint} {strong}");
    assert!(controls.iter().all(|control| control.abs() < 0.1), "{controls:?}");
    assert!(measure("luminance").windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.03));
}
