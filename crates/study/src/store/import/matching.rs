//! Which of a table's visits the study already has. Where that cannot be told, the import is refused.

use crate::dates::DateOrder;
use crate::store::{Db, Error, Participant, Result, Session, StoredAnswer, VisitRecord};
use crate::tables::{SITE_COLUMNS, TableVisit};
use jiff::civil::Date;
use pareido_core::names;
use pareido_core::table::TrialTable;
use pareido_core::visit::shared_value;
use std::collections::{HashMap, HashSet};

/// Two visits that begin with this many equal response times are worth comparing, whatever they are called.
const TELLING_TIMES: usize = 3;

/// The bits of a visit's first response times.
type FirstTimes = Vec<u64>;

pub struct VisitMatcher<'a> {
    db: &'a Db<'a>,
    table: &'a TrialTable,
    distinct_ids: bool,
    /// The keys of the sessions that were imported before.
    sessions_by_first_times: HashMap<FirstTimes, Vec<i64>>,
}

/// What the study had of one person before the import.
pub struct Candidates {
    /// The person's id in the study.
    pub participant: String,
    pub visits: Vec<VisitRecord>,
    /// The table has one of these under the same id. Then both come from one study, which has told its visits apart.
    pub share_a_visit_id: bool,
}

/// How a table's visit compares with a stored one, answer by answer.
#[derive(Clone, Copy, PartialEq)]
enum Agreement {
    None,
    /// One is the beginning of the other.
    SoFar,
    Whole,
}

impl<'a> VisitMatcher<'a> {
    pub fn new(db: &'a Db<'a>, table: &'a TrialTable, distinct_ids: bool) -> Result<VisitMatcher<'a>> {
        Ok(VisitMatcher { db, table, distinct_ids, sessions_by_first_times: sessions_by_first_times(db)? })
    }

    /// The session with the id that the table gives. It is an error if that has other answers, unless it was voided.
    pub fn find_by_id(&self, visit: &TableVisit) -> Result<Option<Session>> {
        let Some(id) = &visit.id else { return Ok(None) };
        let Some(session) = self.db.session_with_id(id, &visit.replicate)? else { return Ok(None) };
        if self.compare(visit, &session)? == Agreement::Whole {
            return Ok(Some(session));
        }
        if session.is_voided() { Ok(None) } else { Err(other_answers(&visit.participant, visit)) }
    }

    /// The person's stored visit with these very answers. It is an error if one seems to be another version of them,
    /// or to be someone else's under the same id.
    pub fn find_by_answers<'c>(&self, visit: &TableVisit, candidates: &'c Candidates) -> Result<Option<&'c Session>> {
        let has_id = visit.id.is_some();
        // Two visits that each have an id of their own are two visits, however alike.
        if has_id && candidates.share_a_visit_id {
            return Ok(None);
        }

