use serde_json::Value;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A row of a CSV file, by the names of its columns.
pub type Row = HashMap<String, String>;

/// `PAREIDO_BIN` names another build, as for the browser tests.
pub fn program() -> PathBuf {
    std::env::var_os("PAREIDO_BIN").unwrap_or(env!("CARGO_BIN_EXE_pareido").into()).into()
}

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let from = entry.path();
        let to = to.join(entry.file_name());
        if from.is_dir() { copy_folder(&from, &to) } else { fs::copy(from, to).map(drop).unwrap() }
    }
}

/// An empty folder to run the program in. Command lines are split at spaces.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// The items of a form's manifest, practice first.
    pub fn items(&self, form: &str) -> Vec<Value> {
        let manifest: Value = serde_json::from_str(&self.read(&format!("{form}/manifest.json"))).unwrap();
        manifest["items"].as_array().unwrap().clone()
    }

    /// The files in a folder, at any depth, that hold this text.
    pub fn files_with(&self, folder: &str, text: &str) -> Vec<PathBuf> {
        let files = walkdir::WalkDir::new(self.path(folder)).into_iter().flatten().map(|entry| entry.into_path());
        let holds = |bytes: Vec<u8>| bytes.windows(text.len()).any(|window| window == text.as_bytes());
        files.filter(|path| fs::read(path).is_ok_and(holds)).collect()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(program());
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn exiting(&self, code: i32, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "pareido {line}\n{}", String::from_utf8_lossy(&output.stderr));
        output
    }

    /// What a command that must succeed prints.
    pub fn run(&self, line: &str) -> String {
        String::from_utf8(self.exiting(0, line).stdout).unwrap()
    }

    /// What a command says beside its result.
    pub fn notes(&self, line: &str) -> String {
        String::from_utf8(self.command(line).output().unwrap().stderr).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Asserts that a command fails on its input, with a message that holds `expected`.
    pub fn refuses(&self, line: &str, expected: &str) {
        let message = String::from_utf8(self.exiting(1, line).stderr).unwrap();
        assert!(message.contains(expected), "pareido {line}\nexpected {expected:?} in: {message}");
    }
}
