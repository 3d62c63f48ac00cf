//! Fits a psychometric function for each kind of stimulus: to each person, and to everyone together.

use super::levels::number;
use super::people::People;
use crate::calibration::{Dial, PooledCurve, pooled};
use crate::detection::Scoring;
use crate::estimate::{Defined, or_reason};
use crate::psychometric::{Fit, Scale, Tally};
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_core::table::Labels;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

/// The two dials, and then the conditions that tell kinds of stimulus apart.
pub const CURVE_COLUMNS: [&str; 6] = ["power", "lambda", "kind", "preprocess", "features", "control"];
const MAX_KINDS: usize = 24;
/// More levels than this, as from a staircase, are put in this many bins.
const MAX_LEVELS: usize = 32;

#[derive(Debug, Serialize)]
pub struct Curves<'a> {
    pub name: String,
    pub dial: Dial,
    pub scale: Scale,
    /// Everyone's answers at each level.
    pub levels: Vec<Tally>,
    #[serde(serialize_with = "or_reason")]
    pub pooled: Defined<PooledCurve>,
    /// The level at which half of the people see the face, if it is among those tested.
    pub seen_by_half: Option<f64>,
    pub seen_by_half_interval: Option<[f64; 2]>,
    pub participants: Vec<PersonCurve<'a>>,
}

#[derive(Debug, Serialize)]
pub struct PersonCurve<'a> {
    pub participant: &'a str,
    #[serde(flatten, serialize_with = "or_reason")]
    pub fit: Defined<Fit>,
    /// At each of everyone's levels.
    #[serde(skip)]
    pub tallies: Vec<Tally>,
}

/// The answered rows of one kind of stimulus, person by person.
#[derive(Default)]
struct Kind {
    rows: Vec<u32>,

    has_faces: bool,
    /// Whether there is a row of each truth whose place was assessed.
    assessed: [bool; 2],
}

pub fn fit<'a>(people: &People<'a>, notes: &mut Vec<String>) -> Vec<Curves<'a>> {
    let table = people.table;
    let columns: [Option<&Labels>; 4] = std::array::from_fn(|index| table.labels(CURVE_COLUMNS[2 + index]));
    let mut curves = Vec::new();
    let mut off_scale = 0;
    for dial in [Dial::Power, Dial::Lambda] {
        let Some(labels) = table.labels(dial.name()) else { continue };
        let values: Vec<_> = labels.levels().map(number).collect();
        let mut kinds = BTreeMap::<[u32; 4], Kind>::new();
        for &row in people.all.iter().flat_map(|person| people.rows(person)) {
            let at = row as usize;
            let is_graded = table.response[at].is_answered() && values[labels.codes()[at] as usize].is_some();
            let Some(truth) = table.truth[at].filter(|_| is_graded) else { continue };
            let kind = kinds.entry(columns.map(|column| column.map_or(0, |column| column.codes()[at]))).or_default();
            kind.rows.push(row);
            kind.has_faces |= truth == Truth::Signal;
            kind.assessed[truth as usize] |= table.located[at].is_some();
        }
        kinds.retain(|_, kind| kind.has_faces);
        if kinds.len() > MAX_KINDS {
            notes.push(format!("There are over {MAX_KINDS} kinds of stimulus, so no curve was fitted; use --where."));
            continue;
        }
        for kind in kinds.into_values() {
            let names = columns.map(|column| column.map_or("", |column| column.get(kind.rows[0] as usize)));
            curves.extend(fit_kind(people, dial, labels, &values, names, kind, &mut off_scale));
        }
    }
    if off_scale > 0 {
        notes.push(format!("Trials at a lambda of 0 or less, left out of its logarithmic curves: {off_scale}."));
    }
    curves.sort_by(|a, b| a.name.cmp(&b.name));
    curves
}

