//! Lays out the page.

use super::figures::{Figure, curve_figures, level_figures, participant_figures};
use super::methods::methods;
use super::tables::{self, SummaryTable};
use crate::page::{Page, decimal, figure, table, tiles};
use crate::picture::{AnnotatedPicture, Overlay, key};
use maud::{Markup, html};
use pareido_analysis::estimate::quantile;
use pareido_analysis::summary::{Measure, Summary};

/// Rows of one table in the page; the JSON has them all.
const MAX_ROWS: usize = 1000;
/// A longer table is folded away until it is asked for.
const MAX_OPEN_ROWS: usize = 30;

const STYLE: &str = ".gallery.small { grid-template-columns: repeat(auto-fill, minmax(8rem, 1fr)); } \
                     summary { cursor: pointer; font-weight: 600; margin: 1rem 0 .3rem; } \
                     .scroll { overflow-x: auto; } .scroll td { white-space: nowrap; }";

/// What the page shows besides the summary. Only a study has the pictures and the methods.
#[derive(Default)]
pub struct Materials {
    /// Each picture that was marked, with its marks and a caption.
    pub maps: Vec<(AnnotatedPicture, String)>,
    /// The places where most people saw a face that nobody planted, each with a caption.
    pub crops: Vec<(AnnotatedPicture, String)>,
    /// Sentences on how the forms were made and given.
    pub methods: Vec<String>,
    /// They follow the summary's own notes.
    pub notes: Vec<String>,
    /// Comes first in the body, such as the links of the site that shows the report.
    pub toolbar: Option<Markup>,
}

pub struct AnalysisReport {
    pub html: String,
    /// Every plot of the page in its order, for files of their own.
    pub figures: Vec<Figure>,
    /// The methods paragraph, as plain text.
    pub methods: String,
}

/// `source` names the data, under the title.
pub fn render(summary: &Summary, source: &str, materials: &Materials) -> AnalysisReport {
    let of_levels = level_figures(summary);
    let of_participants = participant_figures(summary);
    let of_curves = curve_figures(summary);
    let methods = methods(summary, &materials.methods);

    let body = html! {
        @if summary.emulated {
            p.flag { "These answers are those of detectors that emulate the people. They are not the people's own." }
        }
        (headline(summary))
        @for note in summary.notes.iter().chain(&materials.notes) { p.note { (note) } }

        @if let Some(column) = &summary.compare {
            h2 { "By " (column) }
            (plots(&of_levels))
            (titled_table(tables::comparisons(summary)))
            (titled_table(tables::trends(summary)))
            (titled_table(tables::conditions(summary)))
        }

        h2 { "Telling faces from noise" }
        (plots(&of_participants))
        (titled_table(tables::participants(summary)))
        (section("Groups", [tables::groups(summary), tables::group_comparisons(summary)]))

        @if !summary.psychometric.is_empty() {
            h2 { "How strong a face must be" }
            (plots(&of_curves))
            (titled_table(tables::curves(summary)))
            (titled_table(tables::thresholds(summary)))
        }

        (section("Forms", [tables::norms(summary), tables::split_half(summary), tables::agreement(summary)]))
        (section("Pictures", [tables::items(summary)]))
        (marked_pictures(materials))

        h2 { "Methods" }
        p { (methods) }
    };

    let toolbar = materials.toolbar.as_ref();
    let page = Page { style: STYLE, toolbar, ..Page::new("Analysis", source, summary.simulated) };
    let figures = [of_levels, of_participants, of_curves].into_iter().flatten().collect();
    AnalysisReport { html: page.render(body), figures, methods }
}

fn headline(summary: &Summary) -> Markup {
    tiles([
        people_tile(summary),
        median_tile(summary, Measure::HitRate, "Hit rate"),
        median_tile(summary, Measure::FalseAlarmRate, "False-alarm rate"),
        median_tile(summary, Measure::DPrime, "d′"),
        median_tile(summary, Measure::Criterion, "Criterion"),
    ])
}

fn people_tile(summary: &Summary) -> [String; 3] {
    let everyone = summary.participants.len();
    let compared = summary.compared.len();
    let mut note = format!("{} trials", summary.trials);
    if compared != everyone {
        note += &format!("; {compared} people compared");
    }
    ["People".into(), everyone.to_string(), note]
}

/// Over the participants who are compared.
fn median_tile(summary: &Summary, measure: Measure, label: &str) -> [String; 3] {
    let scores = summary.compared.iter().map(|participant| &participant.scores);
    let mut values: Vec<f64> = scores.filter_map(|scores| scores.get(measure).ok()).collect();
    let [lower, median, upper] = [0.25, 0.5, 0.75].map(|share| decimal(quantile(&mut values, share), 2));
    [label.into(), median, format!("median; quartiles {lower} and {upper}")]
}

fn plots(figures: &[Figure]) -> Markup {
    html! {
        div.columns {
            @for Figure { svg, caption, .. } in figures { (figure(svg.clone(), caption)) }
        }
    }
}

fn marked_pictures(materials: &Materials) -> Markup {
    html! {
        @if !materials.crops.is_empty() {
            h3 { "Faces that nobody planted" }
            div.gallery.small { (gallery(&materials.crops)) }
        }
        @if !materials.maps.is_empty() {
            h3 { "Where people saw faces" }
            (key(&[(Overlay::Region, "planted face"), (Overlay::Mark, "someone's mark")]))
            div.gallery { (gallery(&materials.maps)) }
        }
    }
}

fn gallery(pictures: &[(AnnotatedPicture, String)]) -> Markup {
    html! { @for (picture, caption) in pictures { (figure(picture.svg(caption), caption)) } }
}

/// Nothing if all the tables are empty.
fn section<const N: usize>(heading: &str, tables: [SummaryTable; N]) -> Markup {
    html! {
        @if tables.iter().any(|table| table.len > 0) {
            h2 { (heading) }
            @for table in tables { (titled_table(table)) }
        }
    }
}

/// Nothing if the table is empty.
fn titled_table(source: SummaryTable) -> Markup {
    let text = source.text(MAX_ROWS);
    let content = html! {
        div.scroll { (table(&text.head, text.rows)) }
        p.note { (source.key) " " (text.notes.join(" ")) }
    };
    html! {
        @if source.len > MAX_OPEN_ROWS {
            details {
                summary { (source.title) " (" (source.len) " rows)" }
                (content)
            }
        } @else if source.len > 0 {
            h3 { (source.title) }
            (content)
        }
    }
}
