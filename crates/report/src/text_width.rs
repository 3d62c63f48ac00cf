//! What can be said of a text's width without its font.

/// Where Unicode's blocks for Chinese, Japanese and Korean begin.
const FIRST_FULL_WIDTH: char = '\u{2e80}';

/// Whether a character is square, as East Asian ones are. Others are about half as wide.
pub fn is_full_width(character: char) -> bool {
    character >= FIRST_FULL_WIDTH
}
