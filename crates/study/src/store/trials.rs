//! The study's answers as a trial table.

use crate::note_column;
use crate::store::{Db, Error, FormLengths, Participant, Result, SessionSource, Stimulus, StoredAnswer, VisitRecord};
use crate::tables::{IMPORTED, TableVisit, TableWithVisits, VisitNotes};
use indexmap::IndexMap;
use pareido_core::table::{Columns, InvalidTable, Labels, TimeMs, Trial, TrialTable};
use pareido_core::visit::{Ending, Status, column};
use std::collections::HashMap;
use std::ops::Range;

/// A rehearsal has no participant, and every row of a table needs one.
const REHEARSAL_ID: &str = "rehearsal";

/// What a table holds beyond the answers of the visits that count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    pub voided_visits: bool,
    /// How each answer on a screen came about.
    pub circumstances: bool,
    /// All that the examiner typed.
    pub notes: bool,
}

/// The visits of a study that have answers.
#[derive(Default)]
pub struct StudyAnswers {
    pub answers: TableWithVisits,
    /// The voided visits that are not in the table, and so have no rows.
    pub voided: Vec<TableVisit>,
}

impl Db<'_> {
    /// Every answer that stands, without practice, rehearsals or voided visits. Each person's visits run from first to
    /// latest.
    pub fn trial_table(&self) -> Result<TrialTable> {
        Ok(self.contents(Extras::default())?.answers.into_table())
    }

    pub fn contents(&self, extras: Extras) -> Result<StudyAnswers> {
        let mut builder = TableBuilder::new(self, extras)?;
        let mut voided = Vec::new();
        let mut lengths = FormLengths::default();
        for person in self.participants()? {
            for record in self.visits_of(person.key, &mut lengths)? {
                if record.session.extent.recorded == 0 {
                    continue;
                }
                if record.status == Status::Voided && !extras.voided_visits {
                    voided.push(describe(&person, &record));
                } else {
                    builder.add_visit(&person, &record)?;
                }
            }
        }
        Ok(StudyAnswers { answers: builder.finish()?, voided })
    }

    /// One visit's rows, whatever its status.
    pub fn table_of(&self, person: &Participant, visit: &VisitRecord) -> Result<TrialTable> {
        let mut builder = TableBuilder::new(self, Extras::default())?;
        builder.add_visit(person, visit)?;
        Ok(builder.finish()?.into_table())
    }

    /// Each name and value among the conditions of everything that was shown or imported.
    pub fn conditions(&self) -> Result<Vec<(String, String)>> {
        let sql =
            "SELECT DISTINCT condition.key, condition.value FROM stimuli, json_each(item, '$.conditions') AS condition
            WHERE condition.value != ''";
        self.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }
}

/// A stored visit as a table carries it, as yet without rows or notes.
fn describe(person: &Participant, record: &VisitRecord) -> TableVisit {
    let session = &record.session;
    let name = match record.status {
        // It has no number, but must not run together with another visit.
        Status::Voided => format!("voided {}", session.instance.unwrap_or_default()),
        _ => record.name.clone(),
    };
    TableVisit {
        rows: Vec::new(),
        participant: if session.participant.is_some() { person.id.clone() } else { REHEARSAL_ID.into() },
        group: person.group.clone(),
        form: session.form.clone(),
        session: name,
        replicate: session.replicate.clone(),
        is_from_a_study: true,
        id: Some(session.id.clone()),
        instance: session.instance,
        date: session.date,
        status: record.status,
        status_is_known: true,
        ending: Ending::named(record.ending()),
        extent: session.extent,
        protocol: session.protocol.clone(),
        viewing: session.viewing.clone(),
        short_test: session.plan.shortening.as_ref().map(|test| test.model.clone()).unwrap_or_default(),
        notes: VisitNotes::default(),
    }
}

fn notes_on(person: &Participant, record: &VisitRecord) -> VisitNotes {
    let session = &record.session;
    VisitNotes {
        participant: person.notes.clone(),
        visit: session.notes.clone(),
        stop_reason: session.stop_reason.clone(),
        void_reason: session.void_reason.clone(),
        details: session.details.clone(),
    }
}

struct TableBuilder<'a> {
    db: &'a Db<'a>,
    extras: Extras,
    table: TrialTable,
    visits: Vec<TableVisit>,
    /// Those that have been read so far, by key.
    stimuli: HashMap<i64, Stimulus>,
    /// The columns that do not come from the stimuli. They join the table at the end, since filling a visit's rows at
    /// once is far quicker than row by row.
    added_columns: IndexMap<String, Labels>,
}

