//! The part of the method report that rests on people whom the models had not seen.

use super::{Findings, auc_with_interval, length};
use crate::i18n::Words;
use crate::map::{groups, reference_map};
use crate::page::{decimal, figure, percent, tiles};
use crate::plot::{Axis, Plot, Series};
use maud::{Markup, html};
use pareido_analysis::cohort::{Evaluation, Rival};
use pareido_core::language::Language;

/// A smaller difference in AUC is worded as none.
const SAME_AUC: f64 = 0.02;

pub fn verdict(Findings { evaluation, model, .. }: &Findings) -> Markup {
    let Evaluation { accuracy, count, all_items, .. } = evaluation;
    let strength = match accuracy.auc.auc {
        _ if accuracy.auc.auc_interval[0] <= evaluation.chance => "were not shown to tell the groups apart",
        0.9.. => "tell the groups apart very well",
        0.8.. => "tell the groups apart well",
        0.7.. => "tell the groups apart moderately well",
        _ => "tell the groups apart only weakly",
    };
    let comparison = match accuracy.auc.auc - count.auc.auc {
        lead if lead > SAME_AUC => "above",
        lead if lead < -SAME_AUC => "below",
        _ => "about the same as",
    };
    html! {
        p {
            @if model.emulated { "From the detectors that emulate each person, " } @else { "From people’s own answers, " }
            b { (decimal(evaluation.items, 0)) " of the " (all_items) " items " (strength) }
            ": AUC " (auc_with_interval(accuracy.auc)) " in people whom the model had not seen. That is " (comparison)
            " simply counting errors on the whole test (" (decimal(count.auc.auc, 2)) ")."
        }
    }
}

pub fn section(Findings { evaluation, model, left_out }: &Findings) -> Markup {
    let Evaluation { accuracy, people, positive, .. } = evaluation;
    let range =
        |[low, high]: [f64; 2], people: usize| format!("{} to {}; {people} people", percent(low), percent(high));
    let [low, high] = accuracy.auc.auc_interval.map(|end| decimal(end, 2));
    html! {
        h2 { @if model.emulated { "Accuracy from the detectors’ answers" } @else { "Accuracy from people’s own answers" } }
        p {
            "Each person was judged by a model built without them"
            @if model.emulated { ", and without the pictures that hold their own patterns" } ". "
            @if let Some(form) = &model.form { "The answers are to form “" (form) "”. " }
            @if *left_out > 0 { "People left out for having no group, or no complete visit on the form under the usual protocol: " (left_out) "." }
        }
        (tiles([
            ["AUC".into(), decimal(accuracy.auc.auc, 2), format!("{low} to {high}; chance is 0.50")],
            ["Sensitivity".into(), percent(accuracy.sensitivity), range(accuracy.sensitivity_interval, people.positive)],
            ["Specificity".into(), percent(accuracy.specificity), range(accuracy.specificity_interval, people.others)],
            ["Items".into(), decimal(evaluation.items, 0), format!("of {} in the whole test", evaluation.all_items)],
        ]))
        div.columns {
            (figure(by_length(evaluation).svg(), "Where the blue line levels off, more items add little. The band is its 95% interval."))
            (figure(probabilities(evaluation).svg(), &format!(
                "One dot per person. Above the dashed line their answers point to group {positive}. The probabilities \
                 assume that {} of those tested belong to it.", percent(evaluation.prior))))
        }
        div.columns {
            (figure(reference_map(model, None, Words(Language::English)).svg(), &format!(
                "A new person is placed on this map by their answers to {} items. It was drawn from these people, so \
                 it parts them better than it will part new ones.", model.items.len())))
            (rivals(evaluation))
        }
        @if let Some(adaptive) = &evaluation.adaptive {
            p {
                b { "Stopping early. " } "Asking the most telling items first, and stopping once the rest are unlikely "
                "to change the result, took " (length(adaptive.mean_items)) " items on average, for an AUC of "
                (decimal(adaptive.accuracy.auc.auc, 2)) ". It pointed the same way as the short test for " (percent(adaptive.agreement)) " of people."
            }
        }
    }
}

