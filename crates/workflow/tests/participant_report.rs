//! Each report is also left in `target/tmp/participant-reports/`, where a browser can print it.

use pareido_analysis::cohort::{Choice, Settings};
use pareido_core::NO_PROGRESS;
use pareido_core::language::Language;
use pareido_core::scoring::Response;
use pareido_core::seed::Seed;
use pareido_files::Existing;
use pareido_stimuli::faces::Faces;
use pareido_stimuli::noise_form::NoiseForm;
use pareido_study::store::{Answer, Plan, Session, Shortening, Source, State, Stimulus};
use pareido_workflow::simulate::Simulation;
use pareido_workflow::{Result, Study, models};
use std::path::Path;

/// Simulated people who each took one form.
fn study(folder: &Path, form: NoiseForm, protocol: &str, people: usize) -> Study {
    let add_form = |forms: &Path| {
        form.write(&Faces::open(None)?, Seed(1), &forms.join("A"), Existing::Refuse, NO_PROGRESS)?;
        Ok(())
    };
    let study = Study::create(folder, Language::English, Existing::Refuse, add_form).unwrap();
    let simulation = Simulation { people: [people; 3], protocol: Some(protocol.into()), ..Simulation::default() };
    simulation.run(&study, Seed(1), NO_PROGRESS).unwrap();
    study
}

fn small(items: usize, signal: usize) -> NoiseForm {
    NoiseForm { items, signal, width: 320, height: 240, ..NoiseForm::default() }
}

/// A new visit by whoever said yes most often, who fails one practice picture and then repeats their answers to these
/// items. Returns its key.
fn revisit(study: &Study, items: &[String], session: Session) -> i64 {
    let form = study.form("A").unwrap();
    let add = |db: &pareido_study::store::Db| -> Result<i64> {
        let yeses =
            |first: &Session| db.answers(first.key).unwrap().iter().filter(|a| a.response == Response::Yes).count();
        let first = db.sessions()?.into_iter().filter(|visit| visit.source == Source::Table).max_by_key(yeses).unwrap();
        let (practice, earlier) =
            (form.manifest.items.iter().find(|item| item.practice).unwrap(), db.answers(first.key)?);
        let mut answers = vec![Answer {
            stimulus: db.stimulus_key(&Stimulus::from(practice))?,
            response: Response::Timeout,
            ..Answer::default()
        }];
        for (id, position) in items.iter().zip(1..) {
            let same = earlier.iter().find(|answer| db.stimulus(answer.stimulus).unwrap().id == *id).unwrap();
            answers.push(Answer { position, trial: Some(position), ..same.clone() });
        }
        let plan = Plan {
            practice: 1,
            stimuli: answers.iter().map(|answer| answer.stimulus).collect(),
            ..session.plan.clone()
        };
        let key =
            db.add_session(&Session { participant: first.participant, form: "A".into(), plan, ..session.clone() })?;
        answers.truncate(if session.state == State::Stopped { 31 } else { usize::MAX });
        db.add_answers(key, &answers)?;
        db.set_remark(key, 2, &session.notes)?;
        Ok(key)
    };
    study.store.write(add).unwrap()
}

/// With more text than a page could hold.
fn wordy(state: State, shortening: Option<Shortening>) -> Session {
    let text = "<i>A dog, then a man in a hat.</i> 帽子をかぶった人が見えます。".repeat(30);
    let details = ["age", "glasses", "moca"].into_iter().map(String::from).chain((0..20).map(|k| format!("scale_{k}")));
    Session {
        state,
        plan: Plan { protocol_name: "clinical".into(), shortening, ..Plan::default() },
        details: details.map(|name| (name, "24".to_owned())).collect(),
        stop_reason: if state == State::Stopped { text.clone() } else { String::new() },
        notes: text,
        protocol: "clinical".into(),
        date: "2127-01-15".parse().ok(),
        ..Session::default()
    }
}

fn english(study: &Study, session: i64, name: &str) -> String {
    let [english, _] = Language::ALL.map(|language| {
        let page = study.participant_report(session, language).unwrap();
        let path =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("participant-reports/{name}-{}.html", language.code()));
        pareido_files::write(&path, Existing::Replace, page.as_bytes()).unwrap();
        assert!(!page.contains("visit-") && !page.contains("{$") && !page.contains("<i>"), "{name}");
        page
    });
    english
}

fn all_items(study: &Study) -> Vec<String> {
    study.form("A").unwrap().manifest.scored_items().map(|item| item.id.clone()).collect()
}

#[test]
fn a_clinical_report_counts_one_visit_and_places_a_short_test_on_the_map() {
    let folder = tempfile::tempdir().unwrap();
    let study = study(folder.path(), small(40, 8), "clinical", 10);
    let choice = Choice { positive: "DLB", form: None };
    let fit = |items| {
        models::fit(
            &study.trial_table().unwrap(),
            &choice,
            &Settings { max_items: Some(items), ..Settings::default() },
            Seed(1),
        )
        .unwrap()
    };
    let plain = english(&study, 30, "plain");
    assert!(
        plain.contains("is simulated") && plain.contains("no validated cut-off") && !plain.contains("class=\"flag\"")
    );

    let stopped = (0..6).map(|_| revisit(&study, &all_items(&study), wordy(State::Stopped, None))).last().unwrap();
    let (page, table) = (english(&study, stopped, "stopped"), study.visit(stopped).unwrap().table);
    let noise = || table.iter().filter(|trial| trial.truth.unwrap().name() == "noise" && trial.response.is_answered());
    let illusions = noise().filter(|trial| trial.response == Response::Yes).count();
    assert!(illusions > 0 && page.contains(&format!("illusory face in {illusions} of {} pictures", noise().count())));
    assert!(page.contains("after 30 of 40 pictures") && page.contains("Practice was not passed (0 of 1"));
    assert!(page.contains("the latest 4 of 6") && !page.contains("This participant<"));

    let model = fit(20);
    models::write(&study.model_file("dlb"), Existing::Refuse, &model).unwrap();
    let short = revisit(
        &study,
        &model.items,
        wordy(State::Finished, Some(Shortening { model: "dlb".into(), adaptive: false })),
    );
    let page = english(&study, short, "short");
    assert!(page.contains("This participant<") && page.contains("30 reference people") && !page.contains("Incomplete"));
    assert_eq!(fit(20), model, "unfinished and shortened sessions stay out of a fit");
    models::write(&study.model_file("dlb"), Existing::Replace, &fit(5)).unwrap();
    std::fs::remove_dir_all(study.form_folder("A")).unwrap();
    let page = english(&study, short, "bare");
    assert!(page.contains("removed or replaced") && page.contains("The pictures are not in this study"));
}

#[test]
fn a_rating_report_of_210_trials_shows_only_as_many_pictures_as_fit() {
    let folder = tempfile::tempdir().unwrap();
    let study = study(folder.path(), small(210, 105), "rating", 1);
    let visit = |state| revisit(&study, &all_items(&study), wordy(state, None));
    let [.., fifth] = [State::Finished; 5].map(visit);
    let page = english(&study, fifth, "rating");
    assert!(page.contains("Mean rating of a yes") && page.contains("test of 210 pictures"));
    assert_eq!(page.matches("<image").count(), 18);
    assert!(english(&study, visit(State::Stopped), "rating-stopped").contains("after 30 of 210 pictures"));
}
