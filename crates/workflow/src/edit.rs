//! A change that is made through a page, which may have been open for a long time.

use crate::{Error, Result};

/// One field of a page: what it held when the page was loaded, and what it holds now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit<T> {
    /// `None` where the caller does not care what is stored.
    pub was: Option<T>,
    pub now: T,
}

impl<T: PartialEq> Edit<T> {
    pub fn to(now: T) -> Edit<T> {
        Edit { was: None, now }
    }

    /// The value to store, if any. A field that was left alone stores nothing, so an old page undoes no newer change.
    /// One that has been changed both here and elsewhere is refused, with what `describe` says of the stored value.
    pub fn over(self, stored: &T, describe: impl FnOnce(&T) -> String) -> Result<Option<T>> {
        match self.was {
            _ if self.now == *stored => Ok(None),
            Some(was) if was == self.now => Ok(None),
            Some(was) if was != *stored => Err(Error::declined("changed-elsewhere", describe(stored))),
            _ => Ok(Some(self.now)),
        }
    }
}

impl Edit<String> {
    /// As [`Edit::over`]. Browsers differ in how they send line ends and the space around a text.
    pub fn over_text(self, stored: &str) -> Result<Option<String>> {
        let plain = |text: &str| text.trim().replace("\r\n", "\n");
        Edit { was: self.was.as_deref().map(plain), now: plain(&self.now) }.over(&plain(stored), String::clone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_field_that_was_changed_here_and_nowhere_else_is_stored() {
        let edit = |was: &str, now: &str| Edit { was: Some(was.to_owned()), now: now.to_owned() };
        assert_eq!(edit("old", "mine").over_text("old").unwrap(), Some("mine".into()));
        assert_eq!(edit("old", "old").over_text("newer").unwrap(), None);
        assert!(edit("old", "mine").over_text("newer").unwrap_err().to_string().contains("newer"));
    }
}
