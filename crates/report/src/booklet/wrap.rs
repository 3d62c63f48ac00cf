//! Breaks English or Japanese text into lines.

use crate::text_width::is_full_width;

const HALF_WIDTH_EM: f32 = 0.52;
const NEVER_START_A_LINE: &str = "、。」）ー";
const NEVER_END_A_LINE: &str = "「（";

/// A little over the true width, in ems.
pub fn width_em(text: &str) -> f32 {
    text.chars().map(|character| if is_full_width(character) { 1.0 } else { HALF_WIDTH_EM }).sum()
}

/// Fills each line with as many words as fit. A word that is too long has a line to itself.
pub fn wrap(text: &str, max_width_em: f32) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let mut lines = Vec::new();
    let mut line = String::new();
    for word in characters.chunk_by(|&before, &after| !may_break_between(before, after)) {
        let word = String::from_iter(word);
        if !line.is_empty() && width_em(&line) + width_em(&word) > max_width_em {
            lines.push(std::mem::take(&mut line));
        }
        line.push_str(&word);
    }
    lines.push(line);
    lines
}

/// After a space or a Japanese character, but never before a closing mark or after an opening one.
fn may_break_between(before: char, after: char) -> bool {
    let ends_a_word = before == ' ' || is_full_width(before);
    ends_a_word && !NEVER_END_A_LINE.contains(before) && !NEVER_START_A_LINE.contains(after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_between_words_and_not_before_a_full_stop() {
        assert_eq!(wrap("point to the face", 5.0), ["point to ", "the face"]);
        assert_eq!(wrap("顔があります。", 6.0), ["顔がありま", "す。"]);
    }
}
