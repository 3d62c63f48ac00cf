use crate::support::Desk;
use pareido_core::manifest::{Item, Truth};
use pareido_stimuli::field::Field;
use pareido_stimuli::form::Form;
use pareido_stimuli::picture;
use std::fs;

const SMALL: &str = "--items 6 --signal 2 --width 320";

fn form(desk: &Desk, name: &str) -> Form {
    let form = Form::open(&desk.path(name)).unwrap();
    form.verify().unwrap();
    form
}

fn condition<'a>(item: &'a Item, name: &str) -> &'a str {
    item.conditions.get(name).map_or("", String::as_str)
}

/// Grey pictures of 160×120, each unlike the others.
pub fn photos(desk: &Desk, names: &[&str]) {
    fs::create_dir(desk.path("photos")).unwrap();
    for (step, name) in (7..).zip(names) {
        let photo = Field::from_fn(160, 120, |x, y| 0.3 + ((x * x + step * y) % 41) as f32 / 100.0);
        fs::write(desk.path("photos").join(name), picture::png(&photo.to_grey().into())).unwrap();
    }
}

#[test]
fn the_default_noise_form_has_three_practice_pictures_and_eight_faces_in_forty() {
    let desk = Desk::new();
    assert_eq!(desk.json("form noise -o a")["signal"], 8);
    let form = form(&desk, "a");
    let items = &form.manifest.items;
    assert_eq!((items.len(), items.iter().take_while(|item| item.practice).count()), (43, 3));
    for item in items {
        let features = form.mask_points(item).unwrap();
        assert!(item.sha256.starts_with(&item.id) && item.file == format!("{}.png", item.id));
        assert_eq!([item.faces().len() == 1, !features.is_empty()], [item.truth == Truth::Signal; 2]);
        assert!(features.iter().all(|&point| item.faces()[0].contains(point)));
    }
    assert!(form.manifest.credits[0].contains("CC BY 4.0") && form.manifest.settings["dial"] == "nominal");
}

#[test]
fn a_seed_gives_the_same_bytes_at_any_thread_count() {
    let desk = Desk::new();
    photos(&desk, &["a.png", "b.png"]);
    for make in [&format!("form noise {SMALL}"), &format!("form noise {SMALL} --noise perlin"), "form blend photos"] {
        let files = |threads: &str, seed: u32| {
            let mut command = desk.command(&format!("{make} -o form --force --seed {seed}"));
            assert!(command.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
            ["form/manifest.json", "form/contact-sheet.png"].map(|name| fs::read(desk.path(name)).unwrap())
        };
        assert!(files("1", 5) == files("3", 5) && files("1", 5)[1] != files("1", 6)[1], "{make}");
    }
}

#[test]
fn faces_darken_their_features_more_with_power_and_lures_count_as_noise() {
    let desk = Desk::new();
    desk.run("form noise -o a --items 40 --signal 36 --width 320 --power 0.15,0.45,1 --lures 3");
    let form = form(&desk, "a");
    let whiteness = |power: &str| {
        let on_features = |item: &Item| {
            let picture = Field::luminance(&form.picture(item).unwrap());
            form.mask_points(item).unwrap().into_iter().map(move |at| picture.sample(at.x as f32, at.y as f32))
        };
        let items = form.manifest.scored_items().filter(|item| condition(item, "power") == power);
        let tones: Vec<f32> = items.flat_map(on_features).collect();
        tones.iter().sum::<f32>() / tones.len() as f32
    };
    assert!(whiteness("0.15") > whiteness("0.45") && whiteness("0.45") > whiteness("1"));
    let lures = form.manifest.items.iter().filter(|item| condition(item, "lure_power") == "0.4");
    assert_eq!(lures.map(|item| (item.truth, item.control_sites().len())).collect::<Vec<_>>(), [(Truth::Noise, 0); 3]);
}

#[test]
fn bad_settings_and_earlier_work_are_refused_and_nothing_is_left() {
    let desk = Desk::new();
    desk.refuses("form noise -o a --items 5 --signal 6", "--signal must be from 0 to 5");
    desk.refuses("form noise -o a --power NaN", "--power must be from 0 to 1");
    desk.refuses("form noise -o a --width 99999999999", "must be from");
    desk.refuses("form noise -o a --faces nowhere", "cannot read nowhere");
    photos(&desk, &["a.png"]);
    fs::write(desk.path("photos/b.jpg"), "").unwrap();
    desk.refuses("form blend photos -o a", "b.jpg is not a whole picture");
    desk.refuses("form noise -o a --faces photos/a.png", "is not a whole face model");
    desk.refuses("form print photos -o a.pdf", "is not a form");
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 1);
    desk.run(&format!("form noise -o a {SMALL}"));
    desk.refuses("form noise -o a", "already exists");
}

