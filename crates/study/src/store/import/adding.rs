//! Stores a table's visit. What an export of ours spread over columns goes back to where it came from.

use super::imported::Imported;
use crate::note_column;
use crate::store::{
    Circumstances, Db, Error, Participant, Result, Session, SessionSource, SessionState, Stimulus, StoredAnswer,
};
use crate::tables::TableVisit;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use pareido_core::manifest::Truth;
use pareido_core::names;
use pareido_core::table::TrialTable;
use pareido_core::visit::{self, Ending, Status, column};
use std::collections::HashMap;

/// The reason that a visit gets if its table says only that it was voided.
const NO_REASON: &str = "–";

pub struct VisitAdder<'a> {
    db: &'a Db<'a>,
    table: &'a TrialTable,
    now: Timestamp,
    /// So that each stimulus is looked up in the store only once.
    stimulus_keys: HashMap<StimulusCodes, i64>,
}

/// What a row says of its stimulus, as the table's codes.
#[derive(PartialEq, Eq, Hash)]
struct StimulusCodes {
    truth: Option<Truth>,
    item: u32,
    pattern_of: u32,
    /// For each of the table's conditions; [`NOT_OF_STIMULUS`] for one that is stored elsewhere.
    conditions: Vec<u32>,
}

const NOT_OF_STIMULUS: u32 = u32::MAX;

