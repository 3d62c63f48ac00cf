//! Getting the data out: exports, the analysis of the whole study, and backups.

use super::layout::{card, form, heading};
use super::{Desk, Done, Fields, download};
use crate::failure::Result;
use axum::extract::Query;
use axum::response::{Html, Response};
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_analysis::summary::{Settings, Summary};
use pareido_files::Existing;
use pareido_workflow::export::{Format, Include, Redcap};
use pareido_workflow::{Error, analysis, data};
use std::path::Path;

const MAX_DOWNLOAD_MB: u64 = 2048;

pub async fn page(desk: Desk) -> Markup {
    let exports = html! {
        form action="data/export" data-download {
            div.fields {
                (desk.field("data-format", html! {
                    select name="format" {
                        @for format in ["xlsx", "csv", "redcap", "dictionary"] {
                            option value=(format) { (desk.say(&format!("data-{format}"))) }
                        }
                    }
                }))
                (desk.field("data-record-id", html! { input name="record_id" value="record_id" required; }))
            }
            label.check { input type="checkbox" name="notes"; (desk.say("data-notes")) }
            label.check { input type="checkbox" name="dates"; (desk.say("data-dates")) }
            div.actions { (desk.submit("data-download")) }
        }
    };
    let analysis =
        html! { p { (desk.say("data-analysis-text")) } a.button href="data/analysis" { (desk.say("data-analyse")) } };
    let backup = html! {
        p { (desk.say("data-backup-text")) }
        div.fields {
            (desk.field("data-folder", html! { input name="folder" required; }))
            div.actions { button { (desk.say("data-back-up")) } }
        }
    };
    let content = html! {
        (heading(None, desk.say("data-title"), html! {}))
        (card(&desk.say("data-export"), exports))
        (card(&desk.say("data-analysis"), analysis))
        (card(&desk.say("data-backup"), form("data", backup)))
    };
    desk.page(&desk.say("data-title"), "data", content)
}

pub async fn export(desk: Desk, Query(query): Query<Fields>) -> Result<Response> {
    let redcap =
        || Format::Redcap(Redcap { record_id: query.get("record_id").into(), events: Vec::new(), nacc: false });
    let (format, name, which) = match query.get("format") {
        "xlsx" => (Format::Xlsx, "trials.xlsx", 0),
        "redcap" => (redcap(), "redcap.csv", 0),
        "dictionary" => (redcap(), "redcap-dictionary.csv", 1),
        _ => (Format::Csv, "trials.csv", 0),
    };
    let include = Include { notes: !query.get("notes").is_empty(), dates: !query.get("dates").is_empty() };
    let scratch = desk.study().scratch()?;
    let exported = desk.study().export(&format, include, &scratch.path().join(name), Existing::Refuse);
    let files = exported.map_err(|error| if matches!(error, Error::Missing(_)) { no_answers() } else { error })?.files;
    Ok(download(name, "application/octet-stream", pareido_files::read(&files[which], MAX_DOWNLOAD_MB)?))
}

pub async fn analysis(desk: Desk) -> Result<Html<String>> {
    let data = data::load(std::slice::from_ref(&desk.study().folder), &Default::default());
    let data = data.map_err(|error| if matches!(error, Error::Refused(_)) { no_answers() } else { error })?;
    let summary = Summary::of(&data.table, &Settings::default()).map_err(|error| Error::Refused(error.to_string()))?;
    let scratch = desk.study().scratch()?;
    let path = scratch.path().join("analysis.html");
    analysis::write_report(&data, &summary, &desk.study().name(), &path, Existing::Refuse)?;
    Ok(desk.with_toolbar(&String::from_utf8_lossy(&pareido_files::read(&path, MAX_DOWNLOAD_MB)?), "data"))
}

fn no_answers() -> Error {
    Error::declined("no-answers", "")
}

pub async fn back_up(desk: Desk, Form(fields): Form<Fields>) -> Result<Json<Done>> {
    // Windows copies a path with quotation marks around it.
    let copy = desk.study().back_up_into(Path::new(fields.get("folder").trim().trim_matches('"')))?;
    let say = Some(desk.say_with("data-backed-up", [("folder", copy.display().to_string().into())]));
    Ok(Json(Done { say, ..Done::default() }))
}
