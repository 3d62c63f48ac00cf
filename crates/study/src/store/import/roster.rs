//! Which of a table's people the study already has. Where that cannot be told, the import is refused.

use crate::store::{Db, Error, Participant, Result};
use crate::tables::exported_ids;
use pareido_core::names::Likeness;
use pareido_core::table::TrialTable;
use std::collections::{HashMap, HashSet};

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
        let mut by_id = HashMap::new();
        let mut unclaimed = HashMap::<_, Vec<_>>::new();
        for person in db.participants()? {
            if table.participant.code_of(&person.id).is_none() {
                unclaimed.entry(Likeness::Alike.key(&person.id)).or_default().push(person.clone());
            }
            by_id.insert(person.id.clone(), person);
        }
        Ok(Roster { by_id, unclaimed, exported: exported_ids(table), distinct_ids })
    }

    /// `None` for someone new. `owner` is the key of whoever has the visits that the table shares with the study.
    pub fn find(&self, db: &Db, id: &str, owner: Option<i64>) -> Result<Option<Participant>> {
        let exact = self.by_id.get(id);
        if exact.is_some() && self.exported.contains(id) {
            return Ok(exact.cloned());
        }

        let alike = self.unclaimed.get(&Likeness::Alike.key(id)).map(Vec::as_slice).unwrap_or_default();
        let same_but_for_spelling = alike.iter().filter(|person| Likeness::of(&person.id, id) == Some(Likeness::Same));
        let same: Vec<&Participant> = exact.into_iter().chain(same_but_for_spelling).collect();
        match same[..] {
            [] => (),
            [person] => return Ok(Some(person.clone())),
            _ => return Err(Error::StoredTwins(id.into())),
        }

        if let Some(owner) = owner {
            return db.participant(owner);
        }
        match alike.first() {
            Some(stored) if !self.distinct_ids => Err(Error::LookAlike { id: id.into(), stored: stored.id.clone() }),
            _ => Ok(None),
        }
    }
}
