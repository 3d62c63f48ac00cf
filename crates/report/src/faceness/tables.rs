//! The rows and sentences that the gallery and the terminal both show.

use crate::page::decimal;
use pareido_analysis::predictions::{Agreement, AnswerKind, LevelPrediction};

pub const POWER_HEAD: [&str; 5] = ["Kind of picture", "Power", "Pictures", "Mean prediction", "Above threshold"];
pub const AGREEMENT_HEAD: [&str; 7] =
    ["Measure", "Answers", "Pictures", "Raters", "ρ of the prediction", "95% interval", "ρ of one rater"];
pub const AGREEMENT_NOTE: &str = "ρ is Spearman's correlation over pictures: of the prediction with the mean of all \
    the raters, and of one rater with the mean of the others, averaged over raters. A dash means too few answers, or \
    answers that do not vary.";

pub fn score(faceness: f64) -> String {
    decimal(faceness, 3)
}

pub fn power_row(level: &LevelPrediction) -> Vec<String> {
    vec![
        level.role.clone(),
        level.power.map_or("–".into(), |power| power.to_string()),
        level.pictures.to_string(),
        score(level.mean),
        level.seen.to_string(),
    ]
}

pub fn measure_name(agreement: &Agreement) -> &'static str {
    match agreement.measure {
        AnswerKind::Seen => "Share of yes",
        AnswerKind::Rating if agreement.left_out > 0 => "Mean rating of a yes",
        AnswerKind::Rating => "Mean rating",
    }
}

pub fn agreement_row(agreement: &Agreement) -> Vec<String> {
    let interval = agreement.interval.map(|ends| ends.map(|end| decimal(end, 2)).join(" to "));
    vec![
        measure_name(agreement).into(),
        agreement.range.map(|end| ((end * 100.0).round() / 100.0).to_string()).join(" to "),
        agreement.pictures.to_string(),
        agreement.raters.to_string(),
        decimal(agreement.spearman, 2),
        interval.unwrap_or("–".into()),
        decimal(agreement.between_raters, 2),
    ]
}

pub fn accidental_faces(count: usize, threshold: f64) -> String {
    let threshold = threshold as f32;
    let subject = match count {
        0 => "No blank, lure or control is".into(),
        1 => "1 blank, lure or control is".into(),
        _ => format!("{count} blanks, lures or controls are"),
    };
    format!("{subject} predicted to show a face, with a score above {threshold}.")
}
