//! A small study, and answers to give in it.

use crate::edit::Edit;
use crate::sessions::{NewSession, SessionProgress, SheetLine, SubmittedAnswer};
use crate::{Declined, Error, Result, Study};
use pareido_analysis::cohort::Choice;
use pareido_core::NO_PROGRESS;
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::language::Language;
use pareido_core::manifest::{FormKind, Truth};
use pareido_core::scoring::Response;
use pareido_core::table::{Trial, TrialTable};
use pareido_files::Existing;
use pareido_stimuli::form::{Depicts, Draft, FormPlan};
use pareido_stimuli::picture::{GrayImage, Luma};
use pareido_study::store::{Circumstances, SessionSource};
use tempfile::TempDir;

pub const FACE: Mark = Mark::Point(Point { x: 10.0, y: 10.0 });
pub const ELSEWHERE: Mark = Mark::Point(Point { x: 30.0, y: 30.0 });
pub const PICTURES: u32 = 25;

/// One practice picture first. Every fourth picture, from that one, has a face.
fn picture(index: usize, shade: u8, pattern_of: Option<&str>) -> Draft {
    let has_face = index.is_multiple_of(4);
    let pixels = GrayImage::from_pixel(40, 40, Luma([shade + index as u8]));
    let faces = if has_face { vec![Ellipse::upright(10.0, 10.0, 5.0, 5.0)] } else { Vec::new() };
    let draft = Draft::new(pixels, Depicts::outlined(faces));
    Draft { practice: index == 0, pattern_of: pattern_of.map(String::from), ..draft }
}

/// Forms of different shades share no picture.
pub fn add_form(study: &Study, name: &str, shade: u8, pattern_of: Option<&str>) {
    let kind = if pattern_of.is_some() { FormKind::Emulation } else { FormKind::Noise };
    let owner = pattern_of.map(String::from);
    let draft = move |index| Ok(picture(index, shade, owner.as_deref()));
    let plan = FormPlan::new(kind, &(), None, PICTURES as usize, draft).unwrap();
    study.add_pattern_form(name, study.moment().unwrap(), &plan, NO_PROGRESS).unwrap();
}

pub fn new_study() -> (TempDir, Study) {
    let dir = TempDir::new().unwrap();
    let study = Study::create(dir.path(), Language::English, Existing::Refuse, |_| Ok(())).unwrap();
    add_form(&study, "A", 0, None);
    (dir, study)
}

/// Adds a participant, and says how to give them form A.
pub fn visit_of(study: &Study, id: &str) -> NewSession {
    let participant = Some(study.add_participant(id, "", Default::default()).unwrap().key);
    NewSession { participant, form: "A".into(), protocol: "clinical".into(), ..NewSession::default() }
}

/// A no, unless it has marks. Answers with the same `id` and position are one answer, sent again.
pub fn answer(id: &str, position: u32, marks: &[Mark]) -> SubmittedAnswer {
    let response = if marks.is_empty() { Response::No } else { Response::Yes };
    let circumstances = Circumstances { id: format!("{id}{position}"), ..Circumstances::default() };
    SubmittedAnswer {
        position,
        response,
        marks: marks.into(),
        rating: None,
        rt_ms: Some(900.0),
        age_ms: Some(0),
        circumstances,
    }
}

pub fn noes(positions: std::ops::Range<u32>) -> Vec<SubmittedAnswer> {
    positions.map(|position| answer("no", position, &[])).collect()
}

pub fn reason<T>(result: Result<T>) -> Declined {
    match result {
        Err(Error::Declined(declined)) => declined,
        _ => panic!("it was not declined"),
    }
}

pub const NO: Option<SheetLine> = Some(SheetLine { response: Response::No, count: 1, located: true });

pub fn key_in(study: &Study, session: i64, date: &str, sheet: &[Option<SheetLine>]) -> Result<SessionProgress> {
    study.key_in(session, Edit::to(date.into()), &sheet.iter().copied().map(Edit::to).collect::<Vec<_>>())
}

pub fn on_paper(study: &Study, new: &NewSession, date: &str) -> i64 {
    let session = study.start_session(NewSession { source: SessionSource::Paper, ..new.clone() }).unwrap().key;
    key_in(study, session, date, &[NO; PICTURES as usize]).unwrap();
    session
}

/// Twenty people, half of whom see faces in most noise, and the model `short` that is fitted on them.
pub fn add_cohort(study: &Study) {
    let mut table = TrialTable::default();
    for person in 0..20 {
        let id = format!("ref{person}");
        let has_dlb = person % 2 == 1;
        let group = if has_dlb { "dlb" } else { "control" };
        for (index, item) in study.form("A").unwrap().manifest.scored_items().enumerate() {
            let is_exception = (person + index).is_multiple_of(7);
            let sees_in_noise = if is_exception { !has_dlb } else { has_dlb };
            let response = if item.truth == Truth::Signal || sees_in_noise { Response::Yes } else { Response::No };
            let truth = Some(item.truth);
            let trial =
                Trial { participant: &id, group, form: "A", item: &item.id, truth, response, ..Trial::default() };
            table.push(trial, []).unwrap();
        }
    }
    study.import(table, false).unwrap();
    study.add_short_test("short", &Choice { positive: "dlb", form: Some("A") }, 20).unwrap();
}
