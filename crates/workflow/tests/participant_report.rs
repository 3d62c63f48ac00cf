//! Each report is also left in `target/tmp/participant-reports/`, where a browser can print it.

use pareido_analysis::cohort::{Choice, FitSettings, Model};
use pareido_core::NO_PROGRESS;
use pareido_core::language::Language;
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_core::seed::Seed;
use pareido_files::Existing;
use pareido_stimuli::form::{Design, Inputs};
use pareido_stimuli::noise_form::NoiseForm;
use pareido_stimuli::simulated::Group;
use pareido_study::store::{Db, Session, SessionPlan, SessionSource, SessionState, Shortening, Stimulus, StoredAnswer};
use pareido_workflow::simulate::Simulation;
use pareido_workflow::{Result, Study, models};
use std::path::Path;

/// A stopped visit has so many answers: one to a practice picture, and 30 that are scored.
const ANSWERS_BEFORE_STOPPING: usize = 31;

/// Simulated people who each took one form.
fn study(folder: &Path, form: NoiseForm, protocol: &str, people: usize) -> Study {
    let add_form = |forms: &Path| {
        form.plan(&Inputs::default(), Seed(1))?.write(&forms.join("A"), Existing::Refuse, NO_PROGRESS)?;
        Ok(())
    };
    let study = Study::create(folder, Language::English, Existing::Refuse, add_form).unwrap();
    let simulation =
        Simulation { groups: Group::published([people; 3]), protocol: Some(protocol.into()), ..Simulation::default() };
    simulation.run(&study, Seed(1), NO_PROGRESS).unwrap();
    study
}

fn small(items: usize, signal: usize) -> NoiseForm {
    NoiseForm { items, signal: Some(signal), width: 320, ..NoiseForm::default() }
}

/// The simulated visit in which yes was said most often.
fn visit_with_most_yeses(db: &Db) -> Session {
    let yeses = |session: &Session| {
        let answers = db.answers(session.key).unwrap();
        answers.iter().filter(|answer| answer.response == Response::Yes).count()
    };
    let simulated = db.sessions().unwrap().into_iter().filter(|session| session.source == SessionSource::Table);
    simulated.max_by_key(yeses).unwrap()
}

/// A time-out on a practice picture, and then the answers that the `first` visit gave to these items.
fn repeated_answers(db: &Db, first: &Session, practice: &Stimulus, items: &[String]) -> Result<Vec<StoredAnswer>> {
    let time_out =
        StoredAnswer { stimulus: db.stimulus_key(practice)?, response: Response::Timeout, ..StoredAnswer::default() };
    let earlier = db.answers(first.key)?;
    let mut answers = vec![time_out];
    for (id, position) in items.iter().zip(1..) {
        let same = earlier.iter().find(|answer| db.stimulus(answer.stimulus).unwrap().id == *id).unwrap();
        answers.push(StoredAnswer { position, trial: Some(position), ..same.clone() });
    }
    Ok(answers)
}

/// A new visit by whoever said yes most often, who fails one practice picture and then repeats their answers to these
/// items. Returns its key.
fn revisit(study: &Study, items: &[String], session: Session) -> i64 {
    let form = study.form("A").unwrap();
    let practice = Stimulus::from(form.manifest.items.iter().find(|item| item.practice).unwrap());
    let add = |db: &Db| -> Result<i64> {
        let first = visit_with_most_yeses(db);
        let mut answers = repeated_answers(db, &first, &practice, items)?;
        let stimuli = answers.iter().map(|answer| answer.stimulus).collect();
        let plan = SessionPlan { practice: 1, stimuli, ..session.plan.clone() };
        let again = Session { participant: first.participant, form: "A".into(), plan, ..session.clone() };
        let key = db.add_session(&again)?;

        if session.state == SessionState::Stopped {
            answers.truncate(ANSWERS_BEFORE_STOPPING);
        }
        db.add_answers(key, &answers)?;
        db.set_remark(key, 2, &session.notes)?;
        Ok(key)
    };
    study.store.write(add).unwrap()
}

/// So many new visits on the whole form. Returns the last one's key.
fn revisit_whole_form(study: &Study, state: SessionState, times: usize) -> i64 {
    let form = study.form("A").unwrap();
    let items: Vec<String> = form.manifest.scored_items().map(|item| item.id.clone()).collect();
    for _ in 1..times {
        revisit(study, &items, wordy(state, None));
    }
    revisit(study, &items, wordy(state, None))
}

