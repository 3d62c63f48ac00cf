//! Whatever takes a test in place of a person, and the one function that gives it a form.
//!
//! An observer is shown pictures and never the answer key. Its answers are scored here, as a person's are.

use crate::error::Error;
use crate::form::Form;
use crate::picture::Picture;
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::manifest::Item;
use pareido_core::protocol::{Marking, Protocol};
use pareido_core::scoring::{Response, Score};
use pareido_core::seed::Seed;
use pareido_core::table::{Trial, TrialTable};
use pareido_core::visit::column;
use pareido_core::{Progress, ticker};
use rayon::prelude::*;
use std::collections::HashMap;

/// A detector, or a whole cohort of simulated or emulated people, who then share the work of looking.
pub trait Observer: Sync {
    /// What it takes from one picture.
    type Percept: Send;

    /// Called once for each picture, from many threads.
    fn look(&self, picture: Picture) -> Self::Percept;

    /// Adds to `sheet` a sitting for everyone who answers. `percepts` has one entry for each picture.
    fn answer(&mut self, percepts: &[Self::Percept], sheet: &mut AnswerSheet) -> Result<(), Error>;

    /// False only where it stands for real people, as their emulations do.
    fn is_simulated(&self) -> bool {
        true
    }

    fn is_emulated(&self) -> bool {
        false
    }
}

/// What an observer gives for one picture.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub response: Response,
    pub marks: Pointing,
    pub rating: Option<f64>,
    pub rt_ms: Option<f64>,
}

impl Answer {
    /// A yes if anything was detected, and otherwise a no.
    pub fn detected(outlines: Vec<Ellipse>) -> Answer {
        let response = if outlines.is_empty() { Response::No } else { Response::Yes };
        Answer { response, marks: Pointing::Detected(outlines), rating: None, rt_ms: None }
    }
}

/// Where the faces were seen.
#[derive(Clone, Debug, Default)]
pub enum Pointing {
    #[default]
    None,
    /// As a person would make them.
    Drawn(Vec<Mark>),
    /// A detector's outlines. They are scored as taps on their centres, since nobody drew them to enclose a face.
    Detected(Vec<Ellipse>),
}

/// Who is going through the form, this time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sitting<'a> {
    pub participant: &'a str,
    pub group: &'a str,
    /// Tells one person's visits apart.
    pub session: &'a str,
    /// Which of the detectors that emulate the participant, from 1. Only the first one's marks are kept.
    pub replicate: Option<usize>,
}

/// A protocol, with its name in the study.
#[derive(Clone, Copy)]
pub struct NamedProtocol<'a> {
    pub name: &'a str,
    pub protocol: &'a Protocol,
}

/// Shows an observer a form's scored pictures, and returns its scored answers.
///
/// With a protocol, the trials are numbered and name it, as those of a visit do. `progress` counts the pictures.
pub fn give_form(
    form: &Form,
    protocol: Option<NamedProtocol>,
    observer: &mut impl Observer,
    progress: Progress,
) -> Result<TrialTable, Error> {
    let mut sheet = AnswerSheet::new(form, protocol)?;
    let tick = ticker(progress, sheet.items.len());
    let percepts = sheet.items.par_iter().map(|item| {
        let percept = observer.look(form.picture(item)?);
        tick()?;
        Ok(percept)
    });
    let percepts: Vec<_> = percepts.collect::<Result<_, Error>>()?;

    observer.answer(&percepts, &mut sheet)?;
    Ok(sheet.table.with_simulated(observer.is_simulated()).with_emulated(observer.is_emulated()))
}

/// Scores an observer's answers and writes them down. It knows the pictures by their number among the percepts.
pub struct AnswerSheet<'a> {
    form: &'a Form,
    form_name: String,
    items: Vec<&'a Item>,
    /// Each item's eyes and mouth, which a drawn ellipse has to cover. They are read only if ellipses are asked for.
    features: Vec<Vec<Point>>,
    protocol: Option<NamedProtocol<'a>>,
    table: TrialTable,
}

