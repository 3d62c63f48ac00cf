//! What the fitted methods must beat: counting errors, and the paper's two distances (section 4.2).

use super::accuracy::mean;
use crate::cohort::data::{Cohort, Split};
use crate::cohort::embedding::nearness;

/// Hamming distance takes larger counts of faces as equal to this one.
const MAX_FACES: u8 = 4;

/// The mean over the items answered.
fn rate(values: &[f32], items: &[usize]) -> Option<f64> {
    let answered = items.iter().map(|&item| values[item]).filter(|value| !value.is_nan());
    let (sum, count) = answered.fold((0.0, 0.0), |(sum, count), value| (sum + f64::from(value), count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The error rate, pointing toward whichever group erred more among the training people.
pub struct ErrorCount<'a> {
    split: &'a Split<'a>,
    direction: f64,
    usual: f64,
}

impl<'a> ErrorCount<'a> {
    pub fn new(split: &'a Split<'a>) -> ErrorCount<'a> {
        let (train, errors) = (&split.train, &split.train.cohort.errors[0].1);
        let [others, positive] = [false, true].map(|group| {
            let people = train.people.iter().filter(|&&person| train.cohort.is_positive[person] == group);
            mean(people.filter_map(|&person| rate(&errors[person], &train.items)))
        });
        ErrorCount { split, direction: if positive < others { -1.0 } else { 1.0 }, usual: (positive + others) / 2.0 }
    }

    pub fn scores(&self, items: &[usize]) -> Vec<f64> {
        let errors = &self.split.train.cohort.errors[0].1;
        let score = |&person: &usize| self.direction * rate(&errors[person], items).unwrap_or(self.usual);
        self.split.held_out.iter().map(score).collect()
    }
}

/// For each count of faces, person and item: the share of the person's replicates that reported that many.
pub struct Reports(Vec<Vec<Vec<f32>>>);

impl Reports {
    pub fn new(cohort: &Cohort) -> Reports {
        let answers = &cohort.answers;
        let all = (0..cohort.sheets()).flat_map(|sheet| answers.sheet(sheet)).flatten();
        let most = all.map(|answer| answer.faces).max().unwrap_or(0).min(MAX_FACES);
        let shares = |faces| {
            let shares = |person| answers.profile(person, |_, answer| f32::from(answer.faces.min(most) == faces));
            answers.people.iter().map(shares).collect()
        };
        Reports((0..=most).map(shares).collect())
    }

    /// How much nearer each held-out person is to the positive group, by the number of pictures with a detection.
    pub fn by_detections(&self, Split { train, held_out }: &Split) -> Vec<f64> {
        let place = |&person: &usize| [rate(&self.0[0][person], &train.items).unwrap_or(0.5), 0.0];
        let references: Vec<_> = train.people.iter().map(place).zip(train.labels()).collect();
        held_out.iter().map(|person| nearness(place(person), references.iter().copied())).collect()
    }

    /// The same by Hamming distance. The mean distance to a group needs only the group's shares, and no pairs.
    pub fn by_hamming(&self, Split { train, held_out }: &Split) -> Vec<f64> {
        let mut scores = vec![0.0; held_out.len()];
        for shares in &self.0 {
            let mut sums = [(); 2].map(|()| vec![(0.0, 0.0); train.cohort.items()]);
            for (&person, positive) in train.people.iter().zip(train.labels()) {
                let answered =
                    sums[usize::from(positive)].iter_mut().zip(&shares[person]).filter(|(_, share)| !share.is_nan());
                answered.for_each(|(sum, share)| *sum = (sum.0 + share, sum.1 + 1.0));
            }
            let lead: Vec<f32> = sums[0]
                .iter()
                .zip(&sums[1])
                .map(|(others, positive)| positive.0 / positive.1 - others.0 / others.1)
                .collect();
            for (score, &person) in scores.iter_mut().zip(held_out) {
                let agreement: Vec<f32> = shares[person].iter().zip(&lead).map(|(share, lead)| share * lead).collect();
                *score += rate(&agreement, &train.items).unwrap_or(0.0);
            }
        }
        scores
    }
}
