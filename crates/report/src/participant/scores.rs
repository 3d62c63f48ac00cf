//! The visit's counts, and its measures of signal detection.

use super::contents::ParticipantReport;
use super::result::VisitResult;
use super::text::FactList;
use crate::i18n::Words;
use crate::page::{decimal, tiles};
use maud::{Markup, html};
use pareido_analysis::estimate::Estimate;

pub fn scores(report: &ParticipantReport, words: Words) -> Markup {
    let counts = &report.visit.counts;
    html! {
        (count_tiles(&report.visit, words))
        (explained_estimate("visit-d-prime", counts.d_prime(), words))
        @if counts.mislocated > 0.0 {
            p.note { (words.with("visit-d-prime-mislocated", &[("count", counts.mislocated.into())])) }
        }
        (explained_estimate("visit-criterion", counts.criterion(), words))
        (other_figures(report, words))
    }
}

/// Each tile has a count, and a second one in small print.
fn count_tiles(VisitResult { counts, timeouts, skips, .. }: &VisitResult, words: Words) -> Markup {
    let tile = |name_id: &str, count: f64, note_id: &str, note_count: f64| {
        [words.get(name_id), decimal(count, 0), words.with(note_id, &[("count", note_count.into())])]
    };
    tiles([
        tile("visit-illusions", counts.false_alarms, "visit-of-noise", counts.noises()),
        tile("visit-hits", counts.hits, "visit-of-signal", counts.signals()),
        tile("visit-misses", counts.misses, "visit-mislocated", counts.mislocated),
        tile("visit-timeouts", *timeouts as f64, "visit-skipped", *skips as f64),
    ])
}

/// A measure with its interval, or a dash if the answers give none, and then what it means.
fn explained_estimate(name_id: &str, estimate: Option<Estimate>, words: Words) -> Markup {
    let figure = match estimate {
        Some(Estimate { value, low, high }) => {
            let rounded = |number: f64| decimal(number, 2).into();
            words.with("visit-interval", &[("value", rounded(value)), ("low", rounded(low)), ("high", rounded(high))])
        }
        None => decimal(None, 0),
    };
    let meaning = words.get(&format!("{name_id}-means"));
    let mut facts = FactList::default();
    facts.add_markup(&words.get(name_id), html! { (figure) " " small { (meaning) } });
    facts.render()
}

/// Those that only some visits have.
fn other_figures(report: &ParticipantReport, words: Words) -> Markup {
    let visit = &report.visit;
    let mut facts = FactList::default();
    // With one illusory face for each illusion, this would only repeat the first tile.
    if visit.illusory_faces as f64 > visit.counts.false_alarms {
        facts.add(&words.get("visit-faces-seen"), &visit.illusory_faces.to_string());
    }
    if let Some(ms) = visit.median_rt_ms {
        let seconds = words.with("visit-seconds", &[("value", decimal(ms / 1000.0, 1).into())]);
        facts.add(&words.get("visit-median-time"), &seconds);
    }
    if let Some(rating) = visit.mean_rating {
        facts.add(&words.get("visit-mean-rating"), &decimal(rating, 1));
    }
    if report.shown_twice > 0 {
        let pictures = words.with("common-pictures", &[("count", report.shown_twice.into())]);
        facts.add(&words.get("visit-shown-twice"), &pictures);
    }
    facts.render()
}
