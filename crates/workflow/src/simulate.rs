//! Adds simulated people to a study, with their answers and marks.

use crate::{Error, Result, Study};
use pareido_core::Progress;
use pareido_core::fields::check_range;
use pareido_core::manifest::FormKind;
use pareido_core::scoring::Outcome;
use pareido_core::seed::Seed;
use pareido_core::table::TrialTable;
use pareido_stimuli::form::Form;
use pareido_stimuli::observer::{NamedProtocol, give_form};
use pareido_stimuli::simulated::{Group, SimulatedPanel, SimulatedPerson};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// In each group.
pub const USUAL_PEOPLE: usize = 20;
const MAX_PEOPLE: usize = 30_000;
const MAX_VISITS: usize = 100;
const MAX_TRIALS: usize = 2_000_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Simulation {
    pub groups: Vec<Group>,
    /// Taken in turn, one at each visit. With none, the study's forms, less those that emulations are tested on.
    pub forms: Vec<String>,
    /// By default one for each form that is named, or else one.
    pub visits: Option<usize>,
    /// By default `rating` for scenes and photographs, and `clinical` for the rest.
    pub protocol: Option<String>,
}

impl Default for Simulation {
    fn default() -> Simulation {
        Simulation { groups: Group::published([USUAL_PEOPLE; 3]), forms: Vec::new(), visits: None, protocol: None }
    }
}

#[derive(Debug, Serialize)]
pub struct Simulated {
    /// Always true.
    pub simulated: bool,
    pub participants: usize,
    pub sessions: usize,
    pub trials: usize,
    pub forms: Vec<String>,
    pub groups: Vec<GroupRates>,
}

/// A rate is missing where there was no such picture.
#[derive(Debug, Serialize)]
pub struct GroupRates {
    pub group: String,
    pub people: usize,
    pub hit_rate: Option<f64>,
    pub illusion_rate: Option<f64>,
    /// People with at least one illusion.
    pub with_illusion: usize,
}

impl Simulation {
    /// The people are new each time: their ids go on from the study's last, and each id has its own random stream.
    pub fn run(&self, study: &Study, seed: Seed, progress: Progress) -> Result<Simulated> {
        self.check(study)?;
        let forms = self.open_forms(study)?;
        let longest = forms.iter().map(|form| form.manifest.items.len()).max().unwrap_or(0);
        let most_trials = self.people() * self.visits() * longest;
        pareido_stimuli::Error::check_derived("people × visits × items", most_trials, 1..=MAX_TRIALS)?;

        let people = self.new_people(study, seed)?;
        let mut tables = Vec::new();
        for (turn, form) in forms.iter().enumerate() {
            let visits = (turn + 1..=self.visits()).step_by(forms.len()).collect();
            let mut panel = SimulatedPanel { people: &people, visits };
            tables.push(give_form(form, Some(self.protocol(study, form)?), &mut panel, progress)?);
        }
        let table = self.by_person_and_visit(tables, &forms)?;

        let simulated = Simulated {
            simulated: true,
            participants: people.len(),
            sessions: people.len() * self.visits(),
            trials: table.len(),
            forms: forms.iter().map(Form::name).collect(),
            groups: self.groups.iter().map(|group| rates(&table, group)).collect(),
        };
        study.import(table, true)?;
        Ok(simulated)
    }

    fn people(&self) -> usize {
        self.groups.iter().map(|group| group.people).sum()
    }

    fn visits(&self) -> usize {
        self.visits.unwrap_or(self.forms.len().max(1))
    }

    fn check(&self, study: &Study) -> Result<()> {
        for group in &self.groups {
            group.check()?;
        }
        pareido_stimuli::Error::check_derived("the number of people", self.people(), 1..=MAX_PEOPLE)?;
        check_range("visits", self.visits(), self.forms.len().max(1)..=MAX_VISITS)?;
        if study.population()?.is_some_and(|population| !population.simulated) {
            let folder = study.folder.display();
            return Err(Error::Refused(format!(
                "{folder} holds real people, so simulated ones cannot join it; make another study with [[job: init]]"
            )));
        }
        Ok(())
    }

