//! The psychometric curves: each participant's, everyone's, and the answers that they were fitted to.

use super::figure::{Figure, MAX_LINES, MEAN_AND_INTERVAL, SharedNames, even_sample, flagged_title, sampled_caption};
use crate::plot::{Axis, Plot, Series};
use pareido_analysis::estimate::Estimate;
use pareido_analysis::psychometric::{Curve, LevelScale};
use pareido_analysis::summary::{StimulusCurves, Summary};

/// A curve is drawn as this many straight lines.
const CURVE_SEGMENTS: u32 = 60;
/// The palette's second colour, which stands out from the individuals' curves.
const EVERYONES_COLOUR: usize = 1;

/// One for each dial and kind of stimulus.
pub fn curve_figures(summary: &Summary) -> Vec<Figure> {
    summary.psychometric.iter().map(|stimulus| curve_figure(summary, stimulus)).collect()
}

fn curve_figure(summary: &Summary, stimulus: &StimulusCurves) -> Figure {
    let dial = stimulus.dial.name();
    let x = match stimulus.scale {
        LevelScale::Linear => Axis::linear(dial),
        LevelScale::Log => Axis::log(dial),
    };
    let title = flagged_title(summary, &format!("Seeing the face: {}", stimulus.name));
    let mut plot = Plot::new(&title, x, Axis::percent("Seen"));

    let levels = levels_to_draw(stimulus);
    let mut names = SharedNames::default();
    for participant in even_sample(&stimulus.participants, MAX_LINES) {
        if let Ok(fit) = &participant.fit {
            plot = plot.with(curve_series(names.use_name("A person").label, &fit.curve, &levels).faint());
        }
    }
    if let Ok(pooled) = &stimulus.pooled {
        plot = plot.with(curve_series("Everyone", &pooled.curve, &levels).colour(EVERYONES_COLOUR));
    }
    plot = plot.with(observed_shares(stimulus));

    let everyone = stimulus.participants.len();
    let fitted = stimulus.participants.iter().filter(|participant| participant.fit.is_ok()).count();
    let caption = format!("{fitted} of {everyone} have a threshold among the levels tested.");
    Figure::new(&format!("seen {dial} {}", stimulus.name), sampled_caption(&caption, everyone, MAX_LINES), plot)
}

/// From the lowest level tested to the highest, evenly spaced on the scale.
fn levels_to_draw(stimulus: &StimulusCurves) -> Vec<f64> {
    let StimulusCurves { scale, levels, .. } = stimulus;
    let lowest = scale.to_x(levels[0].level);
    let highest = scale.to_x(levels[levels.len() - 1].level);
    let x_at = |step: u32| lowest + (highest - lowest) * f64::from(step) / f64::from(CURVE_SEGMENTS);
    (0..=CURVE_SEGMENTS).map(|step| scale.to_level(x_at(step))).collect()
}

fn curve_series(name: &str, curve: &Curve, levels: &[f64]) -> Series {
    Series::curve(name, levels.iter().map(|&level| (level, curve.seen_at(level))))
}

fn observed_shares(stimulus: &StimulusCurves) -> Series {
    let mut points = Vec::new();
    let mut intervals = Vec::new();
    for (index, counts) in stimulus.levels.iter().enumerate() {
        let share = share_seen(stimulus, index);
        points.push((counts.level, share.value));
        intervals.push((share.low, share.high));
    }
    Series::scatter(MEAN_AND_INTERVAL, points).intervals(intervals).colour(EVERYONES_COLOUR)
}

/// The mean of the participants' shares at one level, with Student's interval. Where only one of them answered, it is
/// their share with Wilson's interval.
fn share_seen(stimulus: &StimulusCurves, level_index: usize) -> Estimate {
    let of_each = stimulus.participants.iter().map(|participant| participant.counts[level_index]);
    let shares: Vec<f64> = of_each.filter(|own| own.trials > 0.0).map(|own| own.seen / own.trials).collect();
    if let Some(mean) = Estimate::mean(&shares) {
        return mean.clipped([0.0, 1.0]);
    }
    let total = stimulus.levels[level_index];
    Estimate::share(total.seen, total.trials).expect("a level in use has trials")
}