#[test]
fn a_blend_has_each_photograph_untouched_and_at_each_power_with_its_controls() {
    let desk = Desk::new();
    photos(&desk, &["a.png", "b.png"]);
    desk.run("form blend photos/a.png photos/b.png -o form --power 0,0.5,1 --controls");
    let form = form(&desk, "form");
    let items = &form.manifest.items;
    assert_eq!((items.len(), items.iter().filter(|item| item.truth == Truth::Signal).count()), (14, 4));
    assert!(items.windows(2).all(|pair| condition(&pair[0], "source") != condition(&pair[1], "source")));
    for item in items {
        let original = picture::read(&desk.path(&format!("photos/{}.png", condition(item, "source")))).unwrap();
        assert_eq!(form.picture(item).unwrap().into_rgb8() == original.into_rgb8(), condition(item, "power") == "0");
    }
}

#[test]
fn imported_pictures_keep_their_order_and_take_their_truth_from_their_regions() {
    let desk = Desk::new();
    photos(&desk, &["10.png", "2.png", "try.png"]);
    let labelme = |picture: &str, width: u32| {
        let shapes = serde_json::json!([{ "shape_type": "rectangle", "points": [[10, 20], [50, 80]] }]);
        let file =
            serde_json::json!({ "imagePath": picture, "imageWidth": width, "imageHeight": 120, "shapes": shapes });
        fs::write(desk.path("photos/10.json"), format!("\u{feff}{file}")).unwrap();
    };
    labelme("10.PNG", 160);
    desk.run("form import photos -o form --practice try");
    let items = form(&desk, "form").manifest.items;
    let listed: Vec<_> = items.iter().map(|item| (condition(item, "source"), item.practice, item.truth)).collect();
    assert_eq!(listed, [("try", true, Truth::Noise), ("2", false, Truth::Noise), ("10", false, Truth::Signal)]);
    assert_eq!(items[2].faces(), [pareido_core::geometry::Ellipse::upright(30.0, 50.0, 20.0, 30.0)]);
    labelme("11.png", 160);
    desk.refuses("form import photos -o other", "has no picture \"11.png\"");
    labelme("10.png", 320);
    desk.refuses("form import photos -o other", "were drawn on 320×120");
}

#[test]
fn a_booklet_has_a_cover_a_page_for_each_picture_a_score_sheet_and_a_key() {
    let desk = Desk::new();
    desk.run(&format!("form noise -o a {SMALL}"));
    for (options, page_pt) in [("--lang ja", "841.8"), ("--paper letter", "792")] {
        desk.run(&format!("form print a -o a.pdf --force {options}"));
        let pdf = String::from_utf8_lossy(&fs::read(desk.path("a.pdf")).unwrap()).replace(' ', "");
        assert!(pdf.contains("/Count12") && pdf.contains(&format!("/MediaBox[00{page_pt}")), "{options}");
    }
    fs::write(desk.path("a").join(&form(&desk, "a").manifest.items[0].file), "changed").unwrap();
    desk.refuses("form print a -o b.pdf", "has changed");
}
