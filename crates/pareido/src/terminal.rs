//! What a command shows: its result on standard output, and notes and progress on standard error.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pareido_core::Cancelled;
use serde::Serialize;
use std::io::{self, BufWriter, ErrorKind, Write};

pub struct Terminal {
    pub json: bool,
}

impl Terminal {
    /// Prints the result as one JSON object, or else as its readable summary.
    pub fn finish(&self, result: &impl Serialize, summary: impl FnOnce() -> String) -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        // Streamed, since the JSON of a large study can take more memory than its trials.
        let written = if self.json {
            serde_json::to_writer(&mut out, result).map_err(io::Error::from)
        } else {
            out.write_all(summary().trim_end().as_bytes())
        };
        match written.and_then(|()| writeln!(out)).and_then(|()| out.flush()) {
            // A reader such as `head` has seen all that it wants.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            other => Ok(other?),
        }
    }

    pub fn note(&self, text: &str) {
        // The terminal may have been closed, which must not keep a server from ending in order.
        writeln!(io::stderr(), "{}", crate::wording::in_flags(text)).ok();
    }

    /// A progress callback for a library. Its bar shows only on a terminal, and goes when the callback is dropped.
    pub fn progress(&self, doing: &str) -> impl Fn(usize, usize) -> Result<(), Cancelled> + Sync + use<> {
        let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}, {eta} left").expect("a valid template");
        let bar = ProgressBar::no_length().with_style(style).with_message(doing.to_owned());
        let bar = bar.with_finish(ProgressFinish::AndClear);
        move |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
            Ok(())
        }
    }
}

/// Rows of text in aligned columns under a header.
pub fn columns(head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = [head.iter().map(|name| name.to_string()).collect()].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..head.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
