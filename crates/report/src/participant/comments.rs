//! What the participant said, and what the examiner noted.

use super::contents::ParticipantReport;
use super::text::clipped;
use crate::i18n::Words;
use maud::{Markup, html};

/// In columns of text: what all the remarks share, and the most for one remark or the notes.
const REMARKS_WIDTH: usize = 400;
const COMMENT_WIDTH: usize = 240;

pub fn comments(report: &ParticipantReport, words: Words) -> Markup {
    html! {
        (comment(&words.get("visit-said"), &remarks_that_fit(&report.remarks, words)))
        (comment(&words.get("visit-notes"), &clipped(&report.notes, COMMENT_WIDTH)))
    }
}

fn comment(label: &str, text: &str) -> Markup {
    html! { @if !text.is_empty() { p.note { b { (label) } " " (text) } } }
}

/// The first remark, as many more as fit, and then the number left out.
fn remarks_that_fit(remarks: &[(u32, String)], words: Words) -> String {
    let mut text = String::new();
    for (already_shown, (trial, remark)) in remarks.iter().enumerate() {
        let with_this_one = format!("{text}{trial}. “{}” ", clipped(remark, COMMENT_WIDTH));
        let fits = clipped(&with_this_one, REMARKS_WIDTH) == with_this_one;
        if already_shown > 0 && !fits {
            let left_out = remarks.len() - already_shown;
            return text + &words.with("visit-more-remarks", &[("count", left_out.into())]);
        }
        text = with_this_one;
    }
    text
}
