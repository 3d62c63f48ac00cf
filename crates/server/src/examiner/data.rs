//! Getting the data out: exports, the analysis of the whole study, and backups.

use super::layout::{card, form, heading};
use super::{Desk, Done, Fields, download, link};
use crate::failure::Result;
use axum::extract::Query;
use axum::response::{Html, Response};
use axum::{Form, Json};
use maud::{Markup, html};
use pareido_analysis::summary::{Settings, Summary};
use pareido_core::visit::column;
use pareido_files::Existing;
use pareido_study::tables::RowFilter;
use pareido_workflow::export::{Format, Include, Redcap};
use pareido_workflow::{Error, analysis};
use std::path::Path;

const MAX_DOWNLOAD_MB: u64 = 2048;

pub async fn page(desk: Desk) -> Result<Markup> {
    let private_columns = desk.study().private_columns()?;
    let protocols = desk.study().store.read(|db| db.protocols_used())?;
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
            label.check { input type="checkbox" name="voided"; (desk.say("data-voided")) }
            @if !private_columns.is_empty() {
                fieldset {
                    legend.note { (desk.say("data-columns")) }
                    @for name in &private_columns { label.check { input type="checkbox" name={ "column." (name) }; (name) } }
                }
            }
            div.actions { (desk.submit("data-download")) }
        }
    };
    let analysis = html! {
        p { (desk.say("data-analysis-text")) }
        div.actions {
            a.button href="data/analysis" { (desk.say("data-analyse")) }
            @for name in protocols.iter().filter(|_| protocols.len() > 1) {
                a.button href=(link("data/analysis", &[(column::PROTOCOL, name)])) {
                    (desk.say_with("data-analyse-protocol", [("name", name.into())]))
                }
            }
        }
    };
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
    Ok(desk.page(&desk.say("data-title"), "data", content))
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
    let columns = query.0.keys().filter_map(|field| field.strip_prefix("column.")).map(String::from).collect();
    let include =
        Include { notes: query.has("notes"), dates: query.has("dates"), voided: query.has("voided"), columns };
    let scratch = desk.study().scratch()?;
    let exported = desk.study().export(&format, &include, &scratch.path().join(name), Existing::Refuse);
    let exported = exported.map_err(|error| if matches!(error, Error::Missing(_)) { no_answers() } else { error })?;
    if matches!(format, Format::Csv) && exported.marks > 0 {
        return Ok(download("trials.zip", "application/zip", exported.zipped()?));
    }
    Ok(download(name, "application/octet-stream", pareido_files::read(&exported.files[which], MAX_DOWNLOAD_MB)?))
}

/// Of the `protocol` in the query, or else of the usual one.
pub async fn analysis(desk: Desk, Query(query): Query<Fields>) -> Result<Html<String>> {
    let study = desk.study();
    let filter =
        query.0.get(column::PROTOCOL).map(|name| RowFilter { column: column::PROTOCOL.into(), value: name.clone() });
    let table = study.filtered_table(filter.as_slice());
    let table = table.map_err(|error| if matches!(error, Error::Refused(_)) { no_answers() } else { error })?;
    let summary = Summary::of(&table, &Settings::default()).map_err(|error| Error::Refused(error.to_string()))?;
    Ok(desk.with_toolbar(&analysis::report(&table, &summary, &study.name(), Some(study), &[])?.html, "data"))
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
