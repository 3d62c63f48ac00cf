//! A running server, and requests to it as its pages make them.

use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::ops::Range;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

pub const SERVE: &str = "serve study --port 0 --json";
pub const JSON: &str = "host: 127.0.0.1\r\ncontent-type: application/json";
pub const FORM: &str = "host: 127.0.0.1\r\ncontent-type: application/x-www-form-urlencoded";

pub struct Server {
    pub process: Child,
    pub port: u16,
    /// `/e/SECRET/`
    pub examiner: String,
}

impl Server {
    pub fn start(mut command: Command) -> Server {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let said: Value = serde_json::from_str(&line).unwrap();
        let url = said["url"].as_str().unwrap();
        Server {
            process,
            port: said["port"].as_u64().unwrap() as u16,
            examiner: url[url.find("/e/").unwrap()..].into(),
        }
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        ask(self.port, &format!("GET {path}"), JSON, "").unwrap()
    }

    /// One of the examiner's pages, which must be there.
    pub fn page(&self, path: &str) -> String {
        let (status, page) = self.get(&format!("{}{path}", self.examiner));
        assert_eq!(status, 200, "{path}: {page}");
        page
    }

    pub fn post(&self, path: &str, fields: &str) -> (u16, String) {
        ask(self.port, &format!("POST {}{path}", self.examiner), FORM, fields).unwrap()
    }

    pub fn refuses(&self, path: &str, fields: &str, expected: &str) {
        let (status, reply) = self.post(path, fields);
        assert!(status == 409 && reply.contains(expected), "{path} {fields}: {status} {reply}");
    }

    /// Gives answers through a participant's link, each as `(position, marks)`. One with no marks is a no.
    pub fn give(&self, link: &str, answers: impl IntoIterator<Item = (u32, Vec<Value>)>) -> Value {
        let answer = |(position, marks): (u32, Vec<Value>)| {
            let response = if marks.is_empty() { "no" } else { "yes" };
            json!({"position": position, "response": response, "marks": marks, "circumstances": {"id": "only"}})
        };
        let answers: Vec<Value> = answers.into_iter().map(answer).collect();
        let report = json!({"page": "test", "claim": true, "screen": "trial", "answers": answers});
        let (status, reply) = ask(self.port, &format!("POST {link}/sync"), JSON, &report.to_string()).unwrap();
        assert_eq!(status, 200, "{reply}");
        serde_json::from_str(&reply).unwrap()
    }

    pub fn give_noes(&self, link: &str, positions: Range<u32>) -> Value {
        self.give(link, positions.map(|position| (position, Vec::new())))
    }

    /// Sends a signal, such as `TERM`, and waits for the end.
    pub fn end_by(mut self, signal: &str) {
        let pid = self.process.id().to_string();
        assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {pid}")]).status().unwrap().success());
        self.process.wait().unwrap();
    }

    pub fn submit(&self, path: &str, fields: &str) -> Value {
        let (status, reply) = self.post(path, fields);
        assert_eq!(status, 200, "{reply}");
        serde_json::from_str(&reply).unwrap()
    }

    /// Adds a participant, starts a session and returns its link.
    pub fn begin(&self, id: &str) -> String {
        let start = self.submit("people", &format!("id={id}&then=start"));
        let participant = start["go"].as_str().unwrap().split_once('?').unwrap().1;
        self.submit("start", &format!("{participant}&test=form:A&protocol=clinical"))["open"].as_str().unwrap().into()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

pub fn ask(port: u16, line: &str, headers: &str, body: &str) -> io::Result<(u16, String)> {
    let mut connection = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    connection.set_read_timeout(Some(Duration::from_secs(60)))?;
    let request =
        format!("{line} HTTP/1.1\r\n{headers}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    connection.write_all(request.as_bytes())?;
    let mut reply = Vec::new();
    connection.read_to_end(&mut reply)?;
    let reply = String::from_utf8_lossy(&reply);
    let (head, body) = reply.split_once("\r\n\r\n").ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok((head[9..12].parse().unwrap(), body.into()))
}

/// A report with one answer, whose response time is its position.
pub fn report(position: u32) -> String {
    let answer = json!({"position": position, "response": "no", "rt_ms": position, "circumstances": {"id": "only"}});
    json!({"page": "test", "claim": true, "screen": "trial", "answers": [answer]}).to_string()
}

pub fn answer(port: u16, link: &str, position: u32) -> io::Result<(u16, String)> {
    ask(port, &format!("POST {link}/sync"), JSON, &report(position))
}
