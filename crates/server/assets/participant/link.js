// The page's one line to the server. Answers wait in a queue that outlasts a reload, and are sent again and again
// until the server has them on its disk. One request is under way at a time, so replies never overtake each other.

import { randomId, sleep } from "../shared/dom.js";
import { address } from "./setup.js";
import { keep, recall } from "./storage.js";

/** @typedef {import("../shared/marks.js").Ellipse} Ellipse */
/** @typedef {{position: number, truth: "signal" | "noise", correct: boolean, regions: Ellipse[]}} Feedback */
/** @typedef {{position: number, circumstances: {id: string}, givenAt?: number}} Answer The server's `SubmittedAnswer`. */

/**
 * @typedef {object} View The server's `SyncReply`.
 * @property {"open" | "paused" | "stopped" | "finished"} state
 * @property {number[]} due The positions that are still to be shown.
 * @property {Feedback[]} feedback
 * @property {number | null} last_shown By any page.
 * @property {boolean} elsewhere Another page has taken the session over.
 */

const POLL_MS = 500;
const TIMEOUT_MS = 8000;
const MAX_BATCH = 50;

/** Sends `change` whenever anything about it may have changed. */
export class Link extends EventTarget {
  /** @type {View | null} */
  view = null;
  /** `gone` when the server knows no such session. @type {"up" | "down" | "gone"} */
  connection = "up";
  /** The name of what the participant sees, for the examiner. */
  screen = "connecting";
  /** Not yet known to be saved, in order. @type {Answer[]} */
  queue = recall(`${address}/answer/`).sort((a, b) => a.position - b.position);
  /**
   * Those of the queue that were given after the test was stopped. They wait, and count if the examiner resumes it.
   * @type {Set<Answer>}
   */
  #late = new Set();
  /** @type {number[]} */
  #shown = recall(`${address}/shown`)[0] ?? [];
  /** @type {number | null} */
  #lastShown = null;
  #page = randomId();
  #wake = () => {};

  /** @returns {number | undefined} The position to show next, if that is known. */
  get next() {
    return this.view?.due.find((position) => !this.holds(position));
  }

  /** @returns {Answer[]} What is to be sent now. */
  get unsent() {
    return this.queue.filter((answer) => !this.#late.has(answer));
  }

  /**
   * @param {number} position
   * @returns {boolean} Whether its answer is still in the queue.
   */
  holds(position) {
    return this.queue.some((answer) => answer.position === position);
  }

  /**
   * Notes that a picture is on the screen.
   * @param {number} position
   * @returns {boolean} Whether it has been there before.
   */
  show(position) {
    const before = this.#shown.includes(position) || this.view?.last_shown === position;
    if (!before) this.#shown.push(position);
    this.#lastShown = position;
    keep(`${address}/shown`, this.#shown);
    return before;
  }

  /** @param {Answer} answer */
  send(answer) {
    answer.givenAt = Date.now();
    this.queue.push(answer);
    keep(keyOf(answer), answer);
    this.#wake();
  }

  /** Runs until another page has taken over and nothing is left to send. */
  async run() {
    do {
      await this.#exchange();
      this.dispatchEvent(new Event("change"));
      if (this.connection === "up" && this.unsent.length > 0) continue;
      await Promise.race([sleep(POLL_MS), new Promise((resolve) => (this.#wake = () => resolve(null)))]);
    } while (!this.view?.elsewhere || this.unsent.length > 0);
  }

  async #exchange() {
    const sent = this.unsent.slice(0, MAX_BATCH);
    const answers = sent.map((answer) => ({ ...answer, age_ms: ageOf(answer) }));
    const request = { page: this.#page, claim: !this.view, screen: this.screen, last_shown: this.#lastShown, answers };
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), TIMEOUT_MS);
    try {
      const headers = { "content-type": "application/json" };
      const reply = await fetch(`${address}/sync`, {
        method: "POST",
        headers,
        body: JSON.stringify(request),
        signal: late.signal,
      });
      if (!reply.ok) {
        // The queue is kept even if the session is gone: the server may have been started on the wrong study.
        this.connection = reply.status === 404 ? "gone" : "down";
        return;
      }
      this.connection = "up";
      this.view = await reply.json();
      this.#settle(sent);
      if (this.view?.state === "finished") keep(`${address}/shown`, undefined);
    } catch {
      this.connection = "down";
    } finally {
      clearTimeout(timer);
    }
  }

  /** @param {Answer[]} sent Those that the server has just answered for. */
  #settle(sent) {
    const isStopped = this.view?.state === "stopped";
    if (!isStopped) this.#late.clear();
    for (const answer of sent) {
      if (isStopped && this.view?.due.includes(answer.position)) {
        this.#late.add(answer);
      } else {
        this.queue.splice(this.queue.indexOf(answer), 1);
        keep(keyOf(answer), undefined);
      }
    }
  }
}

/**
 * The server goes by this and not by a time of day, since a tablet's clock may be set wrongly.
 * @param {Answer} answer
 * @returns {number} In whole milliseconds, within what the server can hold.
 */
function ageOf({ givenAt = 0 }) {
  return Math.min(Math.max(Date.now() - givenAt, 0), 2 ** 32 - 1);
}

/**
 * A key for each answer, so that two tabs cannot overwrite each other's.
 * @param {Answer} answer
 * @returns {string}
 */
function keyOf(answer) {
  return `${address}/answer/${answer.circumstances.id}`;
}
