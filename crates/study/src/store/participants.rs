//! The people of a study.

use super::{Db, Error, Result};
use indexmap::IndexMap;
use pareido_core::names;
use rusqlite::{Row, params};
use std::collections::HashMap;

const SELECT: &str = r#"SELECT key, id, "group", notes FROM participants"#;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Participant {
    /// The store's own number, which stays when the id is corrected.
    pub key: i64,
    pub id: String,
    pub group: String,
    pub notes: String,
}

/// The one kind of people that a study holds. The default is real people who answered for themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Population {
    pub simulated: bool,
    pub emulated: bool,
}

impl Population {
    fn name(self) -> &'static str {
        match (self.simulated, self.emulated) {
            (false, false) => "real",
            (true, false) => "simulated",
            (false, true) => "emulated",
            (true, true) => "emulated simulated",
        }
    }
}

fn read(row: &Row) -> Result<Participant> {
    Ok(Participant { key: row.get(0)?, id: row.get(1)?, group: row.get(2)?, notes: row.get(3)? })
}

impl Db<'_> {
    /// `None` until the first participant is added.
    pub fn population(&self) -> Result<Option<Population>> {
        self.one("SELECT simulated, emulated FROM participants LIMIT 1", [], |row| {
            Ok(Population { simulated: row.get(0)?, emulated: row.get(1)? })
        })
    }

    /// Fails if the study holds another kind of people.
    pub fn admit(&self, offered: Population) -> Result<()> {
        match self.population()? {
            Some(holds) if holds != offered => Err(Error::Mixed { holds: holds.name(), offered: offered.name() }),
            _ => Ok(()),
        }
    }

    pub fn add_participant(&self, id: &str, group: &str, population: Population) -> Result<Participant> {
        self.admit(population)?;
        let sql = r#"INSERT INTO participants (id, "group", notes, simulated, emulated) VALUES (?, ?, '', ?, ?)"#;
        let key = self.insert(sql, params![id, group, population.simulated, population.emulated])?;
        self.note_edit()?;
        Ok(Participant { key, id: id.into(), group: group.into(), notes: String::new() })
    }

    /// A corrected id also reaches the items that hold the participant's patterns.
    pub fn update_participant(&self, participant: &Participant) -> Result<()> {
        let Participant { key, id, group, notes } = participant;
        let sql = "UPDATE OR IGNORE stimuli SET pattern_of = ?2
            WHERE pattern_of = (SELECT id FROM participants WHERE key = ?1 AND id != ?2)";
        if self.participant_called(id)?.is_none() {
            self.execute(sql, params![key, id])?;
        }
        let sql = r#"UPDATE participants SET id = ?2, "group" = ?3, notes = ?4 WHERE key = ?1"#;
        self.execute(sql, params![key, id, group, notes])?;
        self.note_edit()
    }

    /// Deletes every row about a participant. Traces stay in the file until it is rebuilt and its log emptied.
    pub fn delete_participant(&self, participant: &Participant) -> Result<()> {
        let remember = "INSERT OR IGNORE INTO erased_visits SELECT id FROM sessions WHERE participant = ?";
        self.execute(remember, [participant.key])?;
        self.note_people_changed()?;
        self.execute("DELETE FROM participants WHERE key = ?", [participant.key])?;
        // An imported row's conditions may describe the person.
        let unused = "DELETE FROM stimuli WHERE key NOT IN (SELECT stimulus FROM answers
            UNION SELECT value FROM sessions, json_each(plan, '$.stimuli'))";
        self.execute(unused, [])?;
        // Others' answers to the person's patterns stay, and still share one name for whose patterns they were.
        let anonymous = format!("erased-{}", participant.key);
        self.execute("UPDATE stimuli SET pattern_of = ? WHERE pattern_of = ?", [&anonymous, &participant.id]).map(drop)
    }

    pub fn participant(&self, key: i64) -> Result<Option<Participant>> {
        self.one(&format!("{SELECT} WHERE key = ?"), [key], read)
    }

    pub fn participant_called(&self, id: &str) -> Result<Option<Participant>> {
        self.one(&format!("{SELECT} WHERE id = ?"), [id], read)
    }

    /// In the order that they were added.
    pub fn participants(&self) -> Result<Vec<Participant>> {
        self.all(&format!("{SELECT} ORDER BY key"), [], read)
    }

    /// The newest first, of those whose id or group holds `text` in either letter case.
    pub fn search_participants(&self, text: &str, skip: u32, limit: u32) -> Result<Vec<Participant>> {
        let filter = r#"WHERE instr(lower(id), lower(?1)) OR instr(lower("group"), lower(?1))"#;
        self.all(&format!("{SELECT} {filter} ORDER BY key DESC LIMIT ?3 OFFSET ?2"), params![text, skip, limit], read)
    }

    /// How many participants there are, and how many sessions of theirs.
    pub fn counts(&self) -> Result<(u32, u32)> {
        let sql = "SELECT (SELECT count(*) FROM participants), (SELECT count(participant) FROM sessions)";
        Ok(self.one(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))?.unwrap_or_default())
    }

    /// Each group with its number of people, the largest first. Those with no group are under the empty name.
    pub fn groups(&self) -> Result<Vec<(String, u32)>> {
        let sql = r#"SELECT "group", count(*) FROM participants GROUP BY 1 ORDER BY min(key)"#;
        let mut groups = IndexMap::<String, (String, u32)>::new();
        for (spelling, people) in self.all(sql, [], |row| Ok((row.get::<_, String>(0)?, row.get::<_, u32>(1)?)))? {
            groups.entry(names::folded(&spelling)).or_insert((names::tidy(&spelling), 0)).1 += people;
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        Ok(groups)
    }

    /// The id of the participant whose pattern each item holds.
    pub fn pattern_owners(&self) -> Result<HashMap<String, String>> {
        let sql = "SELECT item, id FROM pattern_owners JOIN participants ON participant = key";
        Ok(self.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }

    pub fn set_pattern_owner(&self, item: &str, id: &str) -> Result<()> {
        let sql = "REPLACE INTO pattern_owners SELECT ?, key FROM participants WHERE id = ?";
        self.execute(sql, [item, id]).map(drop)
    }
}
