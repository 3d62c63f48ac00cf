//! `study.toml`: the language, the visit details and the protocols of a study.

use indexmap::IndexMap;
use pareido_core::language::Language;
use pareido_core::protocol::Protocol;
use serde::Deserialize;
use std::path::{Path, PathBuf};

/// The version of `study.toml` that this release writes.
pub const FORMAT: u32 = 1;
const MAX_FILE_MB: u64 = 1;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] pareido_files::Error),
    #[error("{path} needs correcting in a text editor: {cause}")]
    Invalid { path: PathBuf, cause: String },
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StudySettings {
    pub format: u32,
    #[serde(default)]
    pub language: Language,
    /// The names of what is recorded at each visit, such as `age`.
    #[serde(default)]
    pub visit_details: Vec<String>,
    /// In the order of their names.
    pub protocols: IndexMap<String, Protocol>,
}

/// It is read first, since a newer file may hold fields that this release would refuse.
#[derive(Deserialize)]
struct Version {
    format: u32,
}

impl StudySettings {
    /// The commented file that a new study starts with.
    pub fn template(language: Language) -> String {
        include_str!("study.toml").replace("LANGUAGE", language.code())
    }

    pub fn read(path: &Path) -> Result<StudySettings, Error> {
        StudySettings::parse(&pareido_files::read(path, MAX_FILE_MB)?, path)
    }

    fn parse(bytes: &[u8], path: &Path) -> Result<StudySettings, Error> {
        let invalid = |cause: String| Error::Invalid { path: path.into(), cause: cause.trim_end().into() };

        // This also drops a byte order mark.
        let (text, _, garbled) = encoding_rs::UTF_8.decode(bytes);
        if garbled {
            return Err(invalid("save it as UTF-8".into()));
        }

        let Version { format: found } = toml::from_str(&text).map_err(|error| invalid(error.to_string()))?;
        if found > FORMAT {
            return Err(pareido_files::Error::Newer { path: path.into(), found, known: FORMAT }.into());
        }

        let mut settings: StudySettings = toml::from_str(&text).map_err(|error| invalid(error.to_string()))?;
        settings.protocols.sort_keys();
        if settings.protocols.is_empty() {
            return Err(invalid("it has no protocol".into()));
        }
        for (name, protocol) in &settings.protocols {
            protocol.check().map_err(|rule| invalid(format!("in protocols.{name}, {rule}")))?;
        }
        Ok(settings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use rand::RngExt;

    fn parse(text: &str) -> Result<StudySettings, String> {
        StudySettings::parse(text.as_bytes(), Path::new("study.toml")).map_err(|error| error.to_string())
    }

    #[test]
    fn notepad_s_byte_order_mark_and_line_ends_change_nothing() {
        let text = StudySettings::template(Language::Japanese);
        let settings = parse(&text).unwrap();
        assert_eq!(settings.language, Language::Japanese);
        assert_eq!(settings.protocols["clinical"].time_limit_s, Some(30.0));
        assert_eq!(parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), Ok(settings));
    }

    #[test]
    fn a_slip_is_named() {
        let edited = |from, to| parse(&StudySettings::template(Language::English).replace(from, to)).unwrap_err();
        assert!(edited("time_limit_s", "time_limit").contains("unknown field `time_limit`"));
        assert!(edited("= 30\n", "= -1\n").contains("in protocols.clinical, time_limit_s must be"));
        assert!(edited("# size_deg", "size_deg").contains("needs viewing_distance_cm"));
        assert!(edited("format = 1", "format = 2\nnovelty = true").contains("newer Pareido"));
    }

    #[test]
    fn damaged_settings_are_read_or_refused_by_name() {
        let mut rng = Seed(1).rng();
        for _ in 0..500 {
            let mut bytes = StudySettings::template(Language::English).into_bytes();
            let at = rng.random_range(0..bytes.len());
            bytes[at] = rng.random();
            bytes.truncate(rng.random_range(at..4000));
            if let Err(error) = StudySettings::parse(&bytes, Path::new("study.toml")) {
                assert!(error.to_string().starts_with("study.toml"));
            }
        }
    }
}
