//! Getting the data out: exports, the analysis of the whole study, and backups.

use super::desk::Desk;
use super::fields::{FieldValues, InQuery, Posted, is_sent};
use super::layout::{Section, card, form, heading};
use super::reply::{Done, download, link};
use crate::failure::Result;
use axum::Json;
use axum::response::{Html, Response};
use maud::{Markup, html};
use pareido_analysis::summary::{Summary, SummarySettings};
use pareido_core::visit::column;
use pareido_report::analysis::render;
use pareido_study::tables::RowFilter;
use pareido_workflow::export::{ExportSettings, ExportedFiles, Format, Include, Redcap, zipped};
use pareido_workflow::{Declined, Error, analysis};
use serde::Deserialize;
use std::path::Path;

/// Begins the name of the box that lets an imported column out.
const COLUMN_PREFIX: &str = "column.";

pub async fn page(desk: Desk) -> Result<Markup> {
    let private_columns = desk.study().private_columns()?;
    let protocols = desk.study().store.read(|db| db.protocols_used())?;
    let content = html! {
        (heading(None, desk.say("data-title"), html! {}))
        (card(&desk.say("data-export"), export_form(&desk, &private_columns)))
        (card(&desk.say("data-analysis"), analysis_links(&desk, &protocols)))
        (card(&desk.say("data-backup"), form("data", backup_fields(&desk))))
    };
    Ok(desk.page(&desk.say("data-title"), Section::Data, content))
}

fn export_form(desk: &Desk, private_columns: &[String]) -> Markup {
    html! {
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
                    @for name in private_columns { label.check { input type="checkbox" name={ (COLUMN_PREFIX) (name) }; (name) } }
                }
            }
            div.actions { (desk.submit("data-download")) }
        }
    }
}

/// Where the study has used several protocols, each can be analysed alone.
fn analysis_links(desk: &Desk, protocols: &[String]) -> Markup {
    html! {
        p { (desk.say("data-analysis-text")) }
        div.actions {
            a.button href="data/analysis" { (desk.say("data-analyse")) }
            @for name in protocols.iter().filter(|_| protocols.len() > 1) {
                a.button href=(link("data/analysis", &[(column::PROTOCOL, name)])) {
                    (desk.say_with("data-analyse-protocol", [("name", name.into())]))
                }
            }
        }
    }
}

fn backup_fields(desk: &Desk) -> Markup {
    html! {
        p { (desk.say("data-backup-text")) }
        div.fields {
            (desk.field("data-folder", html! { input name="folder" required; }))
            div.actions { button { (desk.say("data-back-up")) } }
        }
    }
}

/// What the export form offers.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Download {
    Xlsx,
    Redcap,
    /// The data dictionary of REDCap's instrument.
    Dictionary,
    #[default]
    #[serde(other)]
    Csv,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ExportFields {
    format: Download,
    record_id: String,
    #[serde(deserialize_with = "is_sent")]
    notes: bool,
    #[serde(deserialize_with = "is_sent")]
    dates: bool,
    #[serde(deserialize_with = "is_sent")]
    voided: bool,
    /// Among them, the boxes of the columns to let out.
    #[serde(flatten)]
    others: FieldValues,
}

impl ExportFields {
    fn settings(&self) -> ExportSettings {
        let format = match self.format {
            Download::Csv => Format::CSV,
            Download::Xlsx => Format::XLSX,
            Download::Redcap | Download::Dictionary => Format::REDCAP,
        };
        let columns = self.others.keys().filter_map(|field| field.strip_prefix(COLUMN_PREFIX));
        let columns = columns.map(String::from).collect();
        ExportSettings {
            format,
            include: Include { notes: self.notes, dates: self.dates, voided: self.voided, columns },
            redcap: Redcap { record_id: self.record_id.clone(), ..Redcap::default() },
        }
    }
}

pub async fn export(desk: Desk, InQuery(fields): InQuery<ExportFields>) -> Result<Response> {
    let ExportedFiles { summary, mut files } = match desk.study().export_to_memory(&fields.settings()) {
        Err(Error::Missing(_)) => return Err(Declined::NoAnswers.into()),
        exported => exported?,
    };
    let (name, file) = match fields.format {
        Download::Csv if summary.marks > 0 => return Ok(download("trials.zip", "application/zip", zipped(&files)?)),
        Download::Csv => ("trials.csv", files.remove(0)),
        Download::Xlsx => ("trials.xlsx", files.remove(0)),
        Download::Redcap => ("redcap.csv", files.remove(0)),
        Download::Dictionary => ("redcap-dictionary.csv", files.remove(1)),
    };
    Ok(download(name, "application/octet-stream", file.bytes))
}

#[derive(Deserialize)]
pub struct AnalysisFields {
    /// With none, the usual one.
    protocol: Option<String>,
}

pub async fn analysis(desk: Desk, InQuery(fields): InQuery<AnalysisFields>) -> Result<Html<String>> {
    let study = desk.study();
    let filter = fields.protocol.map(|value| RowFilter { column: column::PROTOCOL.into(), value });
    let table = match study.filtered_table(filter.as_slice()) {
        Err(Error::Refused(_)) => return Err(Declined::NoAnswers.into()),
        table => table?,
    };
    let summary =
        Summary::of(&table, &SummarySettings::default()).map_err(|error| Error::Refused(error.to_string()))?;
    let mut materials = analysis::materials(&table, &summary, Some(study), &[])?;
    materials.toolbar = Some(desk.toolbar("data"));
    Ok(Html(render(&summary, &study.name(), &materials).html))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct BackupFields {
    folder: String,
}

pub async fn back_up(desk: Desk, Posted(fields): Posted<BackupFields>) -> Result<Json<Done>> {
    // Windows copies a path with quotation marks around it.
    let copy = desk.study().back_up_into(Path::new(fields.folder.trim().trim_matches('"')))?;
    let say = Some(desk.say_with("data-backed-up", [("folder", copy.display().to_string().into())]));
    Ok(Json(Done { say, ..Done::default() }))
}
