//! The words that every part of Pareido shares: forms, marks, scoring and the trial table.
