//! A change that is made through a page, which may have been open for a long time.

use crate::{Declined, Result};

/// One field of a page: what it held when the page was loaded, and what it holds now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit<T> {
    /// `None` where the caller does not care what is stored.
    pub was: Option<T>,
    pub now: T,
}

/// A field has been changed both on the page and elsewhere, in different ways.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conflict;

impl<T: PartialEq> Edit<T> {
    /// An edit that sets the field, whatever it holds.
    pub fn to(now: T) -> Edit<T> {
        Edit { was: None, now }
    }

    /// `None` if there is nothing to store. That is so for a field that was left alone, so an old page undoes no newer
    /// change.
    pub fn value_to_store(self, stored: &T) -> Result<Option<T>, Conflict> {
        let is_left_alone = self.was.as_ref() == Some(&self.now);
        if is_left_alone || self.now == *stored {
            return Ok(None);
        }
        if self.was.is_some_and(|was| was != *stored) {
            return Err(Conflict);
        }
        Ok(Some(self.now))
    }
}

impl Edit<String> {
    /// As [`Edit::value_to_store`]. A conflict is declined with the text that is stored.
    pub fn text_to_store(self, stored: &str) -> Result<Option<String>> {
        let stored = normalised(stored);
        let edit = Edit { was: self.was.as_deref().map(normalised), now: normalised(&self.now) };
        edit.value_to_store(&stored).map_err(|Conflict| Declined::ChangedElsewhere { stored }.into())
    }
}

/// Browsers differ in how they send line ends and the space around a text.
fn normalised(text: &str) -> String {
    text.trim().replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_field_that_was_changed_here_and_nowhere_else_is_stored() {
        let edit = |was: &str, now: &str| Edit { was: Some(was.to_owned()), now: now.to_owned() };
        assert_eq!(edit("old", "mine").text_to_store("old").unwrap(), Some("mine".into()));
        assert_eq!(edit("old", "old").text_to_store("newer").unwrap(), None);
        assert!(edit("old", "mine").text_to_store("newer").unwrap_err().to_string().contains("newer"));
    }
}
