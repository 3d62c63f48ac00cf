//! A finished figure, and what all of them share: a title's flag, a sample of participants and a short legend.

use crate::plot::Plot;
use maud::Markup;
use pareido_analysis::summary::Summary;
use pareido_core::table::column_key;

/// More lines than this hide one another, so an even sample of participants is drawn.
pub const MAX_LINES: usize = 150;
/// After this many, a plot's colours repeat.
pub const MAX_COLOURS: usize = 7;
/// The legend's name for a mean with its whiskers.
pub const MEAN_AND_INTERVAL: &str = "Mean, 95% interval";

pub struct Figure {
    /// Fit to be part of a file's name.
    pub name: String,
    pub caption: String,
    pub svg: Markup,
}

impl Figure {
    pub(super) fn new(name: &str, caption: String, plot: Plot) -> Figure {
        const MAX_NAME_CHARACTERS: usize = 50;
        Figure { name: column_key(name).chars().take(MAX_NAME_CHARACTERS).collect(), caption, svg: plot.svg() }
    }
}

/// A figure in a file of its own has no banner, so its title must say whose answers it shows.
pub fn flagged_title(summary: &Summary, title: &str) -> String {
    if summary.simulated {
        format!("{title} (simulated)")
    } else if summary.emulated {
        format!("{title} (emulated)")
    } else {
        title.to_owned()
    }
}

/// At most `most` of them, evenly spaced.
pub fn even_sample<T>(all: &[T], most: usize) -> impl Iterator<Item = &T> {
    all.iter().step_by(all.len().div_ceil(most).max(1))
}

/// A caption, which also says so if an [`even_sample`] of at most `most` leaves out some of the `participants`.
pub fn sampled_caption(caption: &str, participants: usize, most: usize) -> String {
    if participants > most {
        format!("{caption} One person in {} is drawn.", participants.div_ceil(most))
    } else {
        caption.to_owned()
    }
}

/// Lets many series share a name, which the legend then lists once.
#[derive(Default)]
pub struct SharedNames<'a> {
    used: Vec<&'a str>,
}

pub struct SharedName<'a> {
    /// What to call the series. It is empty, and so stays out of the legend, for all but a name's first series, and
    /// once the colours have run out.
    pub label: &'a str,
    /// Names are numbered from 0 in the order of their first use.
    pub number: usize,
}

impl<'a> SharedNames<'a> {
    pub fn use_name(&mut self, name: &'a str) -> SharedName<'a> {
        if let Some(number) = self.used.iter().position(|used| *used == name) {
            return SharedName { label: "", number };
        }
        let number = self.used.len();
        self.used.push(name);
        SharedName { label: if number < MAX_COLOURS { name } else { "" }, number }
    }
}
