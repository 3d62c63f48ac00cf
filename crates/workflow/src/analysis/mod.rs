//! Writes what `analyze` finds: the report with its figures, a table of scores, and a calibration.

mod marks;

use crate::{Error, Result, Study};
use pareido_analysis::calibration::{Calibration, FORMAT};
use pareido_analysis::summary::{Measure, Scores, Summary};
use pareido_core::table::TrialTable;
use pareido_core::visit::column;
use pareido_files::{Existing, Staged};
use pareido_report::analysis::{Materials, Report, render};
use pareido_stimuli::form::Form;
use pareido_study::store::Source;
use pareido_study::tables::{Field, Sheet, Value};
use serde_json::Value as Json;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

const METHODS_FILE: &str = "methods.txt";

/// Where a report's SVG files and methods paragraph go: `report.html` has `report-figures/`.
pub fn figures_folder(report: &Path) -> PathBuf {
    beside(report, "-figures")
}

/// A path with the same stem and another ending.
pub(crate) fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(ending);
    path.with_file_name(name)
}

/// The report of a summary of `table`. `source` names the data under its title, and a `study` adds its pictures.
pub fn report(
    table: &TrialTable,
    summary: &Summary,
    source: &str,
    study: Option<&Study>,
    notes: &[String],
) -> Result<Report> {
    let mut materials = Materials { notes: notes.into(), ..Materials::default() };
    if let Some(study) = study {
        let analysed = table.select(summary.rows.iter().map(|&row| row as usize));
        let names = analysed.form.levels();
        let forms: BTreeMap<&str, Form> = names.filter_map(|name| Some((name, study.form(name).ok()?))).collect();
        materials.methods = forms.iter().map(|(name, form)| describe_form(name, form)).collect();
        materials.methods.extend(describe_protocols(study, &analysed)?);
        marks::add_pictures(&analysed, &forms, &mut materials);
    }
    Ok(render(summary, source, &materials))
}

/// Writes a report and its figures, for their owner alone.
pub fn write_report(report: Report, path: &Path, existing: Existing) -> Result<()> {
    existing.check(path)?;
    let folder = Staged::folder(&figures_folder(path), existing, METHODS_FILE)?.private();
    for (number, figure) in (1..).zip(&report.figures) {
        let file = folder.path().join(format!("{number:02}_{}.svg", figure.name));
        pareido_files::write(&file, existing, figure.svg.0.as_bytes())?;
    }
    pareido_files::write(&folder.path().join(METHODS_FILE), existing, (report.methods + "\n").as_bytes())?;
    pareido_files::write_private(path, existing, report.html.as_bytes())?;
    Ok(folder.commit()?)
}

fn describe_form(name: &str, form: &Form) -> String {
    let manifest = &form.manifest;
    let signals = manifest.signal_count();
    let settings = serde_json::json!({
        "kind": manifest.kind, "version": manifest.product_version, "seed": manifest.seed, "settings": manifest.settings
    });
    format!(
        "Form {name} had {} pictures, {signals} with a face ({}).",
        manifest.scored_items().count(),
        listed(&settings)
    )
}

/// One sentence for each way in which the table's visits were given on a screen.
fn describe_protocols(study: &Study, table: &TrialTable) -> Result<Vec<String>> {
    let analysed: HashSet<&str> = table.labels(column::ID).into_iter().flat_map(|ids| ids.levels()).collect();
    let mut counts = BTreeMap::<String, usize>::new();
    for session in study.store.read(|db| db.sessions())? {
        if session.source == Source::Screen && analysed.contains(session.id.as_str()) {
            let protocol = serde_json::to_value(&session.plan.protocol).unwrap_or_default();
            *counts.entry(format!("{} ({})", session.plan.protocol_name, listed(&protocol))).or_default() += 1;
        }
    }
    Ok(counts.iter().map(|(protocol, count)| format!("Sessions under the protocol {protocol}: {count}.")).collect())
}

