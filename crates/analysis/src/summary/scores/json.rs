//! How scores are serialised: one flat object, in which what is undefined is `null` and has its reason in `undefined`.

use super::measures::Scores;
use crate::estimate::{Defined, Estimate};
use crate::summary::measure::Measure;
use serde::ser::{Serialize, SerializeMap, Serializer};

impl Serialize for Scores {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        for (name, count) in self.tallies() {
            map.serialize_entry(name, &WholeIfPossible(count))?;
        }

        let derived = Measure::derived().map(|measure| (measure.name(), self.get(measure)));
        let uncorrected = ("d_prime_uncorrected", uncorrected_d_prime(self));
        let mut reasons = Vec::new();
        for (name, value) in derived.chain([uncorrected]) {
            map.serialize_entry(name, &value.ok())?;
            if let Err(reason) = value {
                reasons.push((name, reason));
            }
        }

        map.serialize_entry("d_prime_interval", &self.counts.d_prime().map(Estimate::interval))?;
        map.serialize_entry("criterion_interval", &self.counts.criterion().map(Estimate::interval))?;
        map.serialize_entry("median_rt_yes_ms", &self.median_times.yes)?;
        map.serialize_entry("median_rt_no_ms", &self.median_times.no)?;
        map.serialize_entry("undefined", &AsObject(&reasons))?;
        map.end()
    }
}

/// Where the corrected d′ is undefined too, it is for the same reason.
fn uncorrected_d_prime(scores: &Scores) -> Defined<f64> {
    scores.get(Measure::DPrime)?;
    scores.counts.uncorrected_d_prime().ok_or("a rate is 0 or 1")
}

/// A count, written as a whole number where it is one.
struct WholeIfPossible(f64);

impl Serialize for WholeIfPossible {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let WholeIfPossible(count) = *self;
        if count.fract() == 0.0 { out.serialize_u64(count as u64) } else { out.serialize_f64(count) }
    }
}

/// Keys and their values, written as an object.
struct AsObject<'a>(&'a [(&'a str, &'a str)]);

impl Serialize for AsObject<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().copied())
    }
}
