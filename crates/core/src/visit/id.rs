//! A visit's id: a `v` and 16 hexadecimal digits. The `v` keeps a spreadsheet from taking it as a number.

use crate::table::TrialTable;
use sha2::{Digest, Sha256};

const DIGITS: usize = 16;

/// A visit's id, made from whatever tells it from all others.
pub fn id_from(distinction: &[u8]) -> String {
    let hash = Sha256::digest(distinction);
    let number = u64::from_be_bytes(std::array::from_fn(|index| hash[index]));
    format!("v{number:0DIGITS$x}")
}

/// Whether the text has the shape of an id.
pub fn is_id(text: &str) -> bool {
    text.strip_prefix('v').is_some_and(|digits| digits.len() == DIGITS && u64::from_str_radix(digits, 16).is_ok())
}

/// The id of a visit that its table gives none. The same person's same answers get the same id, in any order of rows.
pub fn id_of_answers(table: &TrialTable, rows: &[u32]) -> String {
    let mut answers = Vec::new();
    for &row in rows {
        let trial = table.get(row as usize);
        answers.push((trial.item, trial.response.name(), trial.rt_ms.map_or(0, f64::to_bits)));
    }
    answers.sort_unstable();

    let first = table.get(rows[0] as usize);
    let mut text = format!("{:?}", [first.participant, first.form, first.session]);
    for (item, response, time_bits) in answers {
        text += item;
        text += response;
        text += &time_bits.to_string();
    }
    id_from(text.as_bytes())
}
