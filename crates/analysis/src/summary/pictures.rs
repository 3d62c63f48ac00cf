//! How often and how strongly a face was seen in each picture.

use super::people::People;
use pareido_core::manifest::Truth;
use pareido_core::scoring::{Outcome, Response};
use pareido_core::table::TrialTable;
use serde::Serialize;
use std::collections::HashMap;

/// Each figure is a mean over people, however often each of them saw the picture.
#[derive(Debug, Serialize)]
pub struct PictureSummary<'a> {
    pub form: &'a str,
    pub item: &'a str,
    pub truth: Option<Truth>,
    /// People who answered.
    pub n: usize,
    /// The share who said yes.
    pub seen: Option<f64>,
    /// The share with a hit; `None` for a picture with no face.
    pub found: Option<f64>,
    /// Of the yeses.
    pub rating: Option<f64>,
    pub intensity: Option<f64>,
}

/// Numbers the pictures. Two forms may use one item id for different pictures.
pub struct Pictures<'a> {
    table: &'a TrialTable,
    /// For each row.
    pub codes: Vec<u32>,
    /// For each picture.
    pub first_rows: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    count: f64,
}

impl Mean {
    fn add(&mut self, value: Option<f64>) {
        self.sum += value.unwrap_or(0.0);
        self.count += f64::from(value.is_some());
    }

    fn get(self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }
}

impl<'a> Pictures<'a> {
    pub fn new(table: &'a TrialTable) -> Pictures<'a> {
        let (mut first_rows, mut known) = (Vec::new(), HashMap::new());
        // An item nearly always stays in one form, which saves the look-up.
        let mut latest = vec![None; table.item.levels().len()];
        let rows = table.form.codes().iter().zip(table.item.codes()).enumerate();
        let codes = rows.map(|(row, (&form, &item))| match latest[item as usize] {
            Some((its_form, code)) if its_form == form => code,
            _ => {
                let code = *known.entry((form, item)).or_insert_with(|| {
                    first_rows.push(row);
                    first_rows.len() as u32 - 1
                });
                latest[item as usize] = Some((form, code));
                code
            }
        });
        Pictures { table, codes: codes.collect(), first_rows }
    }

    pub fn summarise(&self, people: &People) -> Vec<PictureSummary<'a>> {
        let table = self.table;
        let mut everyone = vec![[Mean::default(); 4]; self.first_rows.len()];
        let (mut own, mut answered) = (vec![[Mean::default(); 3]; self.first_rows.len()], Vec::new());
        let mut was_shown = vec![false; self.first_rows.len()];
        for &row in people.all_rows() {
            was_shown[self.codes[row as usize] as usize] = true;
        }
        for person in &people.all {
            for &row in people.rows(person) {
                let Some(outcome) = people.outcome(row) else { continue };
                let (row, code) = (row as usize, self.codes[row as usize] as usize);
                let ([seen, found, rating], said_yes) = (&mut own[code], table.response[row] == Response::Yes);
                answered.extend(seen.get().is_none().then_some(code));
                seen.add(Some(f64::from(said_yes)));
                found.add((table.truth[row] == Some(Truth::Signal)).then_some(f64::from(outcome == Outcome::Hit)));
                rating.add(table.rating[row].filter(|_| said_yes));
            }
            for code in answered.drain(..) {
                let [seen, found, rating] = std::mem::take(&mut own[code]).map(Mean::get);
                let values = [seen, found, rating, rating.and_then(|rating| person.intensity(rating))];
                everyone[code].iter_mut().zip(values).for_each(|(mean, value)| mean.add(value));
            }
        }
        let summaries = self.first_rows.iter().zip(everyone).map(|(&row, means)| {
            let [seen, found, rating, intensity] = means.map(Mean::get);
            let (form, item, n) = (table.form.get(row), table.item.get(row), means[0].count as usize);
            PictureSummary { form, item, truth: table.truth[row], n, seen, found, rating, intensity }
        });
        let shown = summaries.zip(was_shown).filter_map(|(summary, was_shown)| was_shown.then_some(summary));
        shown.filter(|summary| !summary.item.is_empty()).collect()
    }
}
