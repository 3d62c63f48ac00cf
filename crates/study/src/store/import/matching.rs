//! Which of a table's people and visits the study already has. Where that cannot be told, the import is refused.

use super::Import;
use crate::dates::DateOrder;
use crate::store::{Db, Error, Participant, Result, Session, VisitRecord};
use crate::tables::{SITE_COLUMNS, exported_ids};
use jiff::civil::Date;
use pareido_core::names::{self, Likeness};
use pareido_core::table::TrialTable;
use pareido_core::visit::{Visit, column};
use std::collections::{HashMap, HashSet};

/// Two visits that begin with this many equal response times are worth comparing, whatever they are called.
const TELLING_TIMES: usize = 3;

/// The study's people before the import.
pub struct Roster {
    by_id: HashMap<String, Participant>,
    /// Those whom the table does not name to the letter, by [`Likeness::Alike`]'s key.
    unclaimed: HashMap<String, Vec<Participant>>,
    /// Ids from an export of ours, which are stored as they are.
    exported: HashSet<String>,
    distinct_ids: bool,
}

impl Roster {
    pub fn new(db: &Db, table: &TrialTable, distinct_ids: bool) -> Result<Roster> {
        let named: HashSet<&str> = table.participant.levels().collect();
        let exported = exported_ids(table);
        let mut roster = Roster { by_id: HashMap::new(), unclaimed: HashMap::new(), exported, distinct_ids };
        for person in db.participants()? {
            if !named.contains(person.id.as_str()) {
                roster.unclaimed.entry(Likeness::Alike.key(&person.id)).or_default().push(person.clone());
            }
            roster.by_id.insert(person.id.clone(), person);
        }
        Ok(roster)
    }

    /// `None` for someone new. `owner` is whoever has the visits that the table shares with the study.
    pub fn find(&self, db: &Db, id: &str, owner: Option<i64>) -> Result<Option<Participant>> {
        let exact = self.by_id.get(id);
        let alike = self.unclaimed.get(&Likeness::Alike.key(id)).map_or(&[][..], Vec::as_slice);
        let is_same = |person: &&Participant| Likeness::of(&person.id, id) == Some(Likeness::Same);
        let same: Vec<&Participant> = exact.into_iter().chain(alike.iter().filter(is_same)).collect();
        match (&same[..], owner) {
            (&[person, ..], _) if exact.is_some() && self.exported.contains(id) => Ok(Some(person.clone())),
            (&[person], _) => Ok(Some(person.clone())),
            ([], Some(owner)) => db.participant(owner),
            ([], None) if alike.is_empty() || self.distinct_ids => Ok(None),
            ([], None) => Err(Error::LookAlike { id: id.into(), stored: alike[0].id.clone() }),
            ([_, _, ..], _) => Err(Error::StoredTwins(id.into())),
        }
    }
}

