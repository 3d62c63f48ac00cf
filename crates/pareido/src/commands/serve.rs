use crate::terminal::Terminal;
use anyhow::{Context, Result};
use pareido_core::language::Language;
use pareido_core::seed::Seed;
use pareido_files::Existing;
use pareido_server::Server;
use pareido_workflow::{Study, opening};
use serde_json::json;
use std::path::{Path, PathBuf};

const DEFAULT_DIR: &str = "pareido-study";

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
        let here = Path::new(".");
        let is_here = Study::is_at(here) || Existing::Refuse.check(here).is_ok();
        let is_named = self.dir.is_some();
        let dir = self.dir.unwrap_or_else(|| if is_here { here.into() } else { DEFAULT_DIR.into() });
        let study = if Study::is_at(&dir) {
            Study::open(&dir)?
        } else {
            if is_named { opening::check_is_meant_to_be_new(&dir) } else { opening::check_holds_no_study(here) }?;
            let study = Study::init(&dir, self.lang, Seed(1), Existing::Refuse, &terminal.progress("Making pictures"))?;
            terminal.note(&format!("There was no study in {}, so a new one was made.", dir.display()));
            study
        };
        if let Some(date) = study.backup_date()? {
            terminal.note(&format!(
                "This is a backup of {date}. It lacks later answers, and still holds anyone who has been erased since."
            ));
        }
        let _serving = study.begin_serving()?;
        let (name, port) = (study.name(), self.port);
        let server = Server::bind(study, port, self.lan).with_context(|| {
            format!("cannot listen on port {port}; stop the other server, or choose another --port")
        })?;
        let url = server.examiner_link();
        terminal.finish(&json!({ "url": url, "port": server.port(), "lan": self.lan, "study": dir }), || {
            let reach = if self.lan { "Tablets on this network can open participants' links.\n" } else { "" };
            format!(
                "Serving {name}. Open this link in your browser, and keep it to yourself:\n\n  {url}\n\n\
                 {reach}Leave this window open. Ctrl-C stops the server."
            )
        })?;
        Ok(server.run(|problem| terminal.note(&format!("error: {problem}")))?)
    }
}
