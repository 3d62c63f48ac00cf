//! How well predictions agree with people, beside how well people agree with each other.

use crate::average::RunningMean;
use crate::correlation::{spearman, spearman_interval};
use crate::estimate::mean;
use pareido_core::scoring::Response;
use pareido_core::table::TrialTable;
use serde::Serialize;
use std::collections::BTreeMap;

/// With fewer pictures in common, one person's correlation with the others is mostly chance.
const MIN_PICTURES_OF_A_RATER: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AnswerKind {
    /// 1 for a yes, and 0 for a no.
    Seen,
    /// A rating that goes with a no is left out, since it may be of confidence.
    Rating,
}

/// Each correlation is Spearman's, over pictures. It is `None` if there are too few, or one side does not vary.
#[derive(Clone, Debug, Serialize)]
pub struct Agreement {
    pub measure: AnswerKind,
    pub pictures: usize,
    pub raters: usize,
    /// Of the prediction with everyone's mean.
    pub spearman: Option<f64>,
    /// Its 95% interval.
    pub interval: Option<[f64; 2]>,
    /// Of one person with the mean of all the others, averaged over people.
    pub between_raters: Option<f64>,
    /// The lowest and the highest answer. A code for a missing answer shows here.
    pub range: [f64; 2],
    /// How many ratings were left out for going with a no.
    pub left_out: usize,
    #[serde(skip)]
    pub rated: Vec<RatedPicture>,
}

#[derive(Clone, Copy, Debug)]
pub struct RatedPicture {
    /// Among the predictions.
    pub index: usize,
    pub prediction: f64,
    /// Over raters.
    pub mean: f64,
}

/// One for each kind of answer that the table has. `picture_of_item` gives, for each of the table's items in the order
/// of their codes, its index in `predictions` if it has one.
pub fn agreements(table: &TrialTable, picture_of_item: &[Option<usize>], predictions: &[f64]) -> Vec<Agreement> {
    let mut agreements = Vec::new();
    for measure in [AnswerKind::Seen, AnswerKind::Rating] {
        let answers = Answers::of(table, picture_of_item, measure);
        if !answers.by_rater.is_empty() {
            agreements.push(answers.agreement(measure, predictions));
        }
    }
    agreements
}

struct Answers {
    /// By the rater's code, and then by picture. Someone who saw a picture twice counts once, with their mean.
    by_rater: BTreeMap<u32, BTreeMap<usize, RunningMean>>,
    /// Over raters.
    by_picture: BTreeMap<usize, RunningMean>,
    left_out: usize,
}

impl Answers {
    fn of(table: &TrialTable, picture_of_item: &[Option<usize>], measure: AnswerKind) -> Answers {
        let mut by_rater: BTreeMap<u32, BTreeMap<usize, RunningMean>> = BTreeMap::new();
        let mut left_out = 0;
        for (row, (&rater, &item)) in table.participant.codes().iter().zip(table.item.codes()).enumerate() {
            let response = table.response[row];
            let value = match measure {
                AnswerKind::Seen => response.is_answered().then_some(f64::from(response == Response::Yes)),
                AnswerKind::Rating => table.rating[row],
            };
            let (Some(picture), Some(value)) = (picture_of_item[item as usize], value) else { continue };
            if measure == AnswerKind::Rating && response == Response::No {
                left_out += 1;
            } else {
                by_rater.entry(rater).or_default().entry(picture).or_default().add(value);
            }
        }

        let mut by_picture: BTreeMap<usize, RunningMean> = BTreeMap::new();
        for (&picture, own) in by_rater.values().flatten() {
            by_picture.entry(picture).or_default().add(own.mean());
        }
        Answers { by_rater, by_picture, left_out }
    }

    fn agreement(&self, measure: AnswerKind, predictions: &[f64]) -> Agreement {
        let mut rated = Vec::new();
        for (&index, everyone) in &self.by_picture {
            rated.push(RatedPicture { index, prediction: predictions[index], mean: everyone.mean() });
        }
        let pairs: Vec<(f64, f64)> = rated.iter().map(|picture| (picture.prediction, picture.mean)).collect();
        let correlation = spearman(&pairs).ok();
        let answers = self.by_rater.values().flat_map(BTreeMap::values).map(|own| own.mean());
        let of_each_rater: Vec<f64> = self.by_rater.values().filter_map(|own| self.with_the_others(own)).collect();
        Agreement {
            measure,
            pictures: rated.len(),
            raters: self.by_rater.len(),
            spearman: correlation.map(|correlation| correlation.r),
            interval: correlation.and_then(spearman_interval),
            between_raters: mean(&of_each_rater),
            range: [answers.clone().fold(f64::INFINITY, f64::min), answers.fold(f64::NEG_INFINITY, f64::max)],
            left_out: self.left_out,
            rated,
        }
    }

    fn with_the_others(&self, own: &BTreeMap<usize, RunningMean>) -> Option<f64> {
        let mut pairs = Vec::new();
        for (picture, own) in own {
            let everyone = self.by_picture[picture];
            let others = RunningMean { sum: everyone.sum - own.mean(), count: everyone.count - 1.0 };
            if let Some(others) = others.checked_mean() {
                pairs.push((own.mean(), others));
            }
        }
        let correlation = spearman(&pairs).ok().filter(|correlation| correlation.n >= MIN_PICTURES_OF_A_RATER)?;
        Some(correlation.r)
    }
}
