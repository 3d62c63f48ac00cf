//! A participant's sessions as visits: in order of date, each with its name and its status.

use super::{Db, Result, Session, Source, State};
use crate::dates::{self, NameOrder};
use jiff::tz::TimeZone;
use pareido_core::visit::{self, Status};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Debug, PartialEq)]
pub struct VisitRecord {
    pub session: Session,
    /// The trial table's `session`: what an imported table called it, or else its number by date. A visit with no
    /// scored answer has no number, and nor has a voided one.
    pub name: String,
    pub status: Status,
    /// How many scored pictures it was to have, where that is known. An adaptive test may stop sooner.
    pub planned: Option<usize>,
}

impl VisitRecord {
    /// Whether it has a scored answer and has not been voided.
    pub fn counts(&self) -> bool {
        self.session.extent.recorded > 0 && self.status != Status::Voided
    }

    /// The trial table's `session_status`.
    pub fn ending(&self) -> &'static str {
        match (self.status, self.session.state) {
            (Status::Complete, _) => "",
            (Status::Incomplete, State::Finished) => State::Stopped.name(),
            (Status::Incomplete, state) => state.name(),
            (status, _) => status.name(),
        }
    }
}

/// The set length of each form that is known only from imported visits. Each is worked out once.
#[derive(Default)]
pub struct FormLengths(HashMap<String, Option<usize>>);

impl Db<'_> {
    /// From first to latest.
    pub fn visits_of(&self, participant: i64, lengths: &mut FormLengths) -> Result<Vec<VisitRecord>> {
        let mut sessions = self.sessions_of(participant)?;
        put_in_order(&mut sessions);
        let mut visits = Vec::new();
        for session in sessions {
            visits.push(self.unnamed_visit(session, lengths)?);
        }
        give_names(&mut visits);
        Ok(visits)
    }

    /// One session among its participant's others. A rehearsal has no name.
    pub fn visit(&self, session: Session) -> Result<VisitRecord> {
        let lengths = &mut FormLengths::default();
        let all = session.participant.map(|key| self.visits_of(key, lengths)).transpose()?.unwrap_or_default();
        match all.into_iter().find(|visit| visit.session.key == session.key) {
            Some(visit) => Ok(visit),
            None => self.unnamed_visit(session, lengths),
        }
    }

    fn unnamed_visit(&self, session: Session, lengths: &mut FormLengths) -> Result<VisitRecord> {
        let is_imported = session.source == Source::Table;
        let planned = if is_imported { None } else { Some(session.plan.scored()) };
        let status = match session.told_status {
            _ if session.is_voided() => Status::Voided,
            Some(told) => told,
            None if is_imported => session.extent.status_in_table(self.form_length(&session.form, lengths)?),
            None => session.status_by_plan(),
        };
        Ok(VisitRecord { session, name: String::new(), status, planned })
    }

    fn form_length(&self, form: &str, lengths: &mut FormLengths) -> Result<Option<usize>> {
        if let Some(&known) = lengths.0.get(form) {
            return Ok(known);
        }
        let sql = "SELECT max(recorded) FROM sessions WHERE form = ? AND source = 'table' AND void_reason = ''
            AND coalesce(told_status, 'complete') = 'complete' GROUP BY participant";
        let length = visit::set_length(self.all(sql, [form], |row| Ok(row.get::<_, u32>(0)? as usize))?);
        lengths.0.insert(form.into(), length);
        Ok(length)
    }
}

/// By date, and within a day as they were entered. A visit with no date stands where it was imported, and such visits
/// follow their names among themselves.
fn put_in_order(sessions: &mut [Session]) {
    let day_entered = |session: &Session| session.started.to_zoned_datetime(TimeZone::system()).date();
    sessions.sort_by_cached_key(|one| (one.date.unwrap_or_else(|| day_entered(one)), one.key));
    let is_named_only = |index: &usize| sessions[*index].date.is_none() && !sessions[*index].label.is_empty();
    let places: Vec<usize> = (0..sessions.len()).filter(is_named_only).collect();
    if places.len() < 2 {
        return;
    }
    let names: Vec<&str> = places.iter().map(|&place| sessions[place].label.as_str()).collect();
    if let NameOrder::Known(order) = dates::order_of(&names) {
        let ordered: Vec<Session> = order.into_iter().map(|index| sessions[places[index]].clone()).collect();
        for (place, session) in places.into_iter().zip(ordered) {
            sessions[place] = session;
        }
    }
}

fn give_names(visits: &mut [VisitRecord]) {
    let labels: HashSet<String> = visits.iter().map(|visit| visit.session.label.clone()).collect();
    // Each replicate of an emulation goes through the same visits.
    let mut last_numbers = HashMap::<String, usize>::new();
    for visit in visits {
        visit.name = visit.session.label.clone();
        if !visit.counts() {
            continue;
        }
        let number = last_numbers.entry(visit.session.replicate.clone()).or_default();
        *number += 1;
        if visit.name.is_empty() {
            while labels.contains(&number.to_string()) {
                *number += 1;
            }
            visit.name = number.to_string();
        }
    }
}
