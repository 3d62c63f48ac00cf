//! One visit of each person, as sheets of answers to the same items.

use crate::cohort::Error;
use pareido_core::manifest::Truth;
use pareido_core::names::same_group;
use pareido_core::scoring::{Outcome, Response};
use pareido_core::table::{Trial, TrialTable};
use pareido_core::visit::{Extent, Status, Visit};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

const MAX_ITEMS: usize = 10_000;
const MAX_ANSWERS: usize = 100_000_000;

/// A yes or a no.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    /// Faces reported: 0 for a no.
    pub(in crate::cohort) faces: u8,
    located: Option<bool>,
    pub(in crate::cohort) rating: Option<f32>,
}

impl Answer {
    /// `None` for a time-out or a skip. The arguments are the trial table's columns of the same names.
    pub fn new(response: Response, count: Option<u16>, located: Option<bool>, rating: Option<f64>) -> Option<Answer> {
        let faces = if response == Response::Yes { count.unwrap_or(1).clamp(1, 254) as u8 } else { 0 };
        let rating = rating.map(|rating| rating as f32).filter(|rating| rating.is_finite());
        response.is_answered().then_some(Answer { faces, located, rating })
    }

    pub fn of(trial: &Trial) -> Option<Answer> {
        Answer::new(trial.response, trial.count, trial.located, trial.rating)
    }

    pub(in crate::cohort) fn is_yes(self) -> bool {
        self.faces > 0
    }

    pub(in crate::cohort) fn is_error(self, truth: Truth) -> bool {
        let response = if self.is_yes() { Response::Yes } else { Response::No };
        Outcome::of(truth, response, self.located).is_some_and(Outcome::is_error)
    }
}

pub struct Item {
    pub id: String,
    pub truth: Option<Truth>,
    pub pattern_of: String,
    /// How many people were asked it.
    pub asked: usize,
}

impl Item {
    fn new(id: &str) -> Item {
        Item { id: id.to_owned(), truth: None, pattern_of: String::new(), asked: 0 }
    }
}

#[derive(Default)]
pub struct Person {
    pub id: String,
    pub group: String,
    pub session: String,
    /// The id of the visit, where a model is to remember it.
    pub visit: String,
    /// One sheet, or one for each replicate.
    pub sheets: Range<usize>,
}

pub struct Answers {
    pub items: Vec<Item>,
    /// In order of id, so that the order of the rows changes nothing.
    pub people: Vec<Person>,
    cells: Vec<Option<Answer>>,
}

impl Answers {
    /// Everyone's latest answers to these items, in this order.
    pub fn latest(table: &TrialTable, items: &[String]) -> Result<Answers, Error> {
        let wanted: HashMap<&str, usize> = items.iter().map(String::as_str).zip(0..).collect();
        let columns: Vec<Option<usize>> = table.item.levels().map(|id| wanted.get(id).copied()).collect();
        let mut visits = Visit::all(table);
        for visit in &mut visits {
            visit.rows.retain(|&row| columns[table.item.codes()[row as usize] as usize].is_some());
        }
        visits.retain(|visit| visit.status != Status::Voided && !visit.rows.is_empty());
        let people = visits.chunk_by(|a, b| a.person == b.person);
        let chosen = people.filter_map(|own| latest_whole(table, own)).collect();
        Answers::gather(table, chosen, items.iter().map(String::as_str).collect())
    }

    /// One person's answers to the first of these items.
    pub fn single(participant: &str, items: &[String], answers: &[Option<Answer>]) -> Answers {
        Answers {
            items: items.iter().map(|id| Item::new(id)).collect(),
            people: vec![Person { id: participant.into(), sheets: 0..1, ..Person::default() }],
            cells: (0..items.len()).map(|item| answers.get(item).copied().flatten()).collect(),
        }
    }

    /// The answers of these visits to every item in them, in order of id.
    pub(super) fn of_visits(table: &TrialTable, mut visits: Vec<&Visit>) -> Result<Answers, Error> {
        let mut used = vec![false; table.item.levels().len()];
        for &row in visits.iter().flat_map(|visit| &visit.rows) {
            used[table.item.codes()[row as usize] as usize] = true;
        }
        let mut items: Vec<&str> = table.item.levels().zip(used).filter_map(|(id, used)| used.then_some(id)).collect();
        items.sort_unstable();
        visits.sort_by_key(|visit| visit.participant);
        let ids: Vec<String> = visits.par_iter().map(|visit| visit.id(table)).collect();
        let mut answers = Answers::gather(table, visits, items)?;
        for (person, id) in answers.people.iter_mut().zip(ids) {
            person.visit = id;
        }
        Ok(answers)
    }

    fn gather(table: &TrialTable, mut visits: Vec<&Visit>, ids: Vec<&str>) -> Result<Answers, Error> {
        visits.sort_by_key(|visit| visit.participant);
        let replicates: Vec<_> = visits.iter().map(|visit| replicates(table, visit)).collect();
        let sheets: usize = replicates.iter().map(BTreeMap::len).sum();
        if ids.len() > MAX_ITEMS || sheets * ids.len() > MAX_ANSWERS {
            return Err(Error::TooLarge { sheets, items: ids.len() });
        }
        let places: HashMap<&str, usize> = ids.iter().copied().zip(0..).collect();
        let columns: Vec<usize> = table.item.levels().map(|id| places.get(id).copied().unwrap_or_default()).collect();
        let items = ids.iter().map(|id| Item::new(id));
        let mut answers = Answers { items: items.collect(), people: Vec::new(), cells: vec![None; sheets * ids.len()] };
        for (visit, replicates) in visits.iter().zip(&replicates) {
            answers.add(table, visit, replicates, &columns)?;
        }
        Ok(answers)
    }

