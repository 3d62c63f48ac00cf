use serde_json::Value;
use std::path::PathBuf;
use std::process::{Command, Output};

/// An empty folder to run the program in. Command lines are split at spaces.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pareido"));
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

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Asserts that a command fails on its input, with a message that holds `expected`.
    pub fn refuses(&self, line: &str, expected: &str) {
        let message = String::from_utf8(self.exiting(1, line).stderr).unwrap();
        assert!(message.contains(expected), "pareido {line}\nexpected {expected:?} in: {message}");
    }
}