fn by_length(evaluation: &Evaluation) -> Plot {
    let lengths = || evaluation.by_length.iter();
    let across = |auc: f64| lengths().map(move |at| (at.items as f64, auc));
    let lowest = lengths().map(|at| at.auc_interval[0].min(at.random_auc)).fold(0.45, f64::min);
    let chosen = Series::line("Chosen items", lengths().map(|at| (at.items as f64, at.auc)));
    let adaptive = evaluation.adaptive.as_ref().map(|adaptive| (adaptive.mean_items, adaptive.accuracy.auc.auc));
    let paper = evaluation.methods.iter().find(|scored| scored.method == Rival::OneWaySelected);
    Plot::new("Accuracy against the number of items", Axis::log("Items"), Axis::linear("AUC").range(lowest, 1.0))
        .with(chosen.intervals(lengths().map(|at| at.auc_interval.into())))
        .with(Series::line("Random items", lengths().map(|at| (at.items as f64, at.random_auc))).style(4))
        .with(Series::curve("Count on the whole test", across(evaluation.count.auc.auc)).colour(2).dashed())
        .with(Series::reference("Chance", across(evaluation.chance)))
        .with_all(adaptive.map(|point| Series::scatter("Stopping early", [point]).style(6)))
        .with_all(paper.map(|paper| Series::scatter("The paper’s method", [(paper.items, paper.auc.auc)]).style(3)))
}

fn probabilities(evaluation: &Evaluation) -> Plot {
    let groups = groups(&evaluation.people, &evaluation.positive);
    let dots = groups.iter().enumerate().map(|(place, group)| {
        let members = evaluation.participants.iter().filter(|person| person.group == *group).zip(0..);
        // Steps of the golden ratio spread any number of dots evenly across the column.
        let aside = |order: u32| 0.5 * ((0.5 + 0.618 * f64::from(order)).fract() - 0.5);
        let dots =
            Series::scatter("", members.map(|(person, order)| (place as f64 + aside(order), person.probability)));
        if evaluation.people.total > 500 { dots.style(place).faint() } else { dots.style(place) }
    });
    let y = Axis::percent(&format!("Probability of group {}", evaluation.positive));
    Plot::new("Each person’s result", Axis::categories("Actual group", groups.iter().copied()), y)
        .with(Series::reference("", [-0.5, groups.len() as f64].map(|x| (x, evaluation.prior))))
        .with_all(dots)
}

fn rivals(evaluation: &Evaluation) -> Markup {
    let row =
        |name: &str, items: String, auc: String| html! { th scope="row" { (name) } td { (items) } td.whole { (auc) } };
    html! {
        table.dense {
            caption {
                "All on the same " (evaluation.people.total) " people and the same folds. The embeddings and the two "
                "distances are the paper’s."
                @if evaluation.count.items < evaluation.all_items as f64 {
                    " The whole test is less the pictures that hold the patterns of those held out."
                }
            }
            thead { tr { th scope="col" { "Method" } th scope="col" { "Items" } th scope="col" { "AUC" } } }
            tbody {
                @for scored in &evaluation.methods {
                    tr.chosen[scored.method == evaluation.method] {
                        (row(scored.method.name(), decimal(scored.items, 0), auc_with_interval(scored.auc)))
                    }
                }
                tr { (row("Chance", String::new(), decimal(evaluation.chance, 2))) }
            }
        }
    }
}

pub fn methods(Findings { evaluation, model, .. }: &Findings) -> Markup {
    html! {
        h2 { "Methods" }
        p.note {
            "Accuracy comes from " (evaluation.repeats) " × " (evaluation.folds) "-fold cross-validation over whole "
            "people, stratified by group, on each person’s first complete session (seed " (model.seed.0) "). Items, "
            "weights, length, stopping rule and calibration were all chosen inside the training folds. The weighted "
            "count is a linear discriminant with two common factors whose item weights are shrunk toward the plain "
            "count by empirical Bayes. "
            @if model.uses_ratings() { "It grades each answer by its rating, which the plain counts do not. " }
            "Time-outs and skips are missing, never wrong, and a person’s replicates are averaged. AUC is the mean over "
            "folds, with Newcombe’s interval; sensitivity and specificity have Wilson’s. The intervals count people, "
            "and allow twice the usual variance, because each person also trains the other folds. Probabilities are calibrated by logistic "
            "regression on inner folds (Brier score " (decimal(evaluation.accuracy.brier, 3)) ", against "
            (decimal(evaluation.prior * (1.0 - evaluation.prior), 3)) " from the prior alone)."
        }
    }
}
