//! Runs the real program, as a user would. One binary, so that it is linked once.

mod analyze;
mod detections;
mod detector;
mod emulate;
mod exchange;
mod forms;
mod gan;
mod guides;
mod help;
mod identification;
mod importing_again;
mod keeping;
mod people;
mod privacy;
mod records;
mod remake;
mod round_trip;
mod scores;
mod sequences;
mod serve;
mod server;
mod simulation;
mod stored;
mod study;
mod support;
mod visits;
