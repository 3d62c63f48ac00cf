//! What a session's page asks for and sends while it is open.

use super::answer_log;
use super::desk::Desk;
use super::fields::{AsLoaded, Posted, parsed};
use super::reply::Done;
use crate::assets;
use crate::failure::Result;
use crate::presence::Presence;
use axum::Json;
use axum::extract::Path;
use axum::response::Response;
use pareido_study::store::{Db, Session, SessionSource, SessionState};
use pareido_workflow::sessions::{SessionCommand, SessionProgress, SubmittedAnswer};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What `assets/examiner/console.js` shows of a session.
#[derive(Serialize)]
pub struct LiveState {
    /// A session's state, or `voided`.
    state: &'static str,
    state_name: String,
    /// How many pictures are done, in words.
    summary: String,
    /// Of the test that is done.
    share: f64,
    /// What the participant's page is doing.
    presence: String,
    /// Why the participant's answers cannot be saved.
    problem: Option<String>,
    /// The first position that is due.
    next: Option<u32>,
    last: Option<LastAnswer>,
    /// By position.
    remarks: BTreeMap<u32, String>,
    /// The table of answers, as HTML.
    log: String,
}

/// The answer that an undo takes back.
#[derive(Serialize)]
struct LastAnswer {
    position: u32,
    attempt: u32,
}

pub async fn state(desk: Desk, Path(key): Path<i64>) -> Result<Json<LiveState>> {
    let progress = desk.study().session_progress(key)?;
    Ok(Json(LiveState::of(&desk, &progress)?))
}

impl LiveState {
    pub fn of(desk: &Desk, progress: &SessionProgress) -> Result<LiveState> {
        desk.study().store.read(|db| LiveState::read(desk, db, progress))
    }

    fn read(desk: &Desk, db: &Db, progress: &SessionProgress) -> Result<LiveState> {
        let session = &progress.session;
        let status = desk.status_label(&db.visit(session.clone())?);
        let presence = desk.app.presences.of(session.key);
        let failure = presence.as_ref().and_then(|presence| presence.failure.as_ref());
        let remarks = db.remarks(session.key)?;
        let log = answer_log::table(desk, db, progress, &remarks)?;

        // An adaptive test's planned length is only an upper bound, until it has finished.
        let is_finished = session.state == SessionState::Finished;
        let done = progress.answered();
        let total = if is_finished { done } else { progress.planned() };
        let counts = [("done", done.into()), ("total", total.into())];
        let summary = if session.plan.is_adaptive() && !is_finished {
            desk.say_with("live-progress-adaptive", counts)
        } else {
            desk.say_with("live-progress", counts)
        };

        Ok(LiveState {
            state: status.state,
            state_name: status.text,
            summary,
            share: done as f64 / total.max(1) as f64,
            presence: presence_in_words(desk, session, presence.as_ref()),
            problem: failure.map(|failure| failure.message(desk.words)),
            next: progress.due.first().copied(),
            last: progress.answers.last().map(|last| LastAnswer { position: last.position, attempt: last.attempt }),
            remarks,
            log: log.into_string(),
        })
    }
}

fn presence_in_words(desk: &Desk, session: &Session, presence: Option<&Presence>) -> String {
    if session.is_voided() || session.source == SessionSource::Table {
        return String::new();
    }
    match session.state {
        SessionState::Stopped => desk.say_with("live-stopped", [("reason", (&session.stop_reason).into())]),
        SessionState::Finished => desk.say("live-finished"),
        // A test on paper has no participant's page.
        SessionState::Open | SessionState::Paused if session.token.is_none() => String::new(),
        SessionState::Open | SessionState::Paused => screen_in_words(desk, presence),
    }
}

fn screen_in_words(desk: &Desk, presence: Option<&Presence>) -> String {
    let Some(presence) = presence else { return desk.say("presence-none") };
    if !presence.is_connected() {
        return desk.say("presence-lost");
    }
    let known_screen = desk.words.find(&format!("presence-at-{}", presence.screen), &[]);
    known_screen.unwrap_or_else(|| desk.say("presence-connected"))
}

pub async fn picture(desk: Desk, Path((key, position)): Path<(i64, u32)>) -> Result<Response> {
    let session = desk.study().session_progress(key)?.session;
    Ok(assets::png(desk.study().picture_at(&session, position)?))
}

/// The button that was pressed, with the fields that it needs.
#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
pub enum CommandFields {
    Pause,
    Resume,
    Stop {
        #[serde(default)]
        reason: String,
    },
    Undo {
        #[serde(deserialize_with = "parsed")]
        position: u32,
        #[serde(deserialize_with = "parsed")]
        attempt: u32,
    },
    Remark {
        #[serde(deserialize_with = "parsed")]
        position: u32,
        #[serde(default)]
        text: String,
        #[serde(default)]
        was: AsLoaded,
    },
}

impl From<CommandFields> for SessionCommand {
    fn from(fields: CommandFields) -> SessionCommand {
        match fields {
            CommandFields::Pause => SessionCommand::Pause,
            CommandFields::Resume => SessionCommand::Resume,
            CommandFields::Stop { reason } => SessionCommand::Stop { reason },
            CommandFields::Undo { position, attempt } => SessionCommand::Undo { position, attempt },
            CommandFields::Remark { position, text, was } => {
                SessionCommand::Remark { position, text: was.edit("text", text) }
            }
        }
    }
}

pub async fn command(desk: Desk, Path(key): Path<i64>, Posted(fields): Posted<CommandFields>) -> Result<Json<Done>> {
    desk.study().command(key, fields.into())?;
    Ok(Done::stay())
}

pub async fn answer(desk: Desk, Path(key): Path<i64>, Json(answer): Json<SubmittedAnswer>) -> Result<Json<Done>> {
    desk.study().enter_answer(key, answer)?;
    Ok(Done::stay())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examiner::fields::read;
    use pareido_workflow::edit::Edit;

    fn command(encoded: &str) -> Result<SessionCommand, u16> {
        read::<CommandFields>(encoded).map(SessionCommand::from)
    }

    #[test]
    fn a_command_reads_only_the_fields_that_it_needs() {
        assert_eq!(command("position=&attempt=&command=pause"), Ok(SessionCommand::Pause));
        assert_eq!(command("command=stop"), Ok(SessionCommand::Stop { reason: String::new() }));
        assert_eq!(command("position=3&attempt=1&command=undo"), Ok(SessionCommand::Undo { position: 3, attempt: 1 }));

        let text = Edit { was: Some("a dog".into()), now: "12".into() };
        let remark = command(r#"was={"text":"a dog"}&text=12&command=remark&position=4"#);
        assert_eq!(remark, Ok(SessionCommand::Remark { position: 4, text }));
    }

    #[test]
    fn an_unknown_command_or_a_bad_number_is_not_found() {
        for encoded in ["", "command=dance", "command=undo&position=&attempt=", "command=remark&position=-1"] {
            assert_eq!(command(encoded), Err(404), "{encoded}");
        }
    }
}
