//! The data area: its two axes, their grid and their tick labels.

use super::axis::Ruler;
use super::label::shortened;
use maud::{Markup, html};

/// The x axis starts at the left, and the y axis at the bottom.
pub struct Frame {
    pub x: Ruler,
    pub y: Ruler,
}

impl Frame {
    /// Tick labels that would touch one another are turned by 45 degrees.
    fn has_slanted_labels(&self) -> bool {
        const MIN_GAP_PX: f64 = 6.0;
        let needed_px = (self.x.widest_label_px() + MIN_GAP_PX) * self.x.ticks.len() as f64;
        needed_px > self.x.end_px - self.x.start_px
    }

    /// Where the x axis's own label goes, below its tick labels.
    pub fn x_label_baseline(&self) -> f64 {
        const SIN_45_DEGREES: f64 = 0.71;
        const BELOW_LEVEL_LABELS_PX: f64 = 38.0;
        const BEYOND_SLANTED_LABELS_PX: f64 = 36.0;
        let drop_px = if self.has_slanted_labels() {
            (SIN_45_DEGREES * self.x.widest_label_px()).round() + BEYOND_SLANTED_LABELS_PX
        } else {
            BELOW_LEVEL_LABELS_PX
        };
        self.y.start_px + drop_px
    }

    pub fn svg(&self) -> Markup {
        let Frame { x, y } = self;
        let left = x.start_px;
        let right = x.end_px;
        let bottom = y.start_px;
        let top = y.end_px;
        html! {
            g stroke="#e4e8ed" {
                @for tick in &y.ticks { path d={ "M" (left) " " (y.pixel(tick.value)) "H" (right) } {} }
                @if x.has_grid {
                    @for tick in &x.ticks { path d={ "M" (x.pixel(tick.value)) " " (bottom) "V" (top) } {} }
                }
            }
            path d={ "M" (left) " " (top) "V" (bottom) "H" (right) } fill="none" stroke="#8793a1" {}
            g fill="#526070" text-anchor="end" {
                @for tick in &y.ticks {
                    text x=(left - 7.0) y=(y.pixel(tick.value)) dy="4" { (shortened(&tick.label)) }
                }
                (self.x_tick_labels())
            }
        }
    }

    fn x_tick_labels(&self) -> Markup {
        let bottom = self.y.start_px;
        let slanted = self.has_slanted_labels();
        html! {
            @for tick in &self.x.ticks {
                @let x = self.x.pixel(tick.value);
                @let label = shortened(&tick.label);
                @if slanted {
                    text transform={ "translate(" (x) " " (bottom + 10.0) ")rotate(-45)" } dy="4" { (label) }
                } @else {
                    text x=(x) y=(bottom + 18.0) text-anchor="middle" { (label) }
                }
            }
        }
    }
}
