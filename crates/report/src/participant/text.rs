//! Fitting users' text, and lists of facts, on the page.

use maud::{Markup, html};

/// The East Asian scripts start here.
const FIRST_WIDE_LETTER: char = '\u{2e80}';

/// At most `width` columns of it, where an East Asian character takes two. An ellipsis marks a cut.
pub fn clipped(text: &str, width: usize) -> String {
    let mut columns = 0;
    for (start, letter) in text.char_indices() {
        columns += if letter < FIRST_WIDE_LETTER { 1 } else { 2 };
        if columns > width {
            return format!("{}…", &text[..start]);
        }
    }
    text.to_owned()
}

/// A row of names, each with its value.
#[derive(Default)]
pub struct FactList {
    entries: Vec<Markup>,
}

impl FactList {
    /// A fact whose value is empty is left out.
    pub fn add(&mut self, name: &str, value: &str) {
        if !value.is_empty() {
            self.add_markup(name, html! { (value) });
        }
    }

    pub fn add_markup(&mut self, name: &str, value: Markup) {
        self.entries.push(html! { div { dt { (name) } dd { (value) } } });
    }

    pub fn render(&self) -> Markup {
        html! { dl.facts { @for entry in &self.entries { (entry) } } }
    }
}
