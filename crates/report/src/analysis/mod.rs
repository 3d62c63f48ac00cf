//! The report of `analyze`: the thesis's figures, the tables behind them, and where people saw faces.

mod figures;
mod methods;
pub mod tables;

pub use figures::Figure;
pub use methods::methods;

use crate::page::{Page, decimal, figure, table, tiles};
use crate::picture::{Overlay, Picture, key};
use maud::{Markup, html};
use pareido_analysis::summary::{Measure, Summary};
use tables::Table;

/// Rows of one table in the page; the JSON has them all.
const MAX_ROWS: usize = 1000;
/// A longer table is folded away until it is asked for.
const MAX_OPEN_ROWS: usize = 30;

/// What only a study can add to its trials.
#[derive(Default)]
pub struct Materials {
    /// Each picture that was marked, with its marks and a caption.
    pub maps: Vec<(Picture, String)>,
    /// The places where most people saw a face that nobody planted.
    pub crops: Vec<(Picture, String)>,
    /// Sentences on how the forms were made and given.
    pub methods: Vec<String>,
    pub notes: Vec<String>,
}

pub struct Report {
    pub html: String,
    /// Every plot of the page, for files of their own.
    pub figures: Vec<Figure>,
    pub methods: String,
}

pub fn render(summary: &Summary, source: &str, materials: &Materials) -> Report {
    let (people, levels, curves) = (figures::people(summary), figures::levels(summary), figures::curves(summary));
    let methods = methods(summary, &materials.methods);
    let body = html! {
        @if summary.emulated {
            p.flag { "These answers are those of detectors that emulate the people. They are not the people's own." }
        }
        (headline(summary))
        @for note in summary.notes.iter().chain(&materials.notes) { p.note { (note) } }
        @if let Some(column) = &summary.compare {
            h2 { "By " (column) }
            (plots(&levels))
            (show(tables::comparisons(summary)))
            (show(tables::trends(summary)))
            (show(tables::conditions(summary)))
        }
        h2 { "Telling faces from noise" }
        (plots(&people))
        (show(tables::participants(summary)))
        (section("Groups", [tables::groups(summary), tables::group_comparisons(summary)]))
        @if !summary.psychometric.is_empty() {
            h2 { "How strong a face must be" }
            (plots(&curves))
            (show(tables::curves(summary)))
            (show(tables::thresholds(summary)))
        }
        (section("Forms", [tables::norms(summary), tables::split_half(summary), tables::agreement(summary)]))
        (section("Pictures", [tables::items(summary)]))
        @if !materials.crops.is_empty() {
            h3 { "Faces that nobody planted" }
            div.gallery.small { (gallery(&materials.crops)) }
        }
        @if !materials.maps.is_empty() {
            h3 { "Where people saw faces" }
            (key(&[(Overlay::Region, "planted face"), (Overlay::Mark, "someone's mark")]))
            div.gallery { (gallery(&materials.maps)) }
        }
        h2 { "Methods" }
        p { (methods) }
    };
    let style = ".gallery.small { grid-template-columns: repeat(auto-fill, minmax(8rem, 1fr)); } \
                 summary { cursor: pointer; font-weight: 600; margin: 1rem 0 .3rem; } \
                 .scroll { overflow-x: auto; } .scroll td { white-space: nowrap; }";
    let html = Page { style, ..Page::new("Analysis", source, summary.simulated) }.render(body);
    Report { html, figures: [levels, people, curves].into_iter().flatten().collect(), methods }
}

fn headline(summary: &Summary) -> Markup {
    let median = |measure: Measure, label: &str| {
        let mut values: Vec<f64> = summary.compared.iter().filter_map(|one| one.scores.get(measure).ok()).collect();
        let [low, middle, high] =
            [0.25, 0.5, 0.75].map(|share| pareido_analysis::estimate::quantile(&mut values, share));
        [label.into(), decimal(middle, 2), format!("median; quartiles {} and {}", decimal(low, 2), decimal(high, 2))]
    };
    let is_everyone = summary.compared.len() == summary.participants.len();
    let compared = if is_everyone { String::new() } else { format!("; {} people compared", summary.compared.len()) };
    tiles([
        ["People".into(), summary.participants.len().to_string(), format!("{} trials{compared}", summary.trials)],
        median(Measure::HitRate, "Hit rate"),
        median(Measure::FalseAlarmRate, "False-alarm rate"),
        median(Measure::DPrime, "d′"),
        median(Measure::Criterion, "Criterion"),
    ])
}

fn plots(figures: &[Figure]) -> Markup {
    html! { div.columns { @for one in figures { (figure(one.svg.clone(), &one.caption)) } } }
}

fn gallery(pictures: &[(Picture, String)]) -> Markup {
    html! { @for (picture, caption) in pictures { (figure(picture.svg(caption), caption)) } }
}

fn section<const N: usize>(title: &str, tables: [Table; N]) -> Markup {
    html! { @if tables.iter().any(|table| table.len > 0) { h2 { (title) } @for table in tables { (show(table)) } } }
}

fn show(one: Table) -> Markup {
    let (title, length, key) = (one.title, one.len, one.key);
    let text = one.text(MAX_ROWS);
    let content = html! {
        div.scroll { (table(&text.head, text.rows)) }
        p.note { (key) " " (text.notes.join(" ")) }
    };
    html! {
        @if length > MAX_OPEN_ROWS {
            details { summary { (title) " (" (length) " rows)" } (content) }
        } @else if length > 0 {
            h3 { (title) } (content)
        }
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}
