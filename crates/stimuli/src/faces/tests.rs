use super::celeba::centroid;
use super::frame;
use super::landmarks::{COUNT, Landmarks, RIGHT_PUPIL};
use super::*;
use crate::field::Field;
use crate::picture::{self, Picture};
use crate::vector::Vec2;
use pareido_core::NO_PROGRESS;
use pareido_core::seed::Seed;
use proptest::prelude::*;
use std::fs;
use std::path::Path;

const SIZE: usize = 128;

fn mean_face(view: FaceView) -> Face {
    FaceModel::built_in().mean().render(&view, SIZE)
}

/// The `.tem` file of a head that is rendered from the front.
fn tem(head: &Head) -> String {
    let mut text = format!("{COUNT}\r\n");
    for &point in &head.landmarks.0 {
        let Vec2 { x, y } = frame::to_pixels(point, SIZE);
        text += &format!("{x}\t{y}\r\n");
    }
    text + "0\r\n"
}

fn save(path: &Path, picture: impl Into<Picture>) {
    pareido_files::write(path, pareido_files::Existing::Replace, &picture::png(&picture.into())).unwrap();
}

/// Writes drawn faces as portraits, and hands each to `also`.
fn portraits(folder: &Path, count: usize, also: impl Fn(usize, &Head, &Face)) {
    for index in 0..count {
        let head = FaceModel::built_in().draw(Seed(index as u64));
        let face = head.render(&FaceView::default(), SIZE);
        save(&folder.join(format!("{index}.png")), Field::to_rgb(&face.colour));
        also(index, &head, &face);
    }
}

fn assert_first_portrait_renders_as_drawn(folder: &Path, layout: PortraitLayout, within_px: f32) {
    let opened = FaceFolder::open(folder).unwrap();
    let read = opened.head(0).unwrap().render(&FaceView::default(), SIZE);
    let drawn = FaceModel::built_in().draw(Seed(0)).render(&FaceView::default(), SIZE);
    assert_eq!(opened.layout(), layout);
    assert_eq!(read.source, "0");

    for (read_mask, drawn_mask) in [(&read.eyes, &drawn.eyes), (&read.mouth, &drawn.mouth)] {
        let shift = centroid(read_mask) - centroid(drawn_mask);
        assert!(shift.length() < within_px, "{shift:?}");
    }
    let error = read.luminance().minus(&drawn.luminance()).map(f32::abs);
    assert!(error.mean_under(&drawn.alpha) < 0.03 * within_px);
}

#[test]
fn the_built_in_model_is_small_and_its_masks_lie_on_dark_features() {
    let model = FaceModel::built_in();
    assert!(model.to_bytes().len() < 1_000_000);
    assert!(model.sitters() >= 4 * model.components());
    for seed in 0..10 {
        let face = model.draw(Seed(seed)).render(&FaceView::mild(&mut Seed(seed).rng()), SIZE);
        assert!(face.pattern().mean_under(&face.features()) < -0.5, "seed {seed}");
        assert!(centroid(&face.eyes).y + 20.0 < centroid(&face.mouth).y);
        assert!(face.alpha[(SIZE / 2, SIZE / 2)] > 0.99);
        assert_eq!(face.alpha[(1, 1)], 0.0);
    }
}

#[test]
fn pose_and_light_go_the_way_that_their_signs_say() {
    let mouth = |view: FaceView| centroid(&mean_face(view).mouth);
    let frontal = mouth(FaceView::default());
    assert!(mouth(FaceView { yaw_deg: 40.0, ..FaceView::default() }).x > frontal.x + 5.0);
    assert!(mouth(FaceView { pitch_deg: 25.0, ..FaceView::default() }).y < frontal.y - 5.0);
    assert!(mouth(FaceView { roll_deg: 30.0, ..FaceView::default() }).x < frontal.x - 5.0);

    let light = Light { azimuth_deg: 70.0, elevation_deg: 0.0, strength: 1.0 };
    let lit = mean_face(FaceView { light, ..FaceView::default() }).luminance();
    let luminance_at = |place: Vec2| {
        let pixel = frame::to_pixels(place, SIZE);
        lit[(pixel.x as usize, pixel.y as usize)]
    };
    let right_cheek = luminance_at(Vec2::new(0.7, 0.45));
    let behind_nose = luminance_at(Vec2::new(-0.35, 0.45));
    assert!(right_cheek > 0.4, "{right_cheek}");
    assert!(behind_nose < 0.15, "{behind_nose}");
}

#[test]
fn landmarked_portraits_render_and_teach_a_model_that_reads_back() {
    let desk = tempfile::tempdir().unwrap();
    portraits(desk.path(), 10, |index, head, _| {
        fs::write(desk.path().join(format!("{index}.tem")), tem(head)).unwrap()
    });
    assert_first_portrait_renders_as_drawn(desk.path(), PortraitLayout::WebMorph, 1.0);

    let folder = FaceFolder::open(desk.path()).unwrap().keeping(|index| !is_held_out(index, 5));
    let learned = learn(&folder, vec!["credit".into()], NO_PROGRESS).unwrap();
    let read = FaceModel::from_bytes(&learned.to_bytes(), desk.path()).unwrap();
    assert_eq!(read.sitters(), 8);
    assert_eq!(read.components(), 2);
    assert_eq!(read.credits(), ["credit"]);
    assert_eq!(read.draw(Seed(1)).texture.appearance.colour, learned.draw(Seed(1)).texture.appearance.colour);
    assert!((read.landmarks()[RIGHT_PUPIL].x - 0.5).abs() < 1e-4);

    fs::remove_file(desk.path().join("3.tem")).unwrap();
    assert!(FaceFolder::open(desk.path()).is_err_and(|error| error.to_string().contains("3.png has no .tem")));
}

#[test]
fn celebamask_portraits_are_aligned_by_their_masks() {
    let desk = tempfile::tempdir().unwrap();
    portraits(&desk.path().join("CelebA-HQ-img"), 2, |index, _, face| {
        let eye = |left: bool| Field::from_fn(SIZE, SIZE, |x, y| face.eyes[(x, y)] * f32::from((x < SIZE / 2) == left));
        let masks = [("r_eye", eye(true)), ("l_eye", eye(false)), ("l_lip", face.mouth.clone())];
        // The second portrait lacks an eye, and should be passed over.
        for (part, mask) in masks.iter().skip(index) {
            save(&desk.path().join(format!("CelebAMask-HQ-mask-anno/0/{index:05}_{part}.png")), mask.to_grey());
        }
    });
    assert_first_portrait_renders_as_drawn(desk.path(), PortraitLayout::CelebAMask, 1.5);
    assert_eq!(FaceFolder::open(desk.path()).unwrap().count(), 1);
}

#[test]
fn the_face_is_found_in_plain_portraits_and_other_pictures_are_refused() {
    let desk = tempfile::tempdir().unwrap();
    portraits(desk.path(), 3, |_, _, _| ());
    assert_first_portrait_renders_as_drawn(desk.path(), PortraitLayout::Plain, 4.0);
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
            prop_assert!(model.draw(Seed(1)).render(&FaceView::default(), 16).luminance().mean().is_finite());
        }
    }
}
