use super::cohort::caveat;
use super::data::DataArguments;
use crate::terminal::{Terminal, columns};
use anyhow::Result;
use pareido_analysis::alike::some_of;
use pareido_analysis::cohort::{Identification, Model, Resembles};
use pareido_report::method::{auc_with_interval, headcount};
use pareido_report::page::{decimal, percent};
use pareido_workflow::models;
use serde_json::json;
use std::collections::HashSet;
use std::path::PathBuf;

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
        let mut model = models::read(&self.model)?;
        if let Some(prior) = self.prior {
            model = model.with_prior(prior)?;
        }
        let data = self.data.load(&["item"], &[], terminal)?;
        if let Some(study) = &data.study {
            model = study.as_seen_here(model)?;
        }
        let table = data.table;
        let people = model.identify(&table, self.adaptive)?;
        let placed: HashSet<&str> = people.iter().map(|person| person.participant.as_str()).collect();
        let left_out: Vec<&str> = table.participant.levels().filter(|id| !placed.contains(id)).collect();
        if !left_out.is_empty() {
            let (count, names) = (left_out.len(), some_of(left_out.iter().copied()));
            terminal.note(&format!("note: left out {count} who took none of the model's items: {names}"));
        }
        let result = json!({
            "participants": people, "left_out": left_out, "positive": model.positive, "prior": model.prior,
            "people": model.people, "accuracy": model.accuracy, "simulated": model.simulated, "emulated": model.emulated,
        });
        terminal.finish(&result, || summary(&model, &people))
    }
}

fn summary(model: &Model, people: &[Identification]) -> String {
    let row = |person: &Identification| {
        let resembles = match person.resembles {
            Resembles::Positive => format!("group {}", model.positive),
            Resembles::Others => "the others".to_owned(),
            Resembles::Both => "both about equally".to_owned(),
            Resembles::Nobody => "no reference (unusual answers)".to_owned(),
            Resembles::NoAnswers => "nothing (no answers)".to_owned(),
        };
        let nearest = person.nearest.iter().take(3).map(|other| match other.participant.as_str() {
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
    };
    let head = ["participant", "answers resemble", "probability", "answered", "nearest references"];
    let flattered = "* One of the model's own reference people, so the result flatters the model.\n";
    format!(
        "{}{}\n{}The probability is of group {}, if {} of those tested belong to it.\nIt rests on {}; AUC {}.\n\
         This is a resemblance between answers, not a diagnosis.",
        caveat(model.simulated, model.emulated),
        columns(&head, people.iter().map(row)),
        if people.iter().any(|person| person.is_reference) { flattered } else { "" },
        model.positive,
        percent(model.prior),
        headcount(&model.people),
        auc_with_interval(model.accuracy.auc),
    )
}
