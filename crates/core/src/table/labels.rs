//! A column of text, with each distinct text kept once, so that millions of rows fit in memory.

use indexmap::IndexSet;

/// A column of text, as R's factors are: the distinct values are its *levels*, and each row holds the *code* of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    levels: IndexSet<String, foldhash::fast::RandomState>,
    codes: Vec<u32>,
}

impl Labels {
    #[inline]
    pub fn push(&mut self, text: &str) {
        // Rows come in runs, so the last row's value usually saves a look-up.
        let code = match self.codes.last() {
            Some(&last) if is_same_text(self.level(last), text) => last,
            _ => self.intern(text),
        };
        self.codes.push(code);
    }

    /// The code of a text, which becomes a level if it is new.
    fn intern(&mut self, text: &str) -> u32 {
        match self.code_of(text) {
            Some(code) => code,
            None => self.levels.insert_full(text.to_owned()).0 as u32,
        }
    }

    /// `None` if no row holds the text.
    #[inline]
    pub fn code_of(&self, text: &str) -> Option<u32> {
        self.levels.get_index_of(text).map(|index| index as u32)
    }

    #[inline]
    pub fn get(&self, row: usize) -> &str {
        self.level(self.codes[row])
    }

    #[inline]
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    #[inline]
    pub fn level(&self, code: u32) -> &str {
        &self.levels[code as usize]
    }

    /// The distinct values in order of first appearance; a code is an index into them.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.levels.iter().map(String::as_str)
    }

    /// Whether no row has a value.
    pub fn is_blank(&self) -> bool {
        self.levels().all(str::is_empty)
    }

    /// Adds empty values until there are `rows`.
    pub fn pad_to(&mut self, rows: usize) {
        self.fill_to(rows, "");
    }

    /// Adds one value until there are `rows`.
    pub fn fill_to(&mut self, rows: usize, text: &str) {
        if self.codes.len() < rows {
            let code = self.intern(text);
            self.codes.resize(rows, code);
        }
    }

    /// The same, with the values of `other` where it has none.
    pub fn or(&self, other: &Labels) -> Labels {
        let mut merged = Labels::default();
        for row in 0..self.codes.len() {
            let own = self.get(row);
            merged.push(if own.is_empty() { other.get(row) } else { own });
        }
        merged
    }

    /// Renames each distinct value. Those that get the same name become one.
    pub fn rename(&mut self, mut name_of: impl FnMut(&str) -> String) {
        let old_levels = std::mem::take(&mut self.levels);
        let mut new_codes = Vec::with_capacity(old_levels.len());
        for level in &old_levels {
            let (new_code, _) = self.levels.insert_full(name_of(level));
            new_codes.push(new_code as u32);
        }

        // Unless two levels have merged, each keeps its code.
        if self.levels.len() < old_levels.len() {
            for code in &mut self.codes {
                *code = new_codes[*code as usize];
            }
        }
    }

    /// A column of these rows, in this order.
    pub(super) fn select(&self, rows: &[usize]) -> Labels {
        let mut chosen = Labels::default();
        for &row in rows {
            chosen.push(self.get(row));
        }
        chosen
    }
}

/// Ids differ most often at their end, so that is compared first.
#[inline]
fn is_same_text(first: &str, second: &str) -> bool {
    first.as_bytes().last() == second.as_bytes().last() && first == second
}
