//! Using a model: where a person stands among its references, and which item the adaptive test asks next.

use super::data::{AnswerMatrix, Grading, ItemAnswer, Respondent};
use super::error::Error;
use super::groups::Labelled;
use super::model::{Model, Reference, Scorer};
use super::places::{centroid, distance, distance_evidence};
use crate::comparable::some_of;
use pareido_core::table::TrialTable;
use rayon::prelude::*;
use serde::Serialize;

const NEIGHBOURS: usize = 5;
/// Answers that are less than this many times as likely in one group as in the other resemble both.
const CLEAR_RATIO: f64 = 1.5;

/// Whom a person's answers resemble.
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

/// What a model says of one person.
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
    /// On the model's map.
    pub place: [f64; 2],
    #[serde(skip_serializing_if = "String::is_empty")]
    pub session: String,
    /// The model was fitted on this person too, so the result flatters it.
    pub is_reference: bool,
}

/// A reference who lies near a person on the map.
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
    pub fn next_item(&self, answers: &[Option<ItemAnswer>]) -> Option<&str> {
        if let Scorer::Shrunk(test) = &self.method {
            let with_truths = answers.iter().zip(&self.truths);
            let errors =
                with_truths.map(|(answer, &truth)| answer.map_or(f32::NAN, |answer| test.grading.error(answer, truth)));
            if test.stops_after(errors, self.calibration.boundary()).is_some() {
                return None;
            }
        }
        self.items.get(answers.len()).map(String::as_str)
    }

    /// Places each person by their latest session. `adaptive` replays the adaptive test on the recorded answers.
    pub fn identify(&self, table: &TrialTable, adaptive: bool) -> Result<Vec<Identification>, Error> {
        self.check_table(table)?;
        if adaptive && !self.is_adaptive() {
            return Err(Error::NotAdaptive);
        }
        let answers = AnswerMatrix::latest(table, &self.items)?;
        let lengths: Vec<usize> = if adaptive {
            answers.people.par_iter().map(|person| self.adaptive_length(&answers, person)).collect()
        } else {
            vec![self.items.len(); answers.people.len()]
        };
        let longest = lengths.iter().copied().max().unwrap_or(self.items.len());
        self.check_items_were_asked(&answers, longest)?;
        self.check_truths(&answers)?;

        let people = answers.people.par_iter().zip(lengths);
        Ok(people.map(|(person, asked)| self.identify_person(&answers, person, asked)).collect())
    }

    /// One session's result, from its answers to the model's first items: all of them, or those of an adaptive test.
    pub fn identify_one(&self, participant: &str, answers: &[Option<ItemAnswer>]) -> Identification {
        let asked = answers.len().min(self.items.len());
        let matrix = AnswerMatrix::single(participant, &self.items, answers);
        self.identify_person(&matrix, &matrix.people[0], asked)
    }

    /// Refuses a table with nothing to place, or of another kind than the model was fitted on.
    fn check_table(&self, table: &TrialTable) -> Result<(), Error> {
        if table.is_empty() {
            return Err(Error::Empty);
        }
        if table.simulated != self.simulated {
            let kind = |simulated| if simulated { "simulated" } else { "real" };
            return Err(Error::Simulated { model: kind(self.simulated), data: kind(table.simulated) });
        }
        if table.emulated != self.emulated {
            let kind = |emulated| if emulated { "emulated answers" } else { "people's own answers" };
            return Err(Error::Emulated { model: kind(self.emulated), data: kind(table.emulated) });
        }
        if table.item.is_blank() {
            return Err(Error::NoColumn("item"));
        }
        Ok(())
    }

    /// Adaptive sessions leave out the last items, but none of the first `needed`, which someone's test goes on to ask.
    fn check_items_were_asked(&self, answers: &AnswerMatrix, needed: usize) -> Result<(), Error> {
        if answers.items.iter().take(needed).all(|item| item.people_asked > 0) {
            return Ok(());
        }
        let absent: Vec<&str> =
            answers.items.iter().filter(|item| item.people_asked == 0).map(|item| item.id.as_str()).collect();
        Err(Error::MissingItems { count: absent.len(), of: self.items.len(), examples: some_of(absent) })
    }

    /// The data need not give the items' truths, but may not contradict the model's.
    fn check_truths(&self, answers: &AnswerMatrix) -> Result<(), Error> {
        for (item, &in_model) in answers.items.iter().zip(&self.truths) {
            if item.truth.is_some_and(|in_data| in_data != in_model) {
                return Err(Error::OtherTruth(item.id.clone()));
            }
        }
        Ok(())
    }

    /// How many items the adaptive test would have asked a person.
    fn adaptive_length(&self, answers: &AnswerMatrix, person: &Respondent) -> usize {
        let Scorer::Shrunk(test) = &self.method else { return self.items.len() };
        let errors = test.grading.errors_of(answers, person, &self.truths);
        test.stops_after(errors, self.calibration.boundary()).unwrap_or(self.items.len())
    }

    /// From a person's answers to the first `asked` items.
    fn identify_person(&self, answers: &AnswerMatrix, person: &Respondent, asked: usize) -> Identification {
        let errors_under = |grading: Grading| grading.errors_of(answers, person, &self.truths);
        let plain_errors = &errors_under(Grading::Plain)[..asked];
        let (evidence, place) = match &self.method {
            Scorer::Shrunk(test) => {
                let evidence = test.evidence(errors_under(test.grading).into_iter().take(asked));
                let yes_bias = self.norms.yes_bias(plain_errors, &self.truths);
                (evidence, self.norms.on_map([evidence, yes_bias]))
            }
            Scorer::Paper(embedding) => {
                let place = centroid(answers.sheets_of(person).map(|sheet| embedding.place(sheet.iter().copied())));
                (distance_evidence(place, self.labelled_places()), place)
            }
        };

        let is_answered = |item: usize| answers.sheets_of(person).any(|sheet| sheet[item].is_some());
        let items_answered = (0..asked).filter(|&item| is_answered(item)).count();
        let has_answers = items_answered > 0;
        let nearest = if has_answers { self.nearest(&person.id, place) } else { Vec::new() };
        let resembles = match nearest.first() {
            None => Resembles::NoAnswers,
            Some(neighbour) if self.norms.is_unusual(plain_errors, neighbour.distance) => Resembles::Nobody,
            Some(_) => self.likelier_group(evidence),
        };

        Identification {
            participant: person.id.clone(),
            probability: if has_answers { self.calibration.probability(evidence, self.prior) } else { self.prior },
            items_used: asked,
            items_answered,
            resembles,
            nearest,
            place,
            session: person.session.clone(),
            is_reference: self.participants().any(|id| id == person.id),
        }
    }

    fn labelled_places(&self) -> impl Iterator<Item = Labelled<[f64; 2]>> {
        let references = self.references.iter();
        references.map(|reference| Labelled { value: reference.place, is_positive: reference.group == self.positive })
    }

    fn likelier_group(&self, evidence: f64) -> Resembles {
        // At a prior of one half, the odds are the likelihood ratio.
        let probability = self.calibration.probability(evidence, 0.5);
        let likelihood_ratio = probability / (1.0 - probability);
        if likelihood_ratio >= CLEAR_RATIO {
            Resembles::Positive
        } else if likelihood_ratio <= 1.0 / CLEAR_RATIO {
            Resembles::Others
        } else {
            Resembles::Both
        }
    }

    /// The references nearest to a place, but for the participant. Of equals, the earlier reference comes first.
    fn nearest(&self, participant: &str, place: [f64; 2]) -> Vec<Neighbour> {
        // An empty id is nobody's: it is that of a rehearsal, and of every reference in a model without its people.
        let is_the_participant =
            |reference: &Reference| !participant.is_empty() && reference.participant == participant;

        let mut nearest: Vec<(f64, &Reference)> = Vec::with_capacity(NEIGHBOURS + 1);
        for reference in &self.references {
            let distance = distance(place, reference.place);
            let is_near_enough = nearest.get(NEIGHBOURS - 1).is_none_or(|&(farthest, _)| distance < farthest);
            if is_near_enough && !is_the_participant(reference) {
                let rank = nearest.partition_point(|&(other, _)| other <= distance);
                nearest.insert(rank, (distance, reference));
                nearest.truncate(NEIGHBOURS);
            }
        }

        let mut neighbours = Vec::with_capacity(nearest.len());
        for (distance, Reference { participant, group, .. }) in nearest {
            neighbours.push(Neighbour { participant: participant.clone(), group: group.clone(), distance });
        }
        neighbours
    }
}