impl<'a> VisitAdder<'a> {
    pub fn new(db: &'a Db<'a>, table: &'a TrialTable) -> VisitAdder<'a> {
        VisitAdder { db, table, now: Timestamp::now(), stimulus_keys: HashMap::new() }
    }

    /// Gives a person the group and the notes that come with a new visit. It is an error if they have another group.
    pub fn update_person(&self, person: &mut Participant, visit: &TableVisit) -> Result<()> {
        let before = person.clone();
        if person.group.is_empty() {
            person.group = visit.group.clone();
        } else if !visit.group.is_empty() && !names::same_group(&visit.group, &person.group) {
            return Err(Error::TwoGroups {
                id: person.id.clone(),
                groups: [person.group.clone(), visit.group.clone()],
            });
        }
        let notes = &visit.notes.participant;
        if !person.notes.contains(notes) {
            person.notes = format!("{}\n{notes}", person.notes).trim().into();
        }
        if *person == before { Ok(()) } else { self.db.update_participant(person) }
    }

    /// `all` are the person's visits in the table.
    pub fn add(
        &mut self,
        person: &Participant,
        visit: &TableVisit,
        all: &[TableVisit],
        imported: &mut Imported,
    ) -> Result<()> {
        let session = self.session_of(person, visit, all)?;
        let session_key = self.db.add_session(&session)?;
        let answers = self.answers_of(visit)?;
        if visit.is_from_a_study {
            self.add_remarks(session_key, visit)?;
        }
        self.db.add_answers(session_key, &answers)?;

        imported.sessions += 1;
        imported.trials += answers.len();
        imported.marks += answers.iter().map(|answer| answer.marks.len()).sum::<usize>();
        Ok(())
    }

    fn session_of(&self, person: &Participant, visit: &TableVisit, all: &[TableVisit]) -> Result<Session> {
        // The store knows that a visit is voided by its reason.
        let is_voided = visit.status == Status::Voided;
        let void_reason = match visit.notes.void_reason.as_str() {
            _ if !is_voided => "",
            "" => NO_REASON,
            reason => reason,
        };
        Ok(Session {
            id: self.unused_id(visit)?,
            participant: Some(person.key),
            instance: visit.instance,
            label: if is_only_numbered(visit, all) { String::new() } else { visit.session.clone() },
            form: visit.form.clone(),
            replicate: visit.replicate.clone(),
            source: SessionSource::Table,
            date: visit.date,
            started: self.place_in_time(visit, all),
            protocol: visit.protocol.clone(),
            viewing: visit.viewing.clone(),
            told_status: (visit.status_is_known && !is_voided).then_some(visit.status),
            state: state_after(visit.ending),
            details: visit.notes.details.clone(),
            notes: visit.notes.visit.clone(),
            stop_reason: visit.notes.stop_reason.clone(),
            void_reason: void_reason.into(),
            ..Session::default()
        })
    }

    /// The visit's id, or one that follows from it if it is taken, as by a voided visit that this one corrects.
    fn unused_id(&self, visit: &TableVisit) -> Result<String> {
        let mut id = visit.id.clone().unwrap_or_else(|| visit::id_of_answers(self.table, &visit.rows));
        while self.db.session_with_id(&id, &visit.replicate)?.is_some() {
            id = visit::id_from(id.as_bytes());
        }
        Ok(id)
    }

    /// A visit with no date stands where it was imported, unless the table puts a dated one after it.
    fn place_in_time(&self, visit: &TableVisit, all: &[TableVisit]) -> Timestamp {
        if visit.date.is_some() {
            return self.now;
        }
        let mut from_here_on = all.iter().skip_while(|other| other.first_row() != visit.first_row());
        let Some(next_date) = from_here_on.find_map(|later| later.date) else { return self.now };
        match next_date.to_zoned_datetime(TimeZone::system()) {
            Ok(start_of_day) => start_of_day.timestamp().min(self.now),
            Err(_) => self.now,
        }
    }

    fn answers_of(&mut self, visit: &TableVisit) -> Result<Vec<StoredAnswer>> {
        let table = self.table;
        let circumstances_in = |row: usize| Circumstances::read(|name| table.condition(name, row));
        let has_circumstances = visit.is_from_a_study && circumstances_in(visit.first_row()).is_some();
        let is_of_stimulus: Vec<bool> =
            table.conditions.keys().map(|name| !is_stored_elsewhere(name, visit, has_circumstances)).collect();

        let mut answers = Vec::new();
        for (position, row) in (0..).zip(visit.row_indices()) {
            let trial = table.get(row);
            answers.push(StoredAnswer {
                position,
                attempt: 0,
                stimulus: self.stimulus_key(row, &is_of_stimulus)?,
                trial: trial.trial,
                response: trial.response,
                score: trial.score(),
                rating: trial.rating,
                rt_ms: trial.rt_ms,
                marks: table.marks_of(row).copied().collect(),
                circumstances: if has_circumstances { circumstances_in(row) } else { None },
            });
        }
        Ok(answers)
    }

    fn add_remarks(&self, session_key: i64, visit: &TableVisit) -> Result<()> {
        for (position, row) in (0..).zip(visit.row_indices()) {
            let remark = self.table.condition(note_column::REMARK, row);
            if !remark.is_empty() {
                self.db.set_remark(session_key, position, remark)?;
            }
        }
        Ok(())
    }

    /// The key of what a row showed. `is_of_stimulus` has an entry for each of the table's conditions.
    fn stimulus_key(&mut self, row: usize, is_of_stimulus: &[bool]) -> Result<i64> {
        let table = self.table;
        let mut codes = StimulusCodes {
            truth: table.truth[row],
            item: table.item.codes()[row],
            pattern_of: table.pattern_of.codes()[row],
            conditions: Vec::with_capacity(is_of_stimulus.len()),
        };
        for (labels, &is_kept) in table.conditions.values().zip(is_of_stimulus) {
            codes.conditions.push(if is_kept { labels.codes()[row] } else { NOT_OF_STIMULUS });
        }
        if let Some(&key) = self.stimulus_keys.get(&codes) {
            return Ok(key);
        }

        let mut stimulus = Stimulus {
            id: table.item.get(row).into(),
            truth: table.truth[row],
            pattern_of: table.pattern_of.get(row).into(),
            ..Stimulus::default()
        };
        for ((name, labels), &is_kept) in table.conditions.iter().zip(is_of_stimulus) {
            if is_kept {
                stimulus.conditions.insert(name.clone(), labels.get(row).into());
            }
        }
        let key = self.db.stimulus_key(&stimulus)?;
        self.stimulus_keys.insert(codes, key);
        Ok(key)
    }
}

fn state_after(ending: Option<Ending>) -> SessionState {
    match ending {
        Some(Ending::Open) => SessionState::Open,
        Some(Ending::Paused) => SessionState::Paused,
        Some(Ending::Stopped) => SessionState::Stopped,
        None => SessionState::Finished,
    }
}

/// Whether its session is only the number that its study gave it, which this study will give it too.
fn is_only_numbered(visit: &TableVisit, all: &[TableVisit]) -> bool {
    if !visit.is_from_a_study {
        return false;
    }
    let mut counted = all.iter().filter(|other| other.status != Status::Voided && other.replicate == visit.replicate);
    match counted.position(|other| other.first_row() == visit.first_row()) {
        Some(index) => visit.session == (index + 1).to_string(),
        // A voided visit's name is always made up by its study.
        None => true,
    }
}

/// Whether a condition is stored with the visit or its answers, and so not with their stimuli.
fn is_stored_elsewhere(condition: &str, visit: &TableVisit, has_circumstances: bool) -> bool {
    match condition {
        // These two stay with the stimuli if they change within the visit.
        column::PROTOCOL => !visit.protocol.is_empty(),
        column::VIEWING => !visit.viewing.is_empty(),
        _ if Circumstances::COLUMNS.contains(&condition) => has_circumstances,
        _ if note_column::is_note(condition) => visit.is_from_a_study,
        _ => column::ALL.contains(&condition),
    }
}
