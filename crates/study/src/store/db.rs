//! The store inside a transaction, and the ways in which its queries run SQL.

use super::columns::single;
use super::error::Result;
use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, Row};

/// The store, inside a transaction.
pub struct Db<'a>(pub(super) &'a Connection);

impl Db<'_> {
    /// Returns how many rows it changed.
    pub(super) fn execute(&self, sql: &str, values: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(values)?)
    }

    /// Returns the new row's key.
    pub(super) fn insert(&self, sql: &str, values: impl Params) -> Result<i64> {
        Ok(self.0.prepare_cached(sql)?.insert(values)?)
    }

    /// Every row of a query, as `read` reads it.
    pub(super) fn all<T>(&self, sql: &str, values: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.0.prepare_cached(sql)?.query_and_then(values, read)?.collect()
    }

    /// The first row of a query, if it has any.
    pub(super) fn one<T>(&self, sql: &str, values: impl Params, read: fn(&Row) -> Result<T>) -> Result<Option<T>> {
        self.0.prepare_cached(sql)?.query_and_then(values, read)?.next().transpose()
    }

    /// For a query that always gives one row of one column.
    pub(super) fn scalar<T: FromSql>(&self, sql: &str) -> Result<T> {
        self.0.query_row_and_then(sql, [], single)
    }
}
