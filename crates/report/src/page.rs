//! The shell of every report: one printable HTML file that loads nothing.
//!
//! `page.css` styles plain headings, tables and figures, and these classes: `lead` (the main finding), `flag` (a
//! warning), `note` (small print), `columns` (figures side by side), `gallery` (pictures), `text` (a left-aligned cell)
//! and `chosen` (a highlighted row).

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The shell's own words.
#[derive(Clone, Copy, Debug)]
pub struct Wording<'a> {
    /// The page's language tag.
    pub lang: &'a str,
    /// The banner's text.
    pub simulated: &'a str,
    pub footer: &'a str,
}

impl Wording<'_> {
    const ENGLISH: Wording<'static> = Wording {
        lang: "en",
        simulated: "The people in this report are simulated. Its figures show how the method works, and say nothing \
                    about real patients.",
        footer: "A research tool: it does not diagnose.",
    };
}

#[derive(Clone, Copy, Debug)]
pub struct Page<'a> {
    pub title: &'a str,
    pub subtitle: &'a str,
    /// Puts a banner above everything else.
    pub simulated: bool,
    pub wording: Wording<'a>,
    /// Rules added after the shared ones. Never users' text.
    pub style: &'static str,
    /// Comes first in the body, such as the links of the site that shows the report.
    pub toolbar: Option<&'a Markup>,
}

impl<'a> Page<'a> {
    /// An English page in the shared style.
    pub fn new(title: &'a str, subtitle: &'a str, simulated: bool) -> Page<'a> {
        Page { title, subtitle, simulated, wording: Wording::ENGLISH, style: "", toolbar: None }
    }

    pub fn render(&self, body: Markup) -> String {
        let page = html! {
            (DOCTYPE)
            html lang=(self.wording.lang) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    link rel="icon" href="data:,";
                    style { (PreEscaped(include_str!("page.css"))) (PreEscaped(self.style)) }
                }
                body {
                    @if let Some(toolbar) = self.toolbar { (toolbar) }
                    header {
                        @if self.simulated { div.banner role="note" { (self.wording.simulated) } }
                        h1 { (self.title) }
                        @if !self.subtitle.is_empty() { p { (self.subtitle) } }
                    }
                    main { (body) }
                    footer { "Pareido " (env!("CARGO_PKG_VERSION")) ". " (self.wording.footer) }
                }
            }
        };
        page.into_string()
    }
}

/// A row of headline numbers, each `[label, value, small print]`.
pub fn tiles(tiles: impl IntoIterator<Item = [String; 3]>) -> Markup {
    html! {
        dl.tiles {
            @for [label, value, note] in tiles {
                div {
                    dt { (label) }
                    dd { b { (value) } small { (note) } }
                }
            }
        }
    }
}

/// A plot or picture above its caption.
pub fn figure(content: Markup, caption: &str) -> Markup {
    html! {
        figure {
            (content)
            @if !caption.is_empty() { figcaption { (caption) } }
        }
    }
}

/// A table whose first column names the row and whose others are numbers.
pub fn table(head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Markup {
    const MOST_COLUMNS_AT_FULL_SIZE: usize = 10;
    html! {
        table.dense[head.len() > MOST_COLUMNS_AT_FULL_SIZE] {
            thead { tr { @for name in head { th scope="col" { (name) } } } }
            tbody {
                @for row in rows {
                    tr {
                        @for (column, cell) in row.iter().enumerate() {
                            @if column == 0 { th scope="row" { (cell) } } @else { td { (cell) } }
                        }
                    }
                }
            }
        }
    }
}

/// A number to so many decimal places with a true minus sign, or a dash where there is none.
pub fn decimal(value: impl Into<Option<f64>>, places: usize) -> String {
    let Some(value) = value.into().filter(|value| value.is_finite()) else { return "–".to_owned() };
    let digits = format!("{:.places$}", value.abs());
    let rounds_to_zero = digits.bytes().all(|character| matches!(character, b'0' | b'.'));
    if value < 0.0 && !rounds_to_zero { format!("−{digits}") } else { digits }
}

/// A share from 0 to 1 as a whole percentage.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_stays_text_and_only_simulated_people_get_the_banner() {
        let render = |simulated| Page::new("<b>", "", simulated).render(table(&["<i>"], [vec!["<u>".to_owned()]]));
        for tag in ["<b>", "<i>", "<u>"] {
            assert!(!render(true).contains(tag), "{tag}");
        }
        assert!(render(true).contains("are simulated"));
        assert!(!render(false).contains("are simulated"));
    }

    #[test]
    fn a_toolbar_opens_the_body_and_changes_nothing_else() {
        let page = Page::new("Title", "", true);
        let plain = page.render(html! {});
        let with_toolbar = Page { toolbar: Some(&html! { nav { "Back" } }), ..page }.render(html! {});
        assert_eq!(with_toolbar, plain.replace("<body>", "<body><nav>Back</nav>"));
    }

    #[test]
    fn a_number_that_rounds_to_zero_has_no_sign() {
        assert_eq!([-0.004, -0.006, f64::NAN].map(|value| decimal(value, 2)), ["0.00", "−0.01", "–"]);
    }
}
