//! The ROC curve of rated answers.
//!
//! Answers are ranked by how much they say "face": from a firm yes down to a weak one, and then from a weak no to a
//! firm one. A criterion is moved along that order, and each place gives the shares of noise trials and of signal
//! trials that come before it.

use pareido_core::scoring::Outcome;
use serde::Serialize;

/// It is serialised as `[false-alarm rate, hit rate]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(into = "[f64; 2]")]
pub struct RocPoint {
    pub false_alarm_rate: f64,
    pub hit_rate: f64,
}

impl From<RocPoint> for [f64; 2] {
    fn from(point: RocPoint) -> [f64; 2] {
        [point.false_alarm_rate, point.hit_rate]
    }
}

/// By the trapezoid rule, `Σ (Fᵢ₊₁ − Fᵢ)(Hᵢ + Hᵢ₊₁) / 2`, under which ties count half. `None` for no curve.
pub fn area_under(roc: &[RocPoint]) -> Option<f64> {
    if roc.is_empty() {
        return None;
    }
    let mut area = 0.0;
    for (left, right) in roc.iter().zip(&roc[1..]) {
        area += (right.false_alarm_rate - left.false_alarm_rate) * (left.hit_rate + right.hit_rate) / 2.0;
    }
    Some(area)
}

/// A participant's answers, each as a sort key. Among the yeses, and among the noes, a lower key is more like a face.
pub struct RankedAnswers {
    yeses: SortKeys,
    noes: SortKeys,
}

struct SortKeys {
    signal: Vec<f64>,
    noise: Vec<f64>,
}

/// How many trials of each truth come before a criterion.
#[derive(Clone, Copy, Default)]
struct Passed {
    noises: usize,
    signals: usize,
}

impl RankedAnswers {
    pub fn with_capacity(answers: usize) -> RankedAnswers {
        let no_keys = || SortKeys { signal: Vec::with_capacity(answers), noise: Vec::with_capacity(answers) };
        RankedAnswers { yeses: no_keys(), noes: no_keys() }
    }

    /// `outcome` is one of the four classical ones. An answer with no rating comes last among the yeses or the noes.
    #[inline]
    pub fn add(&mut self, outcome: Outcome, rating: Option<f64>) {
        let is_yes = matches!(outcome, Outcome::Hit | Outcome::FalseAlarm);
        let is_signal = matches!(outcome, Outcome::Hit | Outcome::Miss);
        let key = rating.map_or(f64::MAX, |rating| if is_yes { -rating } else { rating });
        let of_answer = if is_yes { &mut self.yeses } else { &mut self.noes };
        let of_truth = if is_signal { &mut of_answer.signal } else { &mut of_answer.noise };
        of_truth.push(key);
    }

    /// The curve's corners. It is empty unless there are answers of both truths.
    pub fn roc(self) -> Vec<RocPoint> {
        let noises = self.yeses.noise.len() + self.noes.noise.len();
        let signals = self.yeses.signal.len() + self.noes.signal.len();
        if noises == 0 || signals == 0 {
            return Vec::new();
        }

        let mut corners = vec![Passed::default()];
        self.yeses.trace(&mut corners);
        self.noes.trace(&mut corners);
        let as_rates = |corner: Passed| RocPoint {
            false_alarm_rate: corner.noises as f64 / noises as f64,
            hit_rate: corner.signals as f64 / signals as f64,
        };
        corners.into_iter().map(as_rates).collect()
    }
}

impl SortKeys {
    /// Carries the curve on from its last corner, past each distinct key in ascending order.
    fn trace(mut self, corners: &mut Vec<Passed>) {
        self.noise.sort_unstable_by(f64::total_cmp);
        self.signal.sort_unstable_by(f64::total_cmp);
        let mut noise_ahead = self.noise.as_slice();
        let mut signal_ahead = self.signal.as_slice();
        let mut passed = corners.last().copied().unwrap_or_default();
        while let Some(key) = lowest_key(noise_ahead, signal_ahead) {
            passed.noises += pass_key(&mut noise_ahead, key);
            passed.signals += pass_key(&mut signal_ahead, key);
            // A point on a vertical or horizontal stretch is no corner.
            if let [.., before_last, _] = corners[..]
                && (before_last.noises == passed.noises || before_last.signals == passed.signals)
            {
                corners.pop();
            }
            corners.push(passed);
        }
    }
}

/// Of two ascending lists.
fn lowest_key(first: &[f64], second: &[f64]) -> Option<f64> {
    match (first.first(), second.first()) {
        (Some(a), Some(b)) => Some(a.min(*b)),
        (Some(only), None) | (None, Some(only)) => Some(*only),
        (None, None) => None,
    }
}

/// Drops the leading keys that equal `key`, and says how many there were.
fn pass_key(keys: &mut &[f64], key: f64) -> usize {
    let tied = keys.iter().take_while(|&&other| other == key).count();
    *keys = &keys[tied..];
    tied
}
