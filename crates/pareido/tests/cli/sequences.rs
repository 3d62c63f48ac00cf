//! After any sequence of commands, page actions and kills, every acknowledged answer of a person who was not erased is
//! still there, and so is its picture.

use crate::server::{FORM, JSON, SERVE, Server, ask};
use crate::support::Desk;
use pareido_core::seed::{Rng, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};
use std::collections::HashSet;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

const SEEDS: u64 = 6;
const STEPS: usize = 120;
const PICTURES: u32 = 43;
const COMMANDS: [&str; 14] = [
    "init study --force",
    "backup old -o study --force",
    "backup study -o old --force",
    "backup empty -o study --force",
    "demo study --force",
    "form noise -o study/forms/A --items 2 --signal 1 --force",
    "form noise -o study/forms/A/../A --items 2 --signal 1 --force",
    "form noise -o study/forms --items 2 --signal 1 --force",
    "form print study/forms/A -o study/forms/A/manifest.json --force",
    "export study -o study/study.db --force",
    "export study --format xlsx -o study/study.db-wal --force",
    "export study --format bids -o . --force",
    "analyze study --scores study/study.toml --force",
    "import study other.csv",
];

struct Visit {
    page: String,
    link: String,
    /// The key of the participant whose it is now.
    owner: u32,
    /// The response time of each acknowledged answer, which no other answer has.
    times: Vec<u32>,
}

struct Clinic {
    desk: Desk,
    server: Option<Server>,
    rng: Rng,
    visits: Vec<Visit>,
    answers_sent: u32,
}

impl Clinic {
    fn server(&self) -> &Server {
        self.server.as_ref().unwrap()
    }

    fn restart(&mut self) {
        self.server = None;
        self.server = Some(Server::start(self.desk.command(SERVE)));
    }

    fn begin(&mut self) {
        let id = self.rng.random::<u32>();
        let added = self.server().submit("people", &format!("id=P{id}&then=start"));
        let owner = added["go"].as_str().unwrap().split_once('=').unwrap().1.parse().unwrap();
        let started = self.server().submit("start", &format!("participant={owner}&test=form:A&protocol=clinical"));
        let [page, link] = ["go", "open"].map(|field| started[field].as_str().unwrap().to_owned());
        self.visits.push(Visit { page, link, owner, times: Vec::new() });
    }

    fn answer(&mut self, index: usize) {
        let position = 3 + self.visits[index].times.len() as u32;
        self.answers_sent += 1;
        let time = self.answers_sent;
        let answer = json!({"position": position, "response": "no", "rt_ms": time, "circumstances": {"id": "only"}});
        let report = json!({"page": "test", "claim": true, "screen": "trial", "answers": [answer]});
        let line = format!("POST {}/sync", self.visits[index].link);
        let (status, view) = ask(self.server().port, &line, JSON, &report.to_string()).unwrap();
        assert_eq!(status, 200);
        let is_still_due =
            serde_json::from_str::<Value>(&view).unwrap()["due"].as_array().unwrap().contains(&position.into());
        if position < PICTURES && !is_still_due {
            self.visits[index].times.push(time);
        }
    }

    fn id_of(&self, person: u32) -> Option<String> {
        let (status, page) = self.server().get(&format!("{}people/{person}", self.server().examiner));
        (status == 200).then(|| page.split("<h1>").nth(1).unwrap().split('<').next().unwrap().into())
    }

    /// Asks for it, and kills the server at about the time that it is carried out.
    fn post_and_kill(&mut self, path: &str, fields: String) {
        let port = self.server().port;
        let line = format!("POST {}{path}", self.server().examiner);
        let asking = thread::spawn(move || ask(port, &line, FORM, &fields));
        thread::sleep(Duration::from_micros(self.rng.random_range(0..15_000)));
        self.server = None;
        asking.join().unwrap().ok();
        self.restart();
    }

    fn act(&mut self, index: usize) {
        let Visit { page, owner, .. } = &self.visits[index];
        let page = page.clone();
        let owner = *owner;
        let other = self.visits.choose(&mut self.rng).unwrap().owner;
        let post = |path: &str, fields: &str| self.server.as_ref().unwrap().post(&format!("{page}/{path}"), fields).0;
        match self.rng.random_range(0..9) {
            0 => drop(post("void", "reason=slip")),
            1 => drop(post("restore", "")),
            2 => drop(post("command", "command=stop&reason=tired")),
            3 | 4 => drop(post("command", "command=resume")),
            5 => {
                assert_eq!(post("move", &format!("participant={}", self.id_of(other).unwrap())), 200);
                self.visits[index].owner = other;
            }
            6 => self.server().refuses("shelf/delete", "form=A", "cannot be deleted"),
            7 => {
                let id = self.rng.random::<u32>();
                self.post_and_kill(&format!("people/{owner}"), format!("id=R{id}"));
            }
            _ if self.visits.iter().all(|visit| visit.owner == owner || visit.times.is_empty()) => (),
            _ => {
                self.post_and_kill(&format!("people/{owner}/erase"), format!("id={}", self.id_of(owner).unwrap()));
                if self.id_of(owner).is_none() {
                    self.visits.retain(|visit| visit.owner != owner);
                }
            }
        }
    }

    /// It may run while the study is served or not, and may be killed.
    fn run_command(&mut self) {
        let is_served = self.rng.random_bool(0.5);
        if !is_served {
            self.server.take().unwrap().end_by(["KILL", "TERM", "HUP"].choose(&mut self.rng).unwrap());
        }
        let mut command = self.desk.command(COMMANDS.choose(&mut self.rng).unwrap());
        let mut running = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        if self.rng.random_bool(0.3) {
            thread::sleep(Duration::from_micros(self.rng.random_range(0..20_000)));
            running.kill().unwrap();
        }
        running.wait().unwrap();
        if !is_served {
            self.restart();
        }
    }
}

#[cfg(unix)]
#[test]
fn no_sequence_of_commands_page_actions_and_kills_loses_an_acknowledged_answer() {
    for seed in 0..SEEDS {
        let mut clinic =
            Clinic { desk: Desk::new(), server: None, rng: Seed(seed).rng(), visits: Vec::new(), answers_sent: 0 };
        clinic.restart();
        clinic.desk.write("other.csv", "participant,truth,response\nX,noise,no\n");
        clinic.desk.run("backup study -o empty");
        let pictures = clinic.desk.items("study/forms/A");
        clinic.begin();
        clinic.answer(0);
        for _ in 0..STEPS {
            let index = clinic.rng.random_range(0..clinic.visits.len());
            match clinic.rng.random_range(0..10) {
                0 => clinic.begin(),
                1..5 => clinic.answer(index),
                5..7 => clinic.act(index),
                _ => clinic.run_command(),
            }
        }
        clinic.server = None;
        clinic.desk.run("export study --voided -o end.csv");
        let stored: HashSet<u32> =
            clinic.desk.rows("end.csv").iter().filter_map(|row| row["rt_ms"].parse().ok()).collect();
        let acknowledged: HashSet<u32> = clinic.visits.iter().flat_map(|visit| visit.times.clone()).collect();
        assert_eq!(stored, acknowledged, "seed {seed}");
        assert_eq!(clinic.desk.items("study/forms/A"), pictures, "seed {seed}");
        clinic.desk.run("form print study/forms/A -o booklet.pdf");
    }
}
