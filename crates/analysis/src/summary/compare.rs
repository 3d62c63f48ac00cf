//! Compares the levels of a condition within people (Endo, sections 6.2, 6.4 and 6.5).
//!
//! The thesis tests one pair of levels, and correlates three means. Here every pair is tested, with Holm's correction
//! among the pairs of one measure and one value of `within`, and Page's test stands beside the correlations.

use super::groups::{limits, mean_interval};
use super::levels::{Level, Levels};
use super::people::{People, split};
use super::{Error, Measure, Scores};
use crate::correlation::{Correlation, pearson};
use crate::detection::Scoring;
use crate::estimate::{Defined, mean, or_reason};
use crate::rank_tests::{holm, signed_rank};
use crate::ranks::snapped;
use crate::trend_tests::{Friedman, Page, friedman, page};
use pareido_core::table::TrialTable;
use rayon::prelude::*;
use serde::Serialize;

/// Of either column. Fifty levels are 1,225 pairs.
const MAX_LEVELS: usize = 50;
const UNORDERED: &str = "the levels are not numbers; give their order with --levels";

#[derive(Clone, Debug)]
pub struct Compare {
    pub column: String,
    /// The levels are compared separately for each value of this column.
    pub within: Option<String>,
    /// The levels to compare, in order; empty for all.
    pub levels: Vec<String>,
    pub measures: Vec<Measure>,
}

/// One person at one level.
#[derive(Debug, Serialize)]
pub struct Condition<'a> {
    pub participant: &'a str,
    pub within: Option<&'a str>,
    pub level: &'a str,
    #[serde(flatten)]
    pub scores: Scores,
    /// The indices of the person, the value of `within` and the level.
    #[serde(skip)]
    place: (usize, usize, usize),
}

/// A signed-rank test of level `b` against level `a`.
#[derive(Debug, Serialize)]
pub struct Comparison<'a> {
    pub measure: Measure,
    pub within: Option<&'a str>,
    pub a: &'a str,
    pub b: &'a str,
    /// People with a value at both levels.
    pub pairs: usize,
    /// Those of them whose two values differ.
    pub n: usize,
    pub statistic: Option<f64>,
    pub p: Option<f64>,
    pub p_holm: Option<f64>,
    pub exact: Option<bool>,
    /// The rank-biserial correlation; positive where `b` is higher.
    pub effect_size: Option<f64>,
    pub mean_difference: Option<f64>,
    pub undefined: Option<&'static str>,
}

#[derive(Debug, Serialize)]
pub struct LevelMean<'a> {
    pub level: &'a str,
    pub n: usize,
    pub mean: Option<f64>,
    pub interval: Option<[f64; 2]>,
}

/// One measure across all levels.
#[derive(Debug, Serialize)]
pub struct Trend<'a> {
    pub measure: Measure,
    pub within: Option<&'a str>,
    pub levels: Vec<LevelMean<'a>>,
    /// People with a value at every level at which anyone has one; the tests and `rising` are of them and those levels.
    pub n: usize,
    /// People whose value is higher at each level than at the one before; `None` where the levels have no order.
    pub rising: Option<usize>,
    #[serde(serialize_with = "or_reason")]
    pub friedman: Defined<Friedman>,
    #[serde(serialize_with = "or_reason")]
    pub page: Defined<Page>,
    /// Of the means with the levels' own values.
    #[serde(serialize_with = "or_reason")]
    pub correlation_with_level: Defined<Correlation>,
    /// Of the means with the mean number of hits.
    #[serde(serialize_with = "or_reason")]
    pub correlation_with_hits: Defined<Correlation>,
    /// Each person's values.
    #[serde(skip)]
    pub lines: Vec<Line>,
}

type Line = Vec<Option<f64>>;

impl Trend<'_> {
    /// Whether one of `lines` counts among the `rising`.
    pub fn counts_as_rising(&self, line: &[Option<f64>]) -> bool {
        let tested: Line =
            line.iter().zip(&self.levels).filter(|(_, level)| level.n > 0).map(|(value, _)| *value).collect();
        self.rising.is_some() && Trend::rises(&tested)
    }

    /// Whether there is a value at every level, and each is higher than the one before.
    pub fn rises(line: &[Option<f64>]) -> bool {
        line.windows(2).all(|pair| pair[0].zip(pair[1]).is_some_and(|(before, after)| snapped(after - before) > 0.0))
    }
}

#[derive(Default)]
pub struct Compared<'a> {
    pub conditions: Vec<Condition<'a>>,
    pub comparisons: Vec<Comparison<'a>>,
    pub trends: Vec<Trend<'a>>,
}

