//! Short tests: fitting one from the study's labelled participants, and choosing its length.

use super::desk::Desk;
use super::fields::{InQuery, Posted, if_valid};
use super::forms::ways_to_give;
use super::layout::{Section, card, form, heading};
use super::reply::Done;
use super::shelf::{self, Shelf};
use crate::failure::Result;
use axum::Json;
use maud::{Markup, html};
use pareido_analysis::cohort::{AtLength, Choice, Evaluation};
use pareido_analysis::comparable::some_of;
use pareido_report::page::decimal;
use pareido_report::plot::{Axis, Plot, Series};
use pareido_stimuli::form::Form;
use pareido_study::store::GroupSize;
use pareido_workflow::MAX_NAME_CHARS;
use pareido_workflow::catalogue::ShortTest;
use serde::Deserialize;

/// A loss of accuracy that the examiner is warned of.
const NOTABLE_AUC: f64 = 0.05;

pub async fn list(desk: Desk) -> Result<Markup> {
    let study = desk.study();
    let forms = study.readable_forms()?;
    let tests = study.short_tests(&forms)?;
    let mut groups = study.store.read(|db| db.groups())?;
    groups.retain(|size| !size.name.is_empty());

    let rows = html! { @for test in &tests { (row(&desk, test)?) } };
    let heads = ["forms-name", "models-form", "models-group", "forms-pictures", "models-people", "models-auc", ""];
    let content = html! {
        (heading(None, desk.say("models-title"), html! {}))
        @if !tests.is_empty() {
            section.card { (desk.table(&heads, rows)) p.note { (desk.say("models-how-to-give")) } }
        }
        (card(&desk.say("models-fit-title"), cohort_form(&desk, &forms, &groups)))
    };
    Ok(desk.page(&desk.say("models-title"), Section::Models, content))
}

fn row(desk: &Desk, test: &ShortTest) -> Result<Markup> {
    let model = &test.model;
    let accuracy = model.accuracy.auc;
    Ok(html! {
        tr {
            th scope="row" {
                (test.name) @if model.simulated {
                    " " span.pill data-state="paused" { (desk.say("models-simulated")) }
                }
                @if desk.study().rests_on_a_voided_visit(model)? {
                    " " span.pill data-state="paused" { (desk.say("models-has-voided")) }
                }
            }
            td { (test.form.name()) }
            td { (model.positive) }
            td { (model.items.len()) }
            td { (model.people.total) }
            td { (with_interval(accuracy.auc, accuracy.auc_interval)) }
            td.end {
                (ways_to_give(desk, Shelf::ShortTests, &test.name)) " " (shelf::button(desk, Shelf::ShortTests, &test.name))
            }
        }
    })
}

/// Asks which form's answers to fit a test on, and which group it is to find.
fn cohort_form(desk: &Desk, forms: &[Form], groups: &[GroupSize]) -> Markup {
    let form_list =
        html! { select name="form" { @for form in forms { option value=(form.name()) { (form.name()) } } } };
    let group_list = html! {
        select name="positive" {
            @for GroupSize { name, people } in groups { option value=(name) { (name) " (" (people) ")" } }
        }
    };
    html! {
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
    }
}

/// What [`cohort_form`] sends.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CohortFields {
    form: String,
    positive: String,
}

impl CohortFields {
    fn choice(&self) -> Choice<'_> {
        Choice { positive: &self.positive, form: Some(&self.form) }
    }
}

pub async fn lengths(desk: Desk, InQuery(cohort): InQuery<CohortFields>) -> Result<Markup> {
    let (evaluation, left_out) = desk.study().accuracy_by_length(&cohort.choice())?;
    let whole_test_auc = evaluation.count.auc.auc;
    let content = html! {
        (heading(Some(("models", &desk.say("models-title"))), desk.say("models-choose"), html! {}))
        @if evaluation.by_length.iter().all(|at| at.auc < whole_test_auc - NOTABLE_AUC) {
            p.flag { (desk.say("models-worse")) }
        }
        div.columns.even {
            (card(&desk.say("models-evidence"), evidence(&desk, &evaluation, &left_out)))
            (card(&desk.say("models-length"), form("models", length_fields(&desk, &evaluation, &cohort.form))))
        }
    };
    Ok(desk.page(&desk.say("models-choose"), Section::Models, content))
}

/// Whom the accuracy rests on, and its plot.
fn evidence(desk: &Desk, evaluation: &Evaluation, left_out: &[String]) -> Markup {
    let Evaluation { people, positive, .. } = evaluation;
    let counts = [("group", positive.into()), ("positive", people.positive.into()), ("others", people.others.into())];
    html! {
        p { (desk.say_with("models-rests-on", counts)) }
        @if !left_out.is_empty() {
            @let ids = some_of(left_out.iter().map(String::as_str));
            p.note { (desk.say_with("models-left-out", [("ids", ids.into())])) }
        }
        div.plot { (plot(desk, evaluation).svg()) }
        p.note { (desk.say("models-auc-text")) }
    }
}

/// A choice of length, and a name for the test.
fn length_fields(desk: &Desk, evaluation: &Evaluation, form: &str) -> Markup {
    let lengths = evaluation.by_length.iter().map(|at| at.items);
    let suggested = lengths.min_by_key(|&items| items.abs_diff(evaluation.suggested_items));
    let rows = html! {
        @for AtLength { items, auc, auc_interval, random_auc } in &evaluation.by_length {
            @let is_suggested = suggested == Some(*items);
            tr {
                th scope="row" {
                    label.check { input type="radio" name="length" value=(items) checked[is_suggested]; (items) }
                }
                td { (with_interval(*auc, *auc_interval)) }
                td { (decimal(*random_auc, 2)) }
                td { @if is_suggested { span.pill data-state="open" { (desk.say("models-suggested")) } } }
            }
        }
    };
    html! {
        input type="hidden" name="form" value=(form);
        input type="hidden" name="positive" value=(evaluation.positive);
        (desk.table(&["forms-pictures", "models-auc", "models-random", ""], rows))
        div.fields {
            (desk.field("forms-name", html! { input name="name" required maxlength=(MAX_NAME_CHARS); }))
            div.actions { (desk.submit("models-save")) }
        }
    }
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

/// What [`length_fields`] sends.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct FitFields {
    #[serde(flatten)]
    cohort: CohortFields,
    name: String,
    #[serde(deserialize_with = "if_valid")]
    length: Option<usize>,
}

pub async fn fit(desk: Desk, Posted(fields): Posted<FitFields>) -> Result<Json<Done>> {
    desk.study().add_short_test(&fields.name, &fields.cohort.choice(), fields.length.unwrap_or(0))?;
    Ok(Done::go("models".into()))
}
