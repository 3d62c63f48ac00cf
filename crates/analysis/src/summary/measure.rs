//! The numbers that describe a set of one person's answers.

use serde::{Serialize, Serializer};
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Hits,
    FalseAlarms,
    /// Every face reported where there was none, also beside a real one.
    FalseFaces,
    /// The share of faces that were found.
    HitRate,
    /// The share of pictures with a face that got a yes, wherever the person pointed.
    DetectionRate,
    FalseAlarmRate,
    DPrime,
    Criterion,
    Auc,
    /// The mean raw rating of hits.
    Rating,
    /// The same, after rescaling the person's ratings to 1-99 (Endo, Eq. 6.1).
    Intensity,
    /// The median response time.
    Time,
}

impl Measure {
    pub const ALL: [Measure; 12] = {
        use Measure::*;
        [
            Hits,
            FalseAlarms,
            FalseFaces,
            HitRate,
            DetectionRate,
            FalseAlarmRate,
            DPrime,
            Criterion,
            Auc,
            Rating,
            Intensity,
            Time,
        ]
    };
    /// What is compared between levels unless others are asked for.
    pub const THESIS: [Measure; 3] = [Measure::Hits, Measure::Rating, Measure::Intensity];

    /// All but the plain counts.
    pub fn derived() -> impl Iterator<Item = Measure> {
        let counts = [Measure::Hits, Measure::FalseAlarms, Measure::FalseFaces];
        Measure::ALL.into_iter().filter(move |measure| !counts.contains(measure))
    }

    /// As in options and JSON.
    pub fn name(self) -> &'static str {
        self.names().0
    }

    /// As in a sentence.
    pub fn label(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Measure::Hits => ("hits", "hits"),
            Measure::FalseAlarms => ("false_alarms", "false alarms"),
            Measure::FalseFaces => ("false_faces", "false faces"),
            Measure::HitRate => ("hit_rate", "hit rate"),
            Measure::DetectionRate => ("detection_rate", "detection rate"),
            Measure::FalseAlarmRate => ("false_alarm_rate", "false-alarm rate"),
            Measure::DPrime => ("d_prime", "d′"),
            Measure::Criterion => ("criterion", "criterion"),
            Measure::Auc => ("auc", "AUC"),
            Measure::Rating => ("rating", "rating"),
            Measure::Intensity => ("intensity", "intensity"),
            Measure::Time => ("median_rt_ms", "median time (ms)"),
        }
    }
}

impl FromStr for Measure {
    type Err = String;

    fn from_str(name: &str) -> Result<Measure, String> {
        let found = Measure::ALL.into_iter().find(|measure| measure.name() == name);
        found.ok_or_else(|| format!("choose from {}", Measure::ALL.map(Measure::name).join(", ")))
    }
}

impl Serialize for Measure {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name())
    }
}
