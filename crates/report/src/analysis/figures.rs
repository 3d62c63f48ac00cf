//! The plots: Endo's Figures 6.5 to 6.9, and the psychometric curves.

use super::capitalised;
use crate::plot::{Axis, Plot, Series};
use maud::Markup;
use pareido_analysis::estimate::Estimate;
use pareido_analysis::psychometric::{Curve, Scale};
use pareido_analysis::summary::{Curves, Measure, Participant, Summary, Trend};
use pareido_core::table::column_key;

/// More lines than this hide one another, so an even sample of people is drawn.
const MAX_LINES: usize = 150;
const MAX_BOLD: usize = 20;
const MAX_POINTS: usize = 2000;
/// Up to this many people are named in the ROC plot's legend.
const MAX_NAMED: usize = 14;
const MAX_COLOURS: usize = 7;
const CURVE_STEPS: u32 = 60;

pub struct Figure {
    /// Fit to be part of a file's name.
    pub name: String,
    pub caption: String,
    pub svg: Markup,
}

impl Figure {
    fn new(name: &str, caption: String, plot: Plot) -> Figure {
        Figure { name: column_key(name).chars().take(50).collect(), caption, svg: plot.svg() }
    }
}

/// A figure in a file of its own has no banner, so its title must say whose answers it shows.
fn plot(summary: &Summary, title: &str, x: Axis, y: Axis) -> Plot {
    let whose = [(summary.simulated, " (simulated)"), (summary.emulated, " (emulated)")];
    let whose = whose.iter().find(|(is_so, _)| *is_so).map_or("", |(_, words)| words);
    Plot::new(&format!("{title}{whose}"), x, y)
}

fn sample<T>(all: &[T], most: usize) -> impl Iterator<Item = &T> {
    all.iter().step_by(all.len().div_ceil(most).max(1))
}

fn sampled(people: usize, most: usize) -> String {
    if people > most { format!(" One person in {} is drawn.", people.div_ceil(most)) } else { String::new() }
}

/// Gives its name only to the first series that asks for it, so that the legend lists it once.
#[derive(Default)]
struct Legend<'a>(Vec<&'a str>);

impl<'a> Legend<'a> {
    fn entry(&mut self, name: &'a str) -> (&'a str, usize) {
        if let Some(index) = self.0.iter().position(|known| *known == name) {
            return ("", index);
        }
        self.0.push(name);
        (if self.0.len() <= MAX_COLOURS { name } else { "" }, self.0.len() - 1)
    }
}

/// Each person's line over the mean and its interval, as in Figures 6.5, 6.6, 6.8 and 6.9.
pub fn levels(summary: &Summary) -> Vec<Figure> {
    let mut trends: Vec<_> =
        summary.trends.iter().filter(|trend| trend.levels.iter().any(|level| level.n > 0)).collect();
    trends.sort_by_key(|trend| trend.measure as u8);
    trends.into_iter().map(|trend| level_figure(summary, trend)).collect()
}

fn level_figure(summary: &Summary, trend: &Trend) -> Figure {
    let (column, measure) = (summary.compare.as_deref().unwrap_or(""), trend.measure);
    let within = trend.within.map(|within| format!(", {within}")).unwrap_or_default();
    let label = if measure == Measure::DPrime { measure.label().into() } else { capitalised(measure.label()) };
    let means = trend.levels.iter().map(|level| level.mean.unwrap_or(f64::NAN));
    let intervals = trend.levels.iter().map(|level| level.interval.unwrap_or([f64::NAN; 2]).into());
    let mut legend = Legend::default();
    let lines = sample(&trend.lines, MAX_LINES).map(|line| {
        let points = (0..).zip(line).map(|(at, value)| (f64::from(at), value.unwrap_or(f64::NAN)));
        let rises = trend.counts_as_rising(line);
        let name = if rises {
            "Rises throughout"
        } else if trend.rising.is_some() {
            "Does not"
        } else {
            "A person"
        };
        let series = Series::line(legend.entry(name).0, points).style(usize::from(rises));
        if trend.lines.len() > MAX_BOLD { series.faint() } else { series }
    });
    let x = Axis::categories(column, trend.levels.iter().map(|level| level.level));
    // The panels of one measure share their scale, so that they can be compared by eye.
    let alike = summary.trends.iter().filter(|other| other.measure == measure);
    let values = alike.flat_map(|other| {
        let ends = other.levels.iter().filter_map(|level| level.interval).flatten();
        other.lines.iter().flatten().flatten().copied().chain(ends)
    });
    let (low, high) = values.fold((0.0f64, 0.0f64), |(low, high), value| (low.min(value), high.max(value)));
    let y = Axis::linear(&label).range(1.05 * low, 1.05 * high);
    let plot = plot(summary, &format!("{label} by {column}{within}"), x, y)
        .with(Series::bars("Mean, 95% interval", means).intervals(intervals).colour(4).faint())
        .with_all(lines);
    let rising = trend.rising.map(|rising| format!(" {rising} of {} rose at every step.", trend.n)).unwrap_or_default();
    let caption = format!("Each line is one person.{rising}{}", sampled(trend.lines.len(), MAX_LINES));
    Figure::new(&format!("{} {within}", measure.name()), caption, plot)
}

