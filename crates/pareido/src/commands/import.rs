use super::data::TableOptions;
use crate::terminal::Terminal;
use anyhow::{Context, Result};
use pareido_analysis::alike::some_of;
use pareido_study::tables::Reading;
use pareido_workflow::{Study, data};
use std::path::PathBuf;

/// Add other tools' trials to a study. Either all are added or none, and importing twice adds nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pareido import my-study trials.xlsx
  pareido import my-study jspsych-data --column participant=@file --column rt_ms=rt --value response:f=yes")]
pub struct Args {
    /// The study's folder
    dir: PathBuf,
    /// CSV, TSV or xlsx files, or a folder of them. Marks are taken from TABLE_marks.csv, or a sheet called marks
    #[arg(value_name = "TABLE", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    tables: TableOptions,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let study = Study::open(&self.dir)?;
        let mut loaded = data::load_tables(&self.paths, &Reading { marks: true, ..self.tables.reading(&[]) })?;
        loaded.notes.iter().for_each(|note| terminal.note(note));
        let added = study.import(&mut loaded.table, self.tables.distinct_ids).context("nothing was imported")?;
        if added.sessions_of_known_people > 0 {
            let count = added.sessions_of_known_people;
            terminal.note(&format!("Sessions added to people who were already in the study: {count}."));
        }
        if !added.contradicted.is_empty() {
            let people = some_of(added.contradicted.iter().map(String::as_str));
            terminal.note(&format!(
                "The table gives another group or date than the study for {people}. The study's were kept; correct \
                 them in the pages."
            ));
        }
        terminal.finish(&added, || {
            format!(
                "Added participants: {}, sessions: {}, trials: {}, marks: {}. Sessions that the study already held: {}.",
                added.participants, added.sessions, added.trials, added.marks, added.sessions_known
            )
        })
    }
}
