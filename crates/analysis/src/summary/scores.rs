//! Scores some of one person's rows: all of them, or those of one level or one visit.

use super::Measure;
use super::people::{People, Person};
use crate::detection::Counts;
use crate::estimate::{Defined, Estimate, quantile};
use pareido_core::manifest::Truth;
use pareido_core::scoring::{Outcome, Response};
use serde::ser::{Serialize, SerializeMap, Serializer};

const NO_SIGNAL: &str = "no signal trial was answered";
const NO_NOISE: &str = "no noise trial was answered";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    pub counts: Counts,
    pub false_faces: f64,
    pub timeouts: f64,
    pub skipped: f64,
    /// Whether a picture with a face was answered. Under the thesis's rule the counts do not show it.
    saw_signal: bool,
    auc: Option<f64>,
    rating: Option<f64>,
    intensity: Option<f64>,
    /// Medians: of all answers, of yeses and of noes.
    times_ms: [Option<f64>; 3],
}

impl Scores {
    /// The outcomes alone, with no ratings or times.
    pub(super) fn counted(people: &People, person: &Person, rows: &[u32]) -> Scores {
        let table = people.table;
        // Whole counts first, so that averaging over replicates rounds only once.
        let mut outcomes = [0u32; 5];
        let mut responses = [0u32; 4];
        let mut false_faces = 0;
        for row in rows.iter().map(|&row| row as usize) {
            responses[table.response[row] as usize] += 1;
            false_faces += u32::from(table.false_faces_in(row));
            if let Some(outcome) = table.outcome(row) {
                outcomes[outcome as usize] += 1;
            }
        }
        let averaged = |count: u32| f64::from(count) / person.replicates as f64;
        let mut scores = Scores {
            false_faces: averaged(false_faces),
            timeouts: averaged(responses[Response::Timeout as usize]),
            skipped: averaged(responses[Response::Skipped as usize]),
            saw_signal: [Outcome::Hit, Outcome::Miss, Outcome::Mislocated]
                .iter()
                .any(|&one| outcomes[one as usize] > 0),
            ..Scores::default()
        };
        for outcome in
            [Outcome::Hit, Outcome::Miss, Outcome::Mislocated, Outcome::FalseAlarm, Outcome::CorrectRejection]
        {
            scores.counts.add(outcome, people.scoring, averaged(outcomes[outcome as usize]));
        }
        scores
    }

    pub(super) fn with_roc(people: &People, person: &Person, rows: &[u32]) -> (Scores, Vec<[f64; 2]>) {
        let table = people.table;
        let mut evidence = Evidence { keys: [(); 2].map(|()| [(); 2].map(|()| Vec::with_capacity(rows.len()))) };
        let mut times = [(); 2].map(|()| Vec::with_capacity(rows.len()));
        let (mut rating_sum, mut rated_hits) = (0.0, 0.0);
        for &row in rows {
            let row = row as usize;
            let Some(outcome) = table.outcome(row) else { continue };
            let rating = table.rating[row];
            evidence.add(people.scoring.as_yes_or_no(outcome), rating);
            times[usize::from(table.response[row] == Response::No)].extend(table.time_ms(row));
            if let (Outcome::Hit, Some(rating)) = (people.scoring.apply(outcome), rating) {
                (rating_sum, rated_hits) = (rating_sum + rating, rated_hits + 1.0);
            }
        }
        let rating = (rated_hits > 0.0).then(|| rating_sum / rated_hits);
        let (roc, [mut yes, mut no]) = (evidence.roc(), times);
        let (of_yes, of_no) = (quantile(&mut yes, 0.5), quantile(&mut no, 0.5));
        yes.append(&mut no);
        let area = |pair: &[[f64; 2]]| (pair[1][0] - pair[0][0]) * (pair[0][1] + pair[1][1]) / 2.0;
        let scores = Scores {
            auc: (!roc.is_empty()).then(|| roc.windows(2).map(area).sum()),
            intensity: rating.and_then(|rating| person.intensity(rating)),
            times_ms: [quantile(&mut yes, 0.5), of_yes, of_no],
            rating,
            ..Scores::counted(people, person, rows)
        };
        (scores, roc)
    }

