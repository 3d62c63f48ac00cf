//! A behavioural dataset in the Brain Imaging Data Structure.

use crate::Result;
use crate::export::exporter::{ExportContent, Exporter, Format};
use crate::export::output::{ExportOutput, PlannedFile};
use indexmap::IndexMap;
use pareido_core::table::{Labels, TrialTable};
use pareido_study::tables::{Sheet, SheetColumn, TableVisit, Value};
use serde_json::{Value as Json, json};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// Marks a dataset as our export, so that no one else's is ever replaced.
const MARKER: &str = "code/pareido.json";
const MAX_LABEL_LETTERS: usize = 40;
/// BIDS gives these columns meanings of its own.
const RESERVED: [&str; 7] = ["onset", "duration", "response_time", "stim_file", "trial_type", "hed", "channel"];

/// Each column's name, and what the JSON file beside it says of it.
const DESCRIPTIONS: [(&str, &str); 21] = [
    ("form", "The set of pictures."),
    ("session", "The visit, as the study names it."),
    ("replicate", "Which of the detectors that emulate the participant answered."),
    ("trial", "Position in the session."),
    ("item", "The picture's id."),
    ("pattern_of", "The participant whose pattern the picture holds, as in original_id of participants.tsv."),
    ("truth", "signal if a face was planted in the picture, and noise if not."),
    ("response", "yes, no, timeout or skipped. The last two are missing answers."),
    ("count", "Faces reported."),
    ("located", "1 if a mark found the planted face, and 0 if none did."),
    ("false_faces", "Faces reported where none was planted."),
    ("visit_id", "The visit's identity, which never changes."),
    ("visit_instance", "The visit's number in REDCap."),
    ("visit_status", "complete, shortened, incomplete or voided."),
    ("session_status", "How a visit that is not complete was left."),
    ("protocol", "The name of the protocol."),
    ("viewing", "How long and how large the pictures were shown."),
    ("rating", "The strength of the response given."),
    ("response_time", "From the picture's onset to the yes or no."),
    ("simulated", "1 if the participant is simulated."),
    ("emulated", "1 if the answers are those of a detector that emulates the participant."),
];

impl Format {
    pub const BIDS: Format = Format { name: "bids", about: "A behavioural dataset", exporter: |_| Box::new(Bids) };
}

struct Bids;

impl Exporter for Bids {
    fn output<'a>(&'a self, content: &'a ExportContent) -> Result<ExportOutput<'a>> {
        let table = content.table;
        let subjects: Vec<_> =
            bids_labels(&table.participant, "x").iter().map(|label| format!("sub-{label}")).collect();
        let mut files = run_files(content, &subjects);
        files.extend(participant_files(content, subjects));
        if !table.marks.is_empty() {
            files.push(PlannedFile::streamed("sourcedata/marks.tsv", |out| {
                Sheet::marks(table).stream_tsv(out, 0..table.marks.len())
            }));
        }
        files.extend(description_files(table));
        Ok(ExportOutput::Folder { marker: MARKER, files })
    }
}

/// A table for each visit, and a JSON file that describes it. Visits that would share a name are numbered as runs.
///
/// `subjects` are the participants' names in the dataset, by code.
fn run_files<'a>(content: &'a ExportContent, subjects: &[String]) -> Vec<PlannedFile<'a>> {
    let table = content.table;
    let sessions = bids_labels(&table.session, "1");
    let tasks = bids_labels(&table.form, "pareidolia");
    let mut runs_by_stem = IndexMap::<String, Vec<&TableVisit>>::new();
    for &visit in &content.visits {
        let subject = &subjects[code_in(&table.participant, visit)];
        let session = &sessions[code_in(&table.session, visit)];
        let task = &tasks[code_in(&table.form, visit)];
        let stem = format!("{subject}/ses-{session}/beh/{subject}_ses-{session}_task-{task}");
        runs_by_stem.entry(stem).or_default().push(visit);
    }

    let trials = Rc::new(trial_sheet(table));
    let mut sidecar = sidecar_of(&trials);
    let mut files = Vec::new();
    for (stem, runs) in &runs_by_stem {
        for (number, &visit) in (1..).zip(runs) {
            let run = if runs.len() > 1 { format!("_run-{number}") } else { String::new() };
            let trials = Rc::clone(&trials);
            files.push(PlannedFile::streamed(format!("{stem}{run}_beh.tsv"), move |out| {
                trials.stream_tsv(out, visit.row_indices())
            }));
            sidecar["TaskName"] = tasks[code_in(&table.form, visit)].clone().into();
            files.push(json_file(format!("{stem}{run}_beh.json"), &sidecar));
        }
    }
    files
}

/// A visit's code in a column that is the same throughout it.
fn code_in(column: &Labels, visit: &TableVisit) -> usize {
    column.codes()[visit.first_row()] as usize
}

