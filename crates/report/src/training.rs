//! The preview page of a generator in training.

use crate::page::{Page, decimal, figure, tiles};
use crate::picture::AnnotatedPicture;
use crate::plot::{Axis, Plot, Series};
use maud::{Markup, html};

const STYLE: &str = ".losses { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)) }";
const SUBTITLE: &str = "A generator in training. Reload to see its latest checkpoint.";
const INVERTED_WARNING: &str =
    "The generator swaps light and dark, and training seldom recovers from that. Try another seed.";
const SHEET_CAPTION: &str =
    "Held-out faces. Rows: the input; the output; the input rebuilt from the output; the output without the face.";
const LOSSES_NOTE: &str =
    "Unweighted means over 100 steps, as in losses.csv. A critic that cannot tell real from fake has 0.25.";
const PLOT_WIDTH: f64 = 320.0;
const PLOT_HEIGHT: f64 = 130.0;

pub struct TrainingPage<'a> {
    /// The generator's name, which is the page's title.
    pub name: &'a str,
    /// The steps that were asked for.
    pub steps: usize,
    /// Rows of input, output, reconstruction and control.
    pub sheet: AnnotatedPicture,
    /// Of the inputs and of the outputs.
    pub face_contrast: [f32; 2],
    /// The generator swaps light and dark.
    pub inverted: bool,
    pub loss_names: &'a [String],
    /// A step, and each loss there in the order of `loss_names`.
    pub losses: Vec<(usize, Vec<f64>)>,
}

impl TrainingPage<'_> {
    pub fn render(&self) -> String {
        let simulated = false;
        let page = Page { style: STYLE, ..Page::new(self.name, SUBTITLE, simulated) };
        page.render(html! {
            @if self.inverted { p.banner role="alert" { (INVERTED_WARNING) } }
            (self.headline_figures())
            (figure(self.sheet.svg(SHEET_CAPTION), SHEET_CAPTION))
            h2 { "Losses" }
            p { (LOSSES_NOTE) }
            div.losses {
                @for (column, name) in self.loss_names.iter().enumerate() { (self.loss_plot(column, name)) }
            }
        })
    }

    fn headline_figures(&self) -> Markup {
        let latest_step = self.losses.last().map_or(0, |(step, _)| *step);
        let [in_input, in_output] = self.face_contrast.map(|contrast| decimal(f64::from(contrast), 2));
        let contrast_note = format!("{in_input} in the input; near 0, the face is lost");
        tiles([
            ["Step".into(), latest_step.to_string(), format!("of {}", self.steps)],
            ["Contrast of the eyes and mouth".into(), in_output, contrast_note],
        ])
    }

    fn loss_plot(&self, column: usize, name: &str) -> Markup {
        let points = self.losses.iter().map(|(step, losses)| (*step as f64, losses[column]));
        let title = name.replace('_', " ");
        let plot = Plot::new(&title, Axis::linear("Step"), Axis::linear("Loss")).size(PLOT_WIDTH, PLOT_HEIGHT);
        plot.with(Series::curve("", points)).svg()
    }
}
