// A study in a temporary folder, served by the real program on loopback.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const PROGRAM = resolve(process.env.PAREIDO_BIN ?? join(import.meta.dirname, "../../target/release/pareido"));

export class Clinic {
  folder = mkdtempSync(join(tmpdir(), "pareido-"));
  study = join(this.folder, "memory-clinic");
  port = 0;

  /** Besides `A` and `B` it has the form `brief`: 3 practice pictures, then 6 of which 2 have a face. */
  constructor({ language = "en", lan = false, protocols = "" } = {}) {
    this.lan = lan;
    this.run("init", this.study, "--lang", language);
    this.run("form", "noise", "-o", join(this.study, "forms/brief"), "--items", "6", "--signal", "2");
    writeFileSync(join(this.study, "study.toml"), `\n${protocols}`, { flag: "a" });
  }

  run(...args) {
    return execFileSync(PROGRAM, args, { cwd: this.folder, encoding: "utf8" });
  }

  /** Starts on the same port as before, with a new examiner's link. */
  async start() {
    const args = ["serve", this.study, "--json", "--port", `${this.port}`, ...(this.lan ? ["--lan"] : [])];
    this.server = spawn(PROGRAM, args, { stdio: ["ignore", "pipe", "inherit"] });
    const [line] = await once(createInterface(this.server.stdout), "line");
    ({ url: this.url, port: this.port } = JSON.parse(line));
    return this;
  }

  async kill() {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
  }

  async close() {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }

  /** Sends one of the examiner's forms without a page. */
  async post(path, fields) {
    const reply = await fetch(this.url + path, { method: "POST", body: new URLSearchParams(fields) });
    if (!reply.ok) throw new Error(await reply.text());
    return reply.json();
  }

  /** Adds a participant and starts a session. Gives the addresses of its console and of the participant's page. */
  async begin(id, fields = {}) {
    const participant = (await this.post("people", { id, then: "start" })).go.split("=")[1];
    const { go, open } = await this.post("start", { participant, test: "form:brief", protocol: "clinical", ...fields });
    return { session: go, link: new URL(open, this.url).href };
  }

  items(form = "brief") {
    return JSON.parse(readFileSync(join(this.study, "forms", form, "manifest.json"), "utf8")).items;
  }

  /** A participant's rows, as an export gives them. */
  stored(id) {
    this.run("export", this.study, "--format", "csv", "-o", "out.csv", "--force");
    const read = (name) => {
      const text = readFileSync(join(this.folder, name), { encoding: "utf8", flag: "a+" });
      const [head, ...rows] = text
        .trim()
        .split(/\r?\n/)
        .map((line) => line.split(","));
      const records = rows.map((row) => Object.fromEntries(head.map((column, index) => [column, row[index]])));
      return records.filter((record) => record.participant === id);
    };
    return { trials: read("out.csv"), marks: read("out_marks.csv") };
  }
}
