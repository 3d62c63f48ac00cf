//! The summary as tables of text, for both the page and the terminal.

use crate::page::{decimal, percent};
use pareido_analysis::estimate::{Defined, Estimate};
use pareido_analysis::summary::{Measure, PERCENTILES, Scores, Summary};
use pareido_core::visit::Status;

/// A cell, or the reason why it is undefined. A column whose cells are all empty is left out.
type Cell = Defined<String>;

pub struct Table<'a> {
    pub title: &'static str,
    /// How to read it.
    pub key: &'static str,
    pub len: usize,
    head: Vec<&'static str>,
    row: Box<dyn Fn(usize) -> Vec<Cell> + 'a>,
}

pub struct Text {
    pub head: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
    /// Why cells are undefined, and whether rows were left out.
    pub notes: Vec<String>,
}

impl<'a> Table<'a> {
    fn new<T: 'a>(
        title: &'static str,
        head: &[&'static str],
        items: impl IntoIterator<Item = T>,
        row: impl Fn(&T) -> Vec<Cell> + 'a,
    ) -> Table<'a> {
        let items: Vec<T> = items.into_iter().collect();
        Table { title, key: "", len: items.len(), head: head.into(), row: Box::new(move |index| row(&items[index])) }
    }

    fn key(self, key: &'static str) -> Table<'a> {
        Table { key, ..self }
    }

    pub fn text(self, max_rows: usize) -> Text {
        let cells: Vec<_> = (0..self.len.min(max_rows)).map(self.row).collect();
        let is_filled =
            |&column: &usize| cells.iter().any(|row| row[column].as_ref().map_or(true, |text| !text.is_empty()));
        let columns: Vec<usize> = (0..self.head.len()).filter(is_filled).collect();
        let mut reasons: Vec<&str> = cells.iter().flatten().filter_map(|cell| cell.as_ref().err().copied()).collect();
        reasons.sort_unstable();
        reasons.dedup();
        let undefined = (!reasons.is_empty()).then(|| format!("– is undefined: {}.", reasons.join("; or ")));
        let cut = (self.len > max_rows).then(|| format!("The first {max_rows} of {} rows; --json has all.", self.len));
        let shown =
            |row: &Vec<Cell>| columns.iter().map(|&at| row[at].clone().unwrap_or_else(|_| "–".into())).collect();
        Text {
            head: columns.iter().map(|&column| self.head[column]).collect(),
            rows: cells.iter().map(shown).collect(),
            notes: undefined.into_iter().chain(cut).collect(),
        }
    }
}

fn text(value: impl ToString) -> Cell {
    Ok(value.to_string().replace(char::is_control, " "))
}

fn optional<T>(value: Option<T>, show: impl Fn(T) -> String) -> Cell {
    Ok(value.map(show).unwrap_or_default())
}

/// With a decimal place only if it is not whole.
fn count(value: f64) -> String {
    decimal(value, usize::from(value.fract() != 0.0))
}

/// Or none, for a number as large as a time in milliseconds.
fn two_places(value: f64) -> String {
    decimal(value, if value.abs() < 100.0 { 2 } else { 0 })
}

fn p_value(p: f64) -> String {
    if p < 0.0001 { "<0.0001".into() } else { decimal(p, 4) }
}

fn with_interval(value: f64, interval: Option<[f64; 2]>) -> String {
    let end = |end: f64| if end.is_finite() { two_places(end) } else { "open".into() };
    two_places(value) + &interval.map(|[low, high]| format!(" [{}, {}]", end(low), end(high))).unwrap_or_default()
}

fn estimate(estimate: Estimate) -> String {
    with_interval(estimate.value, Some([estimate.low, estimate.high]))
}

fn tested(value: Option<f64>, undefined: Option<&'static str>, show: fn(f64) -> String) -> Cell {
    value.map(show).ok_or(undefined.unwrap_or_default())
}

const SCORES: [&str; 12] =
    ["Hits", "Misses", "Mislocated", "FA", "CR", "False faces", "Missing", "d′", "Criterion", "AUC", "Intensity", "ms"];
const SCORES_KEY: &str = "FA: false alarms, the pictures with no face that got a yes. CR: correct rejections. False faces \
    counts every face that was not there, also beside a real one. A mislocated yes is also counted where the scoring \
    rule puts it. Brackets hold 95% intervals, and ms is the median response time.";

