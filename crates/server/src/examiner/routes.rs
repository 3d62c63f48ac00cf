//! Which handler answers each of the examiner's addresses, and how its failures are shown.

use super::desk::Desk;
use super::{console, data, erasure, forms, import, live, models, paper, people, person, record, shelf, start};
use crate::app::App;
use crate::failure::Failure;
use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::{Method, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use std::sync::Arc;

/// `assets/examiner/requests.js` sends this header, so that a failure comes back as plain text and not as a page.
const FROM_SCRIPT: &str = "x-script";
/// In the reply to a script, the name of the box with which the examiner may overrule the failure.
const CONFIRM_WITH: &str = "x-confirm";

pub fn routes(app: Arc<App>) -> Router<Arc<App>> {
    Router::new()
        .route("/", get(people::page))
        .route("/people", post(people::add))
        .route("/people/{key}", get(person::page).post(person::update))
        .route("/people/{key}/erase", get(erasure::page).post(erasure::erase))
        .route("/start", get(start::page).post(start::begin))
        .route("/sessions/{key}", get(console::page).post(record::update))
        .route("/sessions/{key}/void", post(record::void))
        .route("/sessions/{key}/restore", post(record::restore))
        .route("/sessions/{key}/move", post(record::move_visit))
        .route("/sessions/{key}/report", get(console::report))
        .route("/sessions/{key}/live", get(live::state))
        .route("/sessions/{key}/picture/{position}", get(live::picture))
        .route("/sessions/{key}/command", post(live::command))
        .route("/sessions/{key}/answer", post(live::answer))
        .route("/sessions/{key}/sheet", post(paper::key_in))
        .route("/forms", get(forms::list).post(forms::make))
        .route("/form", get(forms::page))
        .route("/form/picture", get(forms::picture))
        .route("/booklet", get(forms::booklet))
        .route("/import", get(import::page).post(import::finish))
        .route(
            "/import/file",
            get(import::picture).post(import::upload).layer(DefaultBodyLimit::max(import::MAX_BYTES)),
        )
        .route("/import/draft", post(import::draft))
        .route("/models", get(models::list).post(models::fit))
        .route("/models/lengths", get(models::lengths))
        .route("/shelf", get(shelf::page))
        .route("/shelf/rename", post(shelf::rename))
        .route("/shelf/delete", post(shelf::delete))
        .route("/shelf/share", get(shelf::share))
        .route("/data", get(data::page).post(data::back_up))
        .route("/data/export", get(data::export))
        .route("/data/analysis", get(data::analysis))
        .layer(middleware::from_fn_with_state(app, run_handler))
}

/// Runs a request on a thread of its own, so that its handler may wait for the disk, and puts any failure into words.
async fn run_handler(desk: Desk, request: Request, next: Next) -> Response {
    let wants_page = request.method() == Method::GET && !request.headers().contains_key(FROM_SCRIPT);
    let runtime = tokio::runtime::Handle::current();
    let thread = tokio::task::spawn_blocking(move || {
        let reply = runtime.block_on(next.run(request));
        with_failure_in_words(&desk, reply, wants_page)
    });
    thread.await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// A [`Failure`] leaves its handler with a status and no body.
fn with_failure_in_words(desk: &Desk, reply: Response, wants_page: bool) -> Response {
    let Some(failure) = reply.extensions().get::<Failure>() else { return reply };
    let message = failure.message(desk.words);
    if wants_page {
        return (reply.status(), desk.problem_page(&message)).into_response();
    }
    let headers = failure.confirming_box().map(|name| [(CONFIRM_WITH, name)]);
    (reply.status(), headers, message).into_response()
}
