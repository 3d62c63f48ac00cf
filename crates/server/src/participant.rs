//! What a session's link reaches: its page, its pictures and one exchange of answers for state.
//!
//! No reply holds an id, an item's name or hash, or the truth of any picture other than an answered practice one.

use crate::failure::{Failure, Result};
use crate::presence::Presence;
use crate::{App, assets};
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use maud::{Markup, html};
use pareido_report::i18n::Words;
use pareido_study::store::{self, Session};
use pareido_workflow::sessions::{Feedback, Submission};
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};
use std::sync::Arc;
use std::time::Instant;

const MAX_REQUEST_BYTES: usize = 1 << 20;
/// As many as a page fetches ahead.
const MAX_DUE: usize = 500;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/t/{token}", get(page))
        .route("/t/{token}/picture/{position}", get(picture))
        .route("/t/{token}/sync", post(sync))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
}

/// Runs a job on the link's session, on a thread that may wait for the disk.
async fn with_session<T: IntoResponse>(
    app: Arc<App>,
    token: String,
    job: impl FnOnce(&App, Session) -> Result<T> + Send + 'static,
) -> Response {
    let reply =
        move || app.study.session_with_token(&token).map_err(Failure::from).and_then(|session| job(&app, session));
    let reply = tokio::task::spawn_blocking(|| reply().into_response()).await;
    reply.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

async fn page(State(app): State<Arc<App>>, Path(token): Path<String>) -> Response {
    let reply = with_session(app, token, |_, session| Ok(runner(&session))).await;
    if reply.status() == StatusCode::NOT_FOUND { crate::access::turn_away().await } else { reply }
}

fn runner(session: &Session) -> Markup {
    let (plan, words) = (&session.plan, Words(session.plan.language));
    let blanks = [("n", "{n}".into()), ("of", "{of}".into())];
    let messages: Map<_, _> = words.ids("runner-").map(|id| (id.to_owned(), words.with(id, &blanks).into())).collect();
    let setup = json!({
        "protocol": plan.protocol,
        "picture_width_mm": plan.protocol.picture_width_mm(),
        "pictures": plan.stimuli.len(),
        "practice": plan.practice,
        "adaptive": plan.is_adaptive(),
        "words": messages,
    });
    let head = html! {
        link rel="stylesheet" href="/assets/participant/style.css";
        script type="module" src="/assets/participant/main.js" {}
    };
    let body = html! {
        body.rates[plan.protocol.scale.is_some()] data-setup=(setup) {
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

#[derive(Deserialize)]
struct Report {
    page: String,
    /// The page has just been opened, and takes the session over from any other.
    claim: bool,
    screen: String,
    last_shown: Option<u32>,
    answers: Vec<Submission>,
}

/// `assets/participant/link.js` documents the fields.
#[derive(Serialize)]
struct View {
    state: store::State,
    due: Vec<u32>,
    feedback: Vec<Feedback>,
    last_shown: Option<u32>,
    elsewhere: bool,
}

/// A successful reply is the acknowledgement: every answer that is no longer due is then on the disk.
async fn sync(State(app): State<Arc<App>>, Path(token): Path<String>, Json(report): Json<Report>) -> Response {
    with_session(app, token, move |App { study, presence, .. }, Session { key, .. }| {
        let Report { page, claim, screen, last_shown, answers } = report;
        let standing = if answers.is_empty() { study.standing(key) } else { study.submit(key, answers) };
        let standing = standing.map_err(Failure::from);
        let failure = standing.as_ref().err().cloned();
        let report = Presence { page: page.clone(), screen, last_shown, heard: Instant::now(), failure };
        let (holder, mut standing) = (presence.report(key, report, claim), standing?);
        standing.due.truncate(MAX_DUE);
        let state = if standing.session.is_voided() { store::State::Stopped } else { standing.session.state };
        let feedback = study.feedback(&standing)?;
        Ok(Json(View {
            state,
            due: standing.due,
            feedback,
            last_shown: holder.last_shown,
            elsewhere: holder.page != page,
        }))
    })
    .await
}
