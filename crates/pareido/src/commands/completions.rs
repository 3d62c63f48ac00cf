use crate::terminal::Terminal;
use anyhow::Result;
use serde_json::json;

/// Print a script that completes pareido's commands in your shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(pareido completions bash)")]
pub struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut (terminal.program)(), "pareido", &mut script);
        let script = String::from_utf8(script)?;
        terminal.print(&json!({ "script": script }), || script.clone())
    }
}
