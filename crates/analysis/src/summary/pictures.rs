//! How often and how strongly a face was seen in each picture.

use super::trials::{ParticipantTrials, TrialsByParticipant};
use crate::average::RunningMean;
use pareido_core::manifest::Truth;
use pareido_core::scoring::{Outcome, Response};
use pareido_core::table::TrialTable;
use serde::Serialize;
use std::collections::HashMap;

/// Each figure is a mean over participants, however often each of them saw the picture.
#[derive(Debug, Serialize)]
pub struct PictureSummary<'a> {
    pub form: &'a str,
    pub item: &'a str,
    pub truth: Option<Truth>,
    /// Participants who answered.
    pub n: usize,
    /// The share who said yes.
    pub seen: Option<f64>,
    /// The share with a hit; `None` for a picture with no face.
    pub found: Option<f64>,
    /// Of the yeses.
    pub rating: Option<f64>,
    pub intensity: Option<f64>,
}

/// Numbers a table's pictures from 0, in the order in which they first appear. A picture is an item of one form, since
/// two forms may use one item id for different pictures.
pub struct PictureCodes {
    by_row: Vec<u32>,
    /// For each picture, the first row that shows it.
    pub first_rows: Vec<usize>,
}

impl PictureCodes {
    pub fn new(table: &TrialTable) -> PictureCodes {
        #[derive(Clone, Copy)]
        struct LastUse {
            form: u32,
            picture: u32,
        }

        let mut by_row = vec![0; table.len()];
        let mut first_rows = Vec::new();
        let mut by_form_and_item = HashMap::new();
        // An item nearly always stays in one form, so its last use saves the look-up.
        let mut last_uses: Vec<Option<LastUse>> = vec![None; table.item.levels().len()];
        let forms_and_items = table.form.codes().iter().zip(table.item.codes());
        for (row, (code, (&form, &item))) in by_row.iter_mut().zip(forms_and_items).enumerate() {
            if let Some(last_use) = last_uses[item as usize]
                && last_use.form == form
            {
                *code = last_use.picture;
                continue;
            }
            let unused_code = first_rows.len() as u32;
            *code = *by_form_and_item.entry((form, item)).or_insert(unused_code);
            if *code == unused_code {
                first_rows.push(row);
            }
            last_uses[item as usize] = Some(LastUse { form, picture: *code });
        }
        PictureCodes { by_row, first_rows }
    }

    pub fn count(&self) -> usize {
        self.first_rows.len()
    }

    /// The picture that a row shows.
    #[inline]
    pub fn of_row(&self, row: usize) -> usize {
        self.by_row[row] as usize
    }
}

/// For one picture, means over one participant's answers.
#[derive(Clone, Copy, Default)]
struct ParticipantMeans {
    seen: RunningMean,
    found: RunningMean,
    rating: RunningMean,
}

/// For one picture, means over participants of their own means.
#[derive(Clone, Copy, Default)]
struct OverallMeans {
    seen: RunningMean,
    found: RunningMean,
    rating: RunningMean,
    intensity: RunningMean,
}

impl OverallMeans {
    fn add(&mut self, own: ParticipantMeans, participant: &ParticipantTrials) {
        let rating = own.rating.checked_mean();
        self.seen.add_present(own.seen.checked_mean());
        self.found.add_present(own.found.checked_mean());
        self.rating.add_present(rating);
        self.intensity.add_present(rating.and_then(|rating| participant.intensity(rating)));
    }
}

/// Of the pictures that have an id and that some of the trials show.
pub fn summarise_pictures<'a>(trials: &TrialsByParticipant<'a>, pictures: &PictureCodes) -> Vec<PictureSummary<'a>> {
    let table = trials.table;
    let mut was_shown = vec![false; pictures.count()];
    for &row in trials.all_rows() {
        was_shown[pictures.of_row(row as usize)] = true;
    }

    let mut summaries = Vec::new();
    for (picture, means) in overall_means(trials, pictures).into_iter().enumerate() {
        let row = pictures.first_rows[picture];
        let item = table.item.get(row);
        if !was_shown[picture] || item.is_empty() {
            continue;
        }
        summaries.push(PictureSummary {
            form: table.form.get(row),
            item,
            truth: table.truth[row],
            n: means.seen.count as usize,
            seen: means.seen.checked_mean(),
            found: means.found.checked_mean(),
            rating: means.rating.checked_mean(),
            intensity: means.intensity.checked_mean(),
        });
    }
    summaries
}

/// For each picture.
fn overall_means(trials: &TrialsByParticipant, pictures: &PictureCodes) -> Vec<OverallMeans> {
    let table = trials.table;
    let mut overall = vec![OverallMeans::default(); pictures.count()];
    // One participant's means, and the pictures that they answered. Both are emptied for the next participant.
    let mut own_means = vec![ParticipantMeans::default(); pictures.count()];
    let mut answered = Vec::new();

    for participant in &trials.participants {
        for &row in trials.rows_of(participant) {
            let row = row as usize;
            let Some(outcome) = trials.outcome(row) else { continue };
            let picture = pictures.of_row(row);
            let own = &mut own_means[picture];
            if own.seen.checked_mean().is_none() {
                answered.push(picture);
            }
            let said_yes = table.response[row] == Response::Yes;
            let has_face = table.truth[row] == Some(Truth::Signal);
            own.seen.add(f64::from(said_yes));
            own.found.add_present(has_face.then_some(f64::from(outcome == Outcome::Hit)));
            own.rating.add_present(table.rating[row].filter(|_| said_yes));
        }
        for picture in answered.drain(..) {
            overall[picture].add(std::mem::take(&mut own_means[picture]), participant);
        }
    }
    overall
}