/// The participant and group are in `participants.tsv`, and times are in seconds.
fn trial_sheet(table: &TrialTable) -> Sheet<'_> {
    let mut sheet = Sheet::trials(table);
    sheet.fields.retain(|field| field.name != "participant" && field.name != "group");
    for field in &mut sheet.fields {
        if field.name == "rt_ms" {
            *field = SheetColumn::new("response_time", |row| Value::number(table.rt_ms[row].map(in_seconds)));
        } else if RESERVED.contains(&field.name.to_lowercase().as_str()) {
            field.name += "_condition";
        }
    }
    sheet
}

/// It is rounded to nanoseconds, so that division leaves no tail of digits.
fn in_seconds(milliseconds: f64) -> f64 {
    let nanoseconds = (milliseconds * 1e6).round();
    nanoseconds / 1e9
}

/// The description of a table's columns, with its `TaskName` still to be filled in.
fn sidecar_of(trials: &Sheet) -> Json {
    let mut sidecar = json!({ "TaskName": "", "TaskDescription": "Say whether each picture holds a face." });
    for SheetColumn { name, .. } in &trials.fields {
        let known = DESCRIPTIONS.iter().find(|(known, _)| known == name);
        let description = known.map_or("A condition of the trial.", |(_, description)| description);
        sidecar[name] = json!({ "Description": description });
    }
    if let Some(time) = sidecar.get_mut("response_time") {
        time["Units"] = "s".into();
    }
    sidecar
}

fn participant_files<'a>(content: &'a ExportContent, subjects: Vec<String>) -> [PlannedFile<'a>; 2] {
    let table = content.table;
    let mut groups = vec![""; subjects.len()];
    for visit in content.visits.iter().filter(|visit| !visit.group.is_empty()) {
        groups[code_in(&table.participant, visit)] = &visit.group;
    }
    let list = PlannedFile::streamed("participants.tsv", move |out| {
        let fields = vec![
            SheetColumn::new("participant_id", |code| Value::Text(&subjects[code])),
            SheetColumn::new("original_id", |code| Value::Text(table.participant.level(code as u32))),
            SheetColumn::new("group", |code| Value::text(groups[code])),
            SheetColumn::new("simulated", |_| Value::number(Some(table.simulated))),
        ];
        Sheet { fields, rows: subjects.len() }.stream_tsv(out, 0..subjects.len())
    });
    let sidecar = json!({
        "original_id": { "Description": "The id in the study. BIDS labels hold only letters and digits." },
        "group": { "Description": "The participant's group." },
        "simulated": { "Description": "1 if the participant is simulated." },
    });
    [list, json_file("participants.json", &sidecar)]
}

/// What the dataset is, and what made it.
fn description_files<'a>(table: &TrialTable) -> [PlannedFile<'a>; 3] {
    let whose = if table.simulated {
        "simulated people"
    } else if table.emulated {
        "detectors that emulate people"
    } else {
        "people"
    };
    let name = format!("Answers of {whose} to a pareidolia test");
    let maker = json!({ "Name": "Pareido", "Version": env!("CARGO_PKG_VERSION") });
    let description = json!({ "Name": name, "BIDSVersion": "1.10.0", "DatasetType": "raw", "GeneratedBy": [maker] });
    let readme = format!(
        "{name}, exported by Pareido.\n\nEach beh.tsv file is one session, with one row per answer; the JSON file beside \
         it describes its columns.\nPractice is left out. Where people marked a face, sourcedata/marks.tsv has the \
         places, in picture pixels from the top left.\n"
    );
    [
        json_file("dataset_description.json", &description),
        PlannedFile::text(MARKER, maker.to_string()),
        PlannedFile::text("README", readme),
    ]
}

fn json_file<'a>(name: impl Into<String>, value: &Json) -> PlannedFile<'a> {
    PlannedFile::text(name, format!("{value:#}\n"))
}

/// A label of letters and digits for each of a column's values, by code. A value with none gets `fallback`.
///
/// `P-1` and `P1` would collide, as would `p1` on most disks. So a value that is a label already keeps it, and the
/// others get `x2`, `x3` and so on.
fn bids_labels(column: &Labels, fallback: &str) -> Vec<String> {
    let mut labels: Vec<String> = column.levels().map(letters_and_digits).collect();
    let is_a_label_already = |code: &usize| !labels[*code].is_empty() && labels[*code] == column.level(*code as u32);
    let (unchanged, changed): (Vec<usize>, Vec<usize>) = (0..labels.len()).partition(is_a_label_already);

    let mut taken = HashSet::new();
    let mut last_suffix_by_stem = HashMap::<String, usize>::new();
    for code in unchanged.into_iter().chain(changed) {
        let stem = if labels[code].is_empty() { fallback } else { &labels[code] };
        let mut label = stem.to_owned();
        while !taken.insert(label.to_lowercase()) {
            let suffix = last_suffix_by_stem.entry(stem.into()).or_insert(1);
            *suffix += 1;
            label = format!("{stem}x{suffix}");
        }
        labels[code] = label;
    }
    labels
}

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).take(MAX_LABEL_LETTERS).collect()
}