    /// Every count, by its name in JSON and tables.
    pub fn tallies(&self) -> [(&'static str, f64); 8] {
        let counts = &self.counts;
        [
            ("hits", counts.hits),
            ("misses", counts.misses),
            ("mislocated", counts.mislocated),
            ("false_alarms", counts.false_alarms),
            ("correct_rejections", counts.correct_rejections),
            ("timeouts", self.timeouts),
            ("skipped", self.skipped),
            ("false_faces", self.false_faces),
        ]
    }

    pub fn get(&self, measure: Measure) -> Defined<f64> {
        let counts = &self.counts;
        let one_sided = if counts.signals() > 0.0 { NO_NOISE } else { NO_SIGNAL };
        let value = |estimate: Option<Estimate>| estimate.map(|estimate| estimate.value).ok_or(one_sided);
        let rating = self.rating.ok_or(if counts.hits > 0.0 { "no hit was rated" } else { "there was no hit" });
        match measure {
            Measure::Hits => self.saw_signal.then_some(counts.hits).ok_or(NO_SIGNAL),
            Measure::FalseAlarms => (counts.noises() > 0.0).then_some(counts.false_alarms).ok_or(NO_NOISE),
            Measure::FalseFaces => {
                (counts.signals() + counts.noises() > 0.0).then_some(self.false_faces).ok_or("nothing was answered")
            }
            Measure::HitRate => value(counts.hit_rate()),
            Measure::DetectionRate => value(counts.detection_rate()),
            Measure::FalseAlarmRate => value(counts.false_alarm_rate()).or(Err(NO_NOISE)),
            Measure::DPrime => value(counts.d_prime()),
            Measure::Criterion => value(counts.criterion()),
            Measure::Auc => self.auc.ok_or(one_sided),
            Measure::Rating => rating,
            Measure::Intensity => rating.and(self.intensity.ok_or("all of this person's ratings are equal")),
            Measure::Time => self.times_ms[0].ok_or("no answer was timed"),
        }
    }
}

/// Answers in the order of an ROC curve: from a firm yes down to a weak one, then from a weak no to a firm one.
struct Evidence {
    /// For yeses and then noes, and for each truth: lower keys are more like a face.
    keys: [[Vec<f64>; 2]; 2],
}

impl Evidence {
    /// An answer with no rating is the least like a face among the yeses, or among the noes.
    fn add(&mut self, outcome: Outcome, rating: Option<f64>) {
        let is_no = !matches!(outcome, Outcome::Hit | Outcome::FalseAlarm);
        let truth = if matches!(outcome, Outcome::Hit | Outcome::Miss) { Truth::Signal } else { Truth::Noise };
        let key = rating.map_or(f64::MAX, |rating| if is_no { rating } else { -rating });
        self.keys[usize::from(is_no)][truth as usize].push(key);
    }

    /// Empty unless there are answers of both truths.
    fn roc(mut self) -> Vec<[f64; 2]> {
        let total = |truth: Truth| self.keys.iter().map(|side| side[truth as usize].len()).sum::<usize>();
        let totals = [total(Truth::Noise), total(Truth::Signal)];
        if totals.contains(&0) {
            return Vec::new();
        }
        self.keys.iter_mut().flatten().for_each(|keys| keys.sort_unstable_by(f64::total_cmp));
        let (mut corners, mut at) = (vec![[0, 0]], [0, 0]);
        for side in &self.keys {
            let mut rest = [Truth::Noise, Truth::Signal].map(|truth| &side[truth as usize][..]);
            while let Some(key) = rest.iter().filter_map(|keys| keys.first().copied()).reduce(f64::min) {
                for axis in 0..2 {
                    let tied = rest[axis].iter().take_while(|&&other| other == key).count();
                    (rest[axis], at[axis]) = (&rest[axis][tied..], at[axis] + tied);
                }
                if matches!(corners[..], [.., before, _] if before[0] == at[0] || before[1] == at[1]) {
                    corners.pop();
                }
                corners.push(at);
            }
        }
        corners.iter().map(|corner| [0, 1].map(|axis| corner[axis] as f64 / totals[axis] as f64)).collect()
    }
}

/// Written as a whole number where it is one.
struct Count(f64);

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 { out.serialize_u64(self.0 as u64) } else { out.serialize_f64(self.0) }
    }
}

/// What is undefined is `null`, and has its reason in `undefined`.
impl Serialize for Scores {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (mut map, counts) = (out.serialize_map(None)?, &self.counts);
        for (name, count) in self.tallies() {
            map.serialize_entry(name, &Count(count))?;
        }
        let uncorrected = counts.uncorrected_d_prime().ok_or("a rate is 0 or 1");
        let uncorrected = ("d_prime_uncorrected", self.get(Measure::DPrime).and(uncorrected));
        let mut undefined = Vec::new();
        for (name, value) in Measure::derived().map(|measure| (measure.name(), self.get(measure))).chain([uncorrected])
        {
            map.serialize_entry(name, &value.ok())?;
            undefined.extend(value.err().map(|reason| (name, reason)));
        }
        for (name, estimate) in [("d_prime_interval", counts.d_prime()), ("criterion_interval", counts.criterion())] {
            map.serialize_entry(name, &estimate.map(|estimate| [estimate.low, estimate.high]))?;
        }
        map.serialize_entry("median_rt_yes_ms", &self.times_ms[1])?;
        map.serialize_entry("median_rt_no_ms", &self.times_ms[2])?;
        map.serialize_entry("undefined", &Pairs(&undefined))?;
        map.end()
    }
}

/// Written as an object.
struct Pairs<'a>(&'a [(&'a str, &'a str)]);

impl Serialize for Pairs<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().copied())
    }
}
