use super::*;
use crate::vector::Vec2;
use axes::Axes;

#[test]
fn lessons_follow_their_seed_and_label_faces_that_are_inside_them_and_the_right_way_up() {
    let diet = Diet::new(None, &[], Seed(1)).unwrap();
    let lessons: Vec<Lesson> = (0..300).map(|seed| diet.draw(96, Seed(seed))).collect();
    assert_eq!(lessons[7], diet.draw(96, Seed(7)));

    let without_faces = lessons.iter().filter(|lesson| lesson.labels.is_empty()).count();
    assert!((60..180).contains(&without_faces), "{without_faces}");
    for Label { layout, faceness } in lessons.iter().flat_map(|lesson| &lesson.labels) {
        assert!(*faceness > 0.0 && *faceness <= 1.0);
        assert!((0.0..96.0).contains(&layout.centre.x) && (0.0..96.0).contains(&layout.centre.y));
        assert!((FACE_SIZES_PX.start - 1.0..FACE_SIZES_PX.end + 1.0).contains(&layout.size_px()));
        assert!(layout.mouth.y > (layout.eyes[0].y + layout.eyes[1].y) / 2.0, "{layout:?}");
    }
}

#[test]
fn inverse_axes_bring_a_point_back() {
    let mut dice = Dice::new(Seed(2));
    for _ in 0..50 {
        let turned = Axes::upright(dice.offset(50.0), dice.size(1.0, 30.0)).turned(dice.angle());
        let axes = turned.stretched(dice.sign(), dice.size(0.3, 3.0)).sloped(dice.stray(1.0));
        let point: Vec2 = dice.offset(2.0);
        assert!((axes.inverse().to_picture(axes.to_picture(point)) - point).length() < 1e-3);
    }
}
