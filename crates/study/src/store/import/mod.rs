//! Takes a table's visits into the store.
//!
//! A visit is passed over if the study already has it, so a table can be imported again after it has grown. `roster`
//! and `matching` find the people and the visits that the study has. `known` fills in what those lack, and `adding`
//! stores the others.

mod adding;
mod imported;
mod known;
mod matching;
mod roster;

pub use imported::Imported;

use crate::store::{Db, FormLengths, Participant, Population, Result};
use crate::tables::{TableVisit, TableWithVisits};
use adding::VisitAdder;
use matching::{Candidates, VisitMatcher};
use pareido_core::table::TrialTable;
use roster::Roster;

impl Db<'_> {
    /// With `distinct_ids`, an id that only looks like one in the study is a new person.
    pub fn import(&self, answers: &TableWithVisits, distinct_ids: bool) -> Result<Imported> {
        let table = answers.table();
        let population = Population { simulated: table.simulated, emulated: table.emulated };
        self.check_population(population)?;
        let mut importer = Importer {
            db: self,
            table,
            population,
            roster: Roster::new(self, table, distinct_ids)?,
            matcher: VisitMatcher::new(self, table, distinct_ids)?,
            adder: VisitAdder::new(self, table),
            form_lengths: FormLengths::default(),
            imported: Imported::default(),
        };
        for visits in answers.visits_by_person() {
            importer.import_person(visits)?;
        }
        Ok(importer.imported)
    }
}

struct Importer<'a> {
    db: &'a Db<'a>,
    table: &'a TrialTable,
    population: Population,
    roster: Roster,
    matcher: VisitMatcher<'a>,
    adder: VisitAdder<'a>,
    form_lengths: FormLengths,
    imported: Imported,
}

impl Importer<'_> {
    /// `visits` are all that the table has of one person.
    fn import_person(&mut self, visits: &[TableVisit]) -> Result<()> {
        // A visit is known by its id even if its participant's id has been corrected since.
        let mut owner_of_known_visits = None;
        let mut others = Vec::new();
        for visit in visits {
            if let Some(stored) = self.matcher.find_by_id(visit)? {
                owner_of_known_visits = owner_of_known_visits.or(stored.participant);
                known::pass_over(self.db, self.table, visit, &stored, &mut self.imported)?;
            } else {
                others.push(visit);
            }
        }
        if others.is_empty() {
            return Ok(());
        }

        let id = &visits[0].participant;
        let known_person = self.roster.find(self.db, id, owner_of_known_visits)?;
        let was_known = known_person.is_some();
        let mut person = match known_person {
            Some(person) => person,
            None => self.add_person(id)?,
        };
        let candidates = Candidates {
            participant: person.id.clone(),
            visits: if was_known { self.db.visits_of(person.key, &mut self.form_lengths)? } else { Vec::new() },
            share_a_visit_id: owner_of_known_visits == Some(person.key),
        };

        for visit in others {
            if let Some(stored) = self.matcher.find_by_answers(visit, &candidates)? {
                known::pass_over(self.db, self.table, visit, stored, &mut self.imported)?;
                continue;
            }
            self.matcher.check_is_nobody_elses(visit, &person)?;
            self.matcher.check_site(visit, &candidates)?;
            self.adder.update_person(&mut person, visit)?;
            self.adder.add(&person, visit, visits, &mut self.imported)?;
            self.imported.sessions_of_known_people += usize::from(was_known);
        }
        Ok(())
    }

    fn add_person(&mut self, id: &str) -> Result<Participant> {
        self.imported.participants += 1;
        self.db.add_participant(id, "", self.population)
    }
}
