//! Scores one answer (Endo, sections 5.2.3 and 6.3).
//!
//! The thesis asks for an ellipse that covers over 90% of the face without saying of what; here it is the feature mask,
//! or the region where there is no mask. The limit on an ellipse's size and the `mislocated` outcome are ours.

use crate::geometry::{Ellipse, Mark, Point};
use crate::manifest::Truth;
use serde::{Deserialize, Serialize};

const MIN_COVERAGE: f64 = 0.9;
/// Without it, circling the whole picture would find every face.
const MAX_AREA_RATIO: f64 = 4.0;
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

/// Whether a mark finds the face in `region`. `features` are the pixels of the item's mask; empty where it has none.
pub fn finds(mark: &Mark, region: &Ellipse, features: &[Point]) -> bool {
    match mark {
        Mark::Point(point) => region.contains(*point),
        Mark::Ellipse(drawn) if drawn.area() > MAX_AREA_RATIO * region.area() => false,
        Mark::Ellipse(drawn) if features.is_empty() => covers(drawn, region.spread(REGION_SAMPLES)),
        Mark::Ellipse(drawn) => covers(drawn, features.iter().copied()),
    }
}

fn covers(drawn: &Ellipse, points: impl Iterator<Item = Point>) -> bool {
    let (inside, all) = points.fold((0, 0), |(inside, all), p| (inside + u32::from(drawn.contains(p)), all + 1));
    f64::from(inside) > MIN_COVERAGE * f64::from(all)
}

/// Whether any mark finds any planted face; `None` when there is no mark or no region to assess.
pub fn located(marks: &[Mark], regions: &[Ellipse], features: &[Point]) -> Option<bool> {
    let assessed = !marks.is_empty() && !regions.is_empty();
    assessed.then(|| marks.iter().any(|mark| regions.iter().any(|region| finds(mark, region, features))))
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

    #[test]
    fn a_yes_in_the_wrong_place_is_its_own_outcome_and_a_time_out_has_none() {
        let elsewhere = located(&[Mark::Point(Point { x: 5.0, y: 5.0 })], &[FACE], &[]);
        assert_eq!(Outcome::of(Truth::Signal, Response::Yes, elsewhere), Some(Outcome::Mislocated));
        assert_eq!(Outcome::of(Truth::Signal, Response::Yes, located(&[], &[FACE], &[])), Some(Outcome::Hit));
        assert_eq!(Outcome::of(Truth::Noise, Response::Timeout, None), None);
    }
}
