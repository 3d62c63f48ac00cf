//! The parts of the method report that explain the test, its figures and their limits.

use crate::page::{figure, percent, table};
use crate::picture::{AnnotatedPicture, Overlay, key};
use maud::{Markup, html};
use pareido_analysis::cohort::Headcount;
use pareido_core::fidelity::Fidelity;

pub fn glossary(positive: &str) -> Markup {
    html! {
        p {
            b { "How to read the figures. " }
            "Pick one person from group " (positive) " and one from outside it: " b { "AUC" } " is how often the test "
            "ranks the two the right way round. Guessing scores 0.50 and a perfect test 1.00. " b { "Sensitivity" }
            " is the share of group " (positive) " whose answers point to that group, and " b { "specificity" }
            " the share of the others whose answers point away from it. Ranges are 95% intervals: the fewer the "
            "people, the wider they are."
        }
    }
}

/// Pictures of the test, each with its caption.
pub fn samples(samples: &[(AnnotatedPicture, String)]) -> Markup {
    html! {
        @if !samples.is_empty() {
            h2 { "What the test looks like" }
            p {
                "Each picture is shown once, and the person says whether there is a face and points to it. A face "
                "seen where there is none is an illusion, or pareidolia."
            }
            (key_to(samples))
            div.gallery { @for (picture, caption) in samples { (figure(picture.svg(caption), caption)) } }
        }
    }
}

/// Explains only the kinds of outline that the samples show.
fn key_to(samples: &[(AnnotatedPicture, String)]) -> Markup {
    let pictures = || samples.iter().map(|(picture, _)| picture);
    let mut entries = Vec::new();
    if pictures().any(|picture| !picture.regions.is_empty()) {
        entries.push((Overlay::Region, "A face that is really there"));
    }
    if pictures().any(|picture| !picture.marks.is_empty()) {
        entries.push((Overlay::Mark, "Where the person saw a face"));
    }
    if pictures().any(|picture| !picture.detections.is_empty()) {
        entries.push((Overlay::Detection, "Where a detector saw a face"));
    }
    key(&entries)
}

pub fn emulation(fidelity: Option<Fidelity>) -> Markup {
    html! {
        h2 { "Detectors that emulate each person" }
        p {
            "Nobody can be asked to look at hundreds of pictures, so face detectors stand in for the people. Each is "
            "taught to see a face in the patterns that one person marked, and each person has several, which differ a "
            "little as a person does from day to day. The detectors then take a much longer test. They add no "
            "people, and know nothing but the marks."
        }
        @if let Some(rates) = fidelity { (fidelity_table(rates)) }
    }
}

fn fidelity_table(rates: Fidelity) -> Markup {
    let row = |holds: &str, rate: f64, ideal: &str| vec![holds.to_owned(), percent(rate), ideal.to_owned()];
    let rows = [
        row("A pattern that this person took for a face", rates.own, "nearly always"),
        row("A real face", rates.faces, "nearly always"),
        row("A piece of noise that nobody took for a face", rates.unmarked, "hardly ever"),
        row("Nothing", rates.blank, "hardly ever"),
    ];
    table(&["When a fresh picture holds", "The person’s detectors see a face", "They should"], rows)
}

pub fn limits(people: &Headcount) -> Markup {
    html! {
        h2 { "What this does not show" }
        ul {
            li {
                "A resemblance to a group is not a diagnosis, and no published cut-off applies to generated pictures."
            }
            li {
                "Everything rests on these " (people.total) " people. Groups that also differ in age, eyesight or "
                "severity will seem easier to tell apart than they are; try the test on a second cohort."
            }
            li {
                "Picking the best length or method from this page and then quoting its figure overstates it a little."
            }
        }
    }
}
