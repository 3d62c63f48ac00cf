//! Says the libraries' messages in a page's words. See [`pareido_core::fields`] for how they name fields and jobs.

use pareido_core::fields::{Mention, reword};

/// Every library message passes through here on its way to a page.
///
/// A page has few of a job's fields and cannot start every job, so the words also lead to the command line's help.
pub fn for_page(message: &str) -> String {
    reword(message, |mention| {
        Some(match mention {
            Mention::Field { name, value: None } => option_called(name),
            Mention::Field { name, value: Some(value) } => format!("{} set to {value}", option_called(name)),
            Mention::Job(job) => format!("the command “pareido {job}”"),
        })
    })
}

fn option_called(field: &str) -> String {
    format!("the option “{}”", field.replace('_', " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_and_jobs_are_named_without_brackets_or_flags() {
        assert_eq!(for_page("give [[force]] to replace it"), "give the option “force” to replace it");
        assert_eq!(for_page("give [[date_order: dmy]]"), "give the option “date order” set to dmy");
        assert_eq!(for_page("make one with [[job: init]]"), "make one with the command “pareido init”");
    }

    #[test]
    fn a_user_s_own_brackets_are_kept() {
        assert_eq!(for_page("cannot read [[1, 2]].png"), "cannot read [[1, 2]].png");
    }
}
