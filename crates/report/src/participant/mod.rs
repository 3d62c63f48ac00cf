//! One participant's report of one visit. It prints on one page, so lists and users' text are cut to fit.

mod resemblance;
mod result;

pub use resemblance::Shortened;
pub use result::VisitResult;

use crate::i18n::{Value, Words};
use crate::page::{Page, Wording, decimal, figure, table, tiles};
use crate::picture::{Overlay, Picture, key};
use maud::{Markup, html};
use pareido_analysis::estimate::Estimate;
use pareido_core::scoring::Outcome;
use pareido_core::visit::Status;

const THUMBNAILS_ACROSS: usize = 6;
const MAX_EARLIER_VISITS: usize = 4;
const MAX_DETAILS: usize = 8;
/// In columns of text: what all details share, what all remarks share, and the most for one remark or the notes.
const DETAILS_WIDTH: usize = 128;
const REMARKS_WIDTH: usize = 400;
const COMMENT_WIDTH: usize = 240;

pub struct Thumbnail {
    pub trial: usize,
    pub outcome: Outcome,
    pub has_false_face: bool,
    pub rating: Option<f64>,
    pub picture: Picture,
}

#[derive(Default)]
pub struct ParticipantReport {
    /// `None` in a rehearsal.
    pub participant: Option<String>,
    pub group: String,
    pub simulated: bool,
    pub emulated: bool,
    pub visit: VisitResult,
    pub protocol: String,
    pub on_paper: bool,
    pub under_way: bool,
    pub stop_reason: String,
    pub void_reason: String,
    /// How many practice pictures were answered rightly, and how many were shown.
    pub practice: (usize, usize),
    pub shown_twice: usize,
    /// `(name, value)`, such as age.
    pub details: Vec<(String, String)>,
    pub notes: String,
    /// What the participant said, by trial number.
    pub remarks: Vec<(u32, String)>,
    /// As many as [`ParticipantReport::room_for_thumbnails`] allows.
    pub thumbnails: Vec<Thumbnail>,
    pub shortened: Option<Shortened>,
    /// From first to latest.
    pub earlier: Vec<VisitResult>,
}

