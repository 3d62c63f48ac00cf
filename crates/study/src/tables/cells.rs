//! Reads one cell as a keyword or a number.

use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use unicode_normalization::UnicodeNormalization;

/// How R, pandas, jsPsych, BIDS and Excel write a missing value.
#[inline]
pub fn is_missing(cell: &str) -> bool {
    matches!(cell, "" | "NA" | "N/A" | "n/a" | "NaN" | "nan" | "null" | "NULL" | "None" | "#N/A" | "<NA>")
}

/// The words that a column may hold.
pub struct Keywords<T: 'static> {
    words: &'static [(&'static str, T)],
    pub expected: &'static str,
    pub example: &'static str,
}

pub const RESPONSES: Keywords<Response> = Keywords {
    words: &[
        ("no", Response::No),
        ("yes", Response::Yes),
        ("0", Response::No),
        ("1", Response::Yes),
        ("n", Response::No),
        ("y", Response::Yes),
        ("false", Response::No),
        ("true", Response::Yes),
        ("timeout", Response::Timeout),
        ("skipped", Response::Skipped),
    ],
    expected: "yes, no, timeout or skipped",
    example: "yes",
};

pub const TRUTHS: Keywords<Truth> = Keywords {
    words: &[
        ("noise", Truth::Noise),
        ("signal", Truth::Signal),
        ("0", Truth::Noise),
        ("1", Truth::Signal),
        ("false", Truth::Noise),
        ("true", Truth::Signal),
    ],
    expected: "signal or noise",
    example: "signal",
};

pub const FLAGS: Keywords<bool> = Keywords {
    words: &[
        ("0", false),
        ("1", true),
        ("false", false),
        ("true", true),
        ("no", false),
        ("yes", true),
        ("n", false),
        ("y", true),
    ],
    expected: "1 or 0",
    example: "1",
};

impl<T: Copy> Keywords<T> {
    pub fn meaning(&self, cell: &str) -> Option<T> {
        let find = |text: &str| self.words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|word| word.1);
        // pandas writes 1.0 in a column with gaps.
        let whole = || cell.trim_end_matches('0').strip_suffix(['.', ',']);
        find(cell).or_else(|| find(whole()?)).or_else(|| find(&half_width(cell)))
    }
}

/// Full-width letters and digits, and no-break spaces, as plain ones.
fn half_width(cell: &str) -> String {
    cell.nfkc().collect()
}

/// Past this a cell is no rating or time, and sums of squares would lose their precision.
const MAX_NUMBER: f64 = 1e12;

/// Reads one column's numbers, and keeps the evidence on whether `1,234` is about one or about a thousand.
#[derive(Default)]
pub struct Numbers {
    point: Evidence,
    comma: Evidence,
}

#[derive(Default)]
struct Evidence {
    is_decimal: bool,
    /// The first row and cell where the mark could also stand between thousands.
    doubt: Option<(u64, String)>,
}

impl Numbers {
    pub fn parse(&mut self, cell: &str, row: u64) -> Option<f64> {
        let number = match cell.parse::<f64>() {
            Ok(number) => {
                self.point.observe(cell, '.', row);
                number
            }
            Err(_) => self.parse_local(&half_width(cell).replace('−', "-"), row)?,
        };
        (number.abs() <= MAX_NUMBER).then_some(number)
    }

    fn parse_local(&mut self, cell: &str, row: u64) -> Option<f64> {
        let has_comma_last = cell.rfind(',') > cell.rfind('.');
        let (evidence, mark, other) =
            if has_comma_last { (&mut self.comma, ',', '.') } else { (&mut self.point, '.', ',') };
        evidence.observe(cell, mark, row);
        let (whole, fraction) = cell.split_once(mark).unwrap_or((cell, ""));
        if whole.split([other, ' ']).skip(1).any(|thousands| thousands.len() != 3) {
            return None;
        }
        let whole = whole.replace([other, ' '], "");
        if fraction.is_empty() { whole.parse().ok() } else { format!("{whole}.{fraction}").parse().ok() }
    }

    /// A cell that was read as a decimal fraction and may not be one. `usual` are the marks to trust without evidence.
    pub fn doubtful(&self, usual: &[char]) -> Option<&(u64, String)> {
        [(&self.point, '.', &self.comma), (&self.comma, ',', &self.point)].into_iter().find_map(
            |(this, mark, other)| {
                this.doubt.as_ref().filter(|_| other.is_decimal || !(this.is_decimal || usual.contains(&mark)))
            },
        )
    }
}

impl Evidence {
    fn observe(&mut self, cell: &str, mark: char, row: u64) {
        if self.is_decimal {
            return;
        }
        let Some(place) = cell.bytes().position(|byte| byte == mark as u8) else { return };
        let (whole, fraction) = (cell[..place].trim_start_matches('-'), &cell[place + 1..]);
        if (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3 {
            self.doubt.get_or_insert_with(|| (row, cell.into()));
        } else {
            self.is_decimal = true;
        }
    }
}
