//! The study's answers as a trial table.

use super::{Db, Participant, Result, Session, State, Stimulus};
use pareido_core::table::{SESSION_STATUS, Trial, TrialTable};
use std::collections::HashMap;
use std::collections::hash_map::Entry;

impl Db<'_> {
    /// Every answer that stands, without practice or rehearsals, with sessions from first to latest.
    pub fn trial_table(&self) -> Result<TrialTable> {
        self.trial_table_of(&self.participants()?, &self.sessions()?)
    }

    /// The same for some sessions. One that is of none of `participants` has an empty `participant`.
    pub fn trial_table_of(&self, participants: &[Participant], sessions: &[Session]) -> Result<TrialTable> {
        let population = self.population()?.unwrap_or_default();
        let mut table =
            TrialTable { simulated: population.simulated, emulated: population.emulated, ..Default::default() };
        let participants: HashMap<_, _> = participants.iter().map(|person| (Some(person.key), person)).collect();
        let (mut stimuli, nobody) = (HashMap::<i64, Stimulus>::new(), Participant::default());
        for session in sessions {
            let person = participants.get(&session.participant).copied().unwrap_or(&nobody);
            let status = match session.state {
                State::Finished => session.plan.shortening.as_ref().map(|_| "shortened"),
                unfinished => Some(unfinished.name()),
            };
            for answer in self.answers(session.key)? {
                let stimulus = match stimuli.entry(answer.stimulus) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(place) => place.insert(self.stimulus(answer.stimulus)?),
                };
                if stimulus.practice {
                    continue;
                }
                let trial = Trial {
                    participant: &person.id,
                    group: &person.group,
                    form: &session.form,
                    session: &session.label,
                    replicate: &session.replicate,
                    item: &stimulus.id,
                    pattern_of: &stimulus.pattern_of,
                    trial: answer.trial,
                    truth: stimulus.truth,
                    response: answer.response,
                    count: answer.count,
                    located: answer.located,
                    rating: answer.rating,
                    rt_ms: answer.rt_ms,
                };
                let conditions = stimulus.conditions.iter().map(|(name, value)| (&**name, &**value));
                let conditions = conditions.filter(|(name, _)| status.is_none() || *name != SESSION_STATUS);
                let row = table.push(trial, conditions.chain(status.map(|status| (SESSION_STATUS, status))));
                table.marks.extend(answer.marks.into_iter().map(|mark| (row, mark)));
            }
        }
        Ok(table)
    }
}
