//! What a command shows: its result on standard output, and notes and progress on standard error.

use crate::wording::in_flags;
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pareido_jobs::{Job, Stage, Watcher};
use serde::Serialize;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::{Mutex, MutexGuard};

pub struct Terminal {
    json: bool,
    /// Describes every command and its arguments.
    pub program: fn() -> clap::Command,
    /// The running job's stage and its bar, which shows only on a terminal and goes when it is dropped.
    bar: Mutex<Option<(Stage, ProgressBar)>>,
}

impl Terminal {
    pub fn new(json: bool, program: fn() -> clap::Command) -> Terminal {
        Terminal { json, program, bar: Mutex::new(None) }
    }

    /// Runs a job, with its progress and notes, and prints its result.
    pub fn run<J: Job>(&self, job: &J, summary: impl FnOnce(&J::Output) -> String) -> Result<()> {
        let result = self.watch(job)?;
        self.print(&result, || summary(&result))
    }

    /// Runs a job, with its progress and notes.
    pub fn watch<J: Job>(&self, job: &J) -> Result<J::Output> {
        let result = job.run(self);
        *self.bar() = None;
        Ok(result?)
    }

    /// Prints the result as one JSON object, or else as its readable summary.
    pub fn print(&self, result: &impl Serialize, summary: impl FnOnce() -> String) -> Result<()> {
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

    fn bar(&self) -> MutexGuard<'_, Option<(Stage, ProgressBar)>> {
        self.bar.lock().expect("no thread panicked")
    }
}

impl Watcher for Terminal {
    fn advanced(&self, stage: &Stage, done: usize, total: usize) {
        let mut shown = self.bar();
        shown.take_if(|(earlier, _)| earlier != stage);
        let (_, bar) = shown.get_or_insert_with(|| (stage.clone(), new_bar(stage)));
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }

    fn note(&self, text: &str) {
        // The next step draws a new bar below the note.
        *self.bar() = None;
        // The terminal may have been closed, which must not keep a server from ending in order.
        writeln!(io::stderr(), "{}", self.reword(text)).ok();
    }

    fn reword(&self, note: &str) -> String {
        in_flags(note, &(self.program)())
    }
}

fn new_bar(stage: &Stage) -> ProgressBar {
    let doing = match stage {
        Stage::MakingPictures => "Making pictures",
        Stage::ReadingPortraits => "Reading portraits",
        Stage::TestingSimulatedPeople => "Testing simulated people",
        Stage::MakingTestForm => "Making the test form",
        Stage::Emulating => "Emulating",
        Stage::Evaluating => "Evaluating",
        Stage::Detecting => "Detecting",
        Stage::Scoring => "Scoring",
        Stage::PreparingSet => "Preparing",
        Stage::Training => "Training",
        Stage::TrainingGenerator(name) => name,
        Stage::Translating => "Translating",
    };
    let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}, {eta} left").expect("a valid template");
    ProgressBar::no_length().with_style(style).with_message(doing.to_owned()).with_finish(ProgressFinish::AndClear)
}

/// Rows of text in aligned columns under a header.
pub fn columns(head: &[&str], body: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut rows: Vec<Vec<String>> = vec![head.iter().map(|name| name.to_string()).collect()];
    rows.extend(body);
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..head.len()).map(width_of).collect();

    let mut text = String::new();
    for row in &rows {
        let line: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        text += line.trim_end();
        text += "\n";
    }
    text
}
