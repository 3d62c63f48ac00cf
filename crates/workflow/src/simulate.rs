//! Adds simulated people to a study, with their answers and marks.

use crate::{Error, Result, Study};
use pareido_core::Progress;
use pareido_core::geometry::Point;
use pareido_core::manifest::{Item, form_kind};
use pareido_core::protocol::{Marking, Protocol};
use pareido_core::scoring::{Outcome, Score};
use pareido_core::seed::Seed;
use pareido_core::table::{Trial, TrialTable};
use pareido_core::visit::column;
use pareido_stimuli::form::Form;
use pareido_stimuli::observer::{self, GROUPS, Impressions, Observer};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::{HashMap, HashSet};

const MAX_PEOPLE_PER_GROUP: usize = 10_000;
const MAX_VISITS: usize = 100;
const MAX_TRIALS: usize = 2_000_000;

#[derive(Clone, Debug)]
pub struct Simulation {
    /// Of `control`, `AD` and `DLB`.
    pub people: [usize; 3],
    /// Taken in turn, one at each visit. Empty stands for the study's forms, less those that `emulate` made.
    pub forms: Vec<String>,
    pub visits: usize,
    /// By default `rating` for scenes and photographs, and `clinical` for the rest.
    pub protocol: Option<String>,
}

impl Default for Simulation {
    fn default() -> Simulation {
        Simulation { people: [20; 3], forms: Vec::new(), visits: 1, protocol: None }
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
    pub group: &'static str,
    pub people: usize,
    pub hit_rate: Option<f64>,
    pub illusion_rate: Option<f64>,
    /// People with at least one illusion.
    pub with_illusion: usize,
}

/// A form as the observers saw it.
struct Shown<'a> {
    name: String,
    form: &'a Form,
    protocol_name: &'a str,
    protocol: &'a Protocol,
    index_of: HashMap<&'a str, usize>,
    features: Vec<Vec<Point>>,
    impressions: Vec<Impressions>,
}

impl Simulation {
    /// The people are new each time: their ids go on from the study's last, and each id has its own random stream.
    pub fn run(&self, study: &Study, seed: Seed, progress: Progress) -> Result<Simulated> {
        self.check(study)?;
        let (forms, ids) = (self.open_forms(study)?, self.new_ids(study)?);
        let longest = forms.iter().map(|form| form.manifest.items.len()).max().unwrap_or(0);
        pareido_stimuli::Error::unless_within(
            "people × visits × items",
            ids.len() * self.visits * longest,
            1..=MAX_TRIALS,
        )?;
        let groups: Vec<_> = GROUPS.iter().zip(self.people).flat_map(|(&group, people)| vec![group; people]).collect();
        let observers: Vec<_> =
            ids.par_iter().zip(groups).map(|(id, group)| Observer::new(group, seed.named(id))).collect();
        let shown: Vec<Shown> =
            forms.iter().map(|form| self.show(study, form, &observers, progress)).collect::<Result<_>>()?;

        let mut table = TrialTable { simulated: true, ..TrialTable::default() };
        for (person, (id, observer)) in ids.iter().zip(&observers).enumerate() {
            for (visit, shown) in (1..=self.visits).zip(shown.iter().cycle()) {
                let session = Trial {
                    participant: id,
                    group: observer.group.name,
                    session: &visit.to_string(),
                    ..Trial::default()
                };
                shown.add_session(&mut table, session, observer, person, seed.named(id).named("visit").at(visit));
            }
        }
        study.import(&mut table, true)?;
        Ok(Simulated {
            simulated: true,
            participants: ids.len(),
            sessions: ids.len() * self.visits,
            trials: table.len(),
            forms: shown.into_iter().map(|shown| shown.name).collect(),
            groups: GROUPS.iter().zip(self.people).map(|(group, people)| rates(&table, group.name, people)).collect(),
        })
    }

    fn check(&self, study: &Study) -> Result<()> {
        use pareido_stimuli::Error as Setting;
        self.people
            .iter()
            .try_for_each(|&people| Setting::unless_within("--people", people, 0..=MAX_PEOPLE_PER_GROUP))?;
        Setting::unless_within("the number of people", self.people.iter().sum(), 1..=3 * MAX_PEOPLE_PER_GROUP)?;
        Setting::unless_within("--visits", self.visits, self.forms.len().max(1)..=MAX_VISITS)?;
        if study.population()?.is_some_and(|population| !population.simulated) {
            let folder = study.folder.display();
            return Err(Error::Refused(format!(
                "{folder} holds real people, so simulated ones cannot join it; make another study with `pareido init`"
            )));
        }
        Ok(())
    }

