//! Which one of each person's sessions counts.

use pareido_core::scoring::Response;
use pareido_core::table::{SESSION_STATUS, TrialTable};
use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    First,
    Latest,
}

/// One person's rows on one form at one visit.
pub struct Session {
    pub rows: Vec<u32>,
    /// How many different items have a row.
    pub items: usize,
    pub unfinished: bool,
    /// Most of its rows are skips.
    abandoned: bool,
    /// A model's short or adaptive test, finished.
    pub shortened: bool,
}

impl Session {
    pub fn first_row(&self) -> usize {
        self.rows[0] as usize
    }
}

/// The sessions that hold these rows, in the table's order, for each participant's code.
pub fn by_person(table: &TrialTable, rows: impl Iterator<Item = usize>) -> Vec<Vec<Session>> {
    let mut people: Vec<Vec<Session>> = table.participant.levels().map(|_| Vec::new()).collect();
    let (mut places, mut last) = (HashMap::new(), None);
    for row in rows {
        let key = [&table.participant, &table.form, &table.session].map(|column| column.codes()[row]);
        let sessions = &mut people[key[0] as usize];
        let place = match last {
            Some((last_key, place)) if last_key == key => place,
            _ => *places.entry(key).or_insert(sessions.len()),
        };
        if place == sessions.len() {
            sessions.push(Session {
                rows: Vec::new(),
                items: 0,
                unfinished: false,
                abandoned: false,
                shortened: false,
            });
        }
        sessions[place].rows.push(row as u32);
        last = Some((key, place));
    }
    let mut last_seen_in = vec![usize::MAX; table.item.levels().len()];
    for (number, session) in people.iter_mut().flatten().enumerate() {
        for &row in &session.rows {
            let item = table.item.codes()[row as usize] as usize;
            session.items += usize::from(std::mem::replace(&mut last_seen_in[item], number) != number);
        }
        let status = table.conditions.get(SESSION_STATUS).map(|column| column.get(session.first_row()));
        // Some tools pad an abandoned session with empty answers.
        let skipped = session.rows.iter().filter(|&&row| table.response[row as usize] == Response::Skipped).count();
        session.abandoned = 2 * skipped > session.rows.len();
        session.unfinished = matches!(status, Some("open" | "paused" | "stopped"));
        session.shortened = status == Some("shortened");
    }
    people
}

/// The first or latest complete session; failing that, the most nearly complete.
///
/// A table need not say which sessions were finished, so complete means as many items as the person's fullest one.
/// An adaptive test is complete with fewer.
pub fn choose(sessions: Vec<Session>, visit: Visit) -> Option<Session> {
    let fullest = sessions.iter().map(|session| session.items).max()?;
    let completeness = |session: &Session| {
        (!session.unfinished, !session.abandoned, if session.shortened { fullest } else { session.items })
    };
    match visit {
        Visit::First => sessions.into_iter().rev().max_by_key(completeness),
        Visit::Latest => sessions.into_iter().max_by_key(completeness),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::table::Trial;

    #[test]
    fn a_session_padded_with_skips_gives_way_to_one_that_was_answered() {
        let mut table = TrialTable::default();
        for (session, answered) in [("1", 1), ("2", 4), ("3", 0)] {
            for (index, item) in ["a", "b", "c", "d"].into_iter().enumerate() {
                let response = if index < answered { Response::No } else { Response::Skipped };
                table.push(Trial { participant: "P", session, item, response, ..Trial::default() }, []);
            }
        }
        for visit in [Visit::First, Visit::Latest] {
            let chosen = choose(by_person(&table, 0..table.len()).remove(0), visit).unwrap();
            assert_eq!(table.session.get(chosen.first_row()), "2");
        }
    }
}
