//! The study's answers as a trial table.

use super::{Answer, Db, FormLengths, Participant, Result, Source, Stimulus, VisitRecord};
use crate::note_column;
use crate::tables::IMPORTED;
use indexmap::IndexMap;
use pareido_core::table::{Labels, Trial, TrialTable};
use pareido_core::visit::{Status, column};
use std::collections::HashMap;
use std::ops::Range;

/// What a table holds beyond the answers of the visits that count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    pub voided_visits: bool,
    /// How each answer on a screen came about.
    pub circumstances: bool,
    /// All that the examiner typed.
    pub notes: bool,
}

/// A table, and the visits that it was made from.
#[derive(Default)]
pub struct Contents {
    pub table: TrialTable,
    /// Each with its rows, in the table's order.
    pub visits: Vec<(VisitRecord, Range<usize>)>,
    /// The voided visits with answers that are not in the table, each with its participant's id.
    pub voided: Vec<(String, VisitRecord)>,
}

impl Db<'_> {
    /// Every answer that stands, without practice, rehearsals or voided visits. Each person's visits run from first to
    /// latest.
    pub fn trial_table(&self) -> Result<TrialTable> {
        Ok(self.contents(Extras::default())?.table)
    }

    pub fn contents(&self, extras: Extras) -> Result<Contents> {
        let mut builder = Builder::new(self, extras)?;
        let mut lengths = FormLengths::default();
        for person in self.participants()? {
            for visit in self.visits_of(person.key, &mut lengths)? {
                if visit.counts() || visit.session.extent.recorded > 0 && extras.voided_visits {
                    builder.add(&person, visit)?;
                } else if visit.session.extent.recorded > 0 {
                    builder.contents.voided.push((person.id.clone(), visit));
                }
            }
        }
        Ok(builder.finish())
    }

    /// One visit's rows, whatever its status.
    pub fn table_of(&self, person: &Participant, visit: &VisitRecord) -> Result<TrialTable> {
        let mut builder = Builder::new(self, Extras::default())?;
        builder.add(person, visit.clone())?;
        Ok(builder.finish().table)
    }

    /// Each name and value among the conditions of everything that was shown or imported.
    pub fn conditions(&self) -> Result<Vec<(String, String)>> {
        let sql =
            "SELECT DISTINCT condition.key, condition.value FROM stimuli, json_each(item, '$.conditions') AS condition
            WHERE condition.value != ''";
        self.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }
}

struct Builder<'a> {
    db: &'a Db<'a>,
    extras: Extras,
    contents: Contents,
    stimuli: HashMap<i64, Stimulus>,
    /// The columns that do not come from the stimuli. They join the table at the end, since filling a visit's rows at
    /// once is far quicker than row by row.
    added: IndexMap<String, Labels>,
}

