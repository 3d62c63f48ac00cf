//! The arguments that `fit` and `evaluate` share.

use super::data::DataArguments;
use super::options::SeedOption;
use anyhow::{Result, bail};
use clap::ValueEnum;
use pareido_analysis::cohort::{FitMethod, FitSettings, Loss};
use pareido_jobs::cohort::CohortSource;

#[derive(clap::Args)]
pub struct CohortArguments {
    #[command(flatten)]
    data: DataArguments,
    /// The group to tell from all the others
    #[arg(long, value_name = "GROUP")]
    positive: String,
    /// Keep this many items [default: the fewest that are about as accurate as the whole test]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_items: Option<u32>,
    /// Use the answers to this form [default: the one that the most people took]
    #[arg(long, value_name = "NAME")]
    form: Option<String>,
    /// How items are weighed and chosen [default: shrunk, or paper if --loss or --lambda is given]
    #[arg(long, value_name = "NAME")]
    method: Option<MethodName>,
    /// The paper's contrastive loss [default: one-way]
    #[arg(long)]
    loss: Option<LossName>,
    /// The weight of the paper's L2,1 penalty, which then decides the length
    #[arg(long, conflicts_with = "max_items")]
    lambda: Option<f64>,
    /// The share of the positive group among those who will be tested [default: its share of the data]
    #[arg(long, value_name = "SHARE")]
    prior: Option<f64>,
    /// The most items that the adaptive test may take on average [default: 12, or more for a long test]
    #[arg(long, value_name = "N")]
    mean_items: Option<f64>,
    /// Use only right and wrong, even where ratings part the groups better
    #[arg(long)]
    ignore_ratings: bool,
    #[command(flatten)]
    pub seed: SeedOption,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MethodName {
    /// A count of errors, reweighted only as far as the data allow
    #[value(alias = "default")]
    Shrunk,
    /// The contrastive embedding of Zhu, Kastner and Satoh
    #[value(aliases = ["embedding", "contrastive"])]
    Paper,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LossName {
    /// Parts the two types
    OneWay,
    /// Parts the individuals as well
    TwoWay,
}

impl CohortArguments {
    pub fn settings(&self) -> Result<FitSettings> {
        let loss = if self.loss == Some(LossName::TwoWay) { Loss::TwoWay } else { Loss::OneWay };
        let has_papers_options = self.loss.is_some() || self.lambda.is_some();
        let method = match (self.method, has_papers_options) {
            (Some(MethodName::Shrunk), true) => bail!("--loss and --lambda belong to --method paper; leave them out"),
            (Some(MethodName::Shrunk) | None, false) => FitMethod::Shrunk,
            _ => FitMethod::Paper { loss, lambda: self.lambda },
        };
        Ok(FitSettings {
            method,
            max_items: self.max_items.map(|items| items as usize),
            mean_items: self.mean_items,
            prior: self.prior,
            ignore_ratings: self.ignore_ratings,
        })
    }

    pub fn into_source(self) -> CohortSource {
        CohortSource { data: self.data.into_source(), positive: self.positive, form: self.form }
    }
}

/// The first line of a summary, where the people are not real ones who answered for themselves.
pub fn caveat(simulated: bool, emulated: bool) -> &'static str {
    match (simulated, emulated) {
        (true, true) => "These people are simulated, and the answers are those of detectors that emulate them.\n",
        (true, false) => "These people are simulated.\n",
        (false, true) => "The answers are those of detectors that emulate the people.\n",
        (false, false) => "",
    }
}
