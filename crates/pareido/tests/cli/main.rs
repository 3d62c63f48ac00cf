//! Runs the real program, as a user would. One binary, so that it is linked once.

mod detector;
mod emulate;
mod help;
mod study;
mod support;
