//! Reads a row's columns from left to right, so that code names them in the order of its `SELECT`.

use super::error::{Error, Result};
use rusqlite::Row;
use rusqlite::types::FromSql;
use serde::de::DeserializeOwned;
use serde::de::value::StrDeserializer;

/// Each method takes the next column.
pub struct RowReader<'a> {
    row: &'a Row<'a>,
    next_index: usize,
}

impl<'a> RowReader<'a> {
    pub fn of(row: &'a Row<'a>) -> RowReader<'a> {
        RowReader { row, next_index: 0 }
    }

    pub fn value<T: FromSql>(&mut self) -> Result<T> {
        Ok(self.row.get(self.advance())?)
    }

    /// `None` for NULL.
    pub fn text(&mut self) -> Result<Option<&'a str>> {
        let value = self.row.get_ref(self.advance())?;
        value.as_str_or_null().map_err(|error| Error::Damaged(error.to_string()))
    }

    /// NULL stands for the default.
    pub fn json<T: DeserializeOwned + Default>(&mut self) -> Result<T> {
        match self.text()? {
            Some(json) => Ok(serde_json::from_str(json)?),
            None => Ok(T::default()),
        }
    }

    /// The column holds the serde name of an enum's variant.
    pub fn variant<T: DeserializeOwned>(&mut self) -> Result<T> {
        let name = self.text()?.unwrap_or("");
        Ok(T::deserialize(StrDeserializer::<serde_json::Error>::new(name))?)
    }

    fn advance(&mut self) -> usize {
        let index = self.next_index;
        self.next_index += 1;
        index
    }
}

/// Reads a row of one column.
pub fn single<T: FromSql>(row: &Row) -> Result<T> {
    Ok(row.get(0)?)
}

/// Reads a row of two columns, such as a key and its value.
pub fn pair<A: FromSql, B: FromSql>(row: &Row) -> Result<(A, B)> {
    Ok((row.get(0)?, row.get(1)?))
}
