//! Choosing a form and starting a session.

use crate::people::find_participant;
use crate::{Error, Result, Study};
use indexmap::IndexMap;
use jiff::Timestamp;
use pareido_core::language::Language;
use pareido_core::manifest::form_kind;
use pareido_core::protocol::{Order, Protocol};
use pareido_core::seed::Seed;
use pareido_stimuli::form::Form;
use pareido_study::store::{Plan, Population, Session, Shortening, Source, Stimulus};

/// 128 bits from the generator that the operating system seeds, for a link that nobody can guess.
pub fn new_secret() -> String {
    format!("{:032x}", rand::random::<u128>())
}

#[derive(Clone, Debug, Default)]
pub struct NewSession {
    /// `None` for a rehearsal.
    pub participant: Option<i64>,
    pub form: String,
    /// Gives a model's short or adaptive test instead of `form`.
    pub shortening: Option<Shortening>,
    pub protocol: String,
    pub language: Language,
    pub source: Source,
    pub assisted: bool,
    pub details: IndexMap<String, String>,
}

impl Study {
    pub fn start_session(&self, new: NewSession) -> Result<Session> {
        let NewSession { participant, shortening, language, source, assisted, details, .. } = new;
        let protocol = self.settings.protocols.get(&new.protocol);
        let mut protocol = protocol.ok_or_else(|| Error::Missing(format!("protocol {:?}", new.protocol)))?.clone();
        let form = match &shortening {
            Some(shortening) if shortening.adaptive && source == Source::Paper => {
                return Err(Error::declined("adaptive-on-paper", ""));
            }
            Some(shortening) if participant.is_some() && self.model(&shortening.model)?.simulated => {
                return Err(Error::declined("simulated-model", &shortening.model));
            }
            Some(shortening) => self.short_form(&shortening.model)?,
            None => self.form(&new.form)?,
        };
        form.verify().map_err(|_| Error::declined("picture-changed", form.folder.display()))?;
        if source == Source::Paper {
            // A booklet has one order, begins with the practice and takes no ratings.
            protocol = Protocol { practice: true, ..Protocol::default() };
        } else if shortening.is_some() {
            protocol.order = Order::Fixed;
        }
        let seed = Seed(rand::random::<u32>().into());
        let items = protocol.arrange(&form.manifest.items, seed);
        let practice = items.iter().filter(|item| item.practice).count() as u32;
        self.store.write(|db| {
            let mut label = String::new();
            if let Some(key) = participant {
                if db.admit(Population::default()).is_err() {
                    return Err(Error::declined("not-real", ""));
                }
                label = db.next_label(find_participant(db, key)?.key)?;
            }
            let stimuli = items.iter().map(|&item| db.stimulus_key(&Stimulus::from(item))).collect::<Result<_, _>>()?;
            let protocol_name = new.protocol;
            let plan =
                Plan { protocol_name, protocol, language, seed: seed.0, stimuli, practice, shortening, assisted };
            let (token, started) = ((source == Source::Screen).then(new_secret), Timestamp::now());
            let session = Session {
                participant,
                label,
                form: form.name(),
                source,
                token,
                plan,
                details,
                started,
                ..Session::default()
            };
            Ok(Session { key: db.add_session(&session)?, ..session })
        })
    }
}

impl NewSession {
    /// The form to give after `earlier` visits: one made like the last, which the participant has not seen or saw
    /// longest ago. At a first visit it is the first that is meant for people.
    pub fn suggested_form<'a>(forms: &'a [Form], earlier: &[Session]) -> Option<&'a Form> {
        let last = earlier.iter().rev().find_map(|visit| forms.iter().find(|form| form.name() == visit.form));
        forms.iter().min_by_key(|form| {
            let (made, name) = (&form.manifest, form.name());
            let unlike = last.is_some_and(|Form { manifest: last, .. }| {
                (&last.kind, &last.settings, last.items.len()) != (&made.kind, &made.settings, made.items.len())
            });
            (unlike, earlier.iter().rposition(|visit| visit.form == name), made.kind == form_kind::EMULATION)
        })
    }
}
