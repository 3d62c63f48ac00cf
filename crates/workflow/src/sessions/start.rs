//! Starting a session.

use crate::people::{check_takes_real_people, find_participant};
use crate::{Declined, Error, Result, Study, details};
use indexmap::IndexMap;
use jiff::ZonedDateTime;
use pareido_core::language::Language;
use pareido_core::protocol::{Order, Protocol};
use pareido_core::seed::Seed;
use pareido_core::visit;
use pareido_stimuli::form::Form;
use pareido_study::store::{Db, Session, SessionPlan, SessionSource, SessionState, Shortening, Stimulus};

/// 128 bits from the generator that the operating system seeds, for a link that nobody can guess.
pub fn new_secret() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// What the examiner chooses before a test.
#[derive(Clone, Debug, Default)]
pub struct NewSession {
    /// `None` for a rehearsal.
    pub participant: Option<i64>,
    pub form: String,
    /// Gives a model's short or adaptive test instead of `form`.
    pub shortening: Option<Shortening>,
    /// Its name in `study.toml`.
    pub protocol: String,
    pub language: Language,
    pub source: SessionSource,
    /// The participant speaks or points, and the examiner enters every answer.
    pub assisted: bool,
    pub details: IndexMap<String, String>,
}

impl Study {
    /// If the same test was started today and has no answer yet, that session is taken up instead.
    pub fn start_session(&self, mut new: NewSession) -> Result<Session> {
        for (name, typed) in &mut new.details {
            *typed = details::checked(name, typed)?;
        }
        let protocol = self.protocol_for(&new)?;
        let form = self.form_for(&new)?;
        form.verify().map_err(|_| Declined::PictureChanged { path: self.form_folder(&form.name()) })?;

        let seed = Seed(rand::random::<u32>().into());
        let items = protocol.arrange(&form.manifest.items, seed);
        let mut plan = SessionPlan {
            protocol_name: new.protocol.clone(),
            protocol,
            language: new.language,
            seed: seed.0,
            stimuli: Vec::new(),
            practice: items.iter().filter(|item| item.practice).count() as u32,
            shortening: new.shortening.clone(),
            assisted: new.assisted,
        };

        self.store.write(|db| {
            if let Some(key) = new.participant {
                check_takes_real_people(db)?;
                find_participant(db, key)?;
            }
            for item in items {
                plan.stimuli.push(db.stimulus_key(&Stimulus::from(item))?);
            }
            let session = session_starting_now(new, &form, plan);
            match not_yet_begun(db, &session)? {
                Some(earlier) => take_up(db, earlier, session),
                None => Ok(Session { key: db.add_session(&session)?, ..session }),
            }
        })
    }

    fn protocol_for(&self, new: &NewSession) -> Result<Protocol> {
        let chosen = self.settings.protocols.get(&new.protocol);
        let chosen = chosen.ok_or_else(|| Error::Missing(format!("protocol {:?}", new.protocol)))?;
        if new.source == SessionSource::Paper {
            return Ok(Protocol::on_paper());
        }
        let mut protocol = chosen.clone();
        if new.shortening.is_some() {
            // The model has put its items in order.
            protocol.order = Order::Fixed;
        }
        Ok(protocol)
    }

    fn form_for(&self, new: &NewSession) -> Result<Form> {
        let Some(shortening) = &new.shortening else { return self.form(&new.form) };
        if shortening.adaptive && new.source == SessionSource::Paper {
            return Err(Declined::AdaptiveOnPaper.into());
        }
        if new.participant.is_some() && self.model(&shortening.model)?.simulated {
            return Err(Declined::SimulatedModel { model: shortening.model.clone() }.into());
        }
        self.short_form(&shortening.model)
    }
}

/// It has no key until it is stored.
fn session_starting_now(new: NewSession, form: &Form, plan: SessionPlan) -> Session {
    let now = ZonedDateTime::now();
    Session {
        id: visit::id_from(new_secret().as_bytes()),
        participant: new.participant,
        form: form.name(),
        source: new.source,
        token: (new.source == SessionSource::Screen).then(new_secret),
        protocol: new.protocol,
        viewing: plan.protocol.viewing(),
        plan,
        details: new.details,
        date: Some(now.date()),
        started: now.timestamp(),
        ..Session::default()
    }
}

/// The same test of the same person, started today and still without an answer, as after the browser's Back button.
fn not_yet_begun(db: &Db, new: &Session) -> Result<Option<Session>> {
    let Some(participant) = new.participant else { return Ok(None) };
    for earlier in db.sessions_of(participant)? {
        let is_open = earlier.state == SessionState::Open && !earlier.is_voided() && earlier.instance.is_none();
        if is_open && is_same_test(&earlier, new) && db.answers(earlier.key)?.is_empty() {
            return Ok(Some(earlier));
        }
    }
    Ok(None)
}

/// Whether they differ only in the order that was drawn for their pictures.
fn is_same_test(one: &Session, other: &Session) -> bool {
    let without_order = |plan: &SessionPlan| SessionPlan { seed: 0, stimuli: Vec::new(), ..plan.clone() };
    one.form == other.form
        && one.source == other.source
        && one.date == other.date
        && without_order(&one.plan) == without_order(&other.plan)
}

/// Goes on with `earlier`, which gains the details that were typed this time.
fn take_up(db: &Db, mut earlier: Session, new: Session) -> Result<Session> {
    for (name, value) in new.details {
        if !value.is_empty() {
            earlier.details.insert(name, value);
        }
    }
    db.update_session(&earlier)?;
    Ok(earlier)
}
