//! What a session's link reaches: its page, its pictures and one exchange of answers for state.
//!
//! No reply holds an id, an item's name or hash, or the truth of any picture other than an answered practice one.

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::presence::Presence;
use crate::{access, assets};
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use maud::{Markup, html};
use pareido_report::i18n::Words;
use pareido_study::store::{Session, SessionPlan, SessionState};
use pareido_workflow::sessions::{Feedback, SubmittedAnswer};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::sync::Arc;
use std::time::Instant;

const MAX_REQUEST_BYTES: usize = 1024 * 1024;
/// As many as a page fetches ahead.
const MAX_DUE: usize = 500;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/t/{token}", get(page))
        .route("/t/{token}/picture/{position}", get(picture))
        .route("/t/{token}/sync", post(sync))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
}

/// The path of a session's page.
pub fn path_of(token: &str) -> String {
    format!("/t/{token}")
}

/// Runs a job on the link's session, on a thread that may wait for the disk.
async fn with_session<T: IntoResponse>(
    app: Arc<App>,
    token: String,
    job: impl FnOnce(&App, Session) -> Result<T> + Send + 'static,
) -> Response {
    let thread = tokio::task::spawn_blocking(move || -> Result<Response> {
        let session = app.study.session_with_token(&token)?;
        Ok(job(&app, session)?.into_response())
    });
    match thread.await {
        Ok(reply) => reply.into_response(),
        Err(_panic) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

async fn page(State(app): State<Arc<App>>, Path(token): Path<String>) -> Response {
    let reply = with_session(app, token, |_, session| Ok(runner(&session))).await;
    if reply.status() == StatusCode::NOT_FOUND { access::turn_away().await } else { reply }
}

/// What `assets/participant/setup.js` reads from the page.
fn setup(plan: &SessionPlan) -> Value {
    let words = Words(plan.language);
    // The script fills in the numbers, so each blank is handed on as it is.
    let blanks = [("n", "{n}".into()), ("of", "{of}".into())];
    let mut messages = Map::new();
    for id in words.ids("runner-") {
        messages.insert(id.into(), words.with(id, &blanks).into());
    }
    json!({
        "protocol": plan.protocol,
        "picture_width_mm": plan.protocol.picture_width_mm(),
        "pictures": plan.stimuli.len(),
        "practice": plan.practice,
        "adaptive": plan.is_adaptive(),
        "words": messages,
    })
}

/// The page that runs a test. Its script fills it.
fn runner(session: &Session) -> Markup {
    let plan = &session.plan;
    let words = Words(plan.language);
    let head = html! {
        link rel="stylesheet" href="/assets/participant/style.css";
        script type="module" src="/assets/participant/main.js" {}
    };
    let body = html! {
        body.rates[plan.protocol.scale.is_some()] data-setup=(setup(plan)) {
            header {
                span #progress {}
                @if session.participant.is_none() { span.rehearsal { (words.get("runner-rehearsal")) } }
                span #unsaved role="status" {}
                button #rest type="button" { (words.get("runner-rest")) }
            }
            main {
                h1 aria-live="polite" { (words.get("runner-title")) }
                div #stage data-shows="message" {
                    div #text tabindex="0" { noscript { (words.get("runner-needs-script")) } }
                    div #cross {}
                    div #frame.frame {
                        canvas role="img" aria-label=(words.get("runner-picture")) {}
                        svg #overlay role="application" aria-label=(words.get("runner-overlay")) {}
                    }
                }
                div #controls {}
            }
        }
    };
    assets::document(plan.language, &words.get("runner-title"), head, body)
}

async fn picture(State(app): State<Arc<App>>, Path((token, position)): Path<(String, u32)>) -> Response {
    with_session(app, token, move |app, session| {
        if !session.is_under_way() {
            return Ok(StatusCode::GONE.into_response());
        }
        Ok(assets::png(app.study.picture_at(&session, position)?))
    })
    .await
}

/// What a participant's page sends, twice a second.
#[derive(Deserialize)]
struct SyncRequest {
    /// The id that the page drew for itself.
    page: String,
    /// The page has just been opened, and takes the session over from any other.
    claim: bool,
    /// The name of what it shows.
    screen: String,
    last_shown: Option<u32>,
    /// Those that it does not yet know to be saved.
    answers: Vec<SubmittedAnswer>,
}

/// `assets/participant/link.js` documents the fields.
#[derive(Serialize)]
struct SyncReply {
    state: SessionState,
    due: Vec<u32>,
    feedback: Vec<Feedback>,
    last_shown: Option<u32>,
    elsewhere: bool,
}

/// A successful reply is the acknowledgement: every answer that is no longer due is then on the disk.
async fn sync(State(app): State<Arc<App>>, Path(token): Path<String>, Json(request): Json<SyncRequest>) -> Response {
    with_session(app, token, move |app, session| exchange(app, session.key, request).map(Json)).await
}

fn exchange(app: &App, session: i64, request: SyncRequest) -> Result<SyncReply> {
    let outcome = if request.answers.is_empty() {
        app.study.session_progress(session)
    } else {
        app.study.submit(session, request.answers)
    };
    let outcome = outcome.map_err(Failure::from);

    // The presence is noted even after a failure, since that is how the examiner learns of it.
    let presence = Presence {
        page: request.page.clone(),
        screen: request.screen,
        last_shown: request.last_shown,
        heard: Instant::now(),
        failure: outcome.as_ref().err().cloned(),
    };
    let holder = app.presences.report(session, presence, request.claim);

    let mut progress = outcome?;
    progress.due.truncate(MAX_DUE);
    let feedback = app.study.feedback(&progress)?;
    // To the participant, a voided test is one that was stopped.
    let state = if progress.session.is_voided() { SessionState::Stopped } else { progress.session.state };
    Ok(SyncReply {
        state,
        due: progress.due,
        feedback,
        last_shown: holder.last_shown,
        elsewhere: holder.page != request.page,
    })
}
