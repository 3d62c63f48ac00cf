//! Says the libraries' messages in the command line's words: a field is a flag, and a job is a command.

use crate::Arguments;
use clap::CommandFactory;
use pareido_core::fields::{Mention, reword};

pub fn in_flags(message: &str) -> String {
    reword(message, |mention| match mention {
        Mention::Field { name, value: None } => flag_of(name, &Arguments::command()),
        Mention::Field { name, value: Some(value) } => {
            Some(format!("{} {value}", flag_of(name, &Arguments::command())?))
        }
        Mention::Job(job) => Some(format!("`pareido {job}`")),
    })
}

/// An argument is named after the field that it fills, whatever its flag.
fn flag_of(field: &str, command: &clap::Command) -> Option<String> {
    let flag = field.replace('_', "-");
    match command.get_arguments().find(|argument| argument.get_id() == field || argument.get_long() == Some(&flag)) {
        Some(argument) => Some(format!("--{}", argument.get_long()?)),
        None => command.get_subcommands().find_map(|subcommand| flag_of(field, subcommand)),
    }
}
