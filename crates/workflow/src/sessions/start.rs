//! Choosing a form and starting a session.

use crate::people::find_participant;
use crate::{Error, Result, Study, details};
use indexmap::IndexMap;
use jiff::ZonedDateTime;
use pareido_core::language::Language;
use pareido_core::manifest::form_kind;
use pareido_core::protocol::{Order, Protocol};
use pareido_core::seed::Seed;
use pareido_core::visit::{self, Status};
use pareido_stimuli::form::Form;
use pareido_study::store::{Db, Plan, Population, Session, Shortening, Source, State, Stimulus, VisitRecord};
use std::collections::BTreeMap;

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
        let NewSession { participant, shortening, language, source, assisted, mut details, .. } = new;
        for (name, typed) in &mut details {
            *typed = details::checked(name, typed)?;
        }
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
            protocol = Protocol::on_paper();
        } else if shortening.is_some() {
            protocol.order = Order::Fixed;
        }
        let seed = Seed(rand::random::<u32>().into());
        let items = protocol.arrange(&form.manifest.items, seed);
        let practice = items.iter().filter(|item| item.practice).count() as u32;
        self.store.write(|db| {
            if let Some(key) = participant {
                db.admit(Population::default()).map_err(|_| Error::declined("not-real", ""))?;
                find_participant(db, key)?;
            }
            let stimuli = items.iter().map(|&item| db.stimulus_key(&Stimulus::from(item))).collect::<Result<_, _>>()?;
            let now = ZonedDateTime::now();
            let protocol_name = new.protocol;
            let session = Session {
                id: visit::id_from(new_secret().as_bytes()),
                participant,
                form: form.name(),
                source,
                token: (source == Source::Screen).then(new_secret),
                protocol: protocol_name.clone(),
                viewing: protocol.viewing(),
                plan: Plan { protocol_name, protocol, language, seed: seed.0, stimuli, practice, shortening, assisted },
                details,
                date: Some(now.date()),
                started: now.timestamp(),
                ..Session::default()
            };
            match not_yet_begun(db, &session)? {
                Some(earlier) => take_up(db, earlier, session),
                None => Ok(Session { key: db.add_session(&session)?, ..session }),
            }
        })
    }
}

/// The same test of the same person, started today and still without an answer, as after the browser's Back button.
fn not_yet_begun(db: &Db, new: &Session) -> Result<Option<Session>> {
    let Some(participant) = new.participant else { return Ok(None) };
    let test = |session: &Session| {
        let plan = Plan { seed: 0, stimuli: Vec::new(), ..session.plan.clone() };
        (session.form.clone(), session.source, session.date, plan)
    };
    for earlier in db.sessions_of(participant)? {
        let is_open = earlier.state == State::Open && !earlier.is_voided() && earlier.instance.is_none();
        if is_open && test(&earlier) == test(new) && db.answers(earlier.key)?.is_empty() {
            return Ok(Some(earlier));
        }
    }
    Ok(None)
}

fn take_up(db: &Db, mut earlier: Session, new: Session) -> Result<Session> {
    earlier.details.extend(new.details.into_iter().filter(|(_, value)| !value.is_empty()));
    db.update_session(&earlier)?;
    Ok(earlier)
}

impl NewSession {
    /// The form to give after `earlier` visits: one made like the last, which the participant has not finished or
    /// finished longest ago. At a first visit it is the first of those that could be a test, preferring one that the
    /// study has used; `uses` has each form's visits.
    pub fn suggested_form<'a>(
        forms: &'a [Form],
        earlier: &[VisitRecord],
        uses: &BTreeMap<String, u32>,
    ) -> Option<&'a Form> {
        let form_of = |visit: &VisitRecord| forms.iter().find(|form| form.name() == visit.session.form);
        let last_visit = earlier.iter().rfind(|visit| visit.counts());
        if let Some(unfinished) = last_visit.filter(|visit| visit.status == Status::Incomplete).and_then(form_of) {
            return Some(unfinished);
        }
        let last = earlier.iter().rev().filter(|visit| visit.counts()).find_map(form_of);
        forms.iter().min_by_key(|form| {
            let made = &form.manifest;
            let is_unlike = last.is_some_and(|Form { manifest: last, .. }| {
                (&last.kind, &last.settings, last.items.len()) != (&made.kind, &made.settings, made.items.len())
            });
            let finished = |visit: &VisitRecord| visit.status <= Status::Shortened && visit.session.form == form.name();
            let has_both_truths = (1..made.scored_items().count()).contains(&made.signal_count());
            let is_no_test = made.kind == form_kind::EMULATION || !has_both_truths;
            (is_unlike, is_no_test, earlier.iter().rposition(finished), !uses.contains_key(&form.name()))
        })
    }
}
