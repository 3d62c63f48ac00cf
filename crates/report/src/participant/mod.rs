//! One participant's report of one visit. It prints on one page, so lists and users' text are cut to fit.
//!
//! A [`ParticipantReport`] is what a caller gathers, and each section has a file. Their words are the messages of
//! `locales/LANGUAGE/visit.ftl`.

mod comments;
mod contents;
mod earlier;
mod heading;
mod pictures;
mod resemblance;
mod result;
mod scores;
mod text;
mod warnings;

pub use contents::{ParticipantReport, Placement, PracticeResult, ShortenedTest, Thumbnail};
pub use result::VisitResult;

use crate::i18n::Words;
use crate::page::{Page, Wording};
use maud::html;
use pareido_core::visit::Status;

impl ParticipantReport {
    /// `toolbar` goes above the report, for a page that serves it.
    pub fn render(&self, words: Words, toolbar: Option<&maud::Markup>) -> String {
        let finished_short_test = self.shortened.as_ref().filter(|_| self.visit.status == Status::Shortened);
        let body = html! {
            (heading::heading(self, words))
            (warnings::flags(self, words))
            (scores::scores(self, words))
            @if let Some(test) = finished_short_test { (resemblance::resemblance(test, words)) }
            (pictures::pictures(self, words))
            (comments::comments(self, words))
            (earlier::earlier_visits(&self.earlier, words))
            h2 { (words.get("visit-letter")) }
            p.lead { (warnings::letter(self, words)) }
            p.note {
                (words.get("visit-cut-off"))
                @if self.shortened.is_some() { " " (words.get("visit-cut-off-short")) }
            }
        };

        let title = words.get("visit-title");
        let simulated = words.get("visit-simulated");
        let footer = words.get("visit-footer");
        let wording = Wording { lang: words.0.code(), simulated: &simulated, footer: &footer };
        Page { wording, toolbar, style: include_str!("page.css"), ..Page::new(&title, "", self.simulated) }.render(body)
    }
}
