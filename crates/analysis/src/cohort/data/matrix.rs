//! One visit of each person, as sheets of answers to the same items.

use super::answer::ItemAnswer;
use super::visits::{by_person, item_code, latest_whole, restricted_to, rows};
use crate::average::RunningMean;
use crate::cohort::error::Error;
use pareido_core::manifest::Truth;
use pareido_core::names::same_group;
use pareido_core::table::TrialTable;
use pareido_core::visit::Visit;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

const MAX_ITEMS: usize = 10_000;
const MAX_ANSWERS: usize = 100_000_000;

/// What the table says of one item, which is one column of the matrix.
pub struct ItemColumn {
    pub id: String,
    pub truth: Option<Truth>,
    /// The participant whose pattern the picture holds, or empty.
    pub pattern_of: String,
    pub people_asked: usize,
}

impl ItemColumn {
    fn new(id: &str) -> ItemColumn {
        ItemColumn { id: id.to_owned(), truth: None, pattern_of: String::new(), people_asked: 0 }
    }

    /// Every row that gives the item's truth must give the same one.
    #[inline]
    fn note_truth(&mut self, truth: Truth) -> Result<(), Error> {
        let known = *self.truth.get_or_insert(truth);
        if known == truth { Ok(()) } else { Err(Error::TwoTruths(self.id.clone())) }
    }

    fn holds_pattern_of(&self, person: &Respondent) -> bool {
        !self.pattern_of.is_empty() && self.pattern_of == person.id
    }
}

/// A person in the matrix.
#[derive(Default)]
pub struct Respondent {
    pub id: String,
    pub group: String,
    pub session: String,
    /// The id of the visit, where a model is to remember it.
    pub visit: String,
    /// Their rows of the matrix: one sheet, or one for each replicate.
    pub sheets: Range<usize>,
}

/// A row for each sheet, and a column for each item.
pub struct AnswerMatrix {
    pub items: Vec<ItemColumn>,
    /// In order of id, so that the order of the table's rows changes nothing.
    pub people: Vec<Respondent>,
    /// Sheet after sheet; `None` for a missing answer.
    cells: Vec<Option<ItemAnswer>>,
}

impl AnswerMatrix {
    /// Everyone's latest answers to these items, in this order.
    pub fn latest(table: &TrialTable, items: &[String]) -> Result<AnswerMatrix, Error> {
        let items: Vec<&str> = items.iter().map(String::as_str).collect();
        let visits = restricted_to(table, &items);
        let mut chosen: Vec<&Visit> = by_person(&visits).filter_map(|own| latest_whole(table, own)).collect();
        chosen.sort_by_key(|visit| visit.participant);
        AnswerMatrix::gather(table, &chosen, &items)
    }

    /// One person's answers to the first of these items.
    pub fn single(participant: &str, items: &[String], answers: &[Option<ItemAnswer>]) -> AnswerMatrix {
        let mut cells = answers.to_vec();
        cells.resize(items.len(), None);
        AnswerMatrix {
            items: items.iter().map(|id| ItemColumn::new(id)).collect(),
            people: vec![Respondent { id: participant.into(), sheets: 0..1, ..Respondent::default() }],
            cells,
        }
    }

    /// The answers of these visits to every item in them, in order of id.
    pub(super) fn of_visits(table: &TrialTable, mut visits: Vec<&Visit>) -> Result<AnswerMatrix, Error> {
        visits.sort_by_key(|visit| visit.participant);
        let mut matrix = AnswerMatrix::gather(table, &visits, &items_in(table, &visits))?;
        let visit_ids: Vec<String> = visits.par_iter().map(|visit| visit.id(table)).collect();
        for (person, id) in matrix.people.iter_mut().zip(visit_ids) {
            person.visit = id;
        }
        Ok(matrix)
    }

    /// `visits` are in order of participant, and `item_ids` holds the item of each of their rows.
    fn gather(table: &TrialTable, visits: &[&Visit], item_ids: &[&str]) -> Result<AnswerMatrix, Error> {
        let replicates: Vec<ReplicateOrder> = visits.iter().map(|visit| replicate_order(table, visit)).collect();
        let sheets: usize = replicates.iter().map(BTreeMap::len).sum();
        if item_ids.len() > MAX_ITEMS || sheets * item_ids.len() > MAX_ANSWERS {
            return Err(Error::TooLarge { sheets, items: item_ids.len() });
        }

        let column_by_id: HashMap<&str, usize> = item_ids.iter().copied().zip(0..).collect();
        // The table's other items are in none of these visits, so their entries are never read.
        let column_by_code: Vec<usize> =
            table.item.levels().map(|id| column_by_id.get(id).copied().unwrap_or_default()).collect();

        let mut matrix = AnswerMatrix {
            items: item_ids.iter().map(|id| ItemColumn::new(id)).collect(),
            people: Vec::new(),
            cells: vec![None; sheets * item_ids.len()],
        };
        for (visit, replicates) in visits.iter().zip(&replicates) {
            matrix.add_person(table, visit, replicates, &column_by_code)?;
        }
        Ok(matrix)
    }

