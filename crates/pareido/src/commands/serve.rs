use crate::terminal::Terminal;
use anyhow::{Context, Result};
use pareido_core::language::Language;
use pareido_jobs::Watcher;
use pareido_jobs::study::{FindOrInit, FoundStudy};
use pareido_server::Server;
use serde_json::json;
use std::path::PathBuf;

/// Serve the examiner's and the participant's pages, until Ctrl-C
///
/// It prints the examiner's link, which works only on this computer and changes at every start.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  pareido serve memory-clinic\n  pareido serve memory-clinic --lan")]
pub struct Args {
    /// The study, which is made if it is not there and its name is no likely slip [default: this folder if it is a study or empty, else pareido-study]
    dir: Option<PathBuf>,
    /// 0 takes any free port
    #[arg(long, value_name = "N", default_value_t = 8340)]
    port: u16,
    /// Let tablets on the same network open participants' links; the examiner's pages stay on this computer
    #[arg(long)]
    lan: bool,
    /// The language of a study that has to be made
    #[arg(long, value_name = "en|ja", default_value = "en")]
    lang: Language,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let FoundStudy { folder, study } = terminal.watch(&FindOrInit { study: self.dir, language: self.lang })?;
        let _serving = study.begin_serving()?;
        let name = study.name();
        let port = self.port;
        let server = Server::bind(study, port, self.lan).with_context(|| {
            format!("cannot listen on port {port}; stop the other server, or choose another --port")
        })?;
        let url = server.examiner_link();
        terminal.print(
            &json!({ "url": url, "port": server.port(), "lan": self.lan, "study": folder.to_string_lossy() }),
            || {
                let reach = if self.lan { "Tablets on this network can open participants' links.\n" } else { "" };
                format!(
                    "Serving {name}. Open this link in your browser, and keep it to yourself:\n\n  {url}\n\n\
                 {reach}Leave this window open. Ctrl-C stops the server."
                )
            },
        )?;
        Ok(server.run(|problem| terminal.note(&format!("error: {problem}")))?)
    }
}
