//! The numbers that describe a set of one participant's answers.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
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
    /// The area under the ROC curve.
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

    /// As in settings, tables and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Measure::Hits => "hits",
            Measure::FalseAlarms => "false_alarms",
            Measure::FalseFaces => "false_faces",
            Measure::HitRate => "hit_rate",
            Measure::DetectionRate => "detection_rate",
            Measure::FalseAlarmRate => "false_alarm_rate",
            Measure::DPrime => "d_prime",
            Measure::Criterion => "criterion",
            Measure::Auc => "auc",
            Measure::Rating => "rating",
            Measure::Intensity => "intensity",
            Measure::Time => "median_rt_ms",
        }
    }

    /// As in a sentence.
    pub fn label(self) -> &'static str {
        match self {
            Measure::Hits => "hits",
            Measure::FalseAlarms => "false alarms",
            Measure::FalseFaces => "false faces",
            Measure::HitRate => "hit rate",
            Measure::DetectionRate => "detection rate",
            Measure::FalseAlarmRate => "false-alarm rate",
            Measure::DPrime => "d′",
            Measure::Criterion => "criterion",
            Measure::Auc => "AUC",
            Measure::Rating => "rating",
            Measure::Intensity => "intensity",
            Measure::Time => "median time (ms)",
        }
    }

    /// The least and the most that it can be in any table.
    pub(super) fn limits(self) -> [f64; 2] {
        match self {
            Measure::HitRate | Measure::DetectionRate | Measure::FalseAlarmRate | Measure::Auc => [0.0, 1.0],
            Measure::Hits | Measure::FalseAlarms | Measure::FalseFaces | Measure::Time => [0.0, f64::INFINITY],
            Measure::Intensity => [1.0, 99.0],
            Measure::DPrime | Measure::Criterion | Measure::Rating => [f64::NEG_INFINITY, f64::INFINITY],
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

impl<'de> Deserialize<'de> for Measure {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Measure, D::Error> {
        let name = String::deserialize(input)?;
        name.parse().map_err(|choices| serde::de::Error::custom(format!("there is no measure `{name}`; {choices}")))
    }
}
