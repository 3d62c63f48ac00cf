//! The gallery of pictures, ranked by how face-like they are predicted to be.

mod card;
pub mod tables;

use crate::page::{Page, figure, table};
use crate::plot::{Axis, Plot, Series};
pub use card::{Card, FaceOutline};
use maud::{Markup, html};
use pareido_analysis::predictions::{Agreement, LevelPrediction};
use pareido_core::manifest::Truth;

const STYLE: &str = include_str!("page.css");
const WHAT_IT_IS: &str = "Each score is a prediction of how readily people would see a face, from 0 to 1. It comes \
    from a network that learned from drawn pictures, and it is not the share of people who will see one. Only their \
    answers can confirm it.";
const HOW_TO_READ: &str = "On the left, a box marks each predicted face, with dots on its eyes and mouth. A dashed box \
    marks the most face-like place in a picture that has none. On the right, the heat map is hottest at the middle of \
    whatever is most like a face.";

pub struct Gallery<'a> {
    /// The name of the form, if the pictures are one.
    pub form: Option<&'a str>,
    /// How many pictures were scored. There may be fewer cards.
    pub scored: usize,
    /// A score above it counts as a face.
    pub threshold: f64,
    /// In order of rank.
    pub cards: Vec<Card>,
    pub by_power: &'a [LevelPrediction],
    /// How many of a form's pictures hold a face that was not planted.
    pub accidental: usize,
    pub agreement: &'a [Agreement],
    /// Of the people whose answers those are.
    pub simulated: bool,
    /// Sentences on what was left out, or done in an unusual way.
    pub notes: Vec<String>,
}

impl Gallery<'_> {
    pub fn render(&self) -> String {
        let pictures = if self.scored == 1 { "1 picture".into() } else { format!("{} pictures", self.scored) };
        let subtitle = self.form.map_or(pictures.clone(), |form| format!("Form {form}, {pictures}"));
        let page = Page { style: STYLE, ..Page::new("Predicted face-likeness", &subtitle, self.simulated) };
        page.render(html! {
            p.lead { (WHAT_IT_IS) }
            @for note in &self.notes { p.flag { (note) } }
            @if self.form.is_some() { (self.of_form()) }
            @if !self.agreement.is_empty() { (self.against_people()) }
            (self.ranking())
        })
    }

    fn of_form(&self) -> Markup {
        let with_power = |level: &&LevelPrediction| level.truth == Truth::Signal && level.power.is_some();
        let has_dial = self.by_power.iter().filter(with_power).count() > 1;
        html! {
            h2 { "The form" }
            p.flag[self.accidental > 0] { (tables::accidental_faces(self.accidental, self.threshold)) }
            div.columns {
                div { (table(&tables::POWER_HEAD, self.by_power.iter().map(tables::power_row))) }
                @if has_dial { (figure(self.power_plot(), "")) }
            }
        }
    }

    fn power_plot(&self) -> Markup {
        let powers = self.by_power.iter().filter_map(|level| level.power);
        let ends = [powers.clone().fold(f64::INFINITY, f64::min), powers.fold(f64::NEG_INFINITY, f64::max)];
        let mut plot =
            Plot::new("Prediction by power", Axis::linear("Power"), Axis::linear("Mean prediction").range(0.0, 1.0));
        for (index, levels) in self.by_power.chunk_by(|a, b| a.role == b.role).rev().enumerate() {
            let LevelPrediction { role, power, mean, .. } = &levels[0];
            let points = levels.iter().filter_map(|level| Some((level.power?, level.mean)));
            let series = match power {
                Some(_) => Series::line(role, points),
                None => Series::curve(role, ends.map(|power| (power, *mean))).dashed(),
            };
            plot = plot.with(series.style(index));
        }
        plot.svg()
    }

    fn against_people(&self) -> Markup {
        let plot = |agreement: &Agreement| {
            let measure = tables::measure_name(agreement);
            let title = format!("{measure} of each picture");
            let plot = Plot::new(&title, Axis::linear("Prediction").range(0.0, 1.0), Axis::linear(measure));
            let points = agreement.rated.iter().map(|picture| (picture.prediction, picture.mean));
            plot.with(Series::scatter("", points)).svg()
        };
        html! {
            h2 { "Agreement with your raters" }
            (table(&tables::AGREEMENT_HEAD, self.agreement.iter().map(tables::agreement_row)))
            p.note { (tables::AGREEMENT_NOTE) }
            div.columns { @for agreement in self.agreement { (figure(plot(agreement), "")) } }
        }
    }

    fn ranking(&self) -> Markup {
        html! {
            h2 { "From the most face-like to the least" }
            p { (HOW_TO_READ) }
            @if self.cards.len() < self.scored {
                p { "Only " (self.cards.len()) " are shown, from the top and the bottom. A table of scores has all." }
            }
            div.cards { @for card in &self.cards { (card.render(self.threshold)) } }
        }
    }
}
