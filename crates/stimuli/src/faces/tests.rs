use super::landmarks::{COUNT, PUPILS};
use super::*;
use crate::picture::{self, Picture};
use pareido_core::NO_PROGRESS;
use proptest::prelude::*;
use std::fs;

const SIZE: usize = 128;

fn mean_face(view: View) -> Face {
    FaceModel::built_in().mean().render(&view, SIZE)
}

fn middle(mask: &Field) -> [f32; 2] {
    folder::centroid(mask)
}

fn tem(head: &Head) -> String {
    let points = head.landmarks.0.iter().map(|&point| pixel(point, SIZE)).map(|[x, y]| format!("{x}\t{y}\r\n"));
    format!("{COUNT}\r\n{}0\r\n", points.collect::<String>())
}

fn save(path: &Path, picture: impl Into<Picture>) {
    pareido_files::write(path, pareido_files::Existing::Replace, &picture::png(&picture.into())).unwrap();
}

/// Writes drawn faces as portraits, and hands each to `also`.
fn portraits(folder: &Path, count: usize, also: impl Fn(usize, &Head, &Face)) {
    for index in 0..count {
        let head = FaceModel::built_in().draw(Seed(index as u64));
        let face = head.render(&View::default(), SIZE);
        save(&folder.join(format!("{index}.png")), Field::to_rgb(&face.colour));
        also(index, &head, &face);
    }
}

fn assert_first_portrait_renders_as_drawn(folder: &Path, layout: Layout, within_px: f32) {
    let opened = FaceFolder::open(folder).unwrap();
    let [read, drawn] =
        [opened.head(0).unwrap(), FaceModel::built_in().draw(Seed(0))].map(|head| head.render(&View::default(), SIZE));
    assert_eq!((opened.layout(), read.source.as_str()), (layout, "0"));
    for (a, b) in [(middle(&read.eyes), middle(&drawn.eyes)), (middle(&read.mouth), middle(&drawn.mouth))] {
        assert!((a[0] - b[0]).hypot(a[1] - b[1]) < within_px, "{a:?} {b:?}");
    }
    let error = read.luminance().zip(&drawn.luminance(), |a, b| (a - b).abs());
    assert!(error.mean_and_sd_under(&drawn.alpha).0 < 0.03 * within_px);
}

#[test]
fn the_built_in_model_is_small_and_its_masks_lie_on_dark_features() {
    let model = FaceModel::built_in();
    assert!(model.to_bytes().len() < 1_000_000 && model.sitters() >= 4 * model.components());
    for seed in 0..10 {
        let face = model.draw(Seed(seed)).render(&View::mild(&mut Seed(seed).rng()), SIZE);
        assert!(face.pattern().mean_and_sd_under(&face.features()).0 < -0.5, "seed {seed}");
        assert!(middle(&face.eyes)[1] + 20.0 < middle(&face.mouth)[1]);
        assert!(face.alpha[(SIZE / 2, SIZE / 2)] > 0.99 && face.alpha[(1, 1)] == 0.0);
    }
}

#[test]
fn pose_and_light_go_the_way_that_their_signs_say() {
    let [x, y] = middle(&mean_face(View::default()).mouth);
    assert!(middle(&mean_face(View { yaw_deg: 40.0, ..View::default() }).mouth)[0] > x + 5.0);
    assert!(middle(&mean_face(View { pitch_deg: 25.0, ..View::default() }).mouth)[1] < y - 5.0);
    assert!(middle(&mean_face(View { roll_deg: 30.0, ..View::default() }).mouth)[0] < x - 5.0);
    let light = Light { azimuth_deg: 70.0, elevation_deg: 0.0, strength: 1.0 };
    let lit = mean_face(View { light, ..View::default() }).luminance();
    let at = |x: f32| pixel([x, 0.45], SIZE).map(|place| place as usize);
    let [right_cheek, behind_nose] = [0.7, -0.35].map(|x| lit[at(x).into()]);
    assert!(right_cheek > 0.4 && behind_nose < 0.15, "{right_cheek} {behind_nose}");
}

#[test]
fn landmarked_portraits_render_and_teach_a_model_that_reads_back() {
    let desk = tempfile::tempdir().unwrap();
    portraits(desk.path(), 10, |index, head, _| {
        fs::write(desk.path().join(format!("{index}.tem")), tem(head)).unwrap()
    });
    assert_first_portrait_renders_as_drawn(desk.path(), Layout::WebMorph, 1.0);
    let folder = FaceFolder::open(desk.path()).unwrap().keeping(|index| !is_held_out(index, 5));
    let learned = learn(&folder, vec!["credit".into()], NO_PROGRESS).unwrap();
    let read = FaceModel::from_bytes(&learned.to_bytes(), desk.path()).unwrap();
    assert_eq!((read.sitters(), read.components(), read.credits()), (8, 2, &["credit".to_owned()][..]));
    assert_eq!(read.draw(Seed(1)).texture.colour, learned.draw(Seed(1)).texture.colour);
    assert!((read.landmarks().0[PUPILS[1]][0] - 0.5).abs() < 1e-4);
    fs::remove_file(desk.path().join("3.tem")).unwrap();
    assert!(FaceFolder::open(desk.path()).is_err_and(|error| error.to_string().contains("3.png has no .tem")));
}

#[test]
fn celebamask_portraits_are_aligned_by_their_masks() {
    let desk = tempfile::tempdir().unwrap();
    portraits(&desk.path().join("CelebA-HQ-img"), 2, |index, _, face| {
        let eye = |left: bool| Field::from_fn(SIZE, SIZE, |x, y| face.eyes[(x, y)] * f32::from((x < SIZE / 2) == left));
        for (part, mask) in
            [("r_eye", eye(true)), ("l_eye", eye(false)), ("l_lip", face.mouth.clone())].iter().skip(index)
        {
            save(&desk.path().join(format!("CelebAMask-HQ-mask-anno/0/{index:05}_{part}.png")), mask.to_grey());
        }
    });
    assert_first_portrait_renders_as_drawn(desk.path(), Layout::CelebAMask, 1.5);
    assert_eq!(FaceFolder::open(desk.path()).unwrap().count(), 1);
}

#[test]
fn the_face_is_found_in_plain_portraits_and_other_pictures_are_refused() {
    let desk = tempfile::tempdir().unwrap();
    portraits(desk.path(), 3, |_, _, _| ());
    assert_first_portrait_renders_as_drawn(desk.path(), Layout::Plain, 4.0);
    let noise = crate::noise::Noise::default().field(200, 200, &mut Seed(1).rng());
    save(&desk.path().join("other/noise.png"), noise.threshold(0.0));
    assert!(FaceFolder::open(&desk.path().join("other")).is_err());
}

proptest! {
    #![proptest_config(crate::seeded_cases(60))]

    #[test]
    fn damaged_landmarks_are_refused_or_whole(at: prop::sample::Index, value: u8) {
        let mut bytes = tem(&FaceModel::built_in().mean()).into_bytes();
        *at.get_mut(&mut bytes) = value;
        prop_assert!(Landmarks::parse(&String::from_utf8_lossy(&bytes)).map_or(true, |read| read.0.len() == COUNT));
    }

    #[test]
    fn a_damaged_model_is_refused_or_draws_a_face(at in 0usize..6000, value in 45u8..58) {
        let mut bytes = FaceModel::built_in().to_bytes();
        bytes[at] = value;
        if let Ok(model) = FaceModel::from_bytes(&bytes, Path::new("x")) {
            prop_assert!(model.draw(Seed(1)).render(&View::default(), 16).luminance().mean_and_sd().0.is_finite());
        }
    }
}
