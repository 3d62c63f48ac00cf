//! The part of the method report that rests on people whom the models had not seen.

use super::inputs::CohortFindings;
use super::phrases::{auc_with_interval, length};
use super::plots::{accuracy_by_length, probabilities_by_group};
use crate::i18n::Words;
use crate::map::reference_map;
use crate::page::{decimal, figure, percent, tiles};
use maud::{Markup, html};
use pareido_analysis::cohort::{AdaptiveAccuracy, Evaluation};
use pareido_core::language::Language;

/// A smaller difference in AUC is worded as none.
const SAME_AUC: f64 = 0.02;

/// The main finding, in a sentence or two.
pub fn verdict(CohortFindings { evaluation, model, .. }: &CohortFindings) -> Markup {
    let Evaluation { accuracy, count, all_items, .. } = evaluation;
    let [lowest_auc, _] = accuracy.auc.auc_interval;
    let strength = match accuracy.auc.auc {
        _ if lowest_auc <= evaluation.chance => "were not shown to tell the groups apart",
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
            @if model.emulated { "From the detectors that emulate each person, " }
            @else { "From people’s own answers, " }
            b { (decimal(evaluation.items, 0)) " of the " (all_items) " items " (strength) }
            ": AUC " (auc_with_interval(accuracy.auc)) " in people whom the model had not seen. That is " (comparison)
            " simply counting errors on the whole test (" (decimal(count.auc.auc, 2)) ")."
        }
    }
}

pub fn section(CohortFindings { evaluation, model, left_out }: &CohortFindings) -> Markup {
    let probabilities_caption = format!(
        "One dot per person. Above the dashed line their answers point to group {}. The probabilities assume that {} \
         of those tested belong to it.",
        evaluation.positive,
        percent(evaluation.prior),
    );
    let map_caption = format!(
        "A new person is placed on this map by their answers to {} items. It was drawn from these people, so it parts \
         them better than it will part new ones.",
        model.items.len(),
    );
    html! {
        h2 {
            @if model.emulated { "Accuracy from the detectors’ answers" }
            @else { "Accuracy from people’s own answers" }
        }
        p {
            "Each person was judged by a model built without them"
            @if model.emulated { ", and without the pictures that hold their own patterns" } ". "
            @if let Some(form) = &model.form { "The answers are to form “" (form) "”. " }
            @if *left_out > 0 {
                "People left out for having no group, or no complete visit on the form under the usual protocol: "
                (left_out) "."
            }
        }
        (headline_figures(evaluation))
        div.columns {
            (figure(
                accuracy_by_length(evaluation).svg(),
                "Where the blue line levels off, more items add little. The band is its 95% interval.",
            ))
            (figure(probabilities_by_group(evaluation).svg(), &probabilities_caption))
        }
        div.columns {
            (figure(reference_map(model, None, Words(Language::English)).svg(), &map_caption))
            (comparison_table(evaluation))
        }
        @if let Some(adaptive) = &evaluation.adaptive { (stopping_early(adaptive)) }
    }
}

fn headline_figures(Evaluation { accuracy, people, items, all_items, .. }: &Evaluation) -> Markup {
    let [low, high] = accuracy.auc.auc_interval.map(|end| decimal(end, 2));
    tiles([
        ["AUC".into(), decimal(accuracy.auc.auc, 2), format!("{low} to {high}; chance is 0.50")],
        share_tile("Sensitivity", accuracy.sensitivity, accuracy.sensitivity_interval, people.positive),
        share_tile("Specificity", accuracy.specificity, accuracy.specificity_interval, people.others),
        ["Items".into(), decimal(*items, 0), format!("of {all_items} in the whole test")],
    ])
}

fn share_tile(name: &str, share: f64, interval: [f64; 2], people: usize) -> [String; 3] {
    let [low, high] = interval.map(percent);
    [name.into(), percent(share), format!("{low} to {high}; {people} people")]
}

fn stopping_early(adaptive: &AdaptiveAccuracy) -> Markup {
    html! {
        p {
            b { "Stopping early. " } "Asking the most telling items first, and stopping once the rest are unlikely "
            "to change the result, took " (length(adaptive.mean_items)) " items on average, for an AUC of "
            (decimal(adaptive.accuracy.auc.auc, 2)) ". It pointed the same way as the short test for "
            (percent(adaptive.agreement)) " of people."
        }
    }
}

fn comparison_cells(method: &str, items: &str, auc: &str) -> Markup {
    html! { th scope="row" { (method) } td { (items) } td.whole { (auc) } }
}

/// Every method that was measured, and chance.
fn comparison_table(evaluation: &Evaluation) -> Markup {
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
                @for score in &evaluation.methods {
                    tr.chosen[score.method == evaluation.method] {
                        (comparison_cells(score.method.name(), &decimal(score.items, 0), &auc_with_interval(score.auc)))
                    }
                }
                tr { (comparison_cells("Chance", "", &decimal(evaluation.chance, 2))) }
            }
        }
    }
}

pub fn methods(CohortFindings { evaluation, model, .. }: &CohortFindings) -> Markup {
    // Giving everyone the prior `p` has a mean squared error of `p (1 − p)`.
    let brier_of_prior = evaluation.prior * (1.0 - evaluation.prior);
    html! {
        h2 { "Methods" }
        p.note {
            "Accuracy comes from " (evaluation.repeats) " × " (evaluation.folds) "-fold cross-validation over whole "
            "people, stratified by group, on each person’s first complete session (seed " (model.seed.0) "). Items, "
            "weights, length, stopping rule and calibration were all chosen inside the training folds. The weighted "
            "count is a linear discriminant with two common factors whose item weights are shrunk toward the plain "
            "count by empirical Bayes. "
            @if model.uses_ratings() { "It grades each answer by its rating, which the plain counts do not. " }
            "Time-outs and skips are missing, never wrong, and a person’s replicates are averaged. AUC is the mean "
            "over folds, with Newcombe’s interval; sensitivity and specificity have Wilson’s. The intervals count "
            "people, and allow twice the usual variance, because each person also trains the other folds. "
            "Probabilities are calibrated by logistic regression on inner folds (Brier score "
            (decimal(evaluation.accuracy.brier, 3)) ", against " (decimal(brier_of_prior, 3)) " from the prior alone)."
        }
    }
}