    fn open_forms(&self, study: &Study) -> Result<Vec<Form>> {
        if !self.forms.is_empty() {
            return self.forms.iter().map(|name| study.form(name)).collect();
        }
        let mut forms: Vec<Form> = study.form_names()?.iter().map(|name| study.form(name)).collect::<Result<_>>()?;
        forms.retain(|form| form.manifest.kind != FormKind::Emulation);
        forms.sort_by_key(|form| form.manifest.kind != FormKind::Noise);
        forms.truncate(self.visits());
        if forms.is_empty() {
            return Err(Error::Missing("form; make one with [[job: form noise]]".into()));
        }
        Ok(forms)
    }

    fn new_people(&self, study: &Study, seed: Seed) -> Result<Vec<SimulatedPerson>> {
        let known = study.store.read(|db| db.participants())?;
        let taken: HashSet<String> = known.into_iter().map(|person| person.id).collect();
        let free_ids = (1..).map(|number| format!("SIM{number:03}")).filter(|id| !taken.contains(id));
        let groups = self.groups.iter().flat_map(|group| std::iter::repeat_n(group, group.people));
        let places: Vec<(&Group, String)> = groups.zip(free_ids).collect();
        Ok(places.par_iter().map(|(group, id)| SimulatedPerson::new(id, group, seed.named(id))).collect())
    }

    fn protocol<'a>(&self, study: &'a Study, form: &Form) -> Result<NamedProtocol<'a>> {
        let (name, protocol) = match &self.protocol {
            Some(name) => {
                let found = study.settings.protocols.get_key_value(name);
                found.ok_or_else(|| Error::Missing(format!("protocol called {name:?}")))?
            }
            None => study.usual_protocol(form),
        };
        Ok(NamedProtocol { name, protocol })
    }

    /// Joins the forms' tables, so that each person's visits stand together from first to latest.
    fn by_person_and_visit(&self, mut tables: Vec<TrialTable>, forms: &[Form]) -> Result<TrialTable> {
        if tables.len() == 1 {
            return Ok(tables.remove(0));
        }
        let mut joined = TrialTable::default().with_simulated(true);
        // Each table is already in that order, so a visit is the next rows of its form's table.
        let mut next_rows = vec![0; tables.len()];
        for _person in 0..self.people() {
            for turn in (0..forms.len()).cycle().take(self.visits()) {
                let start = next_rows[turn];
                next_rows[turn] += forms[turn].manifest.scored_items().count();
                joined.append(&tables[turn], start..next_rows[turn])?;
            }
        }
        Ok(joined)
    }
}

fn rates(table: &TrialTable, group: &Group) -> GroupRates {
    let mut hits = 0;
    let mut faces_shown = 0;
    let mut illusions = 0;
    let mut noise_shown = 0;
    let mut with_illusion = HashSet::new();
    for row in (0..table.len()).filter(|&row| table.group.get(row) == group.name) {
        match table.outcome(row) {
            Some(Outcome::Hit) => {
                hits += 1;
                faces_shown += 1;
            }
            Some(Outcome::Miss | Outcome::Mislocated) => faces_shown += 1,
            Some(Outcome::FalseAlarm) => {
                illusions += 1;
                noise_shown += 1;
                with_illusion.insert(table.participant.get(row));
            }
            Some(Outcome::CorrectRejection) => noise_shown += 1,
            None => (),
        }
    }
    let share = |some: u32, all: u32| (all > 0).then(|| f64::from(some) / f64::from(all));
    GroupRates {
        group: group.name.clone(),
        people: group.people,
        hit_rate: share(hits, faces_shown),
        illusion_rate: share(illusions, noise_shown),
        with_illusion: with_illusion.len(),
    }
}