/// `None` where the dial was not varied. Trials that the scale has no place for are counted in `off_scale`.
fn fit_kind<'a>(
    people: &People<'a>,
    dial: Dial,
    labels: &Labels,
    values: &[Option<f64>],
    names: [&str; 4],
    Kind { mut rows, assessed, .. }: Kind,
    off_scale: &mut usize,
) -> Option<Curves<'a>> {
    let table = people.table;
    // A picture with no face counts only at a level that has no faces, such as power 0; elsewhere it is a control. Where
    // a yes must be in the right place, it also needs a right place.
    let has_place = assessed[Truth::Noise as usize] || !assessed[Truth::Signal as usize];
    let (code, is_signal) =
        (|row: u32| labels.codes()[row as usize] as usize, |row: u32| table.truth[row as usize] == Some(Truth::Signal));
    let mut has_faces = vec![false; values.len()];
    rows.iter().for_each(|&row| has_faces[code(row)] |= is_signal(row));
    rows.retain(|&row| is_signal(row) || has_place && !has_faces[code(row)]);
    let scale = if dial == Dial::Lambda { Scale::Log } else { Scale::Linear };
    if scale == Scale::Log {
        let before = rows.len();
        rows.retain(|&row| values[code(row)].is_some_and(|level| level > 0.0));
        // A lambda that is 0 throughout is not a dial, and needs no note.
        if !rows.is_empty() {
            *off_scale += before - rows.len();
        }
    }
    let mut uses = vec![0.0; values.len()];
    rows.iter().for_each(|&row| uses[code(row)] += 1.0);
    let (blank, bins) = bin(values, &uses);
    if blank.len() < 2 {
        return None;
    }
    let limits = dial.limits([blank[0].level, blank[blank.len() - 1].level]);
    let person_of = |row: &u32| table.participant.codes()[*row as usize] as usize;
    let participants = rows.par_chunk_by(|a, b| person_of(a) == person_of(b)).map(|rows| {
        let (person, mut tallies) = (&people.all[person_of(&rows[0])], blank.clone());
        for row in rows.iter().map(|&row| row as usize) {
            let is_misplaced = people.scoring != Scoring::YesNo && table.located[row] == Some(false);
            let tally = &mut tallies[bins[labels.codes()[row] as usize]];
            tally.trials += person.weight();
            tally.seen += person.weight() * f64::from(table.response[row] == Response::Yes && !is_misplaced);
        }
        let fit = Fit::of(&pooled([&tallies[..]].into_iter()), scale).map(|fit| fit.with_threshold_in(limits));
        PersonCurve { participant: person.id, fit, tallies }
    });
    let participants: Vec<_> = participants.collect();
    let tallies: Vec<&[Tally]> = participants.iter().map(|person| &person.tallies[..]).collect();
    let name = names.iter().copied().filter(|name| !["", "none", "kept"].contains(name)).collect::<Vec<_>>().join("-");
    let name = if name.is_empty() { "all".into() } else { name };
    let everyone = PooledCurve::fit(&name, names[0], dial, scale, &tallies);
    let half = everyone.as_ref().ok().and_then(|everyone| Some((everyone, everyone.level_for(0.5).ok()?)));
    Some(Curves {
        levels: pooled(tallies.iter().copied()),
        seen_by_half: half.map(|(_, level)| level),
        seen_by_half_interval: half.and_then(|(everyone, _)| everyone.interval(|curve| curve.level_for(0.5))),
        pooled: everyone,
        name,
        dial,
        scale,
        participants,
    })
}

/// An empty tally for each level in use, in ascending order, and the index of each of `values` among them.
fn bin(values: &[Option<f64>], uses: &[f64]) -> (Vec<Tally>, Vec<usize>) {
    let mut used: Vec<_> =
        (0..values.len()).filter_map(|code| Some((values[code].filter(|_| uses[code] > 0.0)?, code))).collect();
    used.sort_by(|a, b| a.0.total_cmp(&b.0));
    let levels: Vec<_> = used.chunk_by(|a, b| a.0 == b.0).collect();
    let (mut tallies, mut bins) = (Vec::new(), vec![0; values.len()]);
    for members in levels.chunks(levels.len().div_ceil(MAX_LEVELS).max(1)).map(<[_]>::concat) {
        members.iter().for_each(|&(_, code)| bins[code] = tallies.len());
        let (first, trials) = (members[0].0, members.iter().map(|&(_, code)| uses[code]).sum::<f64>());
        let level = first + members.iter().map(|&(value, code)| (value - first) * uses[code]).sum::<f64>() / trials;
        tallies.push(Tally { level, ..Tally::default() });
    }
    (tallies, bins)
}

#[cfg(test)]
mod tests;
