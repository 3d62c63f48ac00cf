//! What a command shows: its result on standard output, and notes and progress on standard error.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use std::io::{self, BufWriter, ErrorKind, Write};

pub struct Terminal {
    pub json: bool,
}

impl Terminal {
    /// Prints the result as one JSON object, or else as its readable summary.
    pub fn finish(&self, result: &impl Serialize, summary: impl FnOnce() -> String) -> Result<()> {
        let text = if self.json { serde_json::to_string(result)? } else { summary() };
        let mut out = BufWriter::new(io::stdout().lock());
        match writeln!(out, "{}", text.trim_end()).and_then(|()| out.flush()) {
            // A reader such as `head` has seen all that it wants.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            other => Ok(other?),
        }
    }

    pub fn note(&self, text: &str) {
        eprintln!("{text}");
    }

    /// A progress callback for a library. Its bar shows only on a terminal, and goes when the callback is dropped.
    pub fn progress(&self, doing: &str) -> impl Fn(usize, usize) + Sync + use<> {
        let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}, {eta} left").expect("a valid template");
        let bar = ProgressBar::no_length().with_style(style).with_message(doing.to_owned());
        let bar = bar.with_finish(ProgressFinish::AndClear);
        move |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }
}