        let days = possible_days(visit.date, &visit.session);
        let with_its_times = self.sessions_with_times_of(visit);
        let mut has_rival = false;
        // Of the stored visit, among those that count.
        let mut number = 0;
        for stored in candidates.visits.iter().filter(|stored| stored.session.replicate == visit.replicate) {
            let session = &stored.session;
            number += usize::from(stored.counts());

            let has_its_name =
                [&stored.name, &session.label].iter().any(|name| names::same_group(name, &visit.session));
            let has_its_day = possible_days(session.date, &session.label).iter().any(|day| days.contains(day));
            let has_its_times = with_its_times.contains(&session.key);
            // An export gives a visit's number in place of a name that could be private.
            let has_its_number = visit.session == number.to_string() && session.label.parse::<u32>().is_err();
            let is_unnamed = visit.session.is_empty();
            let has_a_clue = is_unnamed || has_its_name || has_its_day || has_its_number || has_its_times;
            let may_be_it = has_a_clue && session.form == visit.form;

            let agreement = if may_be_it { self.compare(visit, session)? } else { Agreement::None };
            if agreement == Agreement::Whole {
                return Ok(Some(session));
            }
            let claims_its_name = has_its_name && !is_unnamed && (may_be_it || has_id);
            if stored.counts() && (claims_its_name || agreement == Agreement::SoFar) {
                has_rival = true;
            }
        }
        if has_rival && !candidates.share_a_visit_id {
            return Err(other_answers(&candidates.participant, visit));
        }
        Ok(None)
    }

    /// Nobody gives another's answers at the very same times, so such a visit is theirs under a new id.
    pub fn check_is_nobody_elses(&self, visit: &TableVisit, person: &Participant) -> Result<()> {
        if self.distinct_ids {
            return Ok(());
        }
        for &key in self.sessions_with_times_of(visit) {
            let Some(session) = self.db.session(key)? else { continue };
            let Some(other) = session.participant.filter(|&owner| owner != person.key) else { continue };
            if self.compare(visit, &session)? == Agreement::Whole {
                let stored = self.db.participant(other)?.map(|other| other.id).unwrap_or_default();
                return Err(Error::AnothersAnswers { id: visit.participant.clone(), stored });
            }
        }
        Ok(())
    }

    /// Refuses a visit at another site than the person's stored ones.
    pub fn check_site(&self, visit: &TableVisit, candidates: &Candidates) -> Result<()> {
        for column in SITE_COLUMNS {
            let site = shared_value(self.table, column, &visit.rows);
            if site.is_empty() {
                continue;
            }
            for stored in candidates.visits.iter().filter(|stored| stored.counts()) {
                let stored_site = self.last_condition(&stored.session, column)?;
                if !stored_site.is_empty() && !names::same_group(&stored_site, site) {
                    let sites = [stored_site, site.into()];
                    return Err(Error::TwoSites { id: visit.participant.clone(), column, sites });
                }
            }
        }
        Ok(())
    }

    /// What a condition held in a session's last trial.
    fn last_condition(&self, session: &Session, name: &str) -> Result<String> {
        let Some(answer) = self.db.answers(session.key)?.pop() else { return Ok(String::new()) };
        let mut conditions = self.db.stimulus(answer.stimulus)?.conditions;
        Ok(conditions.shift_remove(name).unwrap_or_default())
    }

    fn sessions_with_times_of(&self, visit: &TableVisit) -> &[i64] {
        let times = visit.row_indices().take(TELLING_TIMES).filter_map(|row| self.table.time_ms(row));
        let first_times: FirstTimes = times.map(f64::to_bits).collect();
        self.sessions_by_first_times.get(&first_times).map_or(&[], Vec::as_slice)
    }

    fn compare(&self, visit: &TableVisit, session: &Session) -> Result<Agreement> {
        let mut stored = self.db.answers(session.key)?;
        stored.retain(|answer| answer.position >= session.plan.practice);
        if stored.is_empty() {
            return Ok(Agreement::None);
        }
        for (answer, row) in stored.iter().zip(visit.row_indices()) {
            if !self.is_same_answer(answer, row)? {
                return Ok(Agreement::None);
            }
        }
        Ok(if stored.len() == visit.rows.len() { Agreement::Whole } else { Agreement::SoFar })
    }

    /// A place that only one of the two has assessed makes no difference.
    fn is_same_answer(&self, stored: &StoredAnswer, row: usize) -> Result<bool> {
        let trial = self.table.get(row);
        let stimulus = self.db.stimulus(stored.stimulus)?;
        let is_same_picture = stimulus.id == trial.item && stimulus.truth == trial.truth;
        let is_same_response = stored.response == trial.response && stored.rating == trial.rating;
        let is_same_time = stored.rt_ms.filter(|&time| time > 0.0) == self.table.time_ms(row);
        let is_same_place = stored.score.located.zip(trial.located).is_none_or(|(stored, new)| stored == new);
        Ok(is_same_picture && is_same_response && is_same_time && is_same_place)
    }
}

/// A visit's date, or else each way of reading its name as one.
fn possible_days(date: Option<Date>, name: &str) -> Vec<Date> {
    match date {
        Some(date) => vec![date],
        None => DateOrder::BOTH.iter().filter_map(|order| order.read(name)).collect(),
    }
}

/// The keys of the imported sessions that count, by their first response times where those all differ.
fn sessions_by_first_times(db: &Db) -> Result<HashMap<FirstTimes, Vec<i64>>> {
    struct Timed {
        session: i64,
        rt_ms: f64,
    }
    let sql = "SELECT key, rt_ms FROM sessions CROSS JOIN answers ON session = key
        WHERE source = 'table' AND void_reason = '' AND position < ? AND rt_ms > 0 GROUP BY key, position";
    let answers = db.all(sql, [TELLING_TIMES as i64], |row| Ok(Timed { session: row.get(0)?, rt_ms: row.get(1)? }))?;

    let mut sessions = HashMap::<_, Vec<i64>>::new();
    for of_session in answers.chunk_by(|a, b| a.session == b.session) {
        let first_times: FirstTimes = of_session.iter().map(|answer| answer.rt_ms.to_bits()).collect();
        let distinct: HashSet<&u64> = first_times.iter().collect();
        if distinct.len() == TELLING_TIMES {
            sessions.entry(first_times).or_default().push(of_session[0].session);
        }
    }
    Ok(sessions)
}

fn other_answers(participant: &str, visit: &TableVisit) -> Error {
    Error::OtherAnswers { id: participant.into(), label: visit.session.clone() }
}
