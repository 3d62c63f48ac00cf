//! The pictures in which a face was seen or missed.

use super::contents::{ParticipantReport, Thumbnail};
use crate::i18n::Words;
use crate::page::figure;
use crate::picture::{Overlay, key};
use maud::{Markup, html};
use pareido_core::scoring::Outcome;

pub fn pictures(report: &ParticipantReport, words: Words) -> Markup {
    let shown = report.thumbnails.len();
    // Every answer but a right no has something to show.
    let worth_showing = report.visit.counts.signals() + report.visit.counts.false_alarms;
    html! {
        @if shown > 0 {
            h2 {
                (words.get("visit-pictures"))
                small { (words.with("visit-pictures-shown", &[("shown", shown.into()), ("of", worth_showing.into())])) }
            }
            div.gallery {
                @for thumbnail in &report.thumbnails {
                    @let caption = caption(thumbnail, words);
                    (figure(thumbnail.picture.svg(&caption), &caption))
                }
            }
            (key(&[(Overlay::Region, &words.get("visit-key-region")), (Overlay::Mark, &words.get("visit-key-mark"))]))
        } @else if worth_showing > 0.0 {
            p.note { (words.get("visit-pictures-absent")) }
        }
    }
}

/// The trial's number and outcome, and its rating if it has one.
fn caption(thumbnail: &Thumbnail, words: Words) -> String {
    let id = match thumbnail.outcome {
        Outcome::FalseAlarm => "visit-caption-false-alarm",
        Outcome::Mislocated => "visit-caption-mislocated",
        Outcome::Miss => "visit-caption-miss",
        Outcome::Hit if thumbnail.has_false_face => "visit-caption-hit-and-illusion",
        Outcome::Hit | Outcome::CorrectRejection => "visit-caption-hit",
    };
    let caption = words.with(id, &[("trial", thumbnail.trial.into())]);
    match thumbnail.rating {
        Some(rating) => format!("{caption} ({rating})"),
        None => caption,
    }
}
