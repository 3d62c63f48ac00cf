//! Short tests: fitting one from the study's labelled participants, and choosing its length.

use super::forms::ways_to_give;
use super::layout::{card, form, heading};
use super::{Desk, Done, Fields, shelf};
use crate::failure::Result;
use axum::extract::Query;
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_analysis::alike::some_of;
use pareido_analysis::cohort::{AtLength, Choice, Evaluation};
use pareido_report::page::decimal;
use pareido_report::plot::{Axis, Plot, Series};

/// A loss of accuracy that the examiner is warned of.
const NOTABLE_AUC: f64 = 0.05;

pub async fn list(desk: Desk) -> Result<Markup> {
    let (study, forms) = (desk.study(), desk.study().readable_forms()?);
    let (tests, mut groups) = (study.short_tests(&forms)?, study.store.read(|db| db.groups())?);
    groups.retain(|(group, _)| !group.is_empty());
    let rows = html! {
        @for test in &tests {
            @let (model, auc) = (&test.model, test.model.accuracy.auc);
            tr {
                th scope="row" {
                    (test.name) @if model.simulated {
                        " " span.pill data-state="paused" { (desk.say("models-simulated")) }
                    }
                    @if study.rests_on_a_voided_visit(model)? {
                        " " span.pill data-state="paused" { (desk.say("models-has-voided")) }
                    }
                }
                td { (test.form.name()) }
                td { (model.positive) }
                td { (model.items.len()) }
                td { (model.people.total) }
                td { (with_interval(auc.auc, auc.auc_interval)) }
                td.end { (ways_to_give(&desk, "short", &test.name)) " " (shelf::button(&desk, "short", &test.name)) }
            }
        }
    };
    let heads = ["forms-name", "models-form", "models-group", "forms-pictures", "models-people", "models-auc", ""];
    let form_list =
        html! { select name="form" { @for form in &forms { option value=(form.name()) { (form.name()) } } } };
    let group_list = html! {
        select name="positive" {
            @for (group, people) in &groups { option value=(group) { (group) " (" (people) ")" } }
        }
    };
    let fitter = html! {
        p { (desk.say("models-fit-text")) }
        @if groups.len() < 2 {
            p.empty { (desk.say("declined-too-few-people")) }
        } @else {
            form.fields action="models/lengths" {
                (desk.field("models-form", form_list))
                (desk.field("models-group", group_list))
                div.actions { (desk.submit("models-compare")) }
            }
        }
    };
    let content = html! {
        (heading(None, desk.say("models-title"), html! {}))
        @if !tests.is_empty() {
            section.card { (desk.table(&heads, rows)) p.note { (desk.say("models-how-to-give")) } }
        }
        (card(&desk.say("models-fit-title"), fitter))
    };
    Ok(desk.page(&desk.say("models-title"), "models", content))
}

fn choice(fields: &Fields) -> Choice<'_> {
    Choice { positive: fields.get("positive"), form: Some(fields.get("form")) }
}

pub async fn lengths(desk: Desk, Query(query): Query<Fields>) -> Result<Markup> {
    let (evaluation, left_out) = desk.study().accuracy_by_length(&choice(&query))?;
    let Evaluation { people, by_length, positive, .. } = &evaluation;
    let suggested = by_length.iter().map(|at| at.items).min_by_key(|&items| items.abs_diff(evaluation.suggested_items));
    let rows = html! {
        @for AtLength { items, auc, auc_interval, random_auc } in by_length {
            tr {
                th scope="row" {
                    label.check {
                        input type="radio" name="length" value=(items) checked[suggested == Some(*items)]; (items)
                    }
                }
                td { (with_interval(*auc, *auc_interval)) }
                td { (decimal(*random_auc, 2)) }
                td { @if suggested == Some(*items) { span.pill data-state="open" { (desk.say("models-suggested")) } } }
            }
        }
    };
    let counts = [("group", positive.into()), ("positive", people.positive.into()), ("others", people.others.into())];
    let picker = html! {
        input type="hidden" name="form" value=(query.get("form"));
        input type="hidden" name="positive" value=(positive);
        (desk.table(&["forms-pictures", "models-auc", "models-random", ""], rows))
        div.fields {
            (desk.field("forms-name", html! { input name="name" required maxlength="40"; }))
            div.actions { (desk.submit("models-save")) }
        }
    };
    let accuracy = html! {
        p { (desk.say_with("models-rests-on", counts)) }
        @if !left_out.is_empty() {
            p.note { (desk.say_with("models-left-out", [("ids", some_of(left_out.iter().map(String::as_str)).into())])) }
        }
        div.plot { (plot(&desk, &evaluation).svg()) }
        p.note { (desk.say("models-auc-text")) }
    };
    let content = html! {
        (heading(Some(("models", &desk.say("models-title"))), desk.say("models-choose"), html! {}))
        @if by_length.iter().all(|at| at.auc < evaluation.count.auc.auc - NOTABLE_AUC) {
            p.flag { (desk.say("models-worse")) }
        }
        div.columns.even {
            (card(&desk.say("models-evidence"), accuracy))
            (card(&desk.say("models-length"), form("models", picker)))
        }
    };
    Ok(desk.page(&desk.say("models-choose"), "models", content))
}

fn plot(desk: &Desk, Evaluation { by_length, count, all_items, chance, .. }: &Evaluation) -> Plot {
    let points = |auc: fn(&AtLength) -> f64| by_length.iter().map(move |at| (at.items as f64, auc(at)));
    let level = |auc: f64| [(0.0, auc), (*all_items as f64, auc)];
    let intervals = by_length.iter().map(|at| at.auc_interval.into());
    Plot::new(&desk.say("models-accuracy"), Axis::linear(&desk.say("forms-pictures")), Axis::linear("AUC"))
        .with(Series::reference(&desk.say("models-chance"), level(*chance)))
        .with(Series::curve(&desk.say("models-whole"), level(count.auc.auc)).colour(2))
        .with(Series::line(&desk.say("models-random"), points(|at| at.random_auc)).style(1))
        .with(Series::line(&desk.say("models-chosen"), points(|at| at.auc)).intervals(intervals))
}

fn with_interval(auc: f64, [low, high]: [f64; 2]) -> Markup {
    html! { (decimal(auc, 2)) " " span.note { "(" (decimal(low, 2)) "–" (decimal(high, 2)) ")" } }
}

pub async fn fit(desk: Desk, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    desk.study().add_short_test(fields.get("name"), &choice(&fields), fields.get("length").parse().unwrap_or(0))?;
    Ok(Done::go("models".into()))
}
