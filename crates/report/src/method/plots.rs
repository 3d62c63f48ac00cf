//! The method report's plots.

use crate::map::{MAX_BOLD_DOTS, groups_in_style_order};
use crate::plot::{Axis, Plot, Series};
use pareido_analysis::cohort::{ComparedMethod, Evaluation, MappedPerson, PaperEvaluation};

/// Indices of the plots' styles, by their colours.
const BLUE: usize = 0;
const GREEN: usize = 2;
const PINK: usize = 3;
const ORANGE: usize = 4;
const VIOLET: usize = 6;

/// The axis of AUC starts here or lower, so that chance shows.
const JUST_BELOW_CHANCE: f64 = 0.45;
/// Steps of the golden ratio, modulo 1, spread any number of dots evenly.
const GOLDEN_STEP: f64 = 0.618;
/// The share of a category's width that its dots are spread over.
const JITTER_WIDTH: f64 = 0.5;

/// With no more people than this, a map's legend names each one.
const MAX_NAMED_PEOPLE: usize = 7;
/// About the most dots on an embedding's map.
const MAX_DOTS: usize = 1500;
/// All groups but the positive one share the cool shades. Each starts this far along them from the one before.
const SHADES_BETWEEN_GROUPS: usize = 7;

/// In pixels, for a plot that takes the page's whole width.
const WIDE_PLOT_WIDTH: f64 = 940.0;
const WIDE_PLOT_HEIGHT: f64 = 200.0;

pub fn accuracy_by_length(evaluation: &Evaluation) -> Plot {
    let lengths = &evaluation.by_length;
    let mut lowest = JUST_BELOW_CHANCE;
    for at in lengths {
        let [low, _] = at.auc_interval;
        lowest = lowest.min(low).min(at.random_auc);
    }

    let chosen = Series::line("Chosen items", lengths.iter().map(|at| (at.items as f64, at.auc)));
    let random = Series::line("Random items", lengths.iter().map(|at| (at.items as f64, at.random_auc)));
    let level_at = |auc: f64| lengths.iter().map(move |at| (at.items as f64, auc));
    let y_axis = Axis::linear("AUC").range(lowest, 1.0);
    let mut plot = Plot::new("Accuracy against the number of items", Axis::log("Items"), y_axis)
        .with(chosen.intervals(lengths.iter().map(|at| at.auc_interval.into())))
        .with(random.style(ORANGE))
        .with(Series::curve("Count on the whole test", level_at(evaluation.count.auc.auc)).colour(GREEN).dashed())
        .with(Series::reference("Chance", level_at(evaluation.chance)));

    if let Some(adaptive) = &evaluation.adaptive {
        let point = (adaptive.mean_items, adaptive.accuracy.auc.auc);
        plot = plot.with(Series::scatter("Stopping early", [point]).style(VIOLET));
    }
    if let Some(paper) = evaluation.methods.iter().find(|score| score.method == ComparedMethod::OneWaySelected) {
        plot = plot.with(Series::scatter("The paper’s method", [(paper.items, paper.auc.auc)]).style(PINK));
    }
    plot
}

/// A column of dots for each group, with each held-out person at their probability.
pub fn probabilities_by_group(evaluation: &Evaluation) -> Plot {
    let groups = groups_in_style_order(&evaluation.people, &evaluation.positive);
    let x_axis = Axis::categories("Actual group", groups.iter().copied());
    let y_axis = Axis::percent(&format!("Probability of group {}", evaluation.positive));
    let prior = Series::reference("", across_categories(groups.len(), evaluation.prior));
    let mut plot = Plot::new("Each person’s result", x_axis, y_axis).with(prior);

    for (column, &group) in groups.iter().enumerate() {
        let members = evaluation.participants.iter().filter(|person| person.group == group);
        let points = members.enumerate().map(|(order, person)| (column as f64 + jitter(order), person.probability));
        let dots = Series::scatter("", points).style(column);
        plot = plot.with(if evaluation.people.total > MAX_BOLD_DOTS { dots.faint() } else { dots });
    }
    plot
}

/// How far to one side of its column's middle a dot stands. The first stands in the middle.
fn jitter(order: usize) -> f64 {
    let share_of_width = (0.5 + GOLDEN_STEP * order as f64).fract();
    JITTER_WIDTH * (share_of_width - 0.5)
}

/// The ends of a level line across so many categories, which stand at 0, 1, 2 and so on.
fn across_categories(categories: usize, height: f64) -> [(f64, f64); 2] {
    [(-0.5, height), (categories as f64, height)]
}

/// Each group has a shape, and each person a shade: warm in the positive group, and cool in the others.
pub fn embedding_map(title: &str, people: &[MappedPerson], evaluation: &PaperEvaluation) -> Plot {
    let dots_each = (MAX_DOTS / people.len()).max(1);
    let mut plot = Plot::new(title, Axis::linear("First coordinate"), Axis::linear("Second coordinate"));
    for (style, group) in groups_in_style_order(&evaluation.people, &evaluation.positive).into_iter().enumerate() {
        let is_positive = group == evaluation.positive;
        let first_shade = SHADES_BETWEEN_GROUPS * style.saturating_sub(1);
        let members = people.iter().filter(|person| person.group == group).take(MAX_DOTS);
        for (order, person) in members.enumerate() {
            let legend = if people.len() <= MAX_NAMED_PEOPLE {
                format!("{} ({group})", person.participant)
            } else if order == 0 {
                group.to_owned()
            } else {
                String::new()
            };
            let dots = Series::scatter(&legend, person.places.iter().take(dots_each).map(|&[x, y]| (x, y)));
            plot = plot.with(dots.shape(style).shade(is_positive, first_shade + order));
        }
    }
    plot
}

/// Each held-out person's mean average precision, under the two embeddings of chosen items.
pub fn precision_by_person(evaluation: &PaperEvaluation) -> Plot {
    let x_axis = Axis::categories("", &evaluation.held_out);
    let y_axis = Axis::linear("mAP").range(0.0, 1.0);
    let mut plot = Plot::new("mAP for each held-out person", x_axis, y_axis).size(WIDE_PLOT_WIDTH, WIDE_PLOT_HEIGHT);
    for (method, style) in [(ComparedMethod::OneWaySelected, BLUE), (ComparedMethod::TwoWaySelected, ORANGE)] {
        if let Some(row) = evaluation.methods.iter().find(|row| row.method == method) {
            plot = plot.with(Series::bars(method.name(), row.map_by_patient.iter().copied()).style(style));
        }
    }
    plot.with(Series::reference("Chance", across_categories(evaluation.held_out.len(), evaluation.chance)))
}
