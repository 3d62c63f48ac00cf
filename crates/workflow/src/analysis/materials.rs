//! What a study adds to the report of its answers: its pictures, and sentences on its forms and protocols.

use super::marks;
use crate::{Result, Study};
use pareido_analysis::summary::Summary;
use pareido_core::table::TrialTable;
use pareido_core::visit::column;
use pareido_report::analysis::Materials;
use pareido_stimuli::form::Form;
use pareido_study::store::SessionSource;
use serde_json::Value as Json;
use std::collections::{BTreeMap, HashSet};

/// For the report of a summary of `table`. Without a study, they are just the notes.
pub fn materials(table: &TrialTable, summary: &Summary, study: Option<&Study>, notes: &[String]) -> Result<Materials> {
    let mut materials = Materials { notes: notes.into(), ..Materials::default() };
    let Some(study) = study else { return Ok(materials) };

    let analysed = table.select(summary.rows.iter().map(|&row| row as usize));
    let mut forms = BTreeMap::new();
    for name in analysed.form.levels() {
        // Imported answers may be to a form that the study does not hold.
        if let Ok(form) = study.form(name) {
            forms.insert(name, form);
        }
    }
    materials.methods = forms.iter().map(|(name, form)| describe_form(name, form)).collect();
    materials.methods.append(&mut describe_protocols(study, &analysed)?);
    marks::add_pictures(&analysed, &forms, &mut materials);
    Ok(materials)
}

fn describe_form(name: &str, form: &Form) -> String {
    let manifest = &form.manifest;
    let signals = manifest.signal_count();
    let settings = serde_json::json!({
        "kind": manifest.kind, "version": manifest.product_version, "seed": manifest.seed, "settings": manifest.settings
    });
    format!(
        "Form {name} had {} pictures, {signals} with a face ({}).",
        manifest.scored_items().count(),
        listed(&settings)
    )
}

/// One sentence for each way in which the table's visits were given on a screen.
fn describe_protocols(study: &Study, table: &TrialTable) -> Result<Vec<String>> {
    let analysed: HashSet<&str> = table.labels(column::ID).into_iter().flat_map(|ids| ids.levels()).collect();
    let mut counts = BTreeMap::<String, usize>::new();
    for session in study.store.read(|db| db.sessions())? {
        if session.source == SessionSource::Screen && analysed.contains(session.id.as_str()) {
            let protocol = serde_json::to_value(&session.plan.protocol).unwrap_or_default();
            *counts.entry(format!("{} ({})", session.plan.protocol_name, listed(&protocol))).or_default() += 1;
        }
    }
    Ok(counts.iter().map(|(protocol, count)| format!("Sessions under the protocol {protocol}: {count}.")).collect())
}

/// Settings as `name value; name value`, however they are nested. Those that are not set are left out.
fn listed(settings: &Json) -> String {
    match settings {
        Json::Object(fields) => {
            let mut entries = Vec::new();
            for (name, value) in fields {
                let text = listed(value);
                if !text.is_empty() {
                    entries.push(if value.is_object() { format!("{name} [{text}]") } else { format!("{name} {text}") });
                }
            }
            entries.join("; ")
        }
        Json::Array(values) => values.iter().map(listed).collect::<Vec<_>>().join(", "),
        Json::String(text) => text.clone(),
        Json::Null => String::new(),
        other => other.to_string(),
    }
}