fn scores(summary: &Summary) -> impl Fn(Vec<Cell>, &Scores) -> Vec<Cell> + use<> {
    let any = |has: fn(&Scores) -> bool| summary.participants.iter().any(|person| has(&person.scores));
    let mislocated = any(|scores| scores.counts.mislocated > 0.0);
    let more_faces = any(|scores| scores.false_faces != scores.counts.false_alarms);
    let missing = any(|scores| scores.timeouts + scores.skipped > 0.0);
    let rated = any(|scores| scores.get(Measure::Rating).is_ok());
    move |mut cells, scores| {
        let counts = scores.counts;
        let interval = |value: Option<Estimate>| scores.get(Measure::DPrime).and(optional(value, estimate));
        cells.extend([
            text(count(counts.hits)),
            text(count(counts.misses)),
            optional(mislocated.then_some(counts.mislocated), count),
            text(count(counts.false_alarms)),
            text(count(counts.correct_rejections)),
            optional(more_faces.then_some(scores.false_faces), count),
            optional(missing.then_some(scores.timeouts + scores.skipped), count),
            interval(counts.d_prime()),
            interval(counts.criterion()),
            scores.get(Measure::Auc).map(|auc| decimal(auc, 3)),
            if rated { scores.get(Measure::Intensity).map(|intensity| decimal(intensity, 1)) } else { text("") },
            optional(scores.get(Measure::Time).ok(), |time| decimal(time, 0)),
        ]);
        cells
    }
}

pub fn participants<'a>(summary: &'a Summary) -> Table<'a> {
    let (head, scores) = ([&["Participant", "Group", "Not compared"][..], &SCORES].concat(), scores(summary));
    Table::new("Each person", &head, &summary.participants, move |one| {
        let reason = if one.status == Status::Complete { "another test" } else { one.status.name() };
        let not_compared = optional((!one.compared).then_some(reason), String::from);
        scores(vec![text(one.participant), text(one.group), not_compared], &one.scores)
    })
    .key(SCORES_KEY)
}

pub fn conditions<'a>(summary: &'a Summary) -> Table<'a> {
    let (head, scores) = ([&["Participant", "Within", "Level"][..], &SCORES].concat(), scores(summary));
    Table::new("Each person at each level", &head, &summary.conditions, move |one| {
        scores(vec![text(one.participant), optional(one.within, String::from), text(one.level)], &one.scores)
    })
    .key(SCORES_KEY)
}

pub fn comparisons<'a>(summary: &'a Summary) -> Table<'a> {
    let head = ["Measure", "Within", "Levels", "N", "T", "p", "Holm's p", "Effect", "Mean change"];
    let rows = summary.comparisons.iter().filter(|one| summary.has(one.measure));
    Table::new("Signed-rank tests", &head, rows, |one| {
        vec![
            text(one.measure.label()),
            optional(one.within, String::from),
            text(format!("{} to {}", one.a, one.b)),
            text(one.n),
            tested(one.statistic, one.undefined, count),
            tested(one.p, one.undefined, p_value),
            tested(one.p_holm, one.undefined, p_value),
            tested(one.effect_size, one.undefined, two_places),
            tested(one.mean_difference, one.undefined, two_places),
        ]
    })
    .key("N counts the people whose two values differ. The effect is the rank-biserial correlation.")
}

pub fn trends<'a>(summary: &'a Summary) -> Table<'a> {
    let head = ["Measure", "Within", "Rising", "Friedman χ²", "p", "Page's L", "p", "r, level", "r, hits"];
    let rows = summary.trends.iter().filter(|one| summary.has(one.measure) && one.levels.len() > 2);
    Table::new("Across all levels", &head, rows, |one| {
        vec![
            text(one.measure.label()),
            optional(one.within, String::from),
            optional(one.rising, |rising| format!("{rising} of {}", one.n)),
            one.friedman.map(|test| two_places(test.statistic)),
            one.friedman.map(|test| p_value(test.p)),
            one.page.map(|test| count(test.statistic)),
            one.page.map(|test| p_value(test.p)),
            one.correlation_with_level.map(|found| two_places(found.r)),
            if one.measure == Measure::Hits {
                text("")
            } else {
                one.correlation_with_hits.map(|found| two_places(found.r))
            },
        ]
    })
    .key("Each r correlates the levels' means, so it rests on very few points; Page's test is the evidence of a rise.")
}

pub fn groups<'a>(summary: &'a Summary) -> Table<'a> {
    let rows = summary.groups.iter().filter(|_| !summary.group_comparisons.is_empty());
    Table::new("Each group", &["Measure", "Group", "People", "Mean", "Median"], rows, |one| {
        let nobody = "nobody in the group has a value";
        let mean = one.mean.map(|mean| with_interval(mean, one.interval)).ok_or(nobody);
        vec![text(one.measure.label()), text(one.group), text(one.n), mean, one.median.map(two_places).ok_or(nobody)]
    })
}

pub fn group_comparisons<'a>(summary: &'a Summary) -> Table<'a> {
    let head = ["Measure", "First", "Second", "U", "p", "Holm's p", "AUC"];
    Table::new("Mann-Whitney tests", &head, &summary.group_comparisons, |one| {
        vec![
            text(one.measure.label()),
            text(one.a),
            text(one.b),
            tested(one.statistic, one.undefined, count),
            tested(one.p, one.undefined, p_value),
            tested(one.p_holm, one.undefined, p_value),
            tested(one.auc, one.undefined, two_places),
        ]
    })
    .key("The AUC is the chance that someone in the first group scores above someone in the second.")
}

