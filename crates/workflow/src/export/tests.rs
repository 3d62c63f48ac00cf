use super::*;
use crate::Study;
use pareido_core::geometry::{Mark, Point};
use pareido_core::language::Language;
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_core::table::{Trial, TrialTable};
use pareido_files::Existing;
use pareido_study::tables::TableWithVisits;
use serde_json::json;

fn table() -> TrialTable {
    let mut table = TrialTable::default();
    for participant in ["P-1", "P1"] {
        let trial = Trial { participant, truth: Some(Truth::Noise), response: Response::Yes, ..Trial::default() };
        let row = table.push(trial, [("email", "someone@example.org"), ("visit_date", "2027-01-25")]).unwrap();
        table.add_marks(row, [Mark::Point(Point { x: 1.0, y: 2.0 })]).unwrap();
    }
    table
}

fn names_of(files: &[NamedFile]) -> Vec<&str> {
    files.iter().map(|file| file.name.as_str()).collect()
}

#[test]
fn an_export_has_the_same_bytes_in_memory_as_on_the_disk() {
    let folder = tempfile::tempdir().unwrap();
    let study = Study::create(&folder.path().join("study"), Language::English, Existing::Refuse, |_| Ok(())).unwrap();
    study.import(table(), true).unwrap();

    for (number, format) in [Format::CSV, Format::BIDS, Format::REDCAP].into_iter().enumerate() {
        let settings = ExportSettings::of(format);
        let out = folder.path().join(number.to_string());
        std::fs::create_dir(&out).unwrap();
        study.export(&settings, &out, Existing::Refuse).unwrap();
        let in_memory = study.export_to_memory(&settings).unwrap();
        assert_eq!(in_memory.summary.left_out, ["email"]);

        let entries = walkdir::WalkDir::new(&out).into_iter().map(Result::unwrap);
        assert_eq!(entries.filter(|entry| entry.file_type().is_file()).count(), in_memory.files.len());
        for NamedFile { name, bytes } in in_memory.files {
            assert_eq!(std::fs::read(out.join(&name)).unwrap(), bytes, "{name}");
            let text = String::from_utf8(bytes).unwrap();
            assert!(!text.contains("example.org") && !text.contains("2027-01-25"), "{name}");
        }
    }
}

#[test]
fn a_table_is_exported_without_a_study() {
    let answers = TableWithVisits::new(table());
    assert_eq!(
        names_of(&ExportSettings::of(Format::CSV).files_of(&answers).unwrap()),
        ["trials.csv", "trials_marks.csv"]
    );
    assert!(ExportSettings::of(Format::XLSX).files_of(&answers).unwrap()[0].bytes.starts_with(b"PK"));
    let dataset = ExportSettings::of(Format::BIDS).files_of(&answers).unwrap();
    assert!(names_of(&dataset).contains(&"sub-P1x2/ses-1/beh/sub-P1x2_ses-1_task-pareidolia_beh.tsv"));
    assert!(zipped(&dataset).unwrap().starts_with(b"PK"));
}

#[test]
fn settings_that_are_left_out_take_their_defaults() {
    assert_eq!(serde_json::to_value(Format::CSV).unwrap(), json!("csv"));
    assert_eq!(serde_json::from_value::<Format>(json!("bids")).unwrap(), Format::BIDS);
    let redcap: Redcap = serde_json::from_value(json!({ "nacc": true })).unwrap();
    assert_eq!(serde_json::to_value(redcap).unwrap(), json!({ "record_id": "record_id", "events": [], "nacc": true }));
    assert!(serde_json::from_value::<Include>(json!({ "dates": true })).unwrap().dates);
}
