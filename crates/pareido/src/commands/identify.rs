use super::cohort::caveat;
use super::data::DataArguments;
use crate::terminal::{Terminal, columns};
use anyhow::Result;
use pareido_analysis::cohort::{Identification, Resembles};
use pareido_jobs::cohort::{Identified, Identify};
use pareido_report::method::{auc_with_interval, headcount};
use pareido_report::page::{decimal, percent};
use std::path::PathBuf;

const NEAREST_SHOWN: usize = 3;

/// Say whom each person's latest answers resemble. It is never a diagnosis
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido identify new-patients.csv --model dlb-20.json --prior 0.2")]
pub struct Args {
    #[command(flatten)]
    data: DataArguments,
    /// What `pareido fit` wrote
    #[arg(long, value_name = "MODEL.json")]
    model: PathBuf,
    /// Replay the adaptive test on the recorded answers, stopping early where it would
    #[arg(long)]
    adaptive: bool,
    /// The share of the positive group among those tested [default: the model's]
    #[arg(long, value_name = "SHARE")]
    prior: Option<f64>,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let job =
            Identify { data: self.data.into_source(), model: self.model, adaptive: self.adaptive, prior: self.prior };
        terminal.run(&job, describe)
    }
}

fn describe(identified: &Identified) -> String {
    let Identified { participants, positive, .. } = identified;
    let head = ["participant", "answers resemble", "probability", "answered", "nearest references"];
    let mut text = caveat(identified.simulated, identified.emulated).to_owned();
    text += &columns(&head, participants.iter().map(|person| row(person, positive)));
    text += "\n";
    if participants.iter().any(|person| person.is_reference) {
        text += "* One of the model's own reference people, so the result flatters the model.\n";
    }
    text + &format!(
        "The probability is of group {positive}, if {} of those tested belong to it.\nIt rests on {}; AUC {}.\n\
         This is a resemblance between answers, not a diagnosis.",
        percent(identified.prior),
        headcount(&identified.people),
        auc_with_interval(identified.accuracy.auc),
    )
}

fn row(person: &Identification, positive: &str) -> Vec<String> {
    let resembles = match person.resembles {
        Resembles::Positive => format!("group {positive}"),
        Resembles::Others => "the others".to_owned(),
        Resembles::Both => "both about equally".to_owned(),
        Resembles::Nobody => "no reference (unusual answers)".to_owned(),
        Resembles::NoAnswers => "nothing (no answers)".to_owned(),
    };
    // An anonymous model knows its references by their group alone.
    let nearest = person.nearest.iter().take(NEAREST_SHOWN).map(|other| match other.participant.as_str() {
        "" => other.group.clone(),
        id => format!("{id} ({})", other.group),
    });
    vec![
        format!("{}{}", person.participant, if person.is_reference { "*" } else { "" }),
        resembles,
        decimal(person.probability, 2),
        format!("{} of {}", person.items_answered, person.items_used),
        nearest.collect::<Vec<_>>().join(", "),
    ]
}