/// At most `width` columns of it, where an East Asian character takes two.
fn clipped(text: &str, width: usize) -> String {
    let mut used = 0;
    let over = text.char_indices().find(|&(_, letter)| {
        used += if letter < '\u{2e80}' { 1 } else { 2 };
        used > width
    });
    over.map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

fn facts(facts: impl IntoIterator<Item = (String, Markup)>) -> Markup {
    let known = facts.into_iter().filter(|(_, value)| !value.0.is_empty());
    html! { dl.facts { @for (name, value) in known { div { dt { (name) } dd { (value) } } } } }
}

impl ParticipantReport {
    pub fn room_for_thumbnails(&self) -> usize {
        THUMBNAILS_ACROSS * if self.shortened.is_some() { 1 } else { 3 }
    }

    pub fn render(&self, words: Words) -> String {
        let [title, simulated, footer] = ["visit-title", "visit-simulated", "visit-footer"].map(|id| words.get(id));
        let wording = Wording { lang: words.0.code(), simulated: &simulated, footer: &footer };
        let body = html! {
            (self.heading(words))
            (self.flags(words))
            (self.scores(words))
            @if let (Some(shortened), Status::Shortened) = (&self.shortened, self.visit.status) { (resemblance::section(shortened, words)) }
            (self.pictures(words))
            (self.comments(words))
            (self.earlier_visits(words))
            h2 { (words.get("visit-letter")) }
            p.lead { (self.letter(words)) }
            p.note { (words.get("visit-cut-off")) @if self.shortened.is_some() { " " (words.get("visit-cut-off-short")) } }
        };
        Page { wording, style: include_str!("page.css"), ..Page::new(&title, "", self.simulated) }.render(body)
    }

    fn failed_practice(&self) -> bool {
        self.practice.0 < self.practice.1
    }

    fn heading(&self, words: Words) -> Markup {
        let length = self.shortened.as_ref().map(|test| if test.adaptive { "visit-adaptive" } else { "visit-short" });
        let manner = length.into_iter().chain(self.on_paper.then_some("visit-on-paper")).map(|id| words.get(id));
        let protocol: Vec<String> = [clipped(&self.protocol, 20)].into_iter().chain(manner).collect();
        let own = [
            (
                "visit-participant",
                self.participant.as_ref().map_or_else(|| words.get("visit-rehearsal"), |id| clipped(id, 64)),
            ),
            ("visit-group", clipped(&self.group, 30)),
            ("visit-date", self.visit.date.clone().unwrap_or_default()),
            ("visit-visit", clipped(&self.visit.label, 20)),
            ("visit-form", clipped(&self.visit.form, 30)),
            ("visit-protocol", protocol.join(", ")),
        ];
        let filled: Vec<_> = self.details.iter().filter(|(_, value)| !value.is_empty()).take(MAX_DETAILS).collect();
        let details = filled.iter().map(|(name, value)| {
            let label = words.find(&format!("detail-{name}"), &[]).unwrap_or_else(|| clipped(name, 16));
            (label, clipped(value, DETAILS_WIDTH / filled.len()))
        });
        facts(
            own.into_iter()
                .map(|(id, value)| (words.get(id), value))
                .chain(details)
                .map(|(name, value)| (name, html! { (value) })),
        )
    }

    fn flags(&self, words: Words) -> Markup {
        let values = [
            ("shown", self.visit.shown.into()),
            ("planned", self.visit.planned.unwrap_or_default().into()),
            ("reason", clipped(&self.stop_reason, 100).into()),
            ("void", clipped(&self.void_reason, 100).into()),
            ("right", self.practice.0.into()),
            ("of", self.practice.1.into()),
        ];
        let incomplete = self.visit.status == Status::Incomplete;
        let how_incomplete = match self.visit.planned {
            Some(_) if self.under_way => "visit-flag-under-way",
            Some(planned) if planned > self.visit.shown => "visit-flag-incomplete",
            _ => "visit-flag-too-few",
        };
        let flags = [
            (self.visit.status == Status::Voided, "visit-flag-voided"),
            (self.participant.is_none(), "visit-flag-rehearsal"),
            (self.emulated, "visit-flag-emulated"),
            (self.failed_practice(), "visit-flag-practice"),
            (incomplete, how_incomplete),
            (incomplete && !self.stop_reason.is_empty(), "visit-flag-reason"),
        ];
        let raised: Vec<String> =
            flags.into_iter().filter(|flag| flag.0).map(|(_, id)| words.with(id, &values)).collect();
        html! { @if !raised.is_empty() { p.flag role="note" { b { (raised.join(" ")) } } } }
    }

    fn scores(&self, words: Words) -> Markup {
        let VisitResult { counts, timeouts, skips, illusory_faces, median_rt_ms, mean_rating, .. } = &self.visit;
        let tile = |name: &str, value: f64, note: &str, count: f64| {
            [words.get(name), decimal(value, 0), words.with(note, &[("count", count.into())])]
        };
        let estimate = |name: &str, estimate: Option<Estimate>| {
            let interval = estimate.map(|Estimate { value, low, high }| {
                let values = [("value", value), ("low", low), ("high", high)];
                words.with("visit-interval", &values.map(|(name, value)| (name, decimal(value, 2).into())))
            });
            let value = interval.unwrap_or_else(|| decimal(None, 0));
            facts([(words.get(name), html! { (value) " " small { (words.get(&format!("{name}-means"))) } })])
        };
        let more = [
            ("visit-faces-seen", (*illusory_faces as f64 > counts.false_alarms).then(|| illusory_faces.to_string())),
            (
                "visit-median-time",
                median_rt_ms.map(|ms| words.with("visit-seconds", &[("value", decimal(ms / 1000.0, 1).into())])),
            ),
            ("visit-mean-rating", mean_rating.map(|rating| decimal(rating, 1))),
            (
                "visit-shown-twice",
                (self.shown_twice > 0).then(|| words.with("common-pictures", &[("count", self.shown_twice.into())])),
            ),
        ];
        html! {
            (tiles([
                tile("visit-illusions", counts.false_alarms, "visit-of-noise", counts.noises()),
                tile("visit-hits", counts.hits, "visit-of-signal", counts.signals()),
                tile("visit-misses", counts.misses, "visit-mislocated", counts.mislocated),
                tile("visit-timeouts", *timeouts as f64, "visit-skipped", *skips as f64),
            ]))
            (estimate("visit-d-prime", counts.d_prime()))
            @if counts.mislocated > 0.0 {
                p.note { (words.with("visit-d-prime-mislocated", &[("count", counts.mislocated.into())])) }
            }
            (estimate("visit-criterion", counts.criterion()))
            (facts(more.map(|(id, value)| (words.get(id), html! { (value.unwrap_or_default()) }))))
        }
    }

    fn pictures(&self, words: Words) -> Markup {
        let (shown, of) = (self.thumbnails.len(), self.visit.counts.signals() + self.visit.counts.false_alarms);
        let caption = |thumbnail: &Thumbnail| {
            let id = match thumbnail.outcome {
                Outcome::FalseAlarm => "visit-caption-false-alarm",
                Outcome::Mislocated => "visit-caption-mislocated",
                Outcome::Miss => "visit-caption-miss",
                Outcome::Hit if thumbnail.has_false_face => "visit-caption-hit-and-illusion",
                Outcome::Hit | Outcome::CorrectRejection => "visit-caption-hit",
            };
            let rating = thumbnail.rating.map_or(String::new(), |rating| format!(" ({rating})"));
            words.with(id, &[("trial", thumbnail.trial.into())]) + &rating
        };
        html! {
            @if shown > 0 {
                h2 {
                    (words.get("visit-pictures"))
                    small { (words.with("visit-pictures-shown", &[("shown", shown.into()), ("of", of.into())])) }
                }
                div.gallery {
                    @for thumbnail in &self.thumbnails {
                        @let caption = caption(thumbnail);
                        (figure(thumbnail.picture.svg(&caption), &caption))
                    }
                }
                (key(&[(Overlay::Region, &words.get("visit-key-region")), (Overlay::Mark, &words.get("visit-key-mark"))]))
            } @else if of > 0.0 {
                p.note { (words.get("visit-pictures-absent")) }
            }
        }
    }

    fn comments(&self, words: Words) -> Markup {
        let mut said = String::new();
        for (shown, (trial, text)) in self.remarks.iter().enumerate() {
            let longer = format!("{said}{trial}. “{}” ", clipped(text, COMMENT_WIDTH));
            if shown > 0 && clipped(&longer, REMARKS_WIDTH) != longer {
                said += &words.with("visit-more-remarks", &[("count", (self.remarks.len() - shown).into())]);
                break;
            }
            said = longer;
        }
        let comments = [("visit-said", said), ("visit-notes", clipped(&self.notes, COMMENT_WIDTH))];
        html! {
            @for (id, text) in comments.iter().filter(|(_, text)| !text.is_empty()) {
                p.note { b { (words.get(id)) } " " (text) }
            }
        }
    }

    fn earlier_visits(&self, words: Words) -> Markup {
        let latest = &self.earlier[self.earlier.len().saturating_sub(MAX_EARLIER_VISITS)..];
        let title = if latest.len() < self.earlier.len() { "visit-earlier-more" } else { "visit-earlier" };
        let head = ["date", "form", "illusions", "hits", "timeouts", "d-prime"]
            .map(|name| words.get(&format!("visit-{name}")));
        let row = |visit: &VisitResult| {
            let named = || format!("{} {}", words.get("visit-visit"), clipped(&visit.label, 16));
            let flag = match visit.status {
                Status::Complete => String::new(),
                status => format!(" ({})", words.get(&format!("visit-{}", status.name()))),
            };
            vec![
                visit.date.clone().unwrap_or_else(named) + &flag,
                clipped(&visit.form, 20),
                format!("{} / {}", visit.counts.false_alarms, visit.counts.noises()),
                format!("{} / {}", visit.counts.hits, visit.counts.signals()),
                visit.timeouts.to_string(),
                decimal(visit.counts.d_prime().map(|d_prime| d_prime.value), 2),
            ]
        };
        html! {
            @if !latest.is_empty() {
                h2 { (words.with(title, &[("shown", latest.len().into()), ("of", self.earlier.len().into())])) }
                (table(&head.each_ref().map(String::as_str), latest.iter().map(row)))
            }
        }
    }

    /// It is copied out of the page, so it carries its own warnings.
    fn letter(&self, words: Words) -> String {
        let VisitResult { counts, shown, status, planned, timeouts, skips, date, .. } = &self.visit;
        let values: [(&str, Value); 9] = [
            ("date", date.as_deref().unwrap_or("none").into()),
            ("shown", (*shown).into()),
            ("planned", planned.unwrap_or_default().into()),
            ("illusions", counts.false_alarms.into()),
            ("noises", counts.noises().into()),
            ("hits", counts.hits.into()),
            ("signals", counts.signals().into()),
            ("count", (timeouts + skips).into()),
            ("beside", self.visit.illusions_beside_faces.into()),
        ];
        let has_answer = counts.noises() + counts.signals() > 0.0;
        let is_cut_short = planned.is_some_and(|planned| planned > *shown);
        let sentences = [
            (self.simulated, "visit-letter-simulated"),
            (self.emulated, "visit-flag-emulated"),
            (has_answer, "visit-letter-result"),
            (!has_answer, "visit-letter-no-result"),
            (self.visit.illusions_beside_faces > 0, "visit-letter-beside"),
            (has_answer && timeouts + skips > 0, "visit-letter-unanswered"),
            (*status == Status::Incomplete && is_cut_short, "visit-letter-cut-short"),
            (*status == Status::Incomplete && !is_cut_short, "visit-letter-incomplete"),
            (*status == Status::Voided, "visit-letter-voided"),
            (self.failed_practice(), "visit-letter-practice"),
            (true, "visit-letter-caveat"),
        ];
        let said = sentences.into_iter().filter(|sentence| sentence.0).map(|(_, id)| words.with(id, &values));
        said.collect::<Vec<_>>().join(" ")
    }
}
