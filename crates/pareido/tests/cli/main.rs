//! Runs the real program, as a user would. One binary, so that it is linked once.

mod analyze;
mod detections;
mod detector;
mod emulate;
mod exchange;
mod gan;
mod forms;
mod help;
mod identification;
mod serve;
mod simulation;
mod study;
mod support;