impl<'a> Builder<'a> {
    fn new(db: &'a Db<'a>, extras: Extras) -> Result<Builder<'a>> {
        let population = db.population()?.unwrap_or_default();
        let table = TrialTable { simulated: population.simulated, emulated: population.emulated, ..Default::default() };
        let contents = Contents { table, ..Contents::default() };
        Ok(Builder { db, extras, contents, stimuli: HashMap::new(), added: IndexMap::new() })
    }

    fn add(&mut self, person: &Participant, visit: VisitRecord) -> Result<()> {
        let session = &visit.session;
        let name = match visit.status {
            // It has no number, but must not run together with another visit.
            Status::Voided => format!("voided {}", session.instance.unwrap_or_default()),
            _ => visit.name.clone(),
        };
        let of_visit = Trial {
            participant: &person.id,
            group: &person.group,
            form: &session.form,
            session: &name,
            replicate: &session.replicate,
            ..Trial::default()
        };
        let with_circumstances = self.extras.circumstances && session.source != Source::Paper;
        let answers =
            if with_circumstances { self.db.answers_in_full(session.key)? } else { self.db.answers(session.key)? };
        let remarks = if self.extras.notes { self.db.remarks(session.key)? } else { Default::default() };
        let first_row = self.contents.table.len();
        for answer in answers.into_iter().filter(|answer| answer.position >= session.plan.practice) {
            let row = self.add_answer(of_visit, &answer)?;
            for (name, text) in answer.circumstances.iter().flat_map(|how| how.columns()) {
                self.fill(name, row..row + 1, &text);
            }
            if let Some(remark) = remarks.get(&answer.position) {
                self.fill(note_column::REMARK, row..row + 1, remark);
            }
        }
        let rows = first_row..self.contents.table.len();
        self.describe(&visit, &rows);
        if self.extras.notes {
            self.add_notes(person, &visit, &rows);
        }
        self.contents.visits.push((visit, rows));
        Ok(())
    }

    fn add_answer(&mut self, of_visit: Trial, answer: &Answer) -> Result<usize> {
        let stimulus = self.db.stimulus_among(&mut self.stimuli, answer.stimulus)?;
        let trial = Trial {
            item: &stimulus.id,
            pattern_of: &stimulus.pattern_of,
            trial: answer.trial,
            truth: stimulus.truth,
            response: answer.response,
            count: answer.score.count,
            located: answer.score.located,
            false_faces: answer.score.false_faces,
            rating: answer.rating,
            rt_ms: answer.rt_ms,
            ..of_visit
        };
        let table = &mut self.contents.table;
        let row = table.push(trial, stimulus.conditions.iter().map(|(name, value)| (&**name, &**value)));
        table.marks.extend(answer.marks.iter().map(|&mark| (row, mark)));
        Ok(row)
    }

    fn describe(&mut self, visit: &VisitRecord, rows: &Range<usize>) {
        let session = &visit.session;
        let cells = [
            (column::ID, session.id.clone()),
            (column::INSTANCE, session.instance.map(|instance| instance.to_string()).unwrap_or_default()),
            (column::DATE, session.date.map(|date| date.to_string()).unwrap_or_default()),
            (column::STATUS, visit.status.name().into()),
            (column::ENDING, visit.ending().into()),
            (column::PROTOCOL, session.protocol.clone()),
            (column::VIEWING, session.viewing.clone()),
        ];
        for (name, text) in cells {
            self.fill(name, rows.clone(), &text);
        }
    }

    fn add_notes(&mut self, person: &Participant, visit: &VisitRecord, rows: &Range<usize>) {
        let session = &visit.session;
        self.fill(note_column::PARTICIPANT, rows.clone(), &person.notes);
        self.fill(note_column::VISIT, rows.clone(), &session.notes);
        self.fill(note_column::STOP_REASON, rows.clone(), &session.stop_reason);
        self.fill(note_column::VOID_REASON, rows.clone(), &session.void_reason);
        for (name, value) in &session.details {
            self.fill(&format!("{}{name}", note_column::DETAIL), rows.clone(), value);
        }
    }

    fn fill(&mut self, name: &str, rows: Range<usize>, text: &str) {
        if text.is_empty() || rows.is_empty() {
            return;
        }
        if !self.added.contains_key(name) {
            self.added.insert(name.into(), Labels::default());
        }
        self.added[name].pad_to(rows.start);
        self.added[name].fill_to(rows.end, text);
    }

    fn finish(mut self) -> Contents {
        let table = &mut self.contents.table;
        table.unify_groups();
        for name in [column::ID, column::INSTANCE, column::DATE, column::STATUS, column::ENDING] {
            set_apart(table, name, self.added.get_mut(name));
        }
        for (name, mut labels) in self.added {
            labels.pad_to(table.len());
            // A condition of that name came with an imported table, and stays wherever we have nothing to say.
            if let Some(imported) = table.conditions.get(&name) {
                labels = labels.or(imported);
            }
            table.conditions.insert(name, labels);
        }
        self.contents
    }
}

/// Format 1 kept a table's columns of these names as conditions. One that says more than the visits do gets another name.
fn set_apart(table: &mut TrialTable, name: &str, ours: Option<&mut Labels>) {
    let Some(theirs) = table.conditions.shift_remove(name) else { return };
    let mut blank = Labels::default();
    let ours = ours.unwrap_or(&mut blank);
    ours.pad_to(table.len());
    if (0..table.len()).any(|row| !theirs.get(row).is_empty() && theirs.get(row) != ours.get(row)) {
        table.conditions.insert(format!("{IMPORTED}{name}"), theirs);
    }
}
