//! The `pareido` program: it turns arguments into a job, and prints what the job gives.

mod commands;
mod terminal;
mod wording;

use clap::{CommandFactory, Parser};
use pareido_jobs::Watcher;
use std::process::ExitCode;
use terminal::Terminal;

// Training frees and takes large buffers at every layer; the system allocator would fault their pages in each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Make, give and analyse pareidolia tests. A research tool: it never diagnoses.
#[derive(Parser)]
#[command(name = "pareido", version, after_help = "Example:\n  pareido demo demo-study")]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    /// Print one JSON object instead of a summary
    #[arg(long, global = true, display_order = 900)]
    json: bool,
}

fn main() -> ExitCode {
    // By default it gives freed pages back after a second, and taking them again cost a quarter of a training step.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 60_000);
    // It gives back blocks of over 32 MB at once, such as the maps of a large picture. This makes it 1 GB, in KB.
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, 1 << 20);
    let arguments = Arguments::parse();
    let terminal = Terminal::new(arguments.json, Arguments::command);
    match arguments.command.run(&terminal) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal.note(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
