//! The preview page of a generator in training.

use crate::page::{Page, decimal, figure, tiles};
use crate::picture::Picture;
use crate::plot::{Axis, Plot, Series};
use maud::html;

const STYLE: &str = ".losses { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)) }";
const INVERTED: &str = "The generator swaps light and dark, and training seldom recovers from that. Try another seed.";
const SHEET: &str =
    "Held-out faces. Rows: the input; the output; the input rebuilt from the output; the output without the face.";

pub struct TrainingPage<'a> {
    pub job: &'a str,
    pub steps: usize,
    /// Rows of input, output, reconstruction and control.
    pub sheet: Picture,
    /// Of the inputs and of the outputs.
    pub face_contrast: [f32; 2],
    pub inverted: bool,
    pub loss_names: &'a [String],
    /// A step, and each loss there.
    pub losses: Vec<(usize, Vec<f64>)>,
}

impl TrainingPage<'_> {
    pub fn render(&self) -> String {
        let step = self.losses.last().map_or(0, |(step, _)| *step);
        let [input, output] = self.face_contrast.map(|contrast| decimal(f64::from(contrast), 2));
        let plot = |column: usize, name: &str| {
            let curve = Series::curve("", self.losses.iter().map(|(step, losses)| (*step as f64, losses[column])));
            Plot::new(&name.replace('_', " "), Axis::linear("Step"), Axis::linear("Loss"))
                .size(320.0, 130.0)
                .with(curve)
        };
        let page = Page {
            style: STYLE,
            ..Page::new(self.job, "A generator in training. Reload to see its latest checkpoint.", false)
        };
        page.render(html! {
            @if self.inverted { p.banner role="alert" { (INVERTED) } }
            (tiles([
                ["Step".into(), step.to_string(), format!("of {}", self.steps)],
                ["Contrast of the eyes and mouth".into(), output, format!("{input} in the input; near 0, the face is lost")],
            ]))
            (figure(self.sheet.svg(SHEET), SHEET))
            h2 { "Losses" }
            p { "Unweighted means over 100 steps, as in losses.csv. A critic that cannot tell real from fake has 0.25." }
            div.losses { @for (column, name) in self.loss_names.iter().enumerate() { (plot(column, name).svg()) } }
        })
    }
}
