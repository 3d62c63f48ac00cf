//! Simulated people as an observer.

use super::person::{Chance, Impression, SimulatedPerson};
use super::search::Pyramid;
use crate::error::Error;
use crate::observer::{AnswerSheet, Observer, Sitting};
use crate::picture::Picture;

/// People who all take one form, at each of the same visits.
pub struct SimulatedPanel<'a> {
    pub people: &'a [SimulatedPerson],
    /// The visits' numbers, which name the sessions. A person answers a little differently at each.
    pub visits: Vec<usize>,
}

impl Observer for SimulatedPanel<'_> {
    /// One for each person.
    type Percept = Vec<Impression>;

    fn look(&self, picture: Picture) -> Vec<Impression> {
        let pyramid = Pyramid::of(&picture);
        self.people.iter().map(|person| person.impression(&pyramid)).collect()
    }

    fn answer(&mut self, percepts: &[Vec<Impression>], sheet: &mut AnswerSheet) -> Result<(), Error> {
        let protocol = sheet.protocol();
        for (index, person) in self.people.iter().enumerate() {
            let impressions: Vec<&Impression> = percepts.iter().map(|of_everyone| &of_everyone[index]).collect();
            let chance = Chance::of(&impressions);
            for &visit in &self.visits {
                let seed = person.seed.named("visit").at(visit);
                let mut rng = seed.rng();
                let mut answers = Vec::new();
                for picture in sheet.order(seed.named("order")) {
                    answers.push((picture, person.answer(impressions[picture], &chance, &protocol, &mut rng)));
                }
                let session = visit.to_string();
                let sitting =
                    Sitting { participant: &person.id, group: &person.group, session: &session, replicate: None };
                sheet.add(sitting, answers)?;
            }
        }
        Ok(())
    }
}