/// Each person's ROC curve, as in Figure 6.7, and sensitivity against bias.
pub fn people(summary: &Summary) -> Vec<Figure> {
    let people: Vec<&Participant> = summary.compared.iter().filter(|person| !person.roc.is_empty()).collect();
    if people.is_empty() {
        return Vec::new();
    }
    let mut legend = Legend::default();
    let mut groups: Vec<(&str, Vec<(f64, f64)>)> = Vec::new();
    for person in sample(&people, MAX_POINTS) {
        let (name, index) = legend.entry(person.group);
        groups.resize_with(groups.len().max(index + 1), || (name, Vec::new()));
        groups[index].1.extend(person.scores.get(Measure::Criterion).ok().zip(person.scores.get(Measure::DPrime).ok()));
    }
    let mut legend = Legend::default();
    let curves = sample(&people, MAX_LINES).enumerate().map(|(index, person)| {
        let points = person.roc.iter().map(|&point| point.into());
        if people.len() <= MAX_NAMED {
            let series = Series::curve(person.participant, points).colour(index);
            if index < MAX_COLOURS { series } else { series.dashed() }
        } else {
            let (name, index) = legend.entry(person.group);
            Series::curve(name, points).colour(index).faint()
        }
    });
    let roc = plot(summary, "ROC curves", Axis::percent("False alarms"), Axis::percent("Hits"))
        .size(460.0, 360.0)
        .with(Series::reference("", [(0.0, 0.0), (1.0, 1.0)]))
        .with_all(curves);
    let points =
        groups.into_iter().enumerate().map(|(index, (name, points))| Series::scatter(name, points).style(index));
    let bias = plot(summary, "Sensitivity and bias", Axis::linear("Criterion"), Axis::linear("d′"));
    let roc_caption = "One curve per person, from a firm yes to a firm no. The dashed diagonal is chance.";
    let bias_caption = "One point per person. A criterion below zero is a readiness to say yes.";
    vec![
        Figure::new("roc", roc_caption.to_owned() + &sampled(people.len(), MAX_LINES), roc),
        Figure::new(
            "bias",
            bias_caption.to_owned() + &sampled(people.len(), MAX_POINTS),
            bias.size(460.0, 360.0).with_all(points),
        ),
    ]
}

pub fn curves(summary: &Summary) -> Vec<Figure> {
    summary.psychometric.iter().map(|kind| curve_figure(summary, kind)).collect()
}

fn curve_figure(summary: &Summary, kind: &Curves) -> Figure {
    let (dial, scale) = (kind.dial.name(), kind.scale);
    let [low, high] = [0, kind.levels.len() - 1].map(|index| scale.apply(kind.levels[index].level));
    let trace = |curve: Curve| {
        let levels = (0..=CURVE_STEPS)
            .map(move |step| scale.undo(low + (high - low) * f64::from(step) / f64::from(CURVE_STEPS)));
        levels.map(move |level| (level, curve.seen_at(level)))
    };
    let mut legend = Legend::default();
    let fits = sample(&kind.participants, MAX_LINES).filter_map(|person| person.fit.ok());
    let shares = kind.levels.iter().enumerate().map(|(at, tally)| {
        let people = kind.participants.iter().map(|person| person.tallies[at]).filter(|own| own.trials > 0.0);
        let mean = Estimate::mean(&people.map(|own| own.seen / own.trials).collect::<Vec<_>>());
        let mean = mean.map(|mean| mean.clipped([0.0, 1.0]));
        (tally.level, mean.or(Estimate::share(tally.seen, tally.trials)).expect("a level in use has trials"))
    });
    let shares: Vec<_> = shares.collect();
    let x = if scale == Scale::Log { Axis::log(dial) } else { Axis::linear(dial) };
    let plot = plot(summary, &format!("Seeing the face: {}", kind.name), x, Axis::percent("Seen"))
        .with_all(fits.map(|fit| Series::curve(legend.entry("A person").0, trace(fit.curve)).faint()))
        .with_all(kind.pooled.iter().map(|pooled| Series::curve("Everyone", trace(pooled.curve)).colour(1)))
        .with(
            Series::scatter("Mean, 95% interval", shares.iter().map(|(level, share)| (*level, share.value)))
                .intervals(shares.iter().map(|(_, share)| (share.low, share.high)))
                .colour(1),
        );
    let fitted = kind.participants.iter().filter(|person| person.fit.is_ok()).count();
    let people = kind.participants.len();
    let caption =
        format!("{fitted} of {people} have a threshold among the levels tested.{}", sampled(people, MAX_LINES));
    Figure::new(&format!("seen {dial} {}", kind.name), caption, plot)
}
