//! Scores one answer (Endo, sections 5.2.3 and 6.3), whether a person, a simulated one or a detector gave it.
//!
//! The thesis asks for an ellipse that covers over 90% of the face without saying of what; here it is the feature mask,
//! or the region where there is no mask. The limit on an ellipse's size and the `mislocated` outcome are ours.

use crate::geometry::{Ellipse, Mark, Point};
use crate::manifest::{Item, Truth};
use serde::{Deserialize, Serialize};

/// The share of a face that a drawn ellipse must hold.
const MIN_COVERAGE: f64 = 0.9;
/// A drawn ellipse's area over the face's. Without this limit, circling the whole picture would find every face.
const MAX_AREA_RATIO: f64 = 4.0;
/// How many points stand for a face that has no mask.
const REGION_SAMPLES: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Response {
    Yes,
    No,
    Timeout,
    #[default]
    Skipped,
}

impl Response {
    pub fn name(self) -> &'static str {
        match self {
            Response::Yes => "yes",
            Response::No => "no",
            Response::Timeout => "timeout",
            Response::Skipped => "skipped",
        }
    }

    /// Time-outs and skips are missing answers, never a no.
    pub fn is_answered(self) -> bool {
        matches!(self, Response::Yes | Response::No)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Hit,
    Miss,
    /// A yes to a picture with a face, marked somewhere else.
    Mislocated,
    /// An illusion: a yes to a picture with no face.
    FalseAlarm,
    CorrectRejection,
}

impl Outcome {
    /// `None` for a missing answer. `located` is `None` where the place was not assessed.
    #[inline]
    pub fn of(truth: Truth, response: Response, located: Option<bool>) -> Option<Outcome> {
        match (truth, response) {
            (_, Response::Timeout | Response::Skipped) => None,
            (Truth::Signal, Response::Yes) if located == Some(false) => Some(Outcome::Mislocated),
            (Truth::Signal, Response::Yes) => Some(Outcome::Hit),
            (Truth::Signal, Response::No) => Some(Outcome::Miss),
            (Truth::Noise, Response::Yes) => Some(Outcome::FalseAlarm),
            (Truth::Noise, Response::No) => Some(Outcome::CorrectRejection),
        }
    }

    pub fn is_error(self) -> bool {
        !matches!(self, Outcome::Hit | Outcome::CorrectRejection)
    }
}

/// What an answer comes to. Each field is the trial table's column of the same name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub count: Option<u16>,
    pub located: Option<bool>,
    pub false_faces: Option<u16>,
}

impl Score {
    /// For an answer with marks, or with none where nobody was asked to point. `features` are the pixels of the
    /// item's mask; empty where it has none.
    pub fn of_marks(item: &Item, features: &[Point], response: Response, marks: &[Mark]) -> Score {
        let faces = item.faces();
        if response != Response::Yes || marks.is_empty() || faces.is_empty() {
            return Score::of_count(item.truth, response, marks.len() as u16, None);
        }
        let located = marks.iter().any(|mark| faces.iter().any(|face| finds(mark, face, features)));
        let false_faces = false_faces_among(marks, faces, located);
        Score { count: Some(marks.len() as u16), located: Some(located), false_faces: Some(false_faces) }
    }

    /// For an answer with no marks, such as a line of a score sheet. `count` is the faces reported after a yes, and
    /// `located` whether the planted one was among them.
    pub fn of_count(truth: Truth, response: Response, count: u16, located: Option<bool>) -> Score {
        match response {
            Response::Timeout | Response::Skipped => Score::default(),
            Response::No => Score { count: Some(0), located: None, false_faces: Some(0) },
            Response::Yes => {
                let count = count.max(1);
                let located = located.filter(|_| truth == Truth::Signal);
                let real_faces = u16::from(truth == Truth::Signal && located != Some(false));
                Score { count: Some(count), located, false_faces: Some(count - real_faces) }
            }
        }
    }
}

/// Whether a mark is on none of the planted `faces`.
pub fn is_false_face(mark: &Mark, faces: &[Ellipse]) -> bool {
    !faces.iter().any(|face| face.contains(mark.centre()))
}

/// How many marks are false faces. A wide ellipse can find a face from beside it, and is then not a false one.
pub fn false_faces_among(marks: &[Mark], faces: &[Ellipse], located: bool) -> u16 {
    let beside = marks.iter().filter(|mark| is_false_face(mark, faces)).count();
    let most_possible = marks.len().saturating_sub(usize::from(located));
    beside.min(most_possible) as u16
}

