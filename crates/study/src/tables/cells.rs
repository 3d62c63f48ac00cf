//! Reads one cell as a keyword or a missing value.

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
    /// What a cell should be, in the words of a refusal.
    pub expected: &'static str,
    /// The word with which a refusal shows how to rename a value.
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
        self.find(cell).or_else(|| self.find(without_zero_fraction(cell)?)).or_else(|| self.find(&half_width(cell)))
    }

    fn find(&self, text: &str) -> Option<T> {
        self.words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|&(_, meaning)| meaning)
    }
}

/// pandas writes `1.0` for 1 in a column with gaps.
fn without_zero_fraction(cell: &str) -> Option<&str> {
    cell.trim_end_matches('0').strip_suffix(['.', ','])
}

/// Full-width letters and digits, and no-break spaces, as plain ones.
pub fn half_width(cell: &str) -> String {
    cell.nfkc().collect()
}