impl Import<'_> {
    /// The session with the id that the table gives. It is an error if that has other answers, unless it was voided.
    pub(super) fn known_by_id(&self, visit: &Visit) -> Result<Option<Session>> {
        let id = visit.value(self.table, column::ID);
        let replicate = self.table.replicate.get(visit.first_row());
        let Some(session) = self.db.session_with_id(id, replicate)? else { return Ok(None) };
        if self.compare(visit, &session)? == Agreement::Whole {
            return Ok(Some(session));
        }
        if session.is_voided() { Ok(None) } else { Err(other_answers(visit)) }
    }

    /// The earlier visit with these very answers. It is an error if one seems to be another version of them, or to be
    /// someone else's under the same id. `is_same_source` says that the table shares visits with this person.
    pub(super) fn known_by_answers<'v>(
        &self,
        visit: &Visit,
        person: &Participant,
        earlier: &'v [VisitRecord],
        is_same_source: bool,
    ) -> Result<Option<&'v Session>> {
        let replicate = self.table.replicate.get(visit.first_row());
        let is_exported = !visit.value(self.table, column::ID).is_empty();
        let days = possible_days(self.date_of(visit), visit.session);
        let with_its_times = self.sessions_with_times_of(visit);
        let mut has_rival = false;
        let mut number = 0;
        for held in earlier.iter().filter(|held| held.session.replicate == replicate) {
            let session = &held.session;
            number += usize::from(held.counts());
            let has_its_name = [&held.name, &session.label].iter().any(|name| names::same_group(name, visit.session));
            let is_its_day = possible_days(session.date, &session.label).iter().any(|day| days.contains(day));
            let has_its_times = with_its_times.contains(&session.key);
            // An export gives a visit's number in place of a name that could be private.
            let has_its_number = visit.session == number.to_string() && session.label.parse::<u32>().is_err();
            let may_be_it = visit.session.is_empty() || has_its_name || is_its_day || has_its_number || has_its_times;
            let is_alike = may_be_it && session.form == visit.form;
            let agreement = if is_alike { self.compare(visit, session)? } else { Agreement::None };
            // Two visits that each have an id of their own are two visits, however alike.
            if agreement == Agreement::Whole && !(is_exported && is_same_source) {
                return Ok(Some(session));
            }
            let takes_its_name = has_its_name && !visit.session.is_empty() && (is_alike || is_exported);
            has_rival |= held.counts() && !is_same_source && (takes_its_name || agreement == Agreement::SoFar);
        }
        if has_rival { Err(other_answers(&Visit { participant: &person.id, ..visit.clone() })) } else { Ok(None) }
    }

    /// Nobody gives another's answers at the very same times, so such a visit is theirs under a new id.
    pub(super) fn check_is_nobody_else_s(&self, visit: &Visit, person: &Participant) -> Result<()> {
        for &key in self.sessions_with_times_of(visit).iter().filter(|_| !self.roster.distinct_ids) {
            let Some(session) = self.db.session(key)? else { continue };
            let Some(other) = session.participant.filter(|&owner| owner != person.key) else { continue };
            if self.compare(visit, &session)? == Agreement::Whole {
                let stored = self.db.participant(other)?.map(|other| other.id).unwrap_or_default();
                return Err(Error::AnothersAnswers { id: visit.participant.into(), stored });
            }
        }
        Ok(())
    }

    fn sessions_with_times_of(&self, visit: &Visit) -> &[i64] {
        let times = visit.rows.iter().take(TELLING_TIMES).filter_map(|&row| self.table.time_ms(row as usize));
        self.by_first_times.get(&times.map(f64::to_bits).collect::<Vec<_>>()).map_or(&[], Vec::as_slice)
    }

    fn compare(&self, visit: &Visit, session: &Session) -> Result<Agreement> {
        let mut held = self.db.answers(session.key)?;
        held.retain(|answer| answer.position >= session.plan.practice);
        for (answer, &row) in held.iter().zip(&visit.rows) {
            let new = self.table.get(row as usize);
            let shown = self.db.stimulus(answer.stimulus)?;
            let has_same_place = answer.score.located.zip(new.located).is_none_or(|(held, new)| held == new);
            let time_ms = answer.rt_ms.filter(|&time| time > 0.0);
            let is_same = (shown.id.as_str(), shown.truth, answer.response) == (new.item, new.truth, new.response)
                && (answer.rating, time_ms) == (new.rating, self.table.time_ms(row as usize));
            if !is_same || !has_same_place {
                return Ok(Agreement::None);
            }
        }
        Ok(match held.len() {
            0 => Agreement::None,
            length if length == visit.rows.len() => Agreement::Whole,
            _ => Agreement::SoFar,
        })
    }

    pub(super) fn check_site(&self, visit: &Visit, earlier: &[VisitRecord]) -> Result<()> {
        for column in SITE_COLUMNS {
            let site = visit.value(self.table, column);
            for held in earlier.iter().filter(|held| held.counts() && !site.is_empty()) {
                let Some(answer) = self.db.answers(held.session.key)?.pop() else { continue };
                let other = self.db.stimulus(answer.stimulus)?.conditions.shift_remove(column).unwrap_or_default();
                if !other.is_empty() && !names::same_group(&other, site) {
                    return Err(Error::TwoSites { id: visit.participant.into(), column, sites: [other, site.into()] });
                }
            }
        }
        Ok(())
    }
}

/// A visit's date, or else each way of reading its name as one.
fn possible_days(date: Option<Date>, name: &str) -> Vec<Date> {
    match date {
        Some(date) => vec![date],
        None => DateOrder::BOTH.iter().filter_map(|order| order.read(name)).collect(),
    }
}

/// The keys of the imported sessions that count, by the bits of their first response times where those all differ.
pub fn by_first_times(db: &Db) -> Result<HashMap<Vec<u64>, Vec<i64>>> {
    let sql = "SELECT key, rt_ms FROM sessions CROSS JOIN answers ON session = key
        WHERE source = 'table' AND void_reason = '' AND position < ? AND rt_ms > 0 GROUP BY key, position";
    let times: Vec<(i64, f64)> = db.all(sql, [TELLING_TIMES as i64], |row| Ok((row.get(0)?, row.get(1)?)))?;
    let mut sessions = HashMap::<_, Vec<i64>>::new();
    for of_session in times.chunk_by(|a, b| a.0 == b.0) {
        let bits: Vec<u64> = of_session.iter().map(|(_, time)| time.to_bits()).collect();
        if bits.iter().collect::<HashSet<_>>().len() == TELLING_TIMES {
            sessions.entry(bits).or_default().push(of_session[0].0);
        }
    }
    Ok(sessions)
}

#[derive(Clone, Copy, PartialEq)]
enum Agreement {
    None,
    /// One is the beginning of the other.
    SoFar,
    Whole,
}

fn other_answers(visit: &Visit) -> Error {
    Error::OtherAnswers { id: visit.participant.into(), label: visit.session.into() }
}
