//! Takes a trial table into the store as finished sessions.
//!
//! The rows that share a participant, session, form and replicate are one session. It is passed over if the participant
//! already has the same answers, so a table can be imported again after it has grown.

use super::{Answer, Db, Error, Participant, Population, Result, Session, Source, State, Stimulus};
use indexmap::IndexMap;
use jiff::Timestamp;
use pareido_core::table::TrialTable;
use serde::Serialize;
use std::collections::HashMap;

/// What an import added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Imported {
    pub participants: usize,
    pub sessions: usize,
    pub trials: usize,
    /// Sessions that the study already held.
    pub sessions_known: usize,
}

/// The rows of each of one person's sessions, by the codes of session, form and replicate.
type RowsBySession = IndexMap<[u32; 3], Vec<usize>>;

impl Db<'_> {
    pub fn import(&self, table: &TrialTable) -> Result<Imported> {
        let mut people = vec![RowsBySession::new(); table.participant.levels().len()];
        for (row, &person) in table.participant.codes().iter().enumerate() {
            let session = [&table.session, &table.form, &table.replicate].map(|column| column.codes()[row]);
            people[person as usize].entry(session).or_default().push(row);
        }
        let population = Population { simulated: table.simulated, emulated: table.emulated };
        self.admit(population)?;
        let mut import = Import { db: self, table, population, stimuli: HashMap::new(), added: Imported::default() };
        table.participant.levels().zip(&people).try_for_each(|(id, sessions)| import.add_person(id, sessions))?;
        Ok(import.added)
    }
}

struct Import<'a> {
    db: &'a Db<'a>,
    table: &'a TrialTable,
    population: Population,
    /// Keys of stimuli, by the codes of what describes them.
    stimuli: HashMap<Vec<u32>, i64>,
    added: Imported,
}

impl Import<'_> {
    fn add_person(&mut self, id: &str, sessions: &RowsBySession) -> Result<()> {
        let mut person = match self.db.participant_called(id)? {
            Some(known) => known,
            None => {
                self.added.participants += 1;
                self.db.add_participant(id, "", self.population)?
            }
        };
        let (earlier, next_label) = (self.db.sessions_of(person.key)?, self.db.next_label(person.key)?);
        for rows in sessions.values() {
            let first = self.table.get(rows[0]);
            let alike = earlier.iter().filter(|known| known.replicate == first.replicate && known.form == first.form);
            let alike: Vec<_> =
                alike.filter(|known| first.session.is_empty() || known.label == first.session).collect();
            if self.is_known(id, rows, &alike)? {
                self.added.sessions_known += 1;
                continue;
            }
            self.join_group(&mut person, rows)?;
            // New answers from a table that does not name its sessions are a later visit.
            let label = if alike.is_empty() { first.session } else { &next_label };
            let session = Session {
                participant: Some(person.key),
                label: label.into(),
                form: first.form.into(),
                replicate: first.replicate.into(),
                source: Source::Table,
                state: State::Finished,
                started: Timestamp::now(),
                ..Session::default()
            };
            self.add_answers(self.db.add_session(&session)?, rows)?;
        }
        Ok(())
    }

    /// Whether one of `sessions` has these very answers. It is an error if one seems to be another version of them.
    fn is_known(&self, id: &str, rows: &[usize], sessions: &[&Session]) -> Result<bool> {
        let mut rival = None;
        for &session in sessions {
            let held = self.db.trial_table_of(&[], std::slice::from_ref(session))?;
            let agree = held.iter().zip(rows.iter().map(|&row| self.table.get(row))).all(|(held, new)| {
                (held.item, held.truth, held.response, held.located, held.rating, held.rt_ms)
                    == (new.item, new.truth, new.response, new.located, new.rating, new.rt_ms)
            });
            if agree && held.len() == rows.len() {
                return Ok(true);
            } else if (agree && !held.is_empty()) || !self.table.session.get(rows[0]).is_empty() {
                rival = Some(session.label.clone());
            }
        }
        rival.map_or(Ok(false), |label| Err(Error::OtherAnswers { id: id.into(), label }))
    }

    fn join_group(&self, person: &mut Participant, rows: &[usize]) -> Result<()> {
        for group in rows.iter().map(|&row| self.table.group.get(row)).filter(|group| !group.is_empty()) {
            if person.group.is_empty() {
                person.group = group.into();
                self.db.update_participant(person)?;
            } else if person.group != group {
                return Err(Error::TwoGroups {
                    id: person.id.clone(),
                    first: person.group.clone(),
                    second: group.into(),
                });
            }
        }
        Ok(())
    }

    fn add_answers(&mut self, session: i64, rows: &[usize]) -> Result<()> {
        let table = self.table;
        for (position, &row) in (0..).zip(rows) {
            let marks = &table.marks[table.marks.partition_point(|&(marked, _)| marked < row)..];
            let answer = Answer {
                position,
                stimulus: self.stimulus_key(row)?,
                trial: table.trial[row],
                response: table.response[row],
                count: table.count[row],
                located: table.located[row],
                rating: table.rating[row],
                rt_ms: table.rt_ms[row],
                marks: marks.iter().take_while(|&&(marked, _)| marked == row).map(|&(_, mark)| mark).collect(),
                ..Answer::default()
            };
            self.db.add_answer(session, &answer)?;
        }
        self.added.sessions += 1;
        self.added.trials += rows.len();
        Ok(())
    }

    fn stimulus_key(&mut self, row: usize) -> Result<i64> {
        let table = self.table;
        let columns = [&table.item, &table.pattern_of].into_iter().chain(table.conditions.values());
        let truth = table.truth[row].map_or(0, |truth| 1 + truth as u32);
        let codes: Vec<u32> = columns.map(|column| column.codes()[row]).chain([truth]).collect();
        if let Some(&key) = self.stimuli.get(&codes) {
            return Ok(key);
        }
        let key = self.db.stimulus_key(&Stimulus {
            id: table.item.get(row).into(),
            truth: table.truth[row],
            pattern_of: table.pattern_of.get(row).into(),
            conditions: table.conditions.iter().map(|(name, column)| (name.clone(), column.get(row).into())).collect(),
            ..Stimulus::default()
        })?;
        self.stimuli.insert(codes, key);
        Ok(key)
    }
}
