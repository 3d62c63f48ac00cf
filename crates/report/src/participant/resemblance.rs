//! A participant's place on a model's map.

use super::contents::{Placement, ShortenedTest};
use super::text::clipped;
use crate::i18n::Words;
use crate::map::reference_map;
use crate::page::{decimal, figure, percent};
use maud::{Markup, html};
use pareido_analysis::cohort::Resembles;

/// In columns of text.
const MODEL_NAME_WIDTH: usize = 40;
const GROUP_WIDTH: usize = 30;
/// The page never claims certainty, which rounding to 0% or 100% would.
const LEAST_SHOWN_PROBABILITY: f64 = 0.01;
const MOST_SHOWN_PROBABILITY: f64 = 0.99;
/// In pixels. The map stands beside the text.
const MAP_WIDTH: f64 = 440.0;
const MAP_HEIGHT: f64 = 150.0;

pub fn resemblance(test: &ShortenedTest, words: Words) -> Markup {
    let model_name = clipped(&test.model_name, MODEL_NAME_WIDTH);
    let Some(Placement { model, person }) = &test.placement else {
        return html! { p.note { (words.with("visit-model-gone", &[("model", model_name.into())])) } };
    };

    let positive_neighbours = person.nearest.iter().filter(|other| other.group == model.positive).count();
    let probability = person.probability.clamp(LEAST_SHOWN_PROBABILITY, MOST_SHOWN_PROBABILITY);
    let values = [
        ("group", clipped(&model.positive, GROUP_WIDTH).into()),
        ("model", model_name.into()),
        ("prior", percent(model.prior).into()),
        ("probability", percent(probability).into()),
        ("count", positive_neighbours.into()),
        ("of", person.nearest.len().into()),
        ("answers", person.items_answered.into()),
        ("people", model.people.total.into()),
        ("positive", model.people.positive.into()),
        ("auc", decimal(model.accuracy.auc.auc, 2).into()),
    ];
    let say = |id: &str| words.with(id, &values);

    let has_probability = !matches!(person.resembles, Resembles::Nobody | Resembles::NoAnswers);
    let place = (person.resembles != Resembles::NoAnswers).then_some(person.place);
    html! {
        section.resemblance {
            div {
                h2 { (say("visit-resemblance")) }
                @if model.simulated { p.flag { (say("visit-simulated-model")) } }
                p { b { (say(verdict_id(person.resembles))) } }
                @if has_probability { p { (say("visit-probability")) " " (say("visit-nearest")) } }
                p.note { (say("visit-rests-on")) @if person.is_reference { " " (say("visit-own-reference")) } }
            }
            (figure(reference_map(model, place, words).size(MAP_WIDTH, MAP_HEIGHT).svg(), ""))
        }
    }
}

fn verdict_id(resembles: Resembles) -> &'static str {
    match resembles {
        Resembles::Positive => "visit-resembles-positive",
        Resembles::Others => "visit-resembles-others",
        Resembles::Both => "visit-resembles-both",
        Resembles::Nobody => "visit-resembles-nobody",
        Resembles::NoAnswers => "visit-resembles-no-answers",
    }
}
