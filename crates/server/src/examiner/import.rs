//! Making a form from the clinic's own pictures. `assets/examiner/import.js` sends the files and draws the regions.

use super::desk::Desk;
use super::fields::{InQuery, if_valid};
use super::forms::picture_of;
use super::layout::{Section, card};
use super::reply::{Done, link};
use crate::failure::Result;
use axum::Json;
use axum::body::Bytes;
use axum::response::Response;
use maud::{Markup, html};
use pareido_core::manifest::Item;
use pareido_stimuli::picture::MAX_FILE_MB;
use pareido_workflow::MAX_NAME_CHARS;
use pareido_workflow::upload::{PictureDecision, UploadKind};
use serde::Deserialize;
use serde_json::json;

/// Of one uploaded file.
pub const MAX_BYTES: usize = MAX_FILE_MB as usize * 1024 * 1024;

pub async fn page(desk: Desk) -> Markup {
    let chooser = html! {
        form #choose {
            (desk.field("import-pictures", html! {
                input type="file" name="pictures" accept="image/*" multiple required;
            }))
            (desk.field("import-regions", html! { input type="file" name="regions" accept=".json,.csv" multiple; }))
            p.note { (desk.say("import-rights")) }
            (desk.submit("import-upload"))
            p.outcome role="status" {}
        }
    };
    let editor = html! {
        form #draw autocomplete="off" {
            p { (desk.say("import-draw-text")) }
            div.gallery.wide {}
            div.fields {
                (desk.field("forms-name", html! { input name="name" required maxlength=(MAX_NAME_CHARS); }))
                div.actions { (desk.submit("import-finish")) }
            }
            p.outcome role="status" {}
        }
    };
    let content = html! {
        (desk.heading_in(Section::Forms, desk.say("import-title"), html! {}))
        div.silent { (card(&desk.say("import-choose"), chooser)) }
        div #editor hidden { (card(&desk.say("import-draw"), editor)) }
        script type="module" src="/assets/examiner/import.js" {}
    };
    desk.page(&desk.say("import-title"), Section::Forms, content)
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct FileQuery {
    /// The id that the page drew for the upload.
    batch: String,
    name: String,
    kind: UploadKind,
}

/// Takes one file.
pub async fn upload(desk: Desk, InQuery(query): InQuery<FileQuery>, bytes: Bytes) -> Result<Json<Done>> {
    let upload = desk.app.uploads.get_or_start(&query.batch, desk.study())?;
    upload.add(&query.name, query.kind, &bytes)?;
    Ok(Done::stay())
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DraftQuery {
    batch: String,
    /// The page's earlier batch, which is no longer needed.
    replaces: String,
}

/// The pictures as they will be in the form, to be drawn on.
pub async fn draft(desk: Desk, InQuery(query): InQuery<DraftQuery>) -> Result<Markup> {
    let draft = desk.app.uploads.get(&query.batch)?.make_draft()?;
    desk.app.uploads.remove(&query.replaces);
    Ok(html! {
        @for (index, item) in draft.manifest.items.iter().enumerate() {
            @let source = link("import/file", &[("batch", &query.batch), ("index", &index.to_string())]);
            (figure(&desk, item, &source))
        }
    })
}

fn figure(desk: &Desk, item: &Item, source: &str) -> Markup {
    let file_name = item.conditions.get("source").unwrap_or(&item.id);
    html! {
        figure data-item=(item.id) data-regions=(json!(item.faces())) {
            div.frame {
                img src=(source) alt=(file_name);
                svg role="application" aria-label=(desk.say("runner-overlay")) {}
            }
            figcaption.spread {
                strong { (file_name) }
                span.actions {
                    label.check { input type="checkbox" data-practice; (desk.say("import-practice")) }
                    label.check { input type="checkbox" data-left-out; (desk.say("import-leave-out")) }
                    button.quiet type="button" { (desk.say("entry-clear")) }
                }
            }
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DraftPictureQuery {
    batch: String,
    #[serde(deserialize_with = "if_valid")]
    index: Option<usize>,
}

pub async fn picture(desk: Desk, InQuery(query): InQuery<DraftPictureQuery>) -> Result<Response> {
    let draft = desk.app.uploads.get(&query.batch)?.draft()?;
    picture_of(&draft, query.index)
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct FinishQuery {
    batch: String,
}

/// What the examiner decided about the draft.
#[derive(Deserialize)]
pub struct Decisions {
    /// Of the new form.
    name: String,
    pictures: Vec<PictureDecision>,
}

pub async fn finish(
    desk: Desk,
    InQuery(query): InQuery<FinishQuery>,
    Json(decisions): Json<Decisions>,
) -> Result<Json<Done>> {
    let upload = desk.app.uploads.get(&query.batch)?;
    let form = upload.finish(desk.study(), &decisions.name, &decisions.pictures)?;
    desk.app.uploads.remove(&query.batch);
    Ok(Done::go(link("form", &[("name", &form.name())])))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examiner::fields::read;

    #[test]
    fn a_file_is_a_picture_unless_it_is_said_to_hold_regions() {
        let kind = |sent| read::<FileQuery>(sent).unwrap().kind;
        assert_eq!(kind("kind=regions"), UploadKind::Regions);
        assert_eq!(["kind=pictures", "kind=other", ""].map(kind), [UploadKind::Pictures; 3]);
    }
}
