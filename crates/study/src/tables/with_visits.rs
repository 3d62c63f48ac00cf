//! A trial table that carries its visits, so that no export or import has to find them in its columns again.

use super::table_visit::TableVisit;
use pareido_core::table::{Labels, TrialTable};
use pareido_core::visit::{Visit, column};
use std::collections::{HashMap, HashSet};

/// A table and its visits. Every row is in one visit, and each change that is made here keeps the two in step.
#[derive(Clone, Debug, Default)]
pub struct TableWithVisits {
    table: TrialTable,
    visits: Vec<TableVisit>,
}

impl TableWithVisits {
    /// Finds the visits of a table that was read from files or built by a program.
    pub fn new(table: TrialTable) -> TableWithVisits {
        let replicate_of = |row: u32| table.replicate.codes()[row as usize];
        let mut visits = Vec::new();
        for mut whole in Visit::all(&table) {
            whole.rows.sort_by_key(|&row| replicate_of(row));
            for rows in whole.rows.chunk_by(|&a, &b| replicate_of(a) == replicate_of(b)) {
                visits.push(TableVisit::from_columns(&table, &whole, rows));
            }
        }
        TableWithVisits { table, visits }
    }

    /// For the store, which knows its visits before it has their rows.
    pub(crate) fn from_parts(table: TrialTable, mut visits: Vec<TableVisit>) -> TableWithVisits {
        visits.retain(|visit| !visit.rows.is_empty());
        for visit in &mut visits {
            // The table has one spelling for each group.
            visit.group = table.group.get(visit.first_row()).into();
        }
        TableWithVisits { table, visits }
    }

    pub fn table(&self) -> &TrialTable {
        &self.table
    }

    pub fn into_table(self) -> TrialTable {
        self.table
    }

    /// Person by person, and each person's from first to latest.
    pub fn visits(&self) -> &[TableVisit] {
        &self.visits
    }

    /// The visits of each person in turn.
    pub fn visits_by_person(&self) -> impl Iterator<Item = &[TableVisit]> {
        self.visits.chunk_by(|a, b| a.participant == b.participant)
    }

    /// Judges a visit by its form's length, if its status is only a guess and all its pictures are of that form.
    pub fn judge_by_forms(&mut self, items_by_form: &HashMap<String, HashSet<&str>>) {
        for replicates in self.visits.chunk_by_mut(are_replicates) {
            let first = &replicates[0];
            let Some(items) = items_by_form.get(&first.form) else { continue };
            let is_of_the_form =
                |visit: &TableVisit| visit.row_indices().all(|row| items.contains(self.table.item.get(row)));
            if first.status_is_known || !replicates.iter().all(is_of_the_form) {
                continue;
            }

            let status = first.extent.status_in_table(Some(items.len()));
            for visit in replicates {
                visit.status = status;
                visit.status_is_known = true;
            }
        }
    }

    /// Gives each visit a new name. `names` has one for each, in the order of [`TableWithVisits::visits`].
    pub fn rename_sessions(&mut self, names: Vec<String>) {
        assert_eq!(names.len(), self.visits.len(), "each visit needs a name");
        let mut name_by_row = vec![""; self.table.len()];
        for (visit, name) in self.visits.iter_mut().zip(names) {
            visit.session = name;
            for row in visit.row_indices() {
                name_by_row[row] = &visit.session;
            }
        }
        self.table.set_sessions(|row| name_by_row[row]);
    }

    /// The visits lose their dates with the column of dates, so that no format can give out what was held back.
    pub fn retain_conditions(&mut self, keep: impl FnMut(&str, &Labels) -> bool) {
        self.table.retain_conditions(keep);
        if !self.table.conditions.contains_key(column::DATE) {
            for visit in &mut self.visits {
                visit.date = None;
            }
        }
    }

    pub fn sort_conditions<K: Ord>(&mut self, key_of: impl Fn(&str) -> K) {
        self.table.sort_conditions(key_of);
    }
}

/// Whether two visits differ only in the detector that answered.
fn are_replicates(first: &TableVisit, second: &TableVisit) -> bool {
    first.participant == second.participant && first.form == second.form && first.session == second.session
}
