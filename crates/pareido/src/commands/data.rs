//! The arguments of every command that reads trials.

use pareido_jobs::data::DataSource;
use pareido_study::dates::DateOrder;
use pareido_study::tables::{ColumnName, Reading, RowFilter, ValueName};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct DataArguments {
    /// A study folder, or one or more trial tables (CSV, TSV or xlsx)
    #[arg(value_name = "DATA", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    tables: TableOptions,
}

impl DataArguments {
    pub fn into_source(self) -> DataSource {
        DataSource { paths: self.paths, reading: self.tables.into_reading() }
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
    distinct_ids: bool,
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
    pub fn into_reading(self) -> Reading {
        Reading {
            columns: self.columns,
            values: self.values,
            filters: self.filters,
            sheet: self.sheet,
            distinct_ids: self.distinct_ids,
            date_order: self.date_order.map(|order| match order {
                DateOrderName::Dmy => DateOrder::DayFirst,
                DateOrderName::Mdy => DateOrder::MonthFirst,
            }),
            ..Reading::default()
        }
    }
}
