//! A participant's sessions as visits: in order of date, each with its name and its status.

use super::columns::single;
use super::db::Db;
use super::error::Result;
use super::session::{Session, SessionSource, SessionState};
use crate::dates::{self, NameOrder};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use pareido_core::visit::{self, Status};
use std::collections::{HashMap, HashSet};

/// A stored session, with what can be said of it only beside the study's other sessions. It holds no answers.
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
            (Status::Incomplete, SessionState::Finished) => SessionState::Stopped.name(),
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
        let siblings = match session.participant {
            Some(participant) => self.visits_of(participant, lengths)?,
            None => Vec::new(),
        };
        match siblings.into_iter().find(|visit| visit.session.key == session.key) {
            Some(visit) => Ok(visit),
            None => self.unnamed_visit(session, lengths),
        }
    }

    fn unnamed_visit(&self, session: Session, lengths: &mut FormLengths) -> Result<VisitRecord> {
        let is_imported = session.source == SessionSource::Table;
        let planned = if is_imported { None } else { Some(session.plan.scored()) };
        let status = if session.is_voided() {
            Status::Voided
        } else if let Some(told) = session.told_status {
            told
        } else if is_imported {
            session.extent.status_in_table(self.form_length(&session.form, lengths)?)
        } else {
            session.status_by_plan()
        };
        Ok(VisitRecord { session, name: String::new(), status, planned })
    }

    /// The set length of an imported form, from each taker's longest visit on it. See [`visit::set_length`].
    fn form_length(&self, form: &str, lengths: &mut FormLengths) -> Result<Option<usize>> {
        if let Some(&known) = lengths.0.get(form) {
            return Ok(known);
        }
        let sql = "SELECT max(recorded) FROM sessions WHERE form = ? AND source = 'table' AND void_reason = ''
            AND coalesce(told_status, 'complete') = 'complete' GROUP BY participant";
        let longest_visits: Vec<u32> = self.all(sql, [form], single)?;
        let length = visit::set_length(longest_visits.into_iter().map(|length| length as usize).collect());
        lengths.0.insert(form.into(), length);
        Ok(length)
    }
}

/// By date, and within a day as they were entered.
fn put_in_order(sessions: &mut [Session]) {
    sessions.sort_by_cached_key(|session| (day_of(session), session.key));
    order_undated_by_label(sessions);
}

/// A visit with no date stands where it was imported.
fn day_of(session: &Session) -> Date {
    session.date.unwrap_or_else(|| session.started.to_zoned_datetime(TimeZone::system()).date())
}

/// Visits with a label and no date change places among themselves, if their labels have a known order.
fn order_undated_by_label(sessions: &mut [Session]) {
    let has_only_a_label = |session: &Session| session.date.is_none() && !session.label.is_empty();
    let places: Vec<usize> = (0..sessions.len()).filter(|&place| has_only_a_label(&sessions[place])).collect();
    if places.len() < 2 {
        return;
    }
    let labels: Vec<&str> = places.iter().map(|&place| sessions[place].label.as_str()).collect();
    let NameOrder::Known(order) = dates::order_of(&labels) else { return };

    let ordered: Vec<Session> = order.into_iter().map(|index| sessions[places[index]].clone()).collect();
    for (place, session) in places.into_iter().zip(ordered) {
        sessions[place] = session;
    }
}

/// A visit keeps its label. One with none gets its number among those that count, passing over any that is a label.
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
