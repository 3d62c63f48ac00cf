//! A behavioural dataset in the Brain Imaging Data Structure.

use crate::Result;
use pareido_core::table::{Labels, TrialTable};
use pareido_files::{Existing, Staged};
use pareido_study::store::VisitRecord;
use pareido_study::tables::{Field, Sheet, Value};
use serde_json::json;
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Marks a dataset as our export, so that `--force` never replaces anyone else's.
const MARKER: &str = "code/pareido.json";
const MAX_LABEL_LETTERS: usize = 40;
/// BIDS gives these columns meanings of its own.
const RESERVED: [&str; 7] = ["onset", "duration", "response_time", "stim_file", "trial_type", "hed", "channel"];

const COLUMNS: [(&str, &str); 21] = [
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

pub fn write(
    table: &TrialTable,
    visits: &[(VisitRecord, Range<usize>)],
    path: &Path,
    existing: Existing,
) -> Result<Vec<PathBuf>> {
    let staged = Staged::folder(path, existing, MARKER)?.private();
    // The files are many and the folder is staged as a whole, so they are written plainly.
    fill(table, visits, staged.path()).map_err(|cause| pareido_files::Error::Write { path: path.into(), cause })?;
    staged.commit()?;
    Ok(vec![path.into()])
}

fn fill(table: &TrialTable, visits: &[(VisitRecord, Range<usize>)], root: &Path) -> io::Result<()> {
    let create = |name: &str| {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        File::create(path)
    };
    let write_json = |name: &str, value: &serde_json::Value| fs::write(root.join(name), format!("{value:#}\n"));
    let subjects: Vec<_> = labels(&table.participant, "x").iter().map(|label| format!("sub-{label}")).collect();
    let (sessions, tasks) = (labels(&table.session, "1"), labels(&table.form, "pareidolia"));

    let trials = trial_sheet(table);
    let mut sidecar = json!({ "TaskName": "", "TaskDescription": "Say whether each picture holds a face." });
    for Field { name, .. } in &trials.fields {
        let known = COLUMNS.iter().find(|(known, _)| known == name);
        sidecar[name] = json!({ "Description": known.map_or("A condition of the trial.", |(_, meaning)| meaning) });
    }
    if let Some(time) = sidecar.get_mut("response_time") {
        time["Units"] = "s".into();
    }
    let mut runs = HashMap::<String, Vec<&Range<usize>>>::new();
    for (_, rows) in visits {
        let code = |column: &Labels| column.codes()[rows.start] as usize;
        let (subject, session, task) =
            (&subjects[code(&table.participant)], &sessions[code(&table.session)], &tasks[code(&table.form)]);
        runs.entry(format!("{subject}/ses-{session}/beh/{subject}_ses-{session}_task-{task}")).or_default().push(rows);
    }
    for (stem, visits) in &runs {
        for (number, &rows) in (1..).zip(visits) {
            let run = if visits.len() > 1 { format!("_run-{number}") } else { String::new() };
            trials.write_tsv(create(&format!("{stem}{run}_beh.tsv"))?, rows.clone())?;
            sidecar["TaskName"] = tasks[table.form.codes()[rows.start] as usize].clone().into();
            write_json(&format!("{stem}{run}_beh.json"), &sidecar)?;
        }
    }

    let mut groups = vec![""; subjects.len()];
    for (_, rows) in visits {
        groups[table.participant.codes()[rows.start] as usize] = table.group.get(rows.start);
    }
    let fields = vec![
        Field::new("participant_id", |code| Value::Text(&subjects[code])),
        Field::new("original_id", |code| Value::Text(table.participant.level(code as u32))),
        Field::new("group", |code| Value::text(groups[code])),
        Field::new("simulated", |_| Value::number(Some(table.simulated))),
    ];
    Sheet { fields, rows: subjects.len() }.write_tsv(create("participants.tsv")?, 0..subjects.len())?;
    let participants = json!({
        "original_id": { "Description": "The id in the study. BIDS labels hold only letters and digits." },
        "group": { "Description": "The participant's group." },
        "simulated": { "Description": "1 if the participant is simulated." },
    });
    write_json("participants.json", &participants)?;
    if !table.marks.is_empty() {
        Sheet::marks(table).write_tsv(create("sourcedata/marks.tsv")?, 0..table.marks.len())?;
    }

    let maker = json!({ "Name": "Pareido", "Version": env!("CARGO_PKG_VERSION") });
    let whose = match (table.simulated, table.emulated) {
        (true, _) => "simulated people",
        (false, true) => "detectors that emulate people",
        (false, false) => "people",
    };
    let name = format!("Answers of {whose} to a pareidolia test");
    let description = json!({ "Name": name, "BIDSVersion": "1.10.0", "DatasetType": "raw", "GeneratedBy": [maker] });
    write_json("dataset_description.json", &description)?;
    serde_json::to_writer(create(MARKER)?, &maker)?;
    let readme = format!(
        "{name}, exported by Pareido.\n\nEach beh.tsv file is one session, with one row per answer; the JSON file beside \
         it describes its columns.\nPractice is left out. Where people marked a face, sourcedata/marks.tsv has the \
         places, in picture pixels from the top left.\n"
    );
    fs::write(root.join("README"), readme)
}

/// The participant and group are in `participants.tsv`, and times are in seconds.
fn trial_sheet(table: &TrialTable) -> Sheet<'_> {
    let mut sheet = Sheet::trials(table);
    sheet.fields.retain(|field| !["participant", "group"].contains(&&*field.name));
    for field in &mut sheet.fields {
        if field.name == "rt_ms" {
            let seconds = |row: usize| table.rt_ms[row].map(|time_ms| (time_ms * 1e6).round() / 1e9);
            *field = Field::new("response_time", move |row| Value::number(seconds(row)));
        } else if RESERVED.contains(&&*field.name.to_lowercase()) {
            field.name += "_condition";
        }
    }
    sheet
}

/// A label of letters and digits for each value. `P-1` and `P1` would collide, as would `p1` on most disks, so a value
/// that is a label already keeps it and the others get `x2`, `x3` and so on.
fn labels(column: &Labels, otherwise: &str) -> Vec<String> {
    let plain =
        |text: &str| text.chars().filter(char::is_ascii_alphanumeric).take(MAX_LABEL_LETTERS).collect::<String>();
    let mut labels: Vec<String> = column.levels().map(plain).collect();
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.sort_by_key(|&code| labels[code].is_empty() || labels[code] != column.level(code as u32));
    let (mut taken, mut last_suffix) = (HashSet::new(), HashMap::<String, usize>::new());
    for code in order {
        let stem = if labels[code].is_empty() { otherwise.into() } else { labels[code].clone() };
        labels[code] = stem.clone();
        while !taken.insert(labels[code].to_lowercase()) {
            let suffix = last_suffix.entry(stem.clone()).and_modify(|last| *last += 1).or_insert(2);
            labels[code] = format!("{stem}x{suffix}");
        }
    }
    labels
}
