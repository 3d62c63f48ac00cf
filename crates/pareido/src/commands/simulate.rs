use super::options::SeedOption;
use crate::terminal::Terminal;
use anyhow::{Result, bail};
use pareido_jobs::simulate::Simulate;
use pareido_report::page::percent;
use pareido_stimuli::simulated::Group;
use pareido_workflow::simulate::{GroupRates, Simulated, Simulation, USUAL_PEOPLE};
use std::path::PathBuf;

/// Add simulated people to a study, flagged as such
///
/// They look at each picture with face templates and a criterion of their own, and mark what they see. The groups
/// control, AD and DLB report illusions at about the published rates. A study that holds real people is refused.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  pareido init trial-run\n  pareido simulate trial-run --people 30 --visits 2")]
pub struct Args {
    /// The study
    dir: PathBuf,
    /// People in each group, or three numbers for control, AD and DLB
    #[arg(long, value_name = "N", value_delimiter = ',', default_values_t = [USUAL_PEOPLE])]
    people: Vec<usize>,
    /// The study's forms to take, in turn, one at each visit [default: all, noise forms first]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    form: Vec<String>,
    /// Sessions for each person [default: 1, or one for each --form]
    #[arg(long, value_name = "N")]
    visits: Option<usize>,
    /// A protocol in study.toml [default: rating for scenes and blends, else clinical]
    #[arg(long, value_name = "NAME")]
    protocol: Option<String>,
    #[command(flatten)]
    seed: SeedOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let people = match self.people[..] {
            [each] => [each; 3],
            [control, ad, dlb] => [control, ad, dlb],
            _ => bail!("--people takes one number, or three for control, AD and DLB, such as 30,10,20"),
        };
        let groups = Group::published(people);
        let simulation = Simulation { groups, forms: self.form, visits: self.visits, protocol: self.protocol };
        terminal.run(&Simulate { study: self.dir, simulation, seed: self.seed.seed() }, describe)
    }
}

fn describe(added: &Simulated) -> String {
    let Simulated { participants, sessions, forms, .. } = added;
    let mut text =
        format!("Added {participants} simulated people, with {sessions} sessions on {}.\n\n", forms.join(", "));
    text += "Group    People  Hits  Illusions  People with an illusion\n";
    for rates in added.groups.iter().filter(|rates| rates.people > 0) {
        let GroupRates { group, people, with_illusion, .. } = rates;
        let hits = rates.hit_rate.map_or("-".into(), percent);
        let illusions = rates.illusion_rate.map_or("-".into(), percent);
        text += &format!("{group:<8} {people:>6} {hits:>5} {illusions:>10} {with_illusion:>24}\n");
    }
    text
}