    fn add(
        &mut self,
        table: &TrialTable,
        visit: &Visit,
        replicates: &BTreeMap<u32, usize>,
        columns: &[usize],
    ) -> Result<(), Error> {
        let (first, start) = (table.get(visit.first_row()), self.people.last().map_or(0, |last| last.sheets.end));
        let (participant, mut group) = (|| first.participant.to_owned(), "");
        let (width, mut asked) = (self.items.len(), vec![false; self.items.len()]);
        for row in visit.rows.iter().map(|&row| row as usize) {
            let column = columns[table.item.codes()[row] as usize];
            let item = &mut self.items[column];
            if item.id.is_empty() {
                return Err(Error::NoItem(participant()));
            }
            if table.truth[row].is_some_and(|truth| *item.truth.get_or_insert(truth) != truth) {
                return Err(Error::TwoTruths(item.id.clone()));
            }
            if !std::mem::replace(&mut asked[column], true) {
                item.asked += 1;
                if item.pattern_of.is_empty() {
                    item.pattern_of.push_str(table.pattern_of.get(row));
                }
            }
            match table.group.get(row) {
                named if group.is_empty() => group = named,
                named if named.is_empty() || same_group(named, group) => (),
                named => {
                    return Err(Error::TwoGroups {
                        participant: participant(),
                        first: group.into(),
                        second: named.into(),
                    });
                }
            }
            let cell = &mut self.cells[(start + replicates[&table.replicate.codes()[row]]) * width + column];
            let answer = Answer::new(table.response[row], table.count[row], table.located[row], table.rating[row]);
            if answer.is_some_and(|answer| *cell.get_or_insert(answer) != answer) {
                return Err(Error::TwoAnswers { participant: participant(), item: item.id.clone() });
            }
        }
        let sheets = start..start + replicates.len();
        let session = first.session.into();
        self.people.push(Person { id: participant(), group: group.into(), session, visit: String::new(), sheets });
        Ok(())
    }

    pub fn sheet(&self, sheet: usize) -> &[Option<Answer>] {
        &self.cells[sheet * self.items.len()..][..self.items.len()]
    }

    pub fn sheets(&self, person: &Person) -> impl ExactSizeIterator<Item = &[Option<Answer>]> {
        person.sheets.clone().map(|sheet| self.sheet(sheet))
    }

    /// A value of each answer, averaged over the person's replicates; NaN where there is no answer.
    ///
    /// The items that hold the person's own patterns count as unanswered: no new person meets such items, so nothing
    /// can be learned from them.
    pub fn profile(&self, person: &Person, value: impl Fn(usize, Answer) -> f32) -> Vec<f32> {
        let mut sums = vec![(0.0, 0.0); self.items.len()];
        for sheet in self.sheets(person) {
            for (item, (sum, answer)) in sums.iter_mut().zip(sheet).enumerate() {
                if let Some(answer) = *answer {
                    *sum = (sum.0 + value(item, answer), sum.1 + 1.0);
                }
            }
        }
        let own = self.items.iter().map(|item| !item.pattern_of.is_empty() && item.pattern_of == person.id);
        sums.into_iter().zip(own).map(|((sum, count), own)| if own { f32::NAN } else { sum / count }).collect()
    }
}

/// The place of each replicate's code among a visit's sheets.
fn replicates(table: &TrialTable, visit: &Visit) -> BTreeMap<u32, usize> {
    let mut codes: Vec<u32> = visit.rows.iter().map(|&row| table.replicate.codes()[row as usize]).collect();
    codes.dedup();
    codes.sort_unstable();
    codes.dedup();
    codes.sort_by_key(|&code| table.replicate.level(code));
    codes.into_iter().zip(0..).collect()
}

/// Of one person's visits, cut down to a model's items: the latest that was taken to its end and has as many of the
/// items as any. An adaptive test has enough with fewer. Failing that, the most nearly whole.
fn latest_whole<'v, 'a>(table: &TrialTable, visits: &'v [Visit<'a>]) -> Option<&'v Visit<'a>> {
    if let [only] = visits {
        return Some(only);
    }
    let rows = |visit: &'v Visit| visit.rows.iter().map(|&row| row as usize);
    let items = |visit: &'v Visit| rows(visit).map(|row| table.item.codes()[row]).collect::<HashSet<_>>().len();
    let fullest = visits.iter().map(items).max()?;
    visits.iter().max_by_key(|&visit| {
        let skipped = rows(visit).filter(|&row| table.response[row] == Response::Skipped).count();
        // A table that gives no status may hold a short test, which is shorter than its form.
        let has_ended = !visit.status_is_stated || visit.status != Status::Incomplete;
        let is_answered = Extent { recorded: visit.rows.len(), skipped }.reaches(1);
        (has_ended, is_answered, if visit.status == Status::Shortened { fullest } else { items(visit) })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_visit_padded_with_skips_gives_way_to_one_that_was_answered() {
        let items = ["a", "b", "c", "d"].map(String::from);
        let mut table = TrialTable::default();
        for (session, answered) in [("1", 1), ("2", 4), ("3", 0)] {
            for (index, item) in items.iter().enumerate() {
                let response = if index < answered { Response::No } else { Response::Skipped };
                table.push(Trial { participant: "P", session, item, response, ..Trial::default() }, []);
            }
        }
        assert_eq!(Answers::latest(&table, &items).unwrap().people[0].session, "2");
    }
}
