//! What every examiner's page starts from: the study, and the language that the examiner has chosen.

use crate::app::App;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use pareido_core::language::Language;
use pareido_report::i18n::{Value, Words};
use pareido_workflow::Study;
use std::convert::Infallible;
use std::sync::Arc;

/// `assets/examiner/main.js` sets the cookie.
const LANGUAGE_COOKIE: &str = "pareido-language=";

/// A handler gets one by naming it as an argument.
pub struct Desk {
    pub app: Arc<App>,
    pub words: Words,
}

impl FromRequestParts<Arc<App>> for Desk {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Desk, Infallible> {
        let language = chosen_language(&parts.headers).unwrap_or(app.study.settings.language);
        Ok(Desk { app: app.clone(), words: Words(language) })
    }
}

fn chosen_language(headers: &HeaderMap) -> Option<Language> {
    let cookies = headers.get(header::COOKIE)?.to_str().ok()?;
    cookies.split(';').find_map(|cookie| cookie.trim().strip_prefix(LANGUAGE_COOKIE)?.parse().ok())
}

impl Desk {
    pub fn study(&self) -> &Study {
        &self.app.study
    }

    pub fn language(&self) -> Language {
        self.words.0
    }

    /// The message with this id, in the examiner's language.
    pub fn say(&self, id: &str) -> String {
        self.words.get(id)
    }

    /// As [`Desk::say`], for a message that has blanks to fill.
    pub fn say_with<const N: usize>(&self, id: &str, values: [(&str, Value); N]) -> String {
        self.words.with(id, &values)
    }

    /// The message `AREA-NAME`, or the name itself where it is the user's own and has none.
    pub fn say_name(&self, area: &str, name: &str) -> String {
        self.words.find(&format!("{area}-{name}"), &[]).unwrap_or_else(|| name.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    /// Without its tests, since this one names the calls that it looks for.
    fn source_of_the_pages() -> String {
        let mut source = String::new();
        for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/examiner")).unwrap() {
            let text = fs::read_to_string(file.unwrap().path()).unwrap();
            source += text.split("mod tests {").next().unwrap();
        }
        source
    }

    /// The string literal that `arguments` begins with, if it does.
    fn first_literal(arguments: &str) -> Option<&str> {
        arguments.trim_start().strip_prefix('"')?.split('"').next()
    }

    #[test]
    fn every_message_that_a_page_names_exists() {
        let source = source_of_the_pages();
        let mut ids = Vec::new();
        for call in [".say(", ".say_with(", ".field(", ".submit("] {
            ids.extend(source.split(call).skip(1).filter_map(first_literal));
        }
        assert!(ids.len() > 100);
        for id in ids {
            assert!(Words(Language::English).find(id, &[]).is_some(), "{id}");
        }
    }
}
