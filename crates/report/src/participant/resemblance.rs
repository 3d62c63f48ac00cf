//! A participant's place on a model's map.

use super::clipped;
use crate::i18n::Words;
use crate::map::reference_map;
use crate::page::{decimal, figure, percent};
use maud::{Markup, html};
use pareido_analysis::cohort::{Identification, Model, Resembles};

/// The model whose short or adaptive test was given.
pub struct Shortened {
    pub name: String,
    pub adaptive: bool,
    /// `None` if the model is no longer there.
    pub placed: Option<(Model, Identification)>,
}

pub fn section(Shortened { name, placed, .. }: &Shortened, words: Words) -> Markup {
    let Some((model, person)) = placed else {
        return html! { p.note { (words.with("visit-model-gone", &[("model", clipped(name, 40).into())])) } };
    };
    let alike = person.nearest.iter().filter(|other| other.group == model.positive).count();
    let values = [
        ("group", clipped(&model.positive, 30).into()),
        ("model", clipped(name, 40).into()),
        ("prior", percent(model.prior).into()),
        ("probability", percent(person.probability.clamp(0.01, 0.99)).into()),
        ("count", alike.into()),
        ("of", person.nearest.len().into()),
        ("answers", person.items_answered.into()),
        ("people", model.people.total.into()),
        ("positive", model.people.positive.into()),
        ("auc", decimal(model.accuracy.auc.auc, 2).into()),
    ];
    let say = |id: &str| words.with(id, &values);
    let (verdict, has_probability) = match person.resembles {
        Resembles::Positive => ("visit-resembles-positive", true),
        Resembles::Others => ("visit-resembles-others", true),
        Resembles::Both => ("visit-resembles-both", true),
        Resembles::Nobody => ("visit-resembles-nobody", false),
        Resembles::NoAnswers => ("visit-resembles-no-answers", false),
    };
    let place = (person.resembles != Resembles::NoAnswers).then_some(person.place);
    html! {
        section.resemblance {
            div {
                h2 { (say("visit-resemblance")) }
                @if model.simulated { p.flag { (say("visit-simulated-model")) } }
                p { b { (say(verdict)) } }
                @if has_probability { p { (say("visit-probability")) " " (say("visit-nearest")) } }
                p.note { (say("visit-rests-on")) @if person.is_reference { " " (say("visit-own-reference")) } }
            }
            (figure(reference_map(model, place, words).size(440.0, 150.0).svg(), ""))
        }
    }
}
