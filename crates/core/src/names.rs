//! When two participants' ids, or two groups' names, are the same. Pages and files both go by this.

use unicode_normalization::UnicodeNormalization;

/// How near two different pieces of text are to being one id, from the nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// They differ only in what a reader cannot see, or in the width of their letters. They are one id.
    Same,
    /// They differ in letter case, spaces or the kind of dash, as when one id is typed twice.
    Twin,
    /// They differ in punctuation, in O for 0, or in leading zeros, as when a spreadsheet has turned `007` into `7`.
    Alike,
}

impl Likeness {
    /// `None` for ids that plainly differ.
    pub fn of(first: &str, second: &str) -> Option<Likeness> {
        let levels = [Likeness::Same, Likeness::Twin, Likeness::Alike];
        levels.into_iter().find(|level| level.key(first) == level.key(second))
    }

    /// Ids that are at least this alike have the same key.
    pub fn key(self, id: &str) -> String {
        match self {
            Likeness::Same => tidy(id),
            Likeness::Twin => folded(id).replace(' ', "").replace(is_dash, "-"),
            Likeness::Alike => without_leading_zeros(&folded(id).replace('o', "0")).replace(is_punctuation, ""),
        }
    }
}

/// The one spelling that is stored: Unicode's NFKC, with no invisible character and with single plain spaces.
pub fn tidy(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return text.into();
    }
    let visible: String = text.chars().filter(|&letter| !is_invisible(letter)).nfkc().collect();
    visible.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Groups are the same if this is: `DLB`, `dlb` and `ＤＬＢ` are one group.
pub fn folded(text: &str) -> String {
    tidy(text).to_lowercase()
}

pub fn same_group(first: &str, second: &str) -> bool {
    first == second || folded(first) == folded(second)
}

/// The soft hyphen, zero-width characters, direction marks, variation selectors and the byte-order mark.
fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(letter, '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

/// A Japanese keyboard gives `ー` for the hyphen key.
fn is_dash(letter: char) -> bool {
    matches!(letter, '-' | '\u{2010}'..='\u{2015}' | '−' | 'ー')
}

fn is_punctuation(letter: char) -> bool {
    is_dash(letter) || matches!(letter, ' ' | '_' | '.' | ',' | '/' | '#' | ':')
}

/// Of every number in the text: `p007` is `p7`. Numbers stay apart, so that `1-11` is not `11-1`.
///
/// A `|` ends each number, so the result is a key and not text to show.
fn without_leading_zeros(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
        let (before, from_number) = rest.split_at(start);
        let digits = from_number.bytes().take_while(u8::is_ascii_digit).count();
        let (number, after) = from_number.split_at(digits);
        plain += before;
        plain += number.trim_start_matches('0');
        plain.push('|');
        rest = after;
    }
    plain + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_the_same_twins_alike_or_different() {
        let cases = [
            ("Zoé 1", "Zoe\u{301}\u{a0}1", Some(Likeness::Same)),
            ("MC-001", " ＭＣ－００１\u{200b}", Some(Likeness::Same)),
            ("MC-001", "mc-001", Some(Likeness::Twin)),
            ("MC-001", "ＭＣー００１", Some(Likeness::Twin)),
            ("MC-001", "MC1", Some(Likeness::Alike)),
            ("MC-001", "MC-OO1", Some(Likeness::Alike)),
            ("007", "7", Some(Likeness::Alike)),
            ("1-11", "11-1", None),
            ("P10", "P1", None),
        ];
        for (first, second, likeness) in cases {
            assert_eq!(Likeness::of(first, second), likeness, "{first} and {second}");
        }
    }

    #[test]
    fn a_group_is_the_same_in_any_case_and_width() {
        assert!(same_group("DLB", "ｄｌｂ ") && same_group("Kontrolle Ä", "kontrolle ä") && !same_group("AD", "A-D"));
    }
}
