//! The manual is run and checked as it is written.

use crate::support::Desk;
use std::fs;
use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn pages() -> Vec<PathBuf> {
    let files = [root(), root().join("docs")].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    files.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md")).collect()
}

/// The arguments of each `pareido` line in a page's code blocks.
fn commands(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap().replace("\\\n", "");
    let code = text.split("```").skip(1).step_by(2).flat_map(str::lines);
    let calls = code.filter_map(|line| line.trim().strip_prefix("pareido "));
    calls.map(|call| call.split(['#', '&']).next().unwrap().trim().to_owned()).collect()
}

#[test]
fn the_research_guide_works_word_for_word() {
    let desk = Desk::new();
    desk.run("gan generate -o photos --count 3 --power 0.5");
    let steps = commands(&root().join("docs/research-guide.md"));
    assert!(steps.len() > 15);
    for step in &steps {
        desk.run(step);
    }
    for promised in ["pilot/forms/own/contact-sheet.png", "report-figures/methods.txt", "accuracy.html", "trials.csv"] {
        assert!(desk.path(promised).is_file(), "{promised}");
    }
}

#[test]
fn every_option_that_a_page_shows_is_one_that_its_command_takes() {
    let desk = Desk::new();
    for (page, call) in pages().iter().flat_map(|page| commands(page).into_iter().map(move |call| (page, call))) {
        let words: Vec<&str> = call.split([' ', '[', ']']).collect();
        let depth = if ["form", "gan", "faces", "detector"].contains(&words[0]) { 2 } else { 1 };
        let help = desk.run(&format!("{} --help", words[..depth].join(" ")));
        for option in words.iter().filter(|word| word.starts_with("--")) {
            assert!(help.split_whitespace().any(|word| word == *option), "{}: {option} in {call}", page.display());
        }
    }
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let anchor = |heading: &str| -> String {
        let plain = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        plain.chars().filter(|letter| letter.is_alphanumeric() || *letter == '-').collect()
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_section = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == section)
            };
            assert!(target.exists() && (section.is_empty() || has_section()), "{}: {link}", page.display());
        }
    }
}
