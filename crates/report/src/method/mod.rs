//! The method report: how well a test tells one group from the others, written for a clinician.

mod held_out;
mod paper;

use crate::page::{Page, decimal, figure, percent, table};
use crate::picture::{Overlay, Picture, key};
use maud::{Markup, html};
use pareido_analysis::cohort::{Auc, Evaluation, Model, PaperEvaluation, People, Placed};

/// What one table of answers showed on people held out.
pub struct Findings {
    pub evaluation: Evaluation,
    /// Fitted on everyone.
    pub model: Model,
    /// How many people had no group or no complete session.
    pub left_out: usize,
}

/// The paper's experiment, repeated.
pub struct Replication {
    pub evaluation: PaperEvaluation,
    /// Of the one-way and the two-way loss.
    pub maps: [Vec<Placed>; 2],
    pub emulated: bool,
}

/// The share of fresh pictures of each kind on which the detectors report a face.
#[derive(Clone, Copy, Debug)]
pub struct Fidelity {
    pub own: f64,
    pub unmarked: f64,
    pub blank: f64,
    pub faces: f64,
}

/// What the report shows of the test itself, where it is known.
#[derive(Default)]
pub struct Illustrations {
    /// Each with its caption.
    pub samples: Vec<(Picture, String)>,
    pub fidelity: Option<Fidelity>,
}

/// `findings` holds those of people's own answers, of their emulations, or both; the first leads the page.
pub fn render(findings: &[Findings], replication: &Replication, illustrations: &Illustrations) -> String {
    let PaperEvaluation { positive, people, .. } = &replication.evaluation;
    let simulated = findings.iter().any(|findings| findings.model.simulated);
    let title = format!("How well the test tells group {positive} from {}", others(people, positive));
    let body = html! {
        section.lead { @for findings in findings { (held_out::verdict(findings)) } }
        (glossary(positive))
        (samples(&illustrations.samples))
        @for findings in findings {
            @if findings.model.emulated { (emulation(illustrations.fidelity)) }
            (held_out::section(findings))
        }
        (paper::section(replication))
        (limits(people))
        @for findings in findings.iter().take(1) { (held_out::methods(findings)) }
    };
    Page::new(&title, &headcount(people), simulated).render(body)
}

/// Such as "60 people: AD 20, DLB 20, control 20".
pub fn headcount(people: &People) -> String {
    let groups: Vec<String> = people.groups.iter().map(|(group, count)| format!("{group} {count}")).collect();
    format!("{} people: {}", people.total, groups.join(", "))
}

/// Such as "0.78 (0.68 to 0.85)".
pub fn auc_with_interval(Auc { auc, auc_interval: [low, high] }: Auc) -> String {
    format!("{} ({} to {})", decimal(auc, 2), decimal(low, 2), decimal(high, 2))
}

/// A mean length, with a decimal only if it needs one.
pub fn length(items: f64) -> String {
    decimal(items, 1).trim_end_matches(".0").to_owned()
}

fn others(people: &People, positive: &str) -> String {
    match people.groups.keys().filter(|group| *group != positive).collect::<Vec<_>>()[..] {
        [only] => format!("group {only}"),
        _ => "the other groups".to_owned(),
    }
}

fn glossary(positive: &str) -> Markup {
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

fn samples(samples: &[(Picture, String)]) -> Markup {
    let shown = |has: fn(&Picture) -> bool| samples.iter().any(|(picture, _)| has(picture));
    let entries = [
        (Overlay::Region, "A face that is really there", shown(|picture| !picture.regions.is_empty())),
        (Overlay::Mark, "Where the person saw a face", shown(|picture| !picture.marks.is_empty())),
        (Overlay::Detection, "Where a detector saw a face", shown(|picture| !picture.detections.is_empty())),
    ];
    let entries: Vec<_> = entries.into_iter().filter(|entry| entry.2).map(|entry| (entry.0, entry.1)).collect();
    html! {
        @if !samples.is_empty() {
            h2 { "What the test looks like" }
            p {
                "Each picture is shown once, and the person says whether there is a face and points to it. A face "
                "seen where there is none is an illusion, or pareidolia."
            }
            (key(&entries))
            div.gallery { @for (picture, caption) in samples { (figure(picture.svg(caption), caption)) } }
        }
    }
}

fn emulation(fidelity: Option<Fidelity>) -> Markup {
    let rows = |Fidelity { own, unmarked, blank, faces }| {
        let rows = [
            ("A pattern that this person took for a face", own, "nearly always"),
            ("A real face", faces, "nearly always"),
            ("A piece of noise that nobody took for a face", unmarked, "hardly ever"),
            ("Nothing", blank, "hardly ever"),
        ];
        rows.map(|(holds, share, ideal)| vec![holds.to_owned(), percent(share), ideal.to_owned()])
    };
    html! {
        h2 { "Detectors that emulate each person" }
        p {
            "Nobody can be asked to look at hundreds of pictures, so face detectors stand in for the people. Each is "
            "taught to see a face in the patterns that one person marked, and each person has several, which differ a "
            "little as a person does from day to day. The detectors then take a much longer test. They add no "
            "people, and know nothing but the marks."
        }
        @if let Some(fidelity) = fidelity {
            (table(&["When a fresh picture holds", "The person’s detectors see a face", "They should"], rows(fidelity)))
        }
    }
}

fn limits(people: &People) -> Markup {
    html! {
        h2 { "What this does not show" }
        ul {
            li { "A resemblance to a group is not a diagnosis, and no published cut-off applies to generated pictures." }
            li {
                "Everything rests on these " (people.total) " people. Groups that also differ in age, eyesight or "
                "severity will seem easier to tell apart than they are; try the test on a second cohort."
            }
            li { "Picking the best length or method from this page and then quoting its figure overstates it a little." }
        }
    }
}
