use super::*;
use crate::dates::DateOrder;
use pareido_core::scoring::Response;
use pareido_core::seed::{Rng, Seed};
use pareido_core::table::{Trial, TrialTable};
use pareido_core::visit::{Ending, Status};
use pareido_files::Existing;
use rand::RngExt;

const CLEAN: &str = "participant,group,item,truth,response,rating,rt_ms,power\n\
    007,DLB,a,signal,yes,12.5,1250,0.5\n007,DLB,b,noise,no,,830.5,\n山田,対照,a,signal,timeout,,,0.5\n";

fn read_with(files: &[&[u8]], reading: &Reading) -> Result<Loaded, String> {
    let dir = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..files.len()).map(|index| dir.path().join(format!("P{index}.csv"))).collect();
    for (path, bytes) in paths.iter().zip(files) {
        std::fs::write(path, bytes).unwrap();
    }
    read(&paths, reading).map_err(|error| error.to_string())
}

fn table(bytes: impl AsRef<[u8]>) -> TrialTable {
    read_with(&[bytes.as_ref()], &Reading::default()).unwrap().table
}

fn refusal(text: impl AsRef<[u8]>) -> String {
    read_with(&[text.as_ref()], &Reading::default()).unwrap_err()
}

fn mapping(columns: &[&str], values: &[&str]) -> Reading {
    Reading {
        columns: columns.iter().map(|text| text.parse().unwrap()).collect(),
        values: values.iter().map(|text| text.parse().unwrap()).collect(),
        ..Reading::default()
    }
}

