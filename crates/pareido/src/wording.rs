//! Says the libraries' messages in the command line's words: a field is a flag, and a job is a command.

use pareido_core::fields::{Mention, reword};

/// `program` has every command, with its arguments.
pub fn in_flags(message: &str, program: &clap::Command) -> String {
    reword(message, |mention| match mention {
        Mention::Field { name, value: None } => flag_of(name, program),
        Mention::Field { name, value: Some(value) } => Some(format!("{} {value}", flag_of(name, program)?)),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Arguments;
    use clap::CommandFactory;

    /// Only a request can set these.
    const WITHOUT_A_FLAG: [&str; 5] = ["paths", "with_illusion", "distortion", "lapse_rate", "median_rt_ms"];

    /// The code of the libraries, without their comments and their tests.
    fn library_code() -> String {
        let mut code = String::new();
        for entry in walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/..")) {
            let path = entry.unwrap().into_path();
            let inside = path.to_string_lossy().rsplit("..").next().unwrap().replace('\\', "/");
            if !inside.ends_with(".rs") || inside.starts_with("/pareido/") || inside.contains("/tests") {
                continue;
            }
            let source = std::fs::read_to_string(path).unwrap();
            let lines = source.lines().take_while(|line| *line != "mod tests {");
            code.extend(lines.filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]));
        }
        code
    }

    #[test]
    fn every_field_that_a_library_names_has_a_flag() {
        let code = library_code();
        let mut fields = Vec::new();
        reword(&code, |mention| {
            if let Mention::Field { name, .. } = mention {
                fields.push(name.to_owned());
            }
            None
        });
        for call in code.split("check_range(\"").skip(1) {
            fields.push(call.split('"').next().unwrap().to_owned());
        }
        assert!(fields.len() > 50);

        let command = Arguments::command();
        fields.retain(|field| flag_of(field, &command).is_none() && !WITHOUT_A_FLAG.contains(&field.as_str()));
        assert_eq!(fields, Vec::<String>::new());
    }

    #[test]
    fn no_library_names_a_flag() {
        let code = library_code();
        // A page's style has properties such as `var(--ink)`, and a GPU needs cargo's `--features`.
        let is_a_flag = |word: &&str| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_lowercase));
        assert_eq!(code.split_whitespace().filter(is_a_flag).collect::<Vec<_>>(), Vec::<&str>::new());
    }

    #[test]
    fn a_field_is_said_by_its_flag_even_where_the_two_differ() {
        let message = "lower [[threshold_sd]], give [[columns: participant=@file]], or run [[job: gan train]]";
        assert_eq!(
            in_flags(message, &Arguments::command()),
            "lower --threshold, give --column participant=@file, or run `pareido gan train`"
        );
    }
}
