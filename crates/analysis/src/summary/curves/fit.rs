//! Counts how often the face was seen at each level, and fits the curves.

use super::bins::LevelBins;
use super::stimulus::{DialColumn, StimulusTrials};
use crate::calibration::{DialKind, PooledCurve};
use crate::detection::Scoring;
use crate::estimate::{Defined, or_reason};
use crate::psychometric::{CurveFit, LevelCounts, LevelScale, pool_counts};
use crate::summary::trials::TrialsByParticipant;
use pareido_core::scoring::Response;
use rayon::prelude::*;
use serde::Serialize;

const MAX_KINDS: usize = 24;

/// The curves of one dial for one kind of stimulus.
#[derive(Debug, Serialize)]
pub struct StimulusCurves<'a> {
    pub name: String,
    pub dial: DialKind,
    pub scale: LevelScale,
    /// Everyone's answers at each level.
    pub levels: Vec<LevelCounts>,
    #[serde(serialize_with = "or_reason")]
    pub pooled: Defined<PooledCurve>,
    /// The level at which half of the people see the face, if it is among those tested.
    pub seen_by_half: Option<f64>,
    pub seen_by_half_interval: Option<[f64; 2]>,
    pub participants: Vec<ParticipantCurve<'a>>,
}

#[derive(Debug, Serialize)]
pub struct ParticipantCurve<'a> {
    pub participant: &'a str,
    #[serde(flatten, serialize_with = "or_reason")]
    pub fit: Defined<CurveFit>,
    /// At each of everyone's levels.
    #[serde(skip)]
    pub counts: Vec<LevelCounts>,
}

pub struct CurveResults<'a> {
    /// In order of name.
    pub curves: Vec<StimulusCurves<'a>>,
    pub notes: Vec<String>,
}

pub fn fit_curves<'a>(trials: &TrialsByParticipant<'a>) -> CurveResults<'a> {
    let mut curves = Vec::new();
    let mut notes = Vec::new();
    let mut trials_off_scale = 0;
    for dial in DialKind::ALL {
        let Some(column) = DialColumn::of(trials.table, dial) else { continue };
        let stimuli = StimulusTrials::all(trials, &column);
        if stimuli.len() > MAX_KINDS {
            notes.push(format!(
                "There are over {MAX_KINDS} kinds of stimulus, so no curve was fitted; analyse fewer at a time."
            ));
            continue;
        }
        for mut stimulus in stimuli {
            stimulus.drop_controls(trials.table, &column);
            if dial.scale() == LevelScale::Log {
                let dropped = stimulus.drop_levels_up_to_zero(&column);
                // A lambda that is 0 throughout is not a dial, and needs no note.
                if !stimulus.rows.is_empty() {
                    trials_off_scale += dropped;
                }
            }
            if let Some(fitted) = fit_stimulus(trials, &column, &stimulus) {
                curves.push(fitted);
            }
        }
    }

    if trials_off_scale > 0 {
        notes.push(format!("Trials at a lambda of 0 or less, left out of its logarithmic curves: {trials_off_scale}."));
    }
    curves.sort_by(|a, b| a.name.cmp(&b.name));
    CurveResults { curves, notes }
}

/// `None` where the dial was not varied.
fn fit_stimulus<'a>(
    trials: &TrialsByParticipant<'a>,
    column: &DialColumn,
    stimulus: &StimulusTrials,
) -> Option<StimulusCurves<'a>> {
    let dial = column.dial;
    let bins = LevelBins::of(column, &stimulus.rows);
    let [lowest, .., highest] = bins.levels[..] else { return None };
    let limits = dial.limits([lowest, highest]);

    let codes = trials.table.participant.codes();
    let by_participant = stimulus.rows.par_chunk_by(|&a, &b| codes[a as usize] == codes[b as usize]);
    let participants: Vec<_> =
        by_participant.map(|rows| fit_participant(trials, column, &bins, rows, limits)).collect();

    let name = stimulus.name(trials.table);
    let counts: Vec<&[LevelCounts]> = participants.iter().map(|participant| participant.counts.as_slice()).collect();
    let pooled = PooledCurve::fit(&name, stimulus.generator(trials.table), dial, &counts);
    let mut seen_by_half = None;
    let mut seen_by_half_interval = None;
    if let Ok(pooled) = &pooled
        && let Ok(level) = pooled.level_for(0.5)
    {
        seen_by_half = Some(level);
        seen_by_half_interval = pooled.interval_for(0.5);
    }

    let levels = pool_counts(counts);
    let scale = dial.scale();
    Some(StimulusCurves { name, dial, scale, levels, pooled, seen_by_half, seen_by_half_interval, participants })
}

/// `rows` are one participant's, and there is at least one. The threshold's interval is cut at `limits`.
fn fit_participant<'a>(
    trials: &TrialsByParticipant<'a>,
    column: &DialColumn,
    bins: &LevelBins,
    rows: &[u32],
    limits: [f64; 2],
) -> ParticipantCurve<'a> {
    let code = trials.table.participant.codes()[rows[0] as usize];
    let participant = &trials.participants[code as usize];
    let weight = participant.weight();
    let mut counts = bins.empty_counts();
    for &row in rows {
        let in_bin = &mut counts[bins.bin_by_code[column.code_of(row)]];
        in_bin.trials += weight;
        in_bin.seen += weight * f64::from(saw_the_face(trials, row as usize));
    }

    let answered: Vec<LevelCounts> = counts.iter().copied().filter(|in_bin| in_bin.trials > 0.0).collect();
    let fit = CurveFit::of(&answered, column.dial.scale()).map(|fit| fit.with_threshold_in(limits));
    ParticipantCurve { participant: participant.id, fit, counts }
}

/// A yes in the wrong place is not seeing the face, unless the scoring rule ignores the place.
#[inline]
fn saw_the_face(trials: &TrialsByParticipant, row: usize) -> bool {
    let is_mislocated = trials.scoring != Scoring::YesNo && trials.table.located[row] == Some(false);
    trials.table.response[row] == Response::Yes && !is_mislocated
}
