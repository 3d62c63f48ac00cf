//! Emulated people as an observer.

use super::probes;
use super::replicates::{Findings, ReplicateDone, Replicates, Setup};
use crate::detector::Detection;
use pareido_core::fidelity::Fidelity;
use pareido_core::seed::Seed;
use pareido_core::{Progress, ticker};
use pareido_stimuli::Error;
use pareido_stimuli::observer::{Answer, AnswerSheet, Observer, Sitting};
use pareido_stimuli::pattern::ParticipantPatterns;
use pareido_stimuli::picture::Picture;
use rayon::prelude::*;

/// People are emulated this many to a thread at a time, so that every core has work and few findings are held.
const PEOPLE_PER_THREAD: usize = 4;

pub struct EmulatedPanel<'a, Method> {
    pub method: Method,
    pub setup: &'a Setup,
    pub people: &'a [ParticipantPatterns],
    /// Counts the replicates.
    pub progress: Progress<'a>,
    /// Filled in as they answer: for each person in order, and `None` for those with no patterns.
    pub fidelity_by_person: Vec<Option<Fidelity>>,
}

pub struct Percept<Seen> {
    seen: Seen,
    width: usize,
    height: usize,
}

impl<Seen> Percept<Seen> {
    fn answer(&self, found: &[Detection]) -> Answer {
        Answer::detected(found.iter().map(|face| face.bounds.ellipse(self.width, self.height)).collect())
    }
}

/// What one person's replicates came to.
struct Emulated {
    on_form: Vec<Findings>,
    fidelity: Option<Fidelity>,
}

/// The pictures that every replicate is shown.
struct Shown<'a, Seen> {
    form: Vec<&'a Seen>,
    probes: Vec<Seen>,
}

impl<Method: Replicates> Observer for EmulatedPanel<'_, Method> {
    type Percept = Percept<Method::Seen>;

    fn look(&self, picture: Picture) -> Self::Percept {
        Percept { width: picture.width() as usize, height: picture.height() as usize, seen: self.method.look(picture) }
    }

    fn answer(&mut self, percepts: &[Self::Percept], sheet: &mut AnswerSheet) -> Result<(), Error> {
        let seed = self.setup.seed;
        let shown = Shown {
            form: percepts.iter().map(|percept| &percept.seen).collect(),
            probes: probes::shared(&self.setup.maker, seed.named("fidelity"), |picture| self.method.look(picture))?,
        };

        // Everyone who marked nothing is the same healthy detector, which is run once.
        let with_patterns = self.people.iter().filter(|person| !person.patterns.is_empty()).count();
        let needs_healthy = with_patterns < self.people.len();
        let total = (with_patterns + usize::from(needs_healthy)) * self.setup.replicates;
        let tick = ticker(self.progress, total);
        (self.progress)(0, total)?;
        let healthy = needs_healthy.then(|| self.emulate(None, seed.named("healthy"), &shown, &tick)).transpose()?;

        for batch in self.people.chunks(PEOPLE_PER_THREAD * rayon::current_num_threads()) {
            let emulations = batch.par_iter().map(|person| {
                if person.patterns.is_empty() {
                    return Ok(None);
                }
                self.emulate(Some(person), seed.named("people").named(&person.participant), &shown, &tick).map(Some)
            });
            let emulations: Vec<Option<Emulated>> = emulations.collect::<Result<_, _>>()?;

            for (person, own) in batch.iter().zip(&emulations) {
                let emulated = own.as_ref().or(healthy.as_ref()).expect("anyone without patterns is healthy");
                for (replicate, findings) in (1..).zip(&emulated.on_form) {
                    let sitting = Sitting {
                        participant: &person.participant,
                        group: &person.group,
                        session: "",
                        replicate: Some(replicate),
                    };
                    let answers = percepts.iter().zip(findings).map(|(percept, found)| percept.answer(found));
                    sheet.add(sitting, answers.enumerate())?;
                }
                self.fidelity_by_person.push(emulated.fidelity);
            }
        }
        Ok(())
    }

    fn is_simulated(&self) -> bool {
        self.people.iter().any(|person| person.simulated)
    }

    fn is_emulated(&self) -> bool {
        true
    }
}

impl<Method: Replicates> EmulatedPanel<'_, Method> {
    /// Makes a person's replicates, or the healthy detector's, and runs them on the form and on the probes.
    fn emulate(
        &self,
        person: Option<&ParticipantPatterns>,
        seed: Seed,
        shown: &Shown<Method::Seen>,
        tick: ReplicateDone,
    ) -> Result<Emulated, Error> {
        let patterns = person.map_or(&[][..], |person| &person.patterns);
        let look = |picture| self.method.look(picture);
        let own_probes = probes::own(patterns, &self.setup.maker, seed.named("fidelity"), look)?;
        let pictures: Vec<_> = shown.form.iter().copied().chain(&shown.probes).chain(&own_probes).collect();

        let seeds: Vec<Seed> = (0..self.setup.replicates).map(|replicate| seed.at(replicate)).collect();
        let mut on_form = self.method.run(person, &seeds, &pictures, tick)?;
        let on_probes: Vec<Findings> = on_form.iter_mut().map(|found| found.split_off(shown.form.len())).collect();
        let fidelity = (!own_probes.is_empty()).then(|| probes::fidelity(&on_probes));
        Ok(Emulated { on_form, fidelity })
    }
}