pub struct Design<'a> {
    compare: Compare,
    levels: Levels<'a>,
    strata: Option<Levels<'a>>,
    /// The lowest and highest rating in the table, which does not say where its scale ends.
    rating_limits: [f64; 2],
}

impl<'a> Design<'a> {
    pub fn new(table: &'a TrialTable, compare: &Compare) -> Result<Design<'a>, Error> {
        let levels = Levels::of(table, &compare.column, &compare.levels, MAX_LEVELS)?;
        let strata = compare.within.as_ref().map(|column| Levels::of(table, column, &[], MAX_LEVELS)).transpose()?;
        let mut rating_limits = [f64::INFINITY, f64::NEG_INFINITY];
        for &rating in table.rating.iter().flatten() {
            rating_limits = [rating_limits[0].min(rating), rating_limits[1].max(rating)];
        }
        Ok(Design { compare: compare.clone(), levels, strata, rating_limits })
    }

    fn place_of(&self, row: usize) -> Option<(usize, usize)> {
        self.strata.as_ref().map_or(Some(0), |strata| strata.index_of(row)).zip(self.levels.index_of(row))
    }

    pub fn run(&self, people: &People<'a>, notes: &mut Vec<String>) -> Compared<'a> {
        let conditions = people.all.par_iter().enumerate().flat_map_iter(|(index, person)| {
            let parts = split(people.rows(person), |row| self.place_of(row)).into_iter();
            parts.map(move |((stratum, level), rows)| Condition {
                participant: person.id,
                within: self.strata.as_ref().map(|strata| strata.all[stratum].name),
                level: self.levels.all[level].name,
                scores: Scores::with_roc(people, person, &rows).0,
                place: (index, stratum, level),
            })
        });
        let conditions: Vec<_> = conditions.collect();
        let mut strata = vec![Vec::new(); self.strata.as_ref().map_or(1, |strata| strata.all.len())];
        conditions.iter().for_each(|condition| strata[condition.place.1].push(condition));
        let jobs = strata.iter().filter(|cells| !cells.is_empty());
        let jobs: Vec<_> = jobs.flat_map(|cells| self.compare.measures.iter().map(move |&one| (cells, one))).collect();
        let trends: Vec<_> = jobs.into_par_iter().map(|(cells, measure)| self.trend(people, cells, measure)).collect();
        let comparisons: Vec<_> = trends.par_iter().flat_map_iter(comparisons).collect();

        let column = &self.compare.column;
        let outside = people.all_rows().iter().filter(|&&row| self.place_of(row as usize).is_none()).count();
        if outside > 0 {
            notes.push(format!("Trials outside the compared levels of {column}, in the totals only: {outside}."));
        }
        for &measure in &self.compare.measures {
            notes.extend(note_on_empty_levels(&trends, measure, column));
        }
        let is_paired = |pair: &[Condition]| (pair[0].place.0, pair[0].place.1) == (pair[1].place.0, pair[1].place.1);
        if !conditions.windows(2).any(is_paired) {
            notes.push(format!("Nobody has two levels of {column}. To compare people, make it the table's group."));
        }
        Compared { conditions, comparisons, trends }
    }

    /// `cells` are those of one value of `within`, person by person.
    fn trend(&self, people: &People, cells: &[&Condition<'a>], measure: Measure) -> Trend<'a> {
        let is_used = |index: &usize| cells.iter().any(|cell| cell.place.2 == *index);
        let used: Vec<usize> = (0..self.levels.all.len()).filter(is_used).collect();
        let lines_of = |measure| -> Vec<Line> {
            let people = cells.chunk_by(|a, b| a.place.0 == b.place.0);
            let value =
                |person: &[&Condition], index| person.iter().find(|c| c.place.2 == index)?.scores.get(measure).ok();
            people.map(|person| used.iter().map(|&index| value(person, index)).collect()).collect()
        };
        let column = |lines: &[Line], at: usize| lines.iter().filter_map(|line| line[at]).collect::<Vec<_>>();
        let (lines, hits) = (lines_of(measure), lines_of(Measure::Hits));
        let levels: Vec<Level> = used.iter().map(|&index| self.levels.all[index]).collect();
        let mut means = Vec::new();
        for (at, level) in levels.iter().enumerate() {
            let values = column(&lines, at);
            let interval = mean_interval(&values, self.limits_at(people, cells, used[at], measure));
            means.push(LevelMean { level: level.name, n: values.len(), mean: mean(&values), interval });
        }
        let correlate = |other: &dyn Fn(usize) -> Option<f64>| {
            pearson(&(0..means.len()).filter_map(|at| other(at).zip(means[at].mean)).collect::<Vec<_>>())
        };
        // A level at which nobody has a value, such as hits at power 0, would leave nobody with a complete line.
        let tested: Vec<usize> = (0..levels.len()).filter(|&at| means[at].n > 0).collect();
        let tested_lines: Vec<Line> = lines.iter().map(|line| tested.iter().map(|&at| line[at]).collect()).collect();
        let mut complete: Vec<Vec<f64>> =
            tested_lines.iter().filter_map(|line| line.iter().copied().collect()).collect();
        complete.retain(|values| !values.is_empty());
        let is_numeric = tested.iter().all(|&at| levels[at].value.is_some());
        let is_ordered = self.levels.is_ordered || is_numeric;
        let rising = tested_lines.iter().filter(|line| Trend::rises(line)).count();
        Trend {
            measure,
            within: cells[0].within,
            n: complete.len(),
            rising: (is_ordered && tested.len() > 1).then_some(rising),
            friedman: friedman(&complete),
            page: if is_ordered { page(&complete) } else { Err(UNORDERED) },
            correlation_with_level: if is_numeric {
                correlate(&|at| levels[at].value)
            } else {
                Err("the levels are not numbers")
            },
            correlation_with_hits: correlate(&|at| mean(&column(&hits, at))),
            levels: means,
            lines,
        }
    }

    /// The least and the most that a measure can be at one level.
    fn limits_at(&self, people: &People, cells: &[&Condition], level: usize, measure: Measure) -> [f64; 2] {
        // Under the thesis's rule a yes in the wrong place moves a picture with a face to the noise trials.
        let is_thesis = people.scoring == Scoring::Thesis;
        let mut most_hits = 0.0f64;
        let mut most_false_alarms = 0.0f64;
        for cell in cells.iter().filter(|cell| cell.place.2 == level) {
            let counts = &cell.scores.counts;
            most_hits = most_hits.max(counts.signals() + if is_thesis { counts.mislocated } else { 0.0 });
            most_false_alarms = most_false_alarms.max(counts.noises() + if is_thesis { counts.signals() } else { 0.0 });
        }
        match measure {
            Measure::Hits => [0.0, most_hits],
            Measure::FalseAlarms => [0.0, most_false_alarms],
            Measure::Rating => self.rating_limits,
            _ => limits(measure),
        }
    }
}

/// Names the levels that a measure's tests ran without.
fn note_on_empty_levels(trends: &[Trend], measure: Measure, column: &str) -> Option<String> {
    let mut names = Vec::new();
    for trend in trends.iter().filter(|trend| trend.measure == measure) {
        if trend.levels.iter().all(|level| level.n == 0) {
            continue;
        }
        for level in &trend.levels {
            if level.n == 0 && !names.contains(&level.level) {
                names.push(level.level);
            }
        }
    }
    let label = measure.label();
    let list = names.join(", ");
    (!names.is_empty()).then(|| format!("Levels of {column} with no value of {label}, left out of its tests: {list}."))
}

fn comparisons<'a>(trend: &Trend<'a>) -> Vec<Comparison<'a>> {
    let pairs: Vec<_> =
        (0..trend.levels.len()).flat_map(|a| (a + 1..trend.levels.len()).map(move |b| (a, b))).collect();
    let compare = |(a, b): (usize, usize)| {
        let differences: Vec<f64> = trend.lines.iter().filter_map(|line| Some(line[b]? - line[a]?)).collect();
        let result = signed_rank(&differences);
        let test = result.ok();
        Comparison {
            measure: trend.measure,
            within: trend.within,
            a: trend.levels[a].level,
            b: trend.levels[b].level,
            pairs: differences.len(),
            n: test.map_or(0, |test| test.n),
            statistic: test.map(|test| test.statistic),
            p: test.map(|test| test.p),
            p_holm: None,
            exact: test.map(|test| test.exact),
            effect_size: test.map(|test| test.effect),
            mean_difference: mean(&differences),
            undefined: result.err(),
        }
    };
    let mut family: Vec<_> = pairs.into_par_iter().map(compare).collect();
    let corrected = holm(&family.iter().map(|comparison| comparison.p).collect::<Vec<_>>());
    family.iter_mut().zip(corrected).for_each(|(comparison, p)| comparison.p_holm = p);
    family
}

#[cfg(test)]
mod tests;
