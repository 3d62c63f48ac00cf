//! A summary's scores as a table: a row for each person and, where levels are compared, for each person and level.

use pareido_analysis::summary::{Measure, ParticipantScores, Scores, Summary};
use pareido_study::tables::{Sheet, SheetColumn, Value};
use std::collections::HashMap;
use std::sync::Arc;

struct Row<'a> {
    person: &'a ParticipantScores<'a>,
    /// These two are empty in a person's own row.
    within: &'a str,
    level: &'a str,
    scores: &'a Scores,
    /// In a person's own row, their scores over the visits on which groups are compared.
    as_compared: Option<&'a Scores>,
}

pub fn score_sheet<'a>(summary: &'a Summary) -> Sheet<'a> {
    let mut columns = Columns { rows: rows(summary).into(), fields: Vec::new() };
    columns.add("participant", |row| Value::text(row.person.participant));
    columns.add("group", |row| Value::text(row.person.group));
    columns.add("within", |row| Value::text(row.within));
    columns.add("level", |row| Value::text(row.level));
    for (place, (name, _)) in Scores::default().tallies().into_iter().enumerate() {
        columns.add(name, move |row| {
            let (_, tally) = row.scores.tallies()[place];
            Value::Number(tally)
        });
    }
    for measure in Measure::derived() {
        columns.add(measure.name(), move |row| Value::number(row.scores.get(measure).ok()));
    }
    columns.add("simulated", |_| Value::number(Some(summary.simulated)));
    columns.add("emulated", |_| Value::number(Some(summary.emulated)));
    columns.add("visit_status", |row| Value::Text(row.person.status.name()));
    columns.add("compared", |row| Value::number(Some(row.person.compared)));

    if compares_fewer_visits(summary) {
        for measure in Measure::derived() {
            columns.add(&format!("compared_{}", measure.name()), move |row| {
                Value::number(row.as_compared.and_then(|scores| scores.get(measure).ok()))
            });
        }
    }
    Sheet { rows: columns.rows.len(), fields: columns.fields }
}

fn by_id<'a>(people: &'a [ParticipantScores]) -> HashMap<&'a str, &'a ParticipantScores<'a>> {
    people.iter().map(|person| (person.participant, person)).collect()
}

fn rows<'a>(summary: &'a Summary) -> Vec<Row<'a>> {
    let people = by_id(&summary.participants);
    let compared = by_id(&summary.compared);
    let mut rows = Vec::new();
    for person in &summary.participants {
        let as_compared = compared.get(person.participant).map(|compared| &compared.scores);
        rows.push(Row { person, within: "", level: "", scores: &person.scores, as_compared });
    }
    for condition in &summary.conditions {
        rows.push(Row {
            person: people[condition.participant],
            within: condition.within.unwrap_or_default(),
            level: condition.level,
            scores: &condition.scores,
            as_compared: None,
        });
    }
    rows
}

/// Groups are compared on equally many visits from everyone, which for some may be fewer than their scores pool.
fn compares_fewer_visits(summary: &Summary) -> bool {
    let people = by_id(&summary.participants);
    summary.compared.iter().any(|compared| compared.sessions != people[compared.participant].sessions)
}

/// A sheet's fields, which all read the same rows.
struct Columns<'a> {
    rows: Arc<[Row<'a>]>,
    fields: Vec<SheetColumn<'a>>,
}

impl<'a> Columns<'a> {
    fn add(&mut self, name: &str, cell: impl Fn(&Row<'a>) -> Value<'a> + Send + Sync + 'a) {
        let rows = self.rows.clone();
        self.fields.push(SheetColumn::new(name, move |row| cell(&rows[row])));
    }
}
