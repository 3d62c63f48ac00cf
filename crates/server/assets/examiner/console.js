// Keeps a session's page up to date.

import { find, sleep } from "../shared/dom.js";
import { answerEntry } from "./entry.js";
import { remarkEntry } from "./remark.js";
import { request } from "./requests.js";

/**
 * @typedef {object} Live The server's `LiveState`.
 * @property {string} state One of the session's, or `voided`.
 * @property {string} state_name
 * @property {string} summary
 * @property {number} share Of the test that is done.
 * @property {string} presence What the participant's page is doing.
 * @property {string | null} problem
 * @property {number | null} next The first position that is due.
 * @property {{position: number, attempt: number} | null} last The answer that an undo takes back.
 * @property {Record<string, string | undefined>} remarks By position.
 * @property {string} log HTML.
 */

const POLL_MS = 600;

const root = find("#console", HTMLElement);
const address = root.dataset.address ?? "";
const commands = find(".status form", HTMLFormElement);
const problem = find("#problem", HTMLElement);
const stopping = find("dialog", HTMLDialogElement);
const followRemark = root.querySelector("#remark") && remarkEntry(find("#remark form", HTMLFormElement));
const followEntry = root.querySelector("#entry") && answerEntry(find("#entry", HTMLFormElement), address);
let shownLog = "";
/** How many requests have been made, so that only the reply to the latest is shown. */
let asked = 0;

/**
 * Text that has not changed is left alone, so that a screen reader does not read it out again.
 * @param {Element} element
 * @param {string} text
 */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string | null} text */
function warn(text) {
  problem.hidden = !text;
  write(problem, text ?? "");
}

/** @param {Live} live */
function show(live) {
  const pill = find("#state", HTMLElement);
  const isOver = ["finished", "stopped", "voided"].includes(live.state);
  // Once a test is over, its answers are not to be changed by a stray click.
  if (pill.dataset.state !== live.state) root.querySelector("#entering")?.toggleAttribute("open", !isOver);
  pill.dataset.state = live.state;
  write(pill, live.state_name);
  write(find("#summary", HTMLElement), live.summary);
  write(find("#presence", HTMLElement), live.presence);
  find("progress", HTMLProgressElement).value = live.share;
  warn(live.problem);
  find("#report", HTMLElement).classList.toggle("primary", isOver);
  for (const part of root.querySelectorAll("[data-when]")) {
    part.toggleAttribute("hidden", !part.getAttribute("data-when")?.split(" ").includes(live.state));
  }
  root.querySelector("#undo")?.toggleAttribute("disabled", !live.last);
  for (const [name, value] of Object.entries(live.last ?? {})) {
    find(`[name=${name}]`, HTMLInputElement, commands).value = `${value}`;
  }
  if (live.log !== shownLog) {
    shownLog = live.log;
    find("#log", HTMLElement).innerHTML = live.log;
  }

  const current = live.next ?? live.last?.position ?? 0;
  followEntry?.(current);
  followRemark?.(current, live.remarks);
}

async function refresh() {
  const mine = ++asked;
  try {
    const live = await (await request(`${address}/live`)).json();
    if (mine === asked) show(live);
  } catch (error) {
    if (error instanceof Error) warn(error.message);
  }
}

find("#stop", HTMLElement).addEventListener("click", () => stopping.showModal());
find("#carry-on", HTMLElement).addEventListener("click", () => stopping.close());
// The second click of a double click would undo the answer before as well.
commands.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
root.addEventListener("saved", () => {
  stopping.close();
  refresh();
});

show(JSON.parse(root.dataset.live ?? ""));
for (;;) {
  await sleep(POLL_MS);
  if (!document.hidden) await refresh();
}
