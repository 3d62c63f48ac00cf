//! The jobs that both a command and a page do.