/// With more text than a page could hold.
fn wordy(state: SessionState, shortening: Option<Shortening>) -> Session {
    let text = "<i>A dog, then a man in a hat.</i> 帽子をかぶった人が見えます。".repeat(30);
    let details = ["age", "glasses", "moca"].into_iter().map(String::from).chain((0..20).map(|k| format!("scale_{k}")));
    Session {
        state,
        plan: SessionPlan { protocol_name: "clinical".into(), shortening, ..SessionPlan::default() },
        details: details.map(|name| (name, "24".to_owned())).collect(),
        stop_reason: if state == SessionState::Stopped { text.clone() } else { String::new() },
        notes: text,
        protocol: "clinical".into(),
        date: "2127-01-15".parse().ok(),
        ..Session::default()
    }
}

/// Writes a session's report in each language, checks that none shows a message's id, a placeholder or a user's
/// markup, and returns the English one.
fn checked_report(study: &Study, session: i64, name: &str) -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("participant-reports");
    let [english, _] = Language::ALL.map(|language| {
        let page = study.participant_report(session).unwrap().render(pareido_report::i18n::Words(language), None);
        let path = folder.join(format!("{name}-{}.html", language.code()));
        pareido_files::write(&path, Existing::Replace, page.as_bytes()).unwrap();
        for leak in ["visit-", "{$", "<i>"] {
            assert!(!page.contains(leak), "{name}: {leak}");
        }
        page
    });
    english
}

fn fitted(study: &Study, items: usize) -> Model {
    let choice = Choice { positive: "DLB", form: None };
    let settings = FitSettings { max_items: Some(items), ..FitSettings::default() };
    models::fit(&study.trial_table().unwrap(), &choice, &settings, Seed(1)).unwrap()
}

fn check_complete_visit(study: &Study) {
    let last_simulated_session = 30;
    let page = checked_report(study, last_simulated_session, "plain");
    assert!(page.contains("is simulated"));
    assert!(page.contains("no validated cut-off"));
    assert!(!page.contains("class=\"flag\""));
}

fn check_stopped_visit(study: &Study) {
    let stopped = revisit_whole_form(study, SessionState::Stopped, 6);
    let table = study.visit(stopped).unwrap().table;
    let on_noise = || table.iter().filter(|trial| trial.truth == Some(Truth::Noise));
    let answered = on_noise().filter(|trial| trial.response.is_answered()).count();
    let illusions = on_noise().filter(|trial| trial.response == Response::Yes).count();
    assert!(illusions > 0);

    let page = checked_report(study, stopped, "stopped");
    assert!(page.contains(&format!("illusory face in {illusions} of {answered} pictures")));
    assert!(page.contains("after 30 of 40 pictures"));
    assert!(page.contains("Practice was not passed (0 of 1"));
    assert!(page.contains("the latest 4 of 6"));
    assert!(!page.contains("This participant<"));
}

/// Returns the visit's key.
fn check_short_test(study: &Study) -> i64 {
    let model = fitted(study, 20);
    models::write(&study.model_file("dlb"), Existing::Refuse, &model).unwrap();
    let shortening = Shortening { model: "dlb".into(), adaptive: false };
    let short = revisit(study, &model.items, wordy(SessionState::Finished, Some(shortening)));

    let page = checked_report(study, short, "short");
    assert!(page.contains("This participant<"));
    assert!(page.contains("30 reference people"));
    assert!(!page.contains("Incomplete"));
    assert_eq!(fitted(study, 20), model, "unfinished and shortened sessions stay out of a fit");
    short
}

fn check_without_model_or_form(study: &Study, short: i64) {
    models::write(&study.model_file("dlb"), Existing::Replace, &fitted(study, 5)).unwrap();
    std::fs::remove_dir_all(study.form_folder("A")).unwrap();
    let page = checked_report(study, short, "bare");
    assert!(page.contains("removed or replaced"));
    assert!(page.contains("The pictures are not in this study"));
}

#[test]
fn a_clinical_report_counts_one_visit_and_places_a_short_test_on_the_map() {
    let folder = tempfile::tempdir().unwrap();
    let study = study(folder.path(), small(40, 8), "clinical", 10);
    check_complete_visit(&study);
    check_stopped_visit(&study);
    let short = check_short_test(&study);
    check_without_model_or_form(&study, short);
}

#[test]
fn a_rating_report_of_210_trials_shows_only_as_many_pictures_as_fit() {
    let folder = tempfile::tempdir().unwrap();
    let study = study(folder.path(), small(210, 105), "rating", 1);

    let fifth = revisit_whole_form(&study, SessionState::Finished, 5);
    let page = checked_report(&study, fifth, "rating");
    assert!(page.contains("Mean rating of a yes"));
    assert!(page.contains("test of 210 pictures"));
    assert_eq!(page.matches("<image").count(), 18);

    let stopped = revisit_whole_form(&study, SessionState::Stopped, 1);
    assert!(checked_report(&study, stopped, "rating-stopped").contains("after 30 of 210 pictures"));
}
