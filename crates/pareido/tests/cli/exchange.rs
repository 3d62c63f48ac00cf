//! `import` and `export`.

use crate::support::Desk;
use std::fs;

fn study_of(table: &str) -> Desk {
    let desk = Desk::new();
    fs::write(desk.path("in.csv"), table).unwrap();
    desk.run("init study");
    desk.run("import study in.csv");
    desk
}

#[test]
fn an_export_imported_into_a_new_study_gives_the_same_analysis_and_a_second_import_adds_nothing() {
    let desk = Desk::new();
    desk.run("init study");
    desk.run("simulate study --people 2 --visits 2 --protocol rating");
    let analysis = desk.json("analyze study --compare form");
    assert_eq!(analysis["simulated"], true);
    for format in ["csv", "xlsx"] {
        desk.run(&format!("export study --format {format} -o out.{format}"));
        desk.run(&format!("init {format}"));
        assert_eq!(desk.json(&format!("import {format} out.{format}"))["trials"], 480);
        assert_eq!(desk.json(&format!("import {format} out.{format}"))["trials"], 0);
        assert_eq!(desk.json(&format!("analyze {format} --compare form")), analysis);
    }
    assert!(desk.read("out_marks.csv").starts_with("participant,form,session,trial,item,simulated,x_px"));
    desk.refuses("export study --format csv -o out.csv", "--force");
}

#[test]
fn one_bad_cell_or_one_simulated_person_stops_the_whole_import() {
    let desk = study_of("participant,truth,response\nA,signal,yes\n");
    fs::write(desk.path("good.csv"), "participant,truth,response\nB,signal,yes\n").unwrap();
    fs::write(desk.path("bad.csv"), "participant,truth,response\nC,signal,yes\nC,noise,perhaps\n").unwrap();
    fs::write(desk.path("fake.csv"), "participant,response,simulated\nD,yes,1\n").unwrap();
    desk.refuses("import study good.csv bad.csv", "bad.csv: row 3, column `response`: `perhaps`");
    desk.refuses("import study fake.csv", "never mixed");
    assert_eq!(desk.json("analyze study")["trials"], 1);
}

#[test]
fn text_is_never_a_formula() {
    let desk = study_of("participant,response\n=A1,yes\n");
    desk.run("export study -o plain.csv");
    assert!(desk.read("plain.csv").contains("\n'=A1,1,yes,"));
}

#[test]
fn bids_labels_never_collide_and_times_are_in_seconds() {
    let desk = study_of("participant,response,rt_ms\nP-1,yes,1250\nP1,no,\n");
    desk.run("export study --format bids -o bids");
    let session =
        |subject: &str| desk.read(&format!("bids/{subject}/ses-1/beh/{subject}_ses-1_task-pareidolia_beh.tsv"));
    assert!(session("sub-P1x2").contains("yes\t1.25\t") && session("sub-P1").contains("no\tn/a\t"));
    assert!(desk.read("bids/participants.tsv").contains("sub-P1x2\tP-1"));
}

#[test]
fn redcap_gets_a_row_per_session_and_nacc_s_fields_only_for_a_whole_form_of_7_and_13() {
    let mut table = String::from("participant,session,truth,response\n");
    for (session, last) in [(1, "no"), (2, "timeout")] {
        for picture in 0..20 {
            let response = if picture == 19 {
                last
            } else if (2..10).contains(&picture) {
                "yes"
            } else {
                "no"
            };
            table += &format!("007,{session},{},{response}\n", u8::from(picture < 7));
        }
    }
    let desk = study_of(&table);
    desk.run("export study --format redcap -o r.csv --record-id study_id --event visit_arm_1 --nacc");
    let data = desk.read("r.csv");
    let dictionary = desk.read("r_dictionary.csv");
    let [header, first, second] = data.lines().collect::<Vec<_>>()[..] else { panic!("{data}") };
    assert!(header.starts_with("study_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,"));
    assert!(header.ends_with("lbnpface,lbnpnois,lbnptcor,lbnppard,pareido_complete"));
    assert!(first.starts_with("007,visit_arm_1,pareido,1,") && first.ends_with(",5,10,15,3,2"), "{first}");
    assert!(second.ends_with(",,,,,2"), "{second}");
    let fields = header.split(',').filter(|name| !name.starts_with("redcap_") && !name.ends_with("_complete"));
    assert!(fields.eq(dictionary.lines().skip(1).map(|line| line.split(',').next().unwrap())));

    desk.run("form noise -o study/forms/ours --items 20 --signal 7");
    let ours = study_of(&table.replace("007,", "ours,007,").replace("participant,", "form,participant,"));
    fs::rename(desk.path("study/forms/ours"), ours.path("study/forms/ours")).unwrap();
    ours.refuses("export study --format redcap -o r.csv --nacc", "official pictures");
}
