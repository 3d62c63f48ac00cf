//! Making a form from the clinic's own pictures. `assets/examiner/import.js` sends the files and draws the regions.

use super::layout::{card, heading};
use super::{Desk, Done, Fields, link};
use crate::assets;
use crate::failure::Result;
use axum::Json;
use axum::body::Bytes;
use axum::extract::Query;
use axum::response::Response;
use indexmap::IndexMap;
use maud::{Markup, html};
use pareido_stimuli::picture::MAX_FILE_MB;
use pareido_workflow::Error;
use pareido_workflow::upload::{Outlined, Upload};
use serde::Deserialize;
use serde_json::json;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub const MAX_BYTES: usize = (MAX_FILE_MB as usize) << 20;

/// Past this many, the oldest upload goes. Its page can send the files again, and keeps what was drawn.
const MAX_UPLOADS: usize = 16;

/// The uploads under way, by the `batch` id that each one's page drew.
#[derive(Default)]
pub struct Uploads(Mutex<IndexMap<String, Arc<Upload>>>);

impl Uploads {
    fn all(&self) -> MutexGuard<'_, IndexMap<String, Arc<Upload>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, query: &Fields) -> Result<Arc<Upload>> {
        Ok(self.all().get(query.get("batch")).cloned().ok_or_else(|| Error::declined("upload-gone", ""))?)
    }

    fn add(&self, batch: &str, upload: Upload) {
        let mut all = self.all();
        all.insert(batch.into(), Arc::new(upload));
        if all.len() > MAX_UPLOADS {
            all.shift_remove_index(0);
        }
    }
}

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
                (desk.field("forms-name", html! { input name="name" required maxlength="40"; }))
                div.actions { (desk.submit("import-finish")) }
            }
            p.outcome role="status" {}
        }
    };
    let content = html! {
        (heading(Some(("forms", &desk.say("forms-title"))), desk.say("import-title"), html! {}))
        div.silent { (card(&desk.say("import-choose"), chooser)) }
        div #editor hidden { (card(&desk.say("import-draw"), editor)) }
        script type="module" src="/assets/examiner/import.js" {}
    };
    desk.page(&desk.say("import-title"), "forms", content)
}

/// One file, whose `kind` is `pictures` or `regions`.
pub async fn upload(desk: Desk, Query(query): Query<Fields>, bytes: Bytes) -> Result<Json<Done>> {
    let uploads = &desk.app.uploads;
    if uploads.get(&query).is_err() {
        uploads.add(query.get("batch"), Upload::new(desk.study())?);
    }
    uploads.get(&query)?.add(query.get("name"), query.get("kind") == "regions", &bytes)?;
    Ok(Done::stay())
}

/// The pictures as they will be in the form, to be drawn on. The upload that this one `replaces` goes.
pub async fn draft(desk: Desk, Query(query): Query<Fields>) -> Result<Markup> {
    let draft = desk.app.uploads.get(&query)?.make_draft()?;
    desk.app.uploads.all().shift_remove(query.get("replaces"));
    Ok(html! {
        @for (index, item) in draft.manifest.items.iter().enumerate() {
            @let name = item.conditions.get("source").unwrap_or(&item.id);
            figure data-item=(item.id) data-regions=(json!(item.regions)) {
                div.frame {
                    img src=(link("import/file", &[("batch", query.get("batch")), ("index", &index.to_string())]))
                        alt=(name);
                    svg role="application" aria-label=(desk.say("runner-overlay")) {}
                }
                figcaption.spread {
                    strong { (name) }
                    span.actions {
                        label.check { input type="checkbox" data-practice; (desk.say("import-practice")) }
                        label.check { input type="checkbox" data-left-out; (desk.say("import-leave-out")) }
                        button.quiet type="button" { (desk.say("entry-clear")) }
                    }
                }
            }
        }
    })
}

pub async fn picture(desk: Desk, Query(query): Query<Fields>) -> Result<Response> {
    super::forms::picture_of(&desk.app.uploads.get(&query)?.draft()?, &query).map(assets::png)
}

#[derive(Deserialize)]
pub struct Decided {
    name: String,
    pictures: Vec<Outlined>,
}

pub async fn finish(desk: Desk, Query(query): Query<Fields>, Json(decided): Json<Decided>) -> Result<Json<Done>> {
    let form = desk.app.uploads.get(&query)?.finish(desk.study(), &decided.name, &decided.pictures)?;
    desk.app.uploads.all().shift_remove(query.get("batch"));
    Ok(Done::go(link("form", &[("name", &form.name())])))
}
