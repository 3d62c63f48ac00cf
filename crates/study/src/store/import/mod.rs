//! Takes a trial table into the store as visits.
//!
//! The rows that share a participant, session, form and replicate are one visit. It is passed over if the study already
//! has it, so a table can be imported again after it has grown.

mod adding;
mod matching;

use super::{Db, FormLengths, Participant, Population, Result, VisitRecord};
use jiff::Timestamp;
use matching::Roster;
use pareido_core::table::TrialTable;
use pareido_core::visit::Visit;
use serde::Serialize;
use std::collections::{BTreeSet, HashMap};

/// What an import added.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Imported {
    pub participants: usize,
    pub sessions: usize,
    pub trials: usize,
    pub marks: usize,
    /// Sessions that the study already held.
    pub sessions_known: usize,
    /// New sessions of people who were already in the study.
    pub sessions_of_known_people: usize,
    /// People with a known session for which the table gives another group or date. The study's own was kept.
    pub contradicted: BTreeSet<String>,
}

struct Import<'a> {
    db: &'a Db<'a>,
    table: &'a TrialTable,
    population: Population,
    now: Timestamp,
    roster: Roster,
    by_first_times: HashMap<Vec<u64>, Vec<i64>>,
    form_lengths: FormLengths,
    /// Keys of stimuli, by the codes of what describes them.
    stimuli: HashMap<Vec<u32>, i64>,
    added: Imported,
}

impl Db<'_> {
    /// With `distinct_ids`, an id that only looks like one in the study is a new person.
    pub fn import(&self, table: &TrialTable, distinct_ids: bool) -> Result<Imported> {
        let population = Population { simulated: table.simulated, emulated: table.emulated };
        self.admit(population)?;
        let mut import = Import {
            db: self,
            table,
            population,
            now: Timestamp::now(),
            roster: Roster::new(self, table, distinct_ids)?,
            by_first_times: matching::by_first_times(self)?,
            form_lengths: FormLengths::default(),
            stimuli: HashMap::new(),
            added: Imported::default(),
        };
        let visits: Vec<Visit> = Visit::all(table).iter().flat_map(|visit| by_replicate(table, visit)).collect();
        for visits in visits.chunk_by(|a, b| a.person == b.person) {
            import.add_person(visits)?;
        }
        Ok(import.added)
    }
}

/// Each replicate of an emulation is stored as a session of its own.
fn by_replicate<'a>(table: &TrialTable, visit: &Visit<'a>) -> Vec<Visit<'a>> {
    let replicate = |row: &u32| table.replicate.codes()[*row as usize];
    let mut rows = visit.rows.clone();
    rows.sort_by_key(replicate);
    let parts = rows.chunk_by(|a, b| replicate(a) == replicate(b));
    parts.map(|rows| Visit { rows: rows.into(), ..*visit }).collect()
}

impl Import<'_> {
    fn add_person(&mut self, visits: &[Visit]) -> Result<()> {
        // A visit is known by its id even if its participant's id has been corrected since.
        let mut unknown = Vec::new();
        let mut owner = None;
        for visit in visits {
            match self.known_by_id(visit)? {
                Some(known) => {
                    owner = owner.or(known.participant);
                    self.pass_over(visit, &known)?;
                }
                None => unknown.push(visit),
            }
        }
        if unknown.is_empty() {
            return Ok(());
        }
        let known_person = self.roster.find(self.db, visits[0].participant, owner)?;
        let earlier: Vec<VisitRecord> = match &known_person {
            Some(person) => self.db.visits_of(person.key, &mut self.form_lengths)?,
            None => Vec::new(),
        };
        let was_known = known_person.is_some();
        let mut person = known_person.map_or_else(|| self.new_person(visits[0].participant), Ok)?;
        let is_same_source = owner == Some(person.key);
        for visit in unknown {
            if let Some(known) = self.known_by_answers(visit, &person, &earlier, is_same_source)? {
                self.pass_over(visit, known)?;
                continue;
            }
            self.check_is_nobody_else_s(visit, &person)?;
            self.check_site(visit, &earlier)?;
            self.update_person(&mut person, visit)?;
            self.add_visit(&person, visit, visits)?;
            self.added.sessions_of_known_people += usize::from(was_known);
        }
        Ok(())
    }

    fn new_person(&mut self, id: &str) -> Result<Participant> {
        self.added.participants += 1;
        self.db.add_participant(id, "", self.population)
    }
}