/// Each sheet is given as CSV, and starts away from the corner. Numbers other than the id `007` are stored as numbers.
fn workbook(sheets: &[&str]) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for text in sheets {
        let sheet = workbook.add_worksheet();
        for (line, row) in text.lines().zip(2..) {
            for (cell, column) in line.split(',').zip(1..) {
                match cell.parse::<f64>() {
                    Ok(number) if cell != "007" => sheet.write(row, column, number).unwrap(),
                    _ => sheet.write(row, column, cell).unwrap(),
                };
            }
        }
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn files_as_people_save_them_give_the_same_table() {
    let utf16 = format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    // R's write.table numbers the rows, and gives those numbers no heading.
    let mut numbered = String::new();
    for (index, line) in CLEAN.lines().enumerate() {
        numbered += &if index == 0 { format!("{line}\n") } else { format!("{index},{line}\n") };
    }
    let variants: [Vec<u8>; 11] = [
        format!("\u{feff}{}", CLEAN.replace('\n', ",\r\n")).into(),
        CLEAN.replace(',', ";").replace('.', ",").into(),
        CLEAN.replace('\n', "\r").into(),
        format!("Pareidolia study, spring\n\n{CLEAN}\n,,,,,,,\n").into(),
        format!("sep=;\n{}", CLEAN.replace(',', ";")).into(),
        CLEAN.replace("rt_ms", " RT (ms) ").replace("yes", "TRUE").replace(",no,", ",0.0,").into(),
        CLEAN.replace(",,,", ",NA,NA,").replace(",\n", ",NA\n").into(),
        numbered.into(),
        encoding_rs::SHIFT_JIS.encode(&format!("パレイドリアテストの結果\n{CLEAN}")).0.into(),
        utf16,
        workbook(&["Notes on the study", CLEAN]),
    ];
    let clean = table(CLEAN);
    assert_eq!(clean.get(0).participant, "007");
    assert_eq!(clean.get(1).rt_ms, Some(830.5));
    for (index, bytes) in variants.iter().enumerate() {
        assert_eq!(table(bytes), clean, "variant {index}");
    }
}

#[test]
fn commas_in_a_title_and_in_cells_do_not_hide_the_separator() {
    let text = "My study, spring 2026\nparticipant;truth;response;rating\nP 1;1;yes;1,5\n";
    assert_eq!(*table(text).rating, [Some(1.5)]);
}

#[test]
fn a_bad_cell_is_named_by_file_row_column_and_value() {
    for line_end in ["\n", "\r\n"] {
        let message =
            refusal(CLEAN.replace("\n007,DLB,b,noise,no", "\n\n007,DLB,b,noise,maybe").replace('\n', line_end));
        assert!(message.contains("P0.csv: row 4, column `response`: `maybe`"), "{message}");
    }
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_its_cause() {
    let cases: [(Vec<u8>, &str); 16] = [
        ("".into(), "no trials"),
        ("participant,response\n".into(), "no trials"),
        (CLEAN.replace("1250", "\"1,250\"").into(), "fraction or thousands"),
        (CLEAN.replace("12.5", "inf").into(), "is not a number"),
        (CLEAN.replace("12.5", "1e13").into(), "is not a number"),
        (CLEAN.replace("1250", "-1").into(), "is not a time"),
        (CLEAN.replace("山田", "").into(), "is empty"),
        (CLEAN.replace("山田", "\u{200b}").into(), "no visible character"),
        (CLEAN[..CLEAN.len() - 9].into(), "cut short"),
        (CLEAN.replacen("0.5\n", "\"0.5\n", 1).into(), "never closed"),
        (CLEAN.replacen("DLB", "AD", 1).into(), "one group"),
        (CLEAN.replace("participant", "subject").into(), "[[columns: participant=THEIRS]]"),
        (CLEAN.replace("power", "response").into(), "earlier column of that name"),
        ("participant,response,simulated\nA,yes,1\nB,no,0\n".into(), "never mixed"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01".into(), "not a table"),
        (workbook(&[CLEAN, CLEAN]), "[[sheet]]"),
    ];
    for (bytes, cause) in cases {
        let message = refusal(bytes);
        assert!(message.contains(cause), "expected {cause:?} in {message}");
    }
}

#[test]
fn a_file_of_real_people_never_joins_one_of_simulated_people() {
    let files = ["participant,response,simulated\nA,yes,1\n".as_bytes(), CLEAN.as_bytes()];
    assert!(read_with(&files, &Reading::default()).unwrap_err().contains("P1.csv: row 2, column `simulated`"));
}

#[test]
fn jspsych_screens_that_are_no_trial_are_passed_over() {
    let text = "trial_type,time_elapsed,rt,stimulus,response,kind\n\
        instructions,5,900,\"<p>Press F, or J</p>\",y,\nimage,9,412,a.png,F,face\nimage,12,null,b.png,null,none\n";
    let columns = ["participant=@file", "item=stimulus", "truth=kind", "rt_ms=rt"];
    let reading = mapping(&columns, &["response:f=yes", "kind:face=signal", "truth:none=noise"]);
    let Loaded { table, notes, .. } = read_with(&[text.as_bytes(), text.as_bytes()], &reading).unwrap();
    assert_eq!(table.response, [Response::Yes, Response::Skipped, Response::Yes, Response::Skipped]);
    assert_eq!(table.get(2).participant, "P1");
    assert_eq!(table.get(2).rt_ms, Some(412.0));
    assert!(notes[0].contains("passed over"));
}

#[test]
fn a_time_is_converted_only_when_its_unit_is_known() {
    let text = "participant,response,rt\nA,yes,1.001\n".as_bytes();
    let unnamed = read_with(&[text], &Reading::default()).unwrap();
    assert_eq!(*unnamed.table.rt_ms, [None]);
    assert!(unnamed.notes[0].contains("rt_s=rt"));
    assert_eq!(*read_with(&[text], &mapping(&["rt_s=rt"], &[])).unwrap().table.rt_ms, [Some(1001.0)]);
}

#[test]
fn one_person_s_odd_session_names_do_not_disorder_anyone_else_s() {
    let text = "participant,session,response\nA,visit 10,no\nA,visit 9,no\nB,pre,no\nB,post,no\nC,2b,no\nC,2,no\n";
    let table = read_with(&[text.as_bytes()], &Reading::default()).unwrap().table;
    assert!(table.iter().map(|trial| trial.session).eq(["visit 9", "visit 10", "pre", "post", "2", "2b"]));
}

#[test]
fn numbered_sessions_are_put_in_order_and_look_alike_ids_are_pointed_out() {
    let text = "participant,session,response\n7,10,yes\n7,2,no\n007,1,no\n";
    let Loaded { table, notes, .. } = read_with(&[text.as_bytes()], &Reading::default()).unwrap();
    assert_eq!([0, 1, 2].map(|row| table.session.get(row)), ["2", "10", "1"]);
    assert!(notes[0].contains("`7` and `007`"));
}

#[test]
fn a_written_table_reads_back_with_its_flags_and_holds_no_formula() {
    let mut written = table(CLEAN).with_simulated(true).with_emulated(true);
    for participant in ["=1+1", "'=1+1", "-3", "a,\"b\" c", "@x", "NA"] {
        written.push(Trial { participant, item: "a\nb", rating: Some(0.1 + 0.2), ..Trial::default() }, []).unwrap();
    }
    let dir = tempfile::tempdir().unwrap();
    write_csv(&written, &dir.path().join("t.csv"), Existing::Refuse).unwrap();
    let text = std::fs::read_to_string(dir.path().join("t.csv")).unwrap();
    assert!(!text.contains("\n=") && !text.contains("\n@"));
    assert_eq!(Sheet::trials(&written).to_csv(), text.as_bytes());
    assert_eq!(table(text), written);
}

#[test]
fn a_table_s_visits_are_typed_and_each_replicate_has_its_own() {
    let text = "participant,replicate,response,visit_id,visit_date,session_status,visit_notes\n\
        A,1,no,v00000000000000aa,25/01/2027,paused,tired\nA,2,no,v00000000000000aa,25/01/2027,paused,tired\n\
        A,1,no,v00000000000000aa,25/01/2027,paused,tired\nB,,no,,,,another tool's\n";
    let mut answers = TableWithVisits::new(table(text));
    let [first, second, other] = answers.visits() else { panic!("there are three visits") };
    assert_eq!(first.rows, [0, 2]);
    assert_eq!(second.rows, [1]);
    assert_eq!(first.date, Some(jiff::civil::date(2027, 1, 25)));
    assert_eq!(first.status, Status::Incomplete);
    assert_eq!(first.ending, Some(Ending::Paused));
    assert_eq!(first.notes.visit, "tired");
    assert_eq!(other.notes, VisitNotes::default());

    answers.rename_sessions(vec!["1".into(), "1".into(), "x".into()]);
    assert!(answers.table().iter().map(|trial| trial.session).eq(["1", "1", "1", "x"]));
    answers.retain_conditions(|name, _| name != "visit_date");
    assert_eq!(answers.visits()[0].date, None);
}

#[test]
fn the_user_s_settings_are_serialised_as_they_are_typed() {
    let typed = serde_json::json!({
        "columns": ["participant=site+subject", "rating="],
        "values": ["response:a=b=yes"],
        "filters": ["block=main"],
        "sheet": null,
        "distinct_ids": true,
        "date_order": "dmy",
    });
    let reading: Reading = serde_json::from_value(typed.clone()).unwrap();
    assert_eq!(reading.values[0].theirs, "a=b");
    assert_eq!(reading.date_order, Some(DateOrder::DayFirst));
    assert_eq!(serde_json::to_value(reading).unwrap(), typed);
    assert!(serde_json::from_str::<Reading>("{}").is_ok());
    assert!(serde_json::from_str::<Reading>(r#"{"columns": ["subject"]}"#).is_err());
}

/// Cuts the bytes short, changes one, or adds one that means something in a table.
fn damage(bytes: &mut Vec<u8>, rng: &mut Rng) {
    const MEANINGFUL: &[u8] = b",;\"\n\r.-e9\0";
    let place = rng.random_range(0..bytes.len());
    match rng.random_range(0..8) {
        0 => bytes.truncate(place + 1),
        1..4 => bytes[place] = rng.random(),
        _ => bytes.insert(place, MEANINGFUL[rng.random_range(0..MEANINGFUL.len())]),
    }
}

#[test]
fn damaged_files_are_refused_or_give_a_whole_table() {
    let mut rng = Seed(4).rng();
    for sample in [CLEAN.as_bytes().to_vec(), workbook(&[CLEAN])] {
        for _ in 0..300 {
            let mut bytes = sample.clone();
            for _ in 0..rng.random_range(1..4) {
                damage(&mut bytes, &mut rng);
            }
            match read_with(&[&bytes], &Reading::default()) {
                Ok(Loaded { table, .. }) => assert_eq!(table.select(0..table.len()), table),
                Err(message) => assert!(message.contains("P0.csv")),
            }
        }
    }
}
