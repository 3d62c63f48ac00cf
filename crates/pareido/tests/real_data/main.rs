//! Runs the real program on public data that the repository does not hold, from the folder in `PAREIDO_DATA`.

#[path = "../cli/detections.rs"]
mod detections;
mod detector;
mod faceness;
mod gan;
mod identification;
mod stimuli;
#[allow(dead_code, reason = "shared with the other tests, which use all of it")]
#[path = "../cli/support.rs"]
mod support;

use std::path::PathBuf;

fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("PAREIDO_DATA").expect("set PAREIDO_DATA to the folder of real data")).join(name)
}