pub fn curves<'a>(summary: &'a Summary) -> Table<'a> {
    let head = ["Stimuli", "Dial", "People", "Seen by half at", "Guess", "Lapse", "Always seen", "Never seen"];
    Table::new("Everyone's psychometric curve", &head, &summary.psychometric, |one| {
        let curve = one.pooled.as_ref().map(|pooled| pooled.curve).map_err(|reason| *reason);
        let half = one.seen_by_half.map(|level| with_interval(level, one.seen_by_half_interval));
        vec![
            text(&one.name),
            text(one.dial.name()),
            text(one.participants.len()),
            curve.and(half.ok_or("the curve does not cross 50% among the levels tested")),
            curve.map(|curve| two_places(curve.guess)),
            curve.map(|curve| two_places(curve.lapse)),
            curve.map(|curve| two_places(curve.always_seen)),
            curve.map(|curve| two_places(curve.never_seen)),
        ]
    })
    .key("The last two are the shares due to people whose thresholds lie below and above the levels tested.")
}

pub fn thresholds<'a>(summary: &'a Summary) -> Table<'a> {
    let rows = summary.psychometric.iter().flat_map(|kind| kind.participants.iter().map(move |one| (kind, one)));
    let head = ["Participant", "Stimuli", "Threshold", "Spread", "Guess", "Lapse"];
    Table::new("Each person's curve", &head, rows, |(kind, one)| {
        let parts = one.fit.map(|fit| [fit.threshold, fit.spread, fit.guess, fit.lapse]);
        let parts = (0..4).map(|index| parts.map(|parts| estimate(parts[index])));
        [text(one.participant), text(&kind.name)].into_iter().chain(parts).collect()
    })
    .key("The threshold is the level halfway up the curve. An open end is one that the answers do not bound.")
}

pub fn norms<'a>(summary: &'a Summary) -> Table<'a> {
    let rows = summary.forms.iter().flat_map(|form| form.norms.iter().map(move |norm| (form.form, norm)));
    let head = ["Measure", "Form", "Group", "People", "5th", "10th", "25th", "50th", "75th", "90th", "95th"];
    Table::new("Percentiles", &head, rows.filter(|(_, norm)| norm.n > 0), |(form, norm)| {
        let percentiles = PERCENTILES.iter().map(|rank| optional(norm.percentiles.get(rank).copied(), two_places));
        [text(norm.measure.label()), text(form), text(norm.group), text(norm.n)]
            .into_iter()
            .chain(percentiles)
            .collect()
    })
    .key("Local norms, from each person's first complete visit. They describe this sample and are no cut-off.")
}

pub fn split_half<'a>(summary: &'a Summary) -> Table<'a> {
    let rows = summary.forms.iter().flat_map(|form| form.split_half.iter().map(move |one| (form.form, one)));
    Table::new("Split-half reliability", &["Measure", "Form", "People", "r", "Spearman-Brown"], rows, |(form, one)| {
        let whole = one.result.and_then(|found| found.reliability.ok_or("the halves do not correlate positively"));
        let (people, r) = (one.result.map(|found| found.n.to_string()), one.result.map(|found| two_places(found.r)));
        vec![text(one.measure.label()), text(form), people, r, whole.map(two_places)]
    })
}

pub fn agreement<'a>(summary: &'a Summary) -> Table<'a> {
    let head = ["Measure", "Between", "People", "r", "ICC", "Mean change [95% limits]"];
    Table::new("Agreement between visits and forms", &head, &summary.agreement, |one| {
        vec![
            text(one.measure.label()),
            text(
                if one.a == one.b { format!("two visits {}", one.a) } else { format!("{} and {}", one.a, one.b) }
                    .trim(),
            ),
            one.result.map(|found| found.n.to_string()),
            one.result.map(|found| two_places(found.r)),
            one.result.map(|found| two_places(found.icc)),
            one.result.map(|found| with_interval(found.mean_change, Some(found.limits))),
        ]
    })
}

pub fn items<'a>(summary: &'a Summary) -> Table<'a> {
    let mut items: Vec<_> = summary.items.iter().collect();
    items.sort_by(|a, b| b.seen.unwrap_or(-1.0).total_cmp(&a.seen.unwrap_or(-1.0)));
    let head = ["Item", "Form", "Truth", "People", "Said yes", "Found it", "Rating", "Intensity"];
    Table::new("Each picture, from the most often seen", &head, items, |one| {
        vec![
            text(one.item),
            text(one.form),
            optional(one.truth, |truth| truth.name().into()),
            text(one.n),
            one.seen.map(percent).ok_or("nobody answered"),
            optional(one.found, percent),
            optional(one.rating, |rating| decimal(rating, 1)),
            optional(one.intensity, |intensity| decimal(intensity, 1)),
        ]
    })
}