/// Settings as `name value; name value`, however they are nested.
fn listed(settings: &Json) -> String {
    match settings {
        Json::Object(fields) => {
            let set =
                fields.iter().map(|(name, value)| (name, value, listed(value))).filter(|(.., text)| !text.is_empty());
            let entry = |(name, value, text): (&String, &Json, String)| {
                if value.is_object() { format!("{name} [{text}]") } else { format!("{name} {text}") }
            };
            set.map(entry).collect::<Vec<_>>().join("; ")
        }
        Json::Array(values) => values.iter().map(listed).collect::<Vec<_>>().join(", "),
        Json::String(text) => text.clone(),
        Json::Null => String::new(),
        other => other.to_string(),
    }
}

/// One row per person, and with `--compare` also one per person and level.
pub fn write_scores(summary: &Summary, path: &Path, existing: Existing) -> Result<()> {
    let people = summary.participants.iter().map(|one| ([one.participant, one.group, "", ""], &one.scores));
    let people_by_id: &BTreeMap<_, _> = &summary.participants.iter().map(|one| (one.participant, one)).collect();
    let compared: &BTreeMap<_, _> = &summary.compared.iter().map(|one| (one.participant, one)).collect();
    let levels = summary.conditions.iter();
    let levels = levels.map(|one| {
        ([one.participant, people_by_id[one.participant].group, one.within.unwrap_or(""), one.level], &one.scores)
    });
    let rows: &Vec<([&str; 4], &Scores)> = &people.chain(levels).collect();
    let names = ["participant", "group", "within", "level"].into_iter().enumerate();
    let mut fields: Vec<_> =
        names.map(|(at, name)| Field::new(name, move |row| Value::text(rows[row].0[at]))).collect();
    for (at, (name, _)) in Scores::default().tallies().into_iter().enumerate() {
        fields.push(Field::new(name, move |row| Value::Number(rows[row].1.tallies()[at].1)));
    }
    for measure in Measure::derived() {
        fields.push(Field::new(measure.name(), move |row| Value::number(rows[row].1.get(measure).ok())));
    }
    fields.push(Field::new("simulated", |_| Value::number(Some(summary.simulated))));
    fields.push(Field::new("emulated", |_| Value::number(Some(summary.emulated))));
    let person = |row: usize| people_by_id[rows[row].0[0]];
    fields.push(Field::new("visit_status", move |row| Value::Text(person(row).status.name())));
    fields.push(Field::new("compared", move |row| Value::number(Some(person(row).compared))));
    // Groups are compared on equally many visits from everyone, which for some are fewer than their scores pool.
    if compared.values().any(|one| one.sessions != people_by_id[one.participant].sessions) {
        for measure in Measure::derived() {
            fields.push(Field::new(&format!("compared_{}", measure.name()), move |row| {
                let person = compared.get(rows[row].0[0]).filter(|_| row < summary.participants.len());
                Value::number(person.and_then(|person| person.scores.get(measure).ok()))
            }));
        }
    }
    Ok(Sheet { fields, rows: rows.len() }.write_csv(path, existing)?)
}

/// Everyone's psychometric curves, for the form commands' `--calibration`.
pub fn write_calibration(summary: &Summary, path: &Path, existing: Existing) -> Result<()> {
    let curves: Vec<_> = summary.psychometric.iter().filter_map(|kind| kind.pooled.clone().ok()).collect();
    if curves.is_empty() {
        let reason = summary.psychometric.iter().find_map(|kind| kind.pooled.as_ref().err().copied());
        let reason = reason.unwrap_or("no column `power` or `lambda` varies");
        return Err(Error::Refused(format!(
            "there is nothing to calibrate: {reason}; give a form with three or more powers, from unseen to plain"
        )));
    }
    let calibration = Calibration { format: FORMAT, simulated: summary.simulated || summary.emulated, curves };
    Ok(pareido_files::write_json(path, existing, &calibration)?)
}
