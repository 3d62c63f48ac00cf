//! What is usual among a model's reference people, so that someone who resembles none of them is noticed.
//!
//! A person is unusual if their answers are less likely, under either group's error rates, than those of 99% of the
//! references; or if they lie farther from their nearest reference on the map than 99% of the references do.

use super::embedding::{centre, distance};
use pareido_core::manifest::Truth;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const USUAL_SHARE: f64 = 0.99;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Norms {
    /// For each item, the error rate of the others and of the positive group.
    pub error_rates: Vec<[f64; 2]>,
    /// For 1, 2, 3… answers, the greatest usual surprise per answer.
    pub surprise_limits: Vec<f64>,
    /// What each coordinate of the default method's map is divided by.
    pub map_scale: [f64; 2],
    /// The greatest usual distance to the nearest reference.
    pub reach: f64,
}

impl Norms {
    /// From each reference's plain errors on the model's items.
    pub fn of(errors: &[Vec<f32>], positive: &[bool]) -> Norms {
        // Errors and answers, starting from Jeffreys's half of each.
        let mut tallies = vec![[(0.5, 1.0); 2]; errors[0].len()];
        for (errors, &positive) in errors.iter().zip(positive) {
            for (tally, &error) in tallies.iter_mut().zip(errors).filter(|(_, error)| !error.is_nan()) {
                let tally = &mut tally[usize::from(positive)];
                *tally = (tally.0 + f64::from(error), tally.1 + 1.0);
            }
        }
        let mut by_length = vec![Vec::new(); tallies.len()];
        for (errors, &positive) in errors.iter().zip(positive) {
            let without_them = tallies.iter().zip(errors).map(|(tally, &error)| {
                [false, true].map(|group| {
                    let ((wrong, answers), own) = (tally[usize::from(group)], f64::from(group == positive));
                    (wrong - own * f64::from(error)) / (answers - own)
                })
            });
            by_length.iter_mut().zip(surprises(errors, without_them)).for_each(|(all, own)| all.push(own));
        }
        Norms {
            error_rates: tallies.iter().map(|tally| tally.map(|(wrong, answers)| wrong / answers)).collect(),
            surprise_limits: by_length.into_iter().map_while(usual_limit).collect(),
            map_scale: [1.0; 2],
            reach: 0.0,
        }
    }

    pub fn is_surprising(&self, errors: &[f32]) -> bool {
        let Some((before, surprise)) = surprises(errors, self.error_rates.iter().copied()).enumerate().last() else {
            return false;
        };
        self.surprise_limits.get(before).or(self.surprise_limits.last()).is_some_and(|limit| surprise > limit + 1e-9)
    }

    /// How many more faces a person saw than is usual, whether there or not.
    pub fn readiness(&self, errors: &[f32], truths: &[Truth]) -> f64 {
        let items = errors.iter().zip(&self.error_rates).zip(truths).filter(|((error, _), _)| !error.is_nan());
        let seen = items.map(|((&error, rates), &truth)| {
            (f64::from(error) - (rates[0] + rates[1]) / 2.0) * if truth == Truth::Noise { 1.0 } else { -1.0 }
        });
        seen.sum()
    }

    pub fn scale_map_to(&mut self, places: &[[f64; 2]]) {
        self.map_scale = spread(places).map(|spread| if spread > 1e-12 { spread } else { 1.0 });
    }

    pub fn on_map(&self, place: [f64; 2]) -> [f64; 2] {
        [place[0] / self.map_scale[0], place[1] / self.map_scale[1]]
    }

    /// Many people give the same answers and so share a place; the reach is therefore at least the map's spread.
    pub fn set_reach(&mut self, places: &[[f64; 2]]) {
        let nearest = places.par_iter().enumerate().map(|(own, &place)| {
            let others = places[..own].iter().chain(&places[own + 1..]);
            others.map(|&other| distance(place, other)).fold(f64::MAX, f64::min)
        });
        self.reach = spread(places).into_iter().chain(usual_limit(nearest.collect())).fold(0.0, f64::max);
    }
}

/// After each answer, the mean negative log likelihood so far under the group that suits it better.
fn surprises(errors: &[f32], rates: impl Iterator<Item = [f64; 2]>) -> impl Iterator<Item = f64> {
    let answered = errors.iter().zip(rates).filter(|(error, _)| !error.is_nan());
    answered.zip(1..).scan([0.0; 2], |sums, ((&error, rates), count)| {
        let error = f64::from(error);
        *sums = [0, 1].map(|group| sums[group] - error * rates[group].ln() - (1.0 - error) * (1.0 - rates[group]).ln());
        Some(sums[0].min(sums[1]) / f64::from(count))
    })
}

fn usual_limit(mut values: Vec<f64>) -> Option<f64> {
    let rank = ((USUAL_SHARE * values.len() as f64).ceil() as usize).checked_sub(1)?;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// The standard deviation along each axis.
fn spread(places: &[[f64; 2]]) -> [f64; 2] {
    let mean = centre(places.iter().copied());
    centre(places.iter().map(|place| [0, 1].map(|axis| (place[axis] - mean[axis]).powi(2)))).map(f64::sqrt)
}