    /// Fills the next sheets from a visit's rows, and refuses rows that contradict one another.
    fn add_person(
        &mut self,
        table: &TrialTable,
        visit: &Visit,
        replicates: &ReplicateOrder,
        column_by_code: &[usize],
    ) -> Result<(), Error> {
        let first_trial = table.get(visit.first_row());
        let participant = first_trial.participant;
        let first_sheet = self.sheet_count();
        let width = self.items.len();
        let mut group = "";
        let mut was_asked = vec![false; width];

        for row in rows(visit) {
            let column = column_by_code[item_code(table, row)];
            let item = &mut self.items[column];
            if item.id.is_empty() {
                return Err(Error::NoItem(participant.into()));
            }
            if let Some(truth) = table.truth[row] {
                item.note_truth(truth)?;
            }
            if !was_asked[column] {
                was_asked[column] = true;
                item.people_asked += 1;
                if item.pattern_of.is_empty() {
                    item.pattern_of.push_str(table.pattern_of.get(row));
                }
            }
            group = agreed_group(participant, group, table.group.get(row))?;

            let answer = ItemAnswer::new(table.response[row], table.count[row], table.located[row], table.rating[row]);
            let Some(answer) = answer else { continue };
            let sheet = first_sheet + replicates[&table.replicate.codes()[row]];
            let recorded = *self.cells[sheet * width + column].get_or_insert(answer);
            if recorded != answer {
                return Err(Error::TwoAnswers { participant: participant.into(), item: item.id.clone() });
            }
        }

        self.people.push(Respondent {
            id: participant.into(),
            group: group.into(),
            session: first_trial.session.into(),
            visit: String::new(),
            sheets: first_sheet..first_sheet + replicates.len(),
        });
        Ok(())
    }

    pub fn sheet_count(&self) -> usize {
        self.people.last().map_or(0, |person| person.sheets.end)
    }

    pub fn sheet(&self, sheet: usize) -> &[Option<ItemAnswer>] {
        let width = self.items.len();
        &self.cells[sheet * width..][..width]
    }

    pub fn sheets_of(&self, person: &Respondent) -> impl ExactSizeIterator<Item = &[Option<ItemAnswer>]> {
        person.sheets.clone().map(|sheet| self.sheet(sheet))
    }

    /// Every yes and no, sheet after sheet.
    pub fn all_answers(&self) -> impl Iterator<Item = &ItemAnswer> {
        self.cells.iter().flatten()
    }

    /// For each item, the mean of `value(item, answer)` over the person's replicates; NaN where there is no answer.
    ///
    /// The items that hold the person's own patterns count as unanswered: no new person meets such items, so nothing
    /// can be learned from them.
    pub fn mean_by_item(&self, person: &Respondent, value: impl Fn(usize, ItemAnswer) -> f32) -> Vec<f32> {
        let mut means = vec![RunningMean::<f32>::default(); self.items.len()];
        for sheet in self.sheets_of(person) {
            for (item, (mean, answer)) in means.iter_mut().zip(sheet).enumerate() {
                if let Some(answer) = *answer {
                    mean.add(value(item, answer));
                }
            }
        }
        let by_item = means.into_iter().zip(&self.items);
        by_item.map(|(values, item)| if item.holds_pattern_of(person) { f32::NAN } else { values.mean() }).collect()
    }
}

/// The ids of the items in any of these visits, sorted.
fn items_in<'a>(table: &'a TrialTable, visits: &[&Visit]) -> Vec<&'a str> {
    let mut is_used = vec![false; table.item.levels().len()];
    for visit in visits {
        for row in rows(visit) {
            is_used[item_code(table, row)] = true;
        }
    }
    let mut ids: Vec<&str> = table.item.levels().zip(is_used).filter_map(|(id, used)| used.then_some(id)).collect();
    ids.sort_unstable();
    ids
}

/// From a replicate's code in the table to its position among a visit's sheets, which are in order of name.
type ReplicateOrder = BTreeMap<u32, usize>;

fn replicate_order(table: &TrialTable, visit: &Visit) -> ReplicateOrder {
    let mut codes: Vec<u32> = rows(visit).map(|row| table.replicate.codes()[row]).collect();
    // A replicate's rows are usually together, so this leaves little to sort.
    codes.dedup();
    codes.sort_unstable();
    codes.dedup();
    codes.sort_by_key(|&code| table.replicate.level(code));
    codes.into_iter().zip(0..).collect()
}

/// A person's group, given the one that their earlier rows named and the one in the next row. Either may be empty.
#[inline]
fn agreed_group<'a>(participant: &str, so_far: &'a str, next: &'a str) -> Result<&'a str, Error> {
    if so_far.is_empty() {
        Ok(next)
    } else if next.is_empty() || same_group(next, so_far) {
        Ok(so_far)
    } else {
        Err(Error::TwoGroups { participant: participant.into(), first: so_far.into(), second: next.into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::scoring::Response;
    use pareido_core::table::Trial;

    #[test]
    fn a_visit_padded_with_skips_gives_way_to_one_that_was_answered() {
        let items = ["a", "b", "c", "d"].map(String::from);
        let mut table = TrialTable::default();
        for (session, answered) in [("1", 1), ("2", 4), ("3", 0)] {
            for (index, item) in items.iter().enumerate() {
                let response = if index < answered { Response::No } else { Response::Skipped };
                table.push(Trial { participant: "P", session, item, response, ..Trial::default() }, []).unwrap();
            }
        }
        assert_eq!(AnswerMatrix::latest(&table, &items).unwrap().people[0].session, "2");
    }
}
