//! The people of a study.

use super::columns::{RowReader, pair};
use super::db::Db;
use super::error::{Error, Result};
use super::population::Population;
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

/// A group, and how many people are in it.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupSize {
    /// Empty for those who are in no group.
    pub name: String,
    pub people: u32,
}

fn read(row: &Row) -> Result<Participant> {
    let mut columns = RowReader::of(row);
    Ok(Participant { key: columns.value()?, id: columns.value()?, group: columns.value()?, notes: columns.value()? })
}

impl Db<'_> {
    /// `None` until the first participant is added.
    pub fn population(&self) -> Result<Option<Population>> {
        let first = self.one("SELECT simulated, emulated FROM participants LIMIT 1", [], pair)?;
        Ok(first.map(|(simulated, emulated)| Population { simulated, emulated }))
    }

    /// Fails if the study holds another kind of people.
    pub fn check_population(&self, offered: Population) -> Result<()> {
        match self.population()? {
            Some(holds) if holds != offered => Err(Error::Mixed { holds, offered }),
            _ => Ok(()),
        }
    }

    pub fn add_participant(&self, id: &str, group: &str, population: Population) -> Result<Participant> {
        self.check_population(population)?;
        let sql = r#"INSERT INTO participants (id, "group", notes, simulated, emulated) VALUES (?, ?, '', ?, ?)"#;
        let key = self.insert(sql, params![id, group, population.simulated, population.emulated])?;
        self.note_edit()?;
        Ok(Participant { key, id: id.into(), group: group.into(), notes: String::new() })
    }

    /// A corrected id also reaches the items that hold the participant's patterns.
    pub fn update_participant(&self, participant: &Participant) -> Result<()> {
        let Participant { key, id, group, notes } = participant;
        let is_new_id = self.participant_called(id)?.is_none();
        if is_new_id {
            let sql = "UPDATE OR IGNORE stimuli SET pattern_of = ?2
                WHERE pattern_of = (SELECT id FROM participants WHERE key = ?1 AND id != ?2)";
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

        // Their sessions, answers and remarks go by cascade.
        self.execute("DELETE FROM participants WHERE key = ?", [participant.key])?;

        // An imported row's conditions may describe the person.
        let unused = "DELETE FROM stimuli WHERE key NOT IN (SELECT stimulus FROM answers
            UNION SELECT value FROM sessions, json_each(plan, '$.stimuli'))";
        self.execute(unused, [])?;

        // Others' answers to the person's patterns stay, and still share one name for whose patterns they were.
        let anonymous = format!("erased-{}", participant.key);
        self.execute("UPDATE stimuli SET pattern_of = ? WHERE pattern_of = ?", [&anonymous, &participant.id])?;
        Ok(())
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
        Ok(self.one(sql, [], pair)?.unwrap_or_default())
    }

    /// The largest first. Spellings of one group are counted together, under the one that was entered first.
    pub fn groups(&self) -> Result<Vec<GroupSize>> {
        let sql = r#"SELECT "group", count(*) FROM participants GROUP BY 1 ORDER BY min(key)"#;
        let spellings: Vec<(String, u32)> = self.all(sql, [], pair)?;

        let mut by_folded_name = IndexMap::new();
        for (spelling, people) in spellings {
            let new_group = GroupSize { name: names::tidy(&spelling), people: 0 };
            let group = by_folded_name.entry(names::folded(&spelling)).or_insert(new_group);
            group.people += people;
        }

        let mut groups: Vec<GroupSize> = by_folded_name.into_values().collect();
        groups.sort_by(|a, b| b.people.cmp(&a.people).then_with(|| a.name.cmp(&b.name)));
        Ok(groups)
    }

    /// The id of the participant whose pattern each item holds.
    pub fn pattern_owners(&self) -> Result<HashMap<String, String>> {
        let sql = "SELECT item, id FROM pattern_owners JOIN participants ON participant = key";
        Ok(self.all(sql, [], pair)?.into_iter().collect())
    }

    pub fn set_pattern_owner(&self, item: &str, id: &str) -> Result<()> {
        let sql = "REPLACE INTO pattern_owners SELECT ?, key FROM participants WHERE id = ?";
        self.execute(sql, [item, id])?;
        Ok(())
    }
}