/// Whether a mark finds the face that was planted in `region`.
fn finds(mark: &Mark, region: &Ellipse, features: &[Point]) -> bool {
    match mark {
        Mark::Point(point) => region.contains(*point),
        Mark::Ellipse(drawn) if drawn.area() > MAX_AREA_RATIO * region.area() => false,
        Mark::Ellipse(drawn) if features.is_empty() => covers(drawn, region.spread(REGION_SAMPLES)),
        Mark::Ellipse(drawn) => covers(drawn, features.iter().copied()),
    }
}

fn covers(drawn: &Ellipse, points: impl Iterator<Item = Point>) -> bool {
    let mut inside = 0;
    let mut all = 0;
    for point in points {
        inside += u32::from(drawn.contains(point));
        all += 1;
    }
    f64::from(inside) > MIN_COVERAGE * f64::from(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FACE: Ellipse = Ellipse { cx: 100.0, cy: 100.0, rx: 30.0, ry: 40.0, theta: 0.0 };

    fn scaled(by: f64) -> Mark {
        Mark::Ellipse(Ellipse { rx: FACE.rx * by, ry: FACE.ry * by, ..FACE })
    }

    #[test]
    fn an_ellipse_must_cover_nine_tenths_and_stay_under_four_times_the_area() {
        assert_eq!([0.94, 0.96, 1.99, 2.01].map(|by| finds(&scaled(by), &FACE, &[])), [false, true, true, false]);
    }

    #[test]
    fn a_small_ellipse_is_enough_when_it_covers_the_features() {
        let features = [Point { x: 90.0, y: 95.0 }, Point { x: 110.0, y: 95.0 }, Point { x: 100.0, y: 115.0 }];
        assert!(finds(&scaled(0.5), &FACE, &features));
        assert!(!finds(&scaled(0.2), &FACE, &features));
    }

    #[test]
    fn a_point_is_tested_against_the_turned_region() {
        let beside = Mark::Point(Point { x: 135.0, y: 100.0 });
        assert!(!finds(&beside, &FACE, &[]));
        assert!(finds(&beside, &Ellipse { theta: std::f64::consts::FRAC_PI_2, ..FACE }, &[]));
    }

    const ON_THE_FACE: Mark = Mark::Point(Point { x: 100.0, y: 100.0 });
    const ELSEWHERE: Mark = Mark::Point(Point { x: 5.0, y: 5.0 });

    /// The region of one with no face is a control's.
    fn item(truth: Truth) -> Item {
        let fields = serde_json::json!({ "id": "a", "file": "", "sha256": "", "truth": truth, "regions": [FACE] });
        serde_json::from_value(fields).unwrap()
    }

    fn yes(truth: Truth, marks: &[Mark]) -> Score {
        Score::of_marks(&item(truth), &[], Response::Yes, marks)
    }

    #[test]
    fn a_yes_in_the_wrong_place_is_its_own_outcome_and_a_time_out_has_none() {
        let outcome = |marks| Outcome::of(Truth::Signal, Response::Yes, yes(Truth::Signal, marks).located);
        assert_eq!(outcome(&[ELSEWHERE]), Some(Outcome::Mislocated));
        assert_eq!(outcome(&[]), Some(Outcome::Hit));
        assert_eq!(Outcome::of(Truth::Noise, Response::Timeout, None), None);
    }

    #[test]
    fn every_false_face_is_counted_alike_from_marks_and_from_a_score_sheet() {
        let cases: [(Truth, &[Mark], u16); 4] = [
            (Truth::Noise, &[ON_THE_FACE, ELSEWHERE], 2),
            (Truth::Signal, &[ON_THE_FACE, ELSEWHERE], 1),
            (Truth::Signal, &[ELSEWHERE], 1),
            (Truth::Signal, &[ON_THE_FACE], 0),
        ];
        for (truth, marks, false_faces) in cases {
            let on_paper =
                Score::of_count(truth, Response::Yes, marks.len() as u16, Some(marks.contains(&ON_THE_FACE)));
            assert_eq!(yes(truth, marks), on_paper);
            assert_eq!(on_paper.false_faces, Some(false_faces));
        }
    }

    #[test]
    fn a_second_tap_on_the_real_face_is_no_false_face_and_a_control_has_no_place() {
        assert_eq!(yes(Truth::Signal, &[ON_THE_FACE, ON_THE_FACE]).false_faces, Some(0));
        assert_eq!(yes(Truth::Noise, &[ON_THE_FACE]).located, None);
    }
}