impl<'a> AnswerSheet<'a> {
    fn new(form: &'a Form, protocol: Option<NamedProtocol<'a>>) -> Result<AnswerSheet<'a>, Error> {
        let items: Vec<&Item> = form.manifest.scored_items().collect();
        let features = if protocol.is_some_and(|named| named.protocol.marking == Marking::Ellipse) {
            items.par_iter().map(|item| form.mask_points(item)).collect::<Result<_, _>>()?
        } else {
            vec![Vec::new(); items.len()]
        };
        Ok(AnswerSheet { form, form_name: form.name(), items, features, protocol, table: TrialTable::default() })
    }

    /// What the observer is asked to do. Without a protocol, that is to tap each face, with no limit of time.
    pub fn protocol(&self) -> Protocol {
        self.protocol.map(|named| named.protocol.clone()).unwrap_or_default()
    }

    /// The pictures' numbers, in the order in which the protocol would show them at one sitting.
    pub fn order(&self, seed: Seed) -> Vec<usize> {
        let numbers: HashMap<&str, usize> = self.items.iter().map(|item| item.id.as_str()).zip(0..).collect();
        let shown = self.protocol().arrange(&self.form.manifest.items, seed);
        shown.iter().filter(|item| !item.practice).map(|item| numbers[item.id.as_str()]).collect()
    }

    /// Adds one sitting's answers, each with its picture's number, in the order in which they were given.
    pub fn add(&mut self, sitting: Sitting, answers: impl IntoIterator<Item = (usize, Answer)>) -> Result<(), Error> {
        let replicate = sitting.replicate.map(|number| number.to_string()).unwrap_or_default();
        let keeps_marks = sitting.replicate.is_none_or(|number| number == 1);
        let viewing = self.protocol.map(|named| named.protocol.viewing()).unwrap_or_default();
        let of_protocol = match self.protocol {
            Some(named) => vec![(column::PROTOCOL, named.name), (column::VIEWING, viewing.as_str())],
            None => Vec::new(),
        };

        for (position, (picture, answer)) in (1..).zip(answers) {
            let item = self.items[picture];
            let score = Score::of_marks(item, &self.features[picture], answer.response, &answer.marks.as_scored());
            let trial = Trial {
                participant: sitting.participant,
                group: sitting.group,
                session: sitting.session,
                replicate: &replicate,
                form: &self.form_name,
                trial: self.protocol.map(|_| position),
                rating: answer.rating,
                rt_ms: answer.rt_ms,
                ..Trial::default()
            };
            // An item's own column of the same name comes before the protocol's.
            let added = of_protocol.iter().copied().filter(|(name, _)| !item.conditions.contains_key(*name));
            let conditions = item.condition_pairs().chain(added);
            let row = self.table.push(trial.answering(item, answer.response, score), conditions)?;
            if keeps_marks {
                self.table.add_marks(row, answer.marks.into_kept())?;
            }
        }
        Ok(())
    }
}

impl Pointing {
    fn as_scored(&self) -> Vec<Mark> {
        match self {
            Pointing::None => Vec::new(),
            Pointing::Drawn(marks) => marks.clone(),
            Pointing::Detected(outlines) => outlines.iter().map(|outline| Mark::Point(outline.centre())).collect(),
        }
    }

    fn into_kept(self) -> Vec<Mark> {
        match self {
            Pointing::None => Vec::new(),
            Pointing::Drawn(marks) => marks,
            Pointing::Detected(outlines) => outlines.into_iter().map(Mark::Ellipse).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::form::{Depicts, Draft, FormPlan};
    use crate::picture::{GrayImage, Luma};
    use pareido_core::NO_PROGRESS;
    use pareido_core::manifest::FormKind;
    use pareido_core::scoring::Outcome;

    /// Pictures 1 and 3 have a face at the top left. Picture `n` has the grey level `n`.
    fn form() -> Form {
        let draft = |index: usize| {
            let faces = if index % 2 == 1 { vec![Ellipse::upright(2.0, 2.0, 2.0, 2.0)] } else { Vec::new() };
            Ok(Draft::new(GrayImage::from_pixel(16, 16, Luma([index as u8])), Depicts::outlined(faces)))
        };
        FormPlan::new(FormKind::Import, &(), None, 4, draft).unwrap().make(NO_PROGRESS).unwrap().form
    }

    /// Two replicates, which both see a wide face in every picture from grey level 2 up.
    struct Bright;

    impl Observer for Bright {
        type Percept = Vec<Ellipse>;

        fn look(&self, picture: Picture) -> Vec<Ellipse> {
            if picture.as_bytes()[0] >= 2 { vec![Ellipse::upright(2.0, 2.0, 9.0, 9.0)] } else { Vec::new() }
        }

        fn answer(&mut self, percepts: &[Vec<Ellipse>], sheet: &mut AnswerSheet) -> Result<(), Error> {
            for replicate in [1, 2] {
                let sitting = Sitting { participant: "bright", replicate: Some(replicate), ..Sitting::default() };
                sheet.add(sitting, percepts.iter().cloned().map(Answer::detected).enumerate())?;
            }
            Ok(())
        }
    }

    #[test]
    fn an_observers_answers_are_scored_and_flagged_as_no_persons() {
        use Outcome::*;
        let table = give_form(&form(), None, &mut Bright, NO_PROGRESS).unwrap();
        let outcomes: Vec<_> = (0..table.len()).filter_map(|row| table.outcome(row)).collect();
        assert_eq!(outcomes, [CorrectRejection, Miss, FalseAlarm, Hit].repeat(2));
        assert_eq!(table.marks.iter().map(|(row, _)| *row).collect::<Vec<_>>(), [2, 3]);
        assert!(table.simulated);
    }

    #[test]
    fn under_a_protocol_the_trials_are_numbered_and_name_it() {
        let named = NamedProtocol { name: "paper", protocol: &Protocol::on_paper() };
        let table = give_form(&form(), Some(named), &mut Bright, NO_PROGRESS).unwrap();
        assert_eq!(table.get(3).trial, Some(4));
        assert_eq!(table.labels(column::PROTOCOL).unwrap().get(3), "paper");
        assert_eq!(table.labels(column::VIEWING).unwrap().get(3), "30 s limit");
    }
}
