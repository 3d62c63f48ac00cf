//! Everything that a participant or an examiner reads, in each language.
//!
//! Messages are in Fluent files, `locales/LANGUAGE/AREA.ftl`. To add an area, write its file in each language and name
//! it in `AREAS`. Ids are shared by all areas, so begin each with its area's name.

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};
use pareido_core::language::Language;
use std::sync::LazyLock;

pub use fluent_bundle::FluentValue as Value;

/// The text of an area's Fluent file in each language.
macro_rules! area {
    ($name:literal) => {
        [include_str!(concat!("../locales/en/", $name, ".ftl")), include_str!(concat!("../locales/ja/", $name, ".ftl"))]
    };
}

/// Each area's source, in the order of `Language::ALL`.
#[rustfmt::skip]
const AREAS: &[[&str; 2]] = &[
    area!("booklet"),
    area!("common"),
    area!("examiner"),
    area!("runner"),
    area!("map"),
    area!("visit"),
];

static BUNDLES: LazyLock<[FluentBundle<FluentResource>; 2]> = LazyLock::new(|| Language::ALL.map(bundle));

fn bundle(language: Language) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(vec![language.code().parse().expect("a language code")]);
    // Direction marks serve right-to-left scripts only, and would show up in PDFs and copied sentences.
    bundle.set_use_isolating(false);
    for area in AREAS {
        let source = area[language as usize].to_owned();
        let resource = FluentResource::try_new(source).map_err(|(_, errors)| errors).expect("valid Fluent");
        bundle.add_resource(resource).expect("distinct ids");
    }
    bundle
}

/// The messages of one language: `Words(language).get("common-yes")`. They are plain text, to be escaped in a page.
#[derive(Clone, Copy, Debug)]
pub struct Words(pub Language);

impl Words {
    pub fn get(self, id: &str) -> String {
        self.with(id, &[])
    }

    /// `words.with("common-pictures", &[("count", 3.into())])`. An unknown id comes back as it is.
    pub fn with(self, id: &str, values: &[(&str, Value)]) -> String {
        self.find(id, values).unwrap_or_else(|| id.to_owned())
    }

    /// For an id that may have no message, such as one made from a user's own name for something.
    pub fn find(self, id: &str, values: &[(&str, Value)]) -> Option<String> {
        let Words(language) = self;
        let bundle = &BUNDLES[language as usize];
        let pattern = bundle.get_message(id)?.value()?;
        let arguments: FluentArgs = values.iter().cloned().collect();
        // Fluent shows a missing value by its name, so the message is still of use.
        let mut ignored_errors = Vec::new();
        Some(bundle.format_pattern(pattern, Some(&arguments), &mut ignored_errors).into_owned())
    }

    /// The ids that begin with `prefix`.
    pub fn ids(self, prefix: &str) -> impl Iterator<Item = &'static str> {
        let Words(language) = self;
        let lines = AREAS.iter().flat_map(move |area| area[language as usize].lines());
        lines.filter_map(id_defined_by).filter(move |id| id.starts_with(prefix))
    }
}

/// A message begins with a line such as `common-yes = Yes`. Comments, terms and continued lines begin otherwise.
fn id_defined_by(line: &str) -> Option<&str> {
    let (id, _) = line.split_once(" =")?;
    id.starts_with(|first: char| first.is_ascii_lowercase()).then_some(id)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn both_languages_have_the_same_messages() {
        let [english, japanese] = Language::ALL.map(|language| Words(language).ids("").collect::<BTreeSet<_>>());
        assert_eq!(english.symmetric_difference(&japanese).collect::<Vec<_>>(), Vec::<&&str>::new());
    }

    #[test]
    fn a_count_chooses_the_plural() {
        let pictures = |language, count: u32| Words(language).with("common-pictures", &[("count", count.into())]);
        assert_eq!([1, 2].map(|count| pictures(Language::English, count)), ["1 picture", "2 pictures"]);
        assert_eq!(pictures(Language::Japanese, 2), "2枚");
    }
}
