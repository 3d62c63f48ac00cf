//! Stores a table's visit. What an export of ours spread over columns goes back to where it came from.

use super::Import;
use crate::note_column;
use crate::store::{Answer, Circumstances, Error, Participant, Result, Session, Source, State, Stimulus};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use pareido_core::names;
use pareido_core::scoring::Score;
use pareido_core::visit::{self, Status, Visit, column};

/// The reason that a visit gets if its table says only that it was voided.
const NO_REASON: &str = "–";

impl Import<'_> {
    pub(super) fn update_person(&mut self, person: &mut Participant, visit: &Visit) -> Result<()> {
        let before = person.clone();
        match self.group_of(visit) {
            Some(group) if person.group.is_empty() => person.group = group.into(),
            Some(group) if !names::same_group(group, &person.group) => {
                return Err(Error::TwoGroups { id: person.id.clone(), groups: [person.group.clone(), group.into()] });
            }
            _ => (),
        }
        let notes = self.note(visit, note_column::PARTICIPANT);
        if !person.notes.contains(notes) {
            person.notes = format!("{}\n{notes}", person.notes).trim().into();
        }
        if *person == before { Ok(()) } else { self.db.update_participant(person) }
    }

    fn group_of(&self, visit: &Visit) -> Option<&str> {
        visit.rows.iter().map(|&row| self.table.group.get(row as usize)).find(|group| !group.is_empty())
    }

    /// A known visit gains the marks, the date and the group that it lacks.
    pub(super) fn pass_over(&mut self, visit: &Visit, known: &Session) -> Result<()> {
        self.added.sessions_known += 1;
        let mut is_contradicted = false;
        match (known.date, self.date_of(visit)) {
            (None, date @ Some(_)) => self.db.update_session(&Session { date, ..known.clone() })?,
            (Some(held), Some(told)) => is_contradicted = held != told,
            (_, None) => (),
        }
        if let Some(group) = self.group_of(visit)
            && let Some(person) = self.db.participant(known.participant.unwrap_or_default())?
        {
            if person.group.is_empty() {
                self.db.update_participant(&Participant { group: group.into(), ..person })?;
            } else {
                is_contradicted |= !names::same_group(group, &person.group);
            }
        }
        if is_contradicted {
            self.added.contradicted.insert(visit.participant.into());
        }
        let has_marks = |&row: &u32| self.table.marks_of(row as usize).next().is_some();
        if known.source != Source::Table || !visit.rows.iter().any(has_marks) {
            return Ok(());
        }
        for (held, &row) in self.db.answers_in_full(known.key)?.into_iter().zip(&visit.rows) {
            if held.marks.is_empty() && has_marks(&row) {
                let marks: Vec<_> = self.table.marks_of(row as usize).copied().collect();
                self.added.marks += marks.len();
                self.db.supersede(known.key, &held)?;
                let marked = Answer { attempt: held.attempt + 1, marks, score: self.score(row as usize), ..held };
                self.db.add_answers(known.key, &[marked])?;
            }
        }
        Ok(())
    }

    /// `all` are the person's visits in the table.
    pub(super) fn add_visit(&mut self, person: &Participant, visit: &Visit, all: &[Visit]) -> Result<()> {
        let replicate = self.table.replicate.get(visit.first_row());
        let mut id = visit.id(self.table);
        while self.db.session_with_id(&id, replicate)?.is_some() {
            id = visit::id_from(id.as_bytes());
        }
        let is_voided = visit.status == Status::Voided;
        let void_reason = Some(self.note(visit, note_column::VOID_REASON)).filter(|reason| !reason.is_empty());
        let session = Session {
            id,
            participant: Some(person.key),
            instance: visit.value(self.table, column::INSTANCE).parse().ok(),
            label: if self.is_only_numbered(visit, all) { String::new() } else { visit.session.into() },
            form: visit.form.into(),
            replicate: replicate.into(),
            source: Source::Table,
            date: self.date_of(visit),
            started: self.place_in_time(visit, all),
            protocol: visit.protocol.into(),
            viewing: visit.viewing.into(),
            told_status: Some(visit.status).filter(|_| visit.status_is_stated && !is_voided),
            state: State::named(visit.value(self.table, column::ENDING)),
            details: self.details(visit),
            notes: self.note(visit, note_column::VISIT).into(),
            stop_reason: self.note(visit, note_column::STOP_REASON).into(),
            void_reason: if is_voided { void_reason.unwrap_or(NO_REASON).into() } else { String::new() },
            ..Session::default()
        };
        let key = self.db.add_session(&session)?;
        self.add_answers(key, visit)
    }

    pub(super) fn date_of(&self, visit: &Visit) -> Option<Date> {
        let dates = self.table.conditions.get(column::DATE)?;
        dates.get(visit.first_row()).parse().ok()
    }

    /// A visit with no date stands where it was imported, unless the table puts a dated one after it.
    fn place_in_time(&self, visit: &Visit, all: &[Visit]) -> Timestamp {
        let mut from_here_on = all.iter().skip_while(|other| other.first_row() != visit.first_row());
        let next_date = from_here_on.find_map(|later| self.date_of(later)).filter(|_| self.date_of(visit).is_none());
        let its_morning = next_date.and_then(|date| date.to_zoned_datetime(TimeZone::system()).ok());
        its_morning.map_or(self.now, |morning| morning.timestamp().min(self.now))
    }

    fn is_exported(&self, visit: &Visit) -> bool {
        self.table.conditions.get(column::ID).is_some_and(|ids| !ids.get(visit.first_row()).is_empty())
    }

    /// Whether its session is only the number that its study gave it, which this study will give it too.
    fn is_only_numbered(&self, visit: &Visit, all: &[Visit]) -> bool {
        let replicate = |visit: &Visit| self.table.replicate.get(visit.first_row());
        let mut counted = all.iter().filter(|one| one.status != Status::Voided && replicate(one) == replicate(visit));
        let place = counted.position(|one| one.first_row() == visit.first_row());
        self.is_exported(visit) && place.is_none_or(|place| visit.session == (place + 1).to_string())
    }

    /// Another tool's column of the same name is only a condition.
    fn note<'v>(&'v self, visit: &Visit, name: &str) -> &'v str {
        let labels = self.table.conditions.get(name).filter(|_| self.is_exported(visit));
        labels.map_or("", |labels| labels.get(visit.first_row()))
    }

    fn details(&self, visit: &Visit) -> indexmap::IndexMap<String, String> {
        let mut details = indexmap::IndexMap::new();
        for column in self.table.conditions.keys() {
            if let Some(name) = column.strip_prefix(note_column::DETAIL)
                && !self.note(visit, column).is_empty()
            {
                details.insert(name.into(), self.note(visit, column).into());
            }
        }
        details
    }

    fn score(&self, row: usize) -> Score {
        let trial = self.table.get(row);
        Score { count: trial.count, located: trial.located, false_faces: trial.false_faces }
    }

    fn add_answers(&mut self, session: i64, visit: &Visit) -> Result<()> {
        let table = self.table;
        let is_exported = self.is_exported(visit);
        let cell = |name: &str, row: usize| table.conditions.get(name).map_or("", |labels| labels.get(row));
        let has_circumstances = is_exported && Circumstances::read(|name| cell(name, visit.first_row())).is_some();
        let is_stored_elsewhere = |name: &str| match name {
            column::PROTOCOL => !visit.protocol.is_empty(),
            column::VIEWING => !visit.viewing.is_empty(),
            _ if has_circumstances && Circumstances::COLUMNS.contains(&name) => true,
            _ => column::ALL.contains(&name) || is_exported && note_column::is_note(name),
        };
        let conditions: Vec<bool> = table.conditions.keys().map(|name| !is_stored_elsewhere(name)).collect();
        let mut answers = Vec::new();
        for (position, &row) in (0..).zip(&visit.rows) {
            let row = row as usize;
            answers.push(Answer {
                position,
                attempt: 0,
                stimulus: self.stimulus_key(row, &conditions)?,
                trial: table.trial[row],
                response: table.response[row],
                score: self.score(row),
                rating: table.rating[row],
                rt_ms: table.rt_ms[row],
                marks: table.marks_of(row).copied().collect(),
                circumstances: has_circumstances.then(|| Circumstances::read(|name| cell(name, row))).flatten(),
            });
            if is_exported && !cell(note_column::REMARK, row).is_empty() {
                self.db.set_remark(session, position, cell(note_column::REMARK, row))?;
            }
        }
        self.added.sessions += 1;
        self.added.trials += answers.len();
        self.added.marks += answers.iter().map(|answer| answer.marks.len()).sum::<usize>();
        self.db.add_answers(session, &answers)
    }

    /// `is_kept` says of each of the table's conditions whether it is one of the stimulus.
    fn stimulus_key(&mut self, row: usize, is_kept: &[bool]) -> Result<i64> {
        let table = self.table;
        let truth = table.truth[row].map_or(0, |truth| 1 + truth as u32);
        let mut codes = vec![truth, table.item.codes()[row], table.pattern_of.codes()[row]];
        for (labels, &is_kept) in table.conditions.values().zip(is_kept) {
            codes.push(if is_kept { labels.codes()[row] } else { u32::MAX });
        }
        if let Some(&key) = self.stimuli.get(&codes) {
            return Ok(key);
        }
        let kept = table.conditions.iter().zip(is_kept).filter(|(_, is_kept)| **is_kept);
        let key = self.db.stimulus_key(&Stimulus {
            id: table.item.get(row).into(),
            truth: table.truth[row],
            pattern_of: table.pattern_of.get(row).into(),
            conditions: kept.map(|((name, labels), _)| (name.clone(), labels.get(row).into())).collect(),
            ..Stimulus::default()
        })?;
        self.stimuli.insert(codes, key);
        Ok(key)
    }
}
