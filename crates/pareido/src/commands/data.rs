//! The arguments of every command that reads trials.

use crate::terminal::Terminal;
use anyhow::Result;
use pareido_files::Existing;
use pareido_study::dates::DateOrder;
use pareido_study::tables::{ColumnName, Reading, RowFilter, ValueName};
use pareido_workflow::data::{self, Data};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct DataArguments {
    /// A study folder, or one or more trial tables (CSV, TSV or xlsx)
    #[arg(value_name = "DATA", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    tables: TableOptions,
}

impl DataArguments {
    /// Loads the trials and shows the notes on them. A table must have the columns in `needs` besides `participant`
    /// and `response`. Of its conditions, only those in `conditions` are read.
    pub fn load(&self, needs: &[&'static str], conditions: &[&str], terminal: &Terminal) -> Result<Data> {
        let conditions = Some(conditions.iter().map(|name| name.to_string()).collect());
        let data = data::load(&self.paths, &Reading { conditions, ..self.tables.reading(needs) })?;
        data.notes.iter().for_each(|note| terminal.note(note));
        Ok(data)
    }

    /// Refuses an output that may not be written, before any work.
    pub fn check_output(&self, path: &Path, existing: Existing) -> Result<()> {
        data::check_is_no_input(path, &self.paths)?;
        Ok(existing.check(path)?)
    }

    /// What to call the data in a report or a message. It holds no folder's path.
    pub fn name(&self) -> String {
        let first = std::path::absolute(&self.paths[0]).unwrap_or_default();
        let first = first.file_name().unwrap_or_default().to_string_lossy();
        if self.paths.len() > 1 { format!("{first} and {} more", self.paths.len() - 1) } else { first.into() }
    }
}

#[derive(clap::Args)]
pub struct TableOptions {
    /// Read another tool's column as ours, such as participant=subject. @file and @folder stand for the names of the
    /// file and its folder, and site+subject joins two
    #[arg(long = "column", value_name = "NAME=THEIRS", display_order = 700)]
    columns: Vec<ColumnName>,
    /// Read another tool's value as ours, such as response:f=yes
    #[arg(long = "value", value_name = "COLUMN:THEIRS=OURS", display_order = 701)]
    values: Vec<ValueName>,
    /// Take only the rows with this value; repeat it to allow more values
    #[arg(long = "where", value_name = "COLUMN=VALUE", display_order = 702)]
    filters: Vec<RowFilter>,
    /// The worksheet to read, where a workbook has several with trials
    #[arg(long, value_name = "NAME", display_order = 703)]
    sheet: Option<String>,
    /// Take ids that only look alike, such as p1 and P1, as different people
    #[arg(long, display_order = 704)]
    pub distinct_ids: bool,
    /// How to read a date such as 05/01/2027, where the others do not show it
    #[arg(long, value_name = "ORDER", display_order = 705)]
    date_order: Option<DateOrderName>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DateOrderName {
    /// The day first
    Dmy,
    /// The month first
    Mdy,
}

impl TableOptions {
    pub fn reading(&self, needs: &[&'static str]) -> Reading {
        Reading {
            columns: self.columns.clone(),
            values: self.values.clone(),
            filters: self.filters.clone(),
            sheet: self.sheet.clone(),
            needs: needs.to_vec(),
            distinct_ids: self.distinct_ids,
            date_order: self.date_order.map(|order| match order {
                DateOrderName::Dmy => DateOrder::DayFirst,
                DateOrderName::Mdy => DateOrder::MonthFirst,
            }),
            ..Reading::default()
        }
    }
}
