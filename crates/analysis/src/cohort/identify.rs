//! Using a model: where a person stands among its references, and which item the adaptive test asks next.

use super::data::{Answer, Answers, Person};
use super::embedding::{centre, distance, nearness};
use super::error::Error;
use super::model::{Model, Scorer};
use super::shrunk::Grading;
use crate::alike::some_of;
use pareido_core::table::TrialTable;
use rayon::prelude::*;
use serde::Serialize;

const NEIGHBOURS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Resembles {
    Positive,
    Others,
    /// The answers are about as likely in either group.
    Both,
    /// The answers are unlike those of every reference, so the probability is an extrapolation.
    Nobody,
    NoAnswers,
}

/// Answers that are less than this many times as likely in one group as in the other resemble both.
const CLEAR_RATIO: f64 = 1.5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Identification {
    pub participant: String,
    /// Of the positive group, at the model's prior.
    pub probability: f64,
    /// The items asked, with or without an answer.
    pub items_used: usize,
    pub items_answered: usize,
    pub resembles: Resembles,
    /// Different people, the nearest first, and never the person themselves.
    pub nearest: Vec<Neighbour>,
    pub place: [f64; 2],
    #[serde(skip_serializing_if = "String::is_empty")]
    pub session: String,
    /// The model was fitted on this person too, so the result flatters it.
    pub is_reference: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Neighbour {
    pub participant: String,
    pub group: String,
    pub distance: f64,
}

impl Model {
    /// The adaptive test: the item to ask after these answers to the model's first items, or `None` to stop.
    ///
    /// It keeps no state, so undoing an answer is dropping it. A model of the paper's method asks all its items.
    pub fn next_item(&self, answers: &[Option<Answer>]) -> Option<&str> {
        let errors = |grading: Grading| {
            let graded = answers.iter().zip(&self.truths);
            graded.map(|(answer, &truth)| answer.map_or(f32::NAN, |answer| grading.error(answer, truth))).collect()
        };
        self.stop(errors).is_none().then(|| self.items.get(answers.len()).map(String::as_str))?
    }

    fn stop(&self, errors: impl Fn(Grading) -> Vec<f32>) -> Option<usize> {
        let Scorer::Shrunk(test) = &self.method else { return None };
        test.stop(errors(test.grading), self.calibration.boundary())
    }

    /// Places each person by their latest session. `adaptive` replays the adaptive test on the recorded answers.
    pub fn identify(&self, table: &TrialTable, adaptive: bool) -> Result<Vec<Identification>, Error> {
        self.check_kind(table)?;
        if adaptive && !self.is_adaptive() {
            return Err(Error::NotAdaptive);
        }
        let answers = Answers::latest(table, &self.items)?;
        let mut absent = answers.items.iter().zip(0..).filter(|(item, _)| item.asked == 0).peekable();
        let stops: Vec<usize> = answers
            .people
            .par_iter()
            .map(|person| {
                adaptive
                    .then(|| self.stop(|grading| self.errors(&answers, person, grading)))
                    .flatten()
                    .unwrap_or(self.items.len())
            })
            .collect();
        // Adaptive sessions leave out the last items, but none that some person's test goes on to ask.
        if absent.peek().is_some_and(|&(_, first)| stops.iter().max().is_none_or(|&longest| first < longest)) {
            let (count, examples) = (absent.clone().count(), some_of(absent.map(|(item, _)| item.id.as_str())));
            return Err(Error::MissingItems { count, of: self.items.len(), examples });
        }
        if let Some((item, _)) =
            answers.items.iter().zip(&self.truths).find(|(item, truth)| item.truth.is_some_and(|t| t != **truth))
        {
            return Err(Error::OtherTruth(item.id.clone()));
        }
        Ok(answers.people.par_iter().zip(stops).map(|(person, stop)| self.place(&answers, person, stop)).collect())
    }

    /// One session's result, from its answers to the model's first items: all of them, or those of an adaptive test.
    pub fn identify_one(&self, participant: &str, answers: &[Option<Answer>]) -> Identification {
        let (asked, answers) =
            (answers.len().min(self.items.len()), Answers::single(participant, &self.items, answers));
        self.place(&answers, &answers.people[0], asked)
    }

    fn check_kind(&self, table: &TrialTable) -> Result<(), Error> {
        let people = |simulated| if simulated { "simulated" } else { "real" };
        let answers = |emulated| if emulated { "emulated answers" } else { "people's own answers" };
        match table {
            _ if table.is_empty() => Err(Error::Empty),
            _ if table.simulated != self.simulated => {
                Err(Error::Simulated { model: people(self.simulated), data: people(table.simulated) })
            }
            _ if table.emulated != self.emulated => {
                Err(Error::Emulated { model: answers(self.emulated), data: answers(table.emulated) })
            }
            _ if table.item.is_blank() => Err(Error::NoColumn("item")),
            _ => Ok(()),
        }
    }

    fn errors(&self, answers: &Answers, person: &Person, grading: Grading) -> Vec<f32> {
        answers.profile(person, |item, answer| grading.error(answer, self.truths[item]))
    }

    fn place(&self, answers: &Answers, person: &Person, asked: usize) -> Identification {
        let errors = &self.errors(answers, person, Grading::Plain)[..asked];
        let (evidence, place) = match &self.method {
            Scorer::Shrunk(test) => {
                let evidence = test.evidence(self.errors(answers, person, test.grading).into_iter().take(asked));
                (evidence, self.norms.on_map([evidence, self.norms.readiness(errors, &self.truths)]))
            }
            Scorer::Paper(embedding) => {
                let place = centre(answers.sheets(person).map(|sheet| embedding.place(sheet.iter().copied())));
                let references = self.references.iter().map(|other| (other.place, other.group == self.positive));
                (nearness(place, references), place)
            }
        };
        let items_answered =
            (0..asked).filter(|&item| answers.sheets(person).any(|sheet| sheet[item].is_some())).count();
        let nearest = if items_answered == 0 { Vec::new() } else { self.nearest(&person.id, place) };
        let even_odds = self.calibration.probability(evidence, 0.5);
        let resembles = match (nearest.first(), even_odds / (1.0 - even_odds)) {
            (None, _) => Resembles::NoAnswers,
            (Some(first), _) if first.distance > self.norms.reach || self.norms.is_surprising(errors) => {
                Resembles::Nobody
            }
            (_, ratio) if ratio >= CLEAR_RATIO => Resembles::Positive,
            (_, ratio) if ratio <= 1.0 / CLEAR_RATIO => Resembles::Others,
            _ => Resembles::Both,
        };
        Identification {
            participant: person.id.clone(),
            probability: if items_answered == 0 {
                self.prior
            } else {
                self.calibration.probability(evidence, self.prior)
            },
            items_used: asked,
            items_answered,
            resembles,
            nearest,
            place,
            session: person.session.clone(),
            is_reference: self.participants().any(|id| id == person.id),
        }
    }

    fn nearest(&self, participant: &str, place: [f64; 2]) -> Vec<Neighbour> {
        let mut nearest = Vec::with_capacity(NEIGHBOURS + 1);
        for reference in &self.references {
            let distance = distance(place, reference.place);
            if nearest.get(NEIGHBOURS - 1).is_none_or(|&(last, _)| distance < last)
                && (reference.participant != participant || participant.is_empty())
            {
                nearest.insert(nearest.partition_point(|&(nearer, _)| nearer <= distance), (distance, reference));
                nearest.truncate(NEIGHBOURS);
            }
        }
        let neighbours = nearest.into_iter();
        neighbours
            .map(|(distance, other)| Neighbour {
                participant: other.participant.clone(),
                group: other.group.clone(),
                distance,
            })
            .collect()
    }
}