impl<'a> TableBuilder<'a> {
    fn new(db: &'a Db<'a>, extras: Extras) -> Result<TableBuilder<'a>> {
        let population = db.population()?.unwrap_or_default();
        Ok(TableBuilder {
            db,
            extras,
            table: TrialTable::default().with_simulated(population.simulated).with_emulated(population.emulated),
            visits: Vec::new(),
            stimuli: HashMap::new(),
            added_columns: IndexMap::new(),
        })
    }

    fn add_visit(&mut self, person: &Participant, record: &VisitRecord) -> Result<()> {
        let mut visit = describe(person, record);
        if self.extras.notes {
            visit.notes = notes_on(person, record);
        }
        let rows = self.add_answers(&visit, record)?;
        for (name, text) in visit.cells() {
            self.fill(&name, rows.clone(), &text);
        }
        visit.rows = rows.map(|row| row as u32).collect();
        self.visits.push(visit);
        Ok(())
    }

    /// Returns the rows that they took.
    fn add_answers(&mut self, visit: &TableVisit, record: &VisitRecord) -> Result<Range<usize>> {
        let session = &record.session;
        let with_circumstances = self.extras.circumstances && session.source != SessionSource::Paper;
        let answers =
            if with_circumstances { self.db.answers_in_full(session.key)? } else { self.db.answers(session.key)? };
        let remarks = if self.extras.notes { self.db.remarks(session.key)? } else { Default::default() };

        let first_row = self.table.len();
        for answer in answers.iter().filter(|answer| answer.position >= session.plan.practice) {
            let row = self.add_answer(visit, answer)?;
            if let Some(circumstances) = &answer.circumstances {
                for (name, text) in circumstances.columns() {
                    self.fill(name, row..row + 1, &text);
                }
            }
            if let Some(remark) = remarks.get(&answer.position) {
                self.fill(note_column::REMARK, row..row + 1, remark);
            }
        }
        Ok(first_row..self.table.len())
    }

    /// A page could once store a time or a mark that no table may hold. Since an answer can never be changed, such a
    /// value is left out, and does not keep the whole study from being read.
    fn add_answer(&mut self, visit: &TableVisit, answer: &StoredAnswer) -> Result<usize> {
        let stimulus = self.db.stimulus_among(&mut self.stimuli, answer.stimulus)?;
        let trial = Trial {
            participant: &visit.participant,
            group: &visit.group,
            form: &visit.form,
            session: &visit.session,
            replicate: &visit.replicate,
            item: &stimulus.id,
            pattern_of: &stimulus.pattern_of,
            trial: answer.trial,
            truth: stimulus.truth,
            response: answer.response,
            count: answer.score.count,
            located: answer.score.located,
            false_faces: answer.score.false_faces,
            rating: answer.rating,
            rt_ms: answer.rt_ms.filter(|&time| TimeMs::new(time).is_ok()),
        };
        let conditions = stimulus.conditions.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let row = self.table.push(trial, conditions).map_err(damaged)?;
        for &mark in &answer.marks {
            self.table.add_marks(row, [mark]).ok();
        }
        Ok(row)
    }

    /// Rows must be filled in order. A column comes to exist with its first value.
    fn fill(&mut self, name: &str, rows: Range<usize>, text: &str) {
        if text.is_empty() || rows.is_empty() {
            return;
        }
        let column = match self.added_columns.get_index_of(name) {
            Some(index) => &mut self.added_columns[index],
            None => self.added_columns.entry(name.into()).or_default(),
        };
        column.pad_to(rows.start);
        column.fill_to(rows.end, text);
    }

    fn finish(mut self) -> Result<TableWithVisits> {
        let mut columns = self.table.into_columns();
        columns.unify_groups();
        for labels in self.added_columns.values_mut() {
            labels.pad_to(columns.len());
        }
        for name in [column::ID, column::INSTANCE, column::DATE, column::STATUS, column::ENDING] {
            set_apart(&mut columns, name, self.added_columns.get(name));
        }
        for (name, ours) in self.added_columns {
            // A condition of that name came with an imported table, and stays wherever we have nothing to say.
            let merged = match columns.conditions.get(&name) {
                Some(imported) => ours.or(imported),
                None => ours,
            };
            columns.conditions.insert(name, merged);
        }
        let table = TrialTable::from_columns(columns).map_err(damaged)?;
        Ok(TableWithVisits::from_parts(table, self.visits))
    }
}

/// Format 1 kept a table's columns of these names as conditions. One that says more than the visits do is renamed.
fn set_apart(columns: &mut Columns, name: &str, ours: Option<&Labels>) {
    let Some(theirs) = columns.conditions.shift_remove(name) else { return };
    let our_cell = |row: usize| ours.map_or("", |ours| ours.get(row));
    let says_more = (0..columns.len()).any(|row| !theirs.get(row).is_empty() && theirs.get(row) != our_cell(row));
    if says_more {
        columns.conditions.insert(format!("{IMPORTED}{name}"), theirs);
    }
}

fn damaged(invalid: InvalidTable) -> Error {
    Error::Damaged(invalid.to_string())
}