    fn open_forms(&self, study: &Study) -> Result<Vec<Form>> {
        let names = if self.forms.is_empty() { study.form_names()? } else { self.forms.clone() };
        let mut forms: Vec<Form> = names.iter().map(|name| study.form(name)).collect::<Result<_>>()?;
        if self.forms.is_empty() {
            forms.retain(|form| form.manifest.kind != form_kind::EMULATION);
            forms.sort_by_key(|form| form.manifest.kind != form_kind::NOISE);
            forms.truncate(self.visits);
        }
        if forms.is_empty() {
            Err(Error::Missing("form; make one with `pareido form noise`".into()))
        } else {
            Ok(forms)
        }
    }

    fn new_ids(&self, study: &Study) -> Result<Vec<String>> {
        let taken: HashSet<String> =
            study.store.read(|db| db.participants())?.into_iter().map(|person| person.id).collect();
        let free = (1..).map(|number| format!("SIM{number:03}")).filter(|id| !taken.contains(id));
        Ok(free.take(self.people.iter().sum()).collect())
    }

    fn show<'a>(
        &self,
        study: &'a Study,
        form: &'a Form,
        observers: &[Observer],
        progress: Progress,
    ) -> Result<Shown<'a>> {
        let protocols = &study.settings.protocols;
        let (protocol_name, protocol) = match &self.protocol {
            Some(name) => {
                protocols.get_key_value(name).ok_or_else(|| Error::Missing(format!("protocol called {name:?}")))?
            }
            None => study.usual_protocol(form),
        };
        let items: Vec<&Item> = form.manifest.scored_items().collect();
        let features =
            |item: &&Item| if protocol.marking == Marking::Ellipse { form.mask_points(item) } else { Ok(Vec::new()) };
        Ok(Shown {
            name: form.name(),
            form,
            protocol_name,
            protocol,
            index_of: items.iter().enumerate().map(|(index, item)| (item.id.as_str(), index)).collect(),
            features: items.par_iter().map(features).collect::<Result<_, _>>()?,
            impressions: observer::show(form, &items, observers, progress)?,
        })
    }
}

impl Shown<'_> {
    fn add_session(&self, table: &mut TrialTable, session: Trial, observer: &Observer, person: usize, seed: Seed) {
        let (order, rng) = (self.protocol.arrange(&self.form.manifest.items, seed.named("order")), &mut seed.rng());
        let viewing = self.protocol.viewing();
        let given = [(column::PROTOCOL, self.protocol_name), (column::VIEWING, &viewing)];
        for (position, item) in (1..).zip(order.into_iter().filter(|item| !item.practice)) {
            let index = self.index_of[item.id.as_str()];
            let answer = observer.answer(&self.impressions[person], index, self.protocol, rng);
            let score = Score::of_marks(item, &self.features[index], answer.response, &answer.marks);
            let trial = Trial {
                form: &self.name,
                trial: Some(position),
                rating: answer.rating,
                rt_ms: answer.rt_ms,
                ..session.answering(item, answer.response, score)
            };
            let conditions = item.conditions.iter().map(|(name, value)| (name.as_str(), value.as_str()));
            let row = table.push(
                trial,
                conditions.chain(given.into_iter().filter(|(name, _)| !item.conditions.contains_key(*name))),
            );
            table.marks.extend(answer.marks.into_iter().map(|mark| (row, mark)));
        }
    }
}

fn rates(table: &TrialTable, group: &'static str, people: usize) -> GroupRates {
    use Outcome::*;
    let rows = |outcomes: &'static [Outcome]| {
        let wanted = move |&row: &usize| table.outcome(row).is_some_and(|outcome| outcomes.contains(&outcome));
        (0..table.len()).filter(move |&row| table.group.get(row) == group).filter(wanted)
    };
    let share =
        |some, all| Some(rows(some).count() as f64 / rows(all).count() as f64).filter(|share| share.is_finite());
    GroupRates {
        group,
        people,
        hit_rate: share(&[Hit], &[Hit, Miss, Mislocated]),
        illusion_rate: share(&[FalseAlarm], &[FalseAlarm, CorrectRejection]),
        with_illusion: rows(&[FalseAlarm]).map(|row| table.participant.get(row)).collect::<HashSet<_>>().len(),
    }
}
