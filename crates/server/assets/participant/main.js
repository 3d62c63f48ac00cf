// The participant's page. What is on the screen follows from the session's state, and is worked out again whenever
// that changes: so a pause, an undo, an answer from the examiner and a reload all need no handling of their own.

import { find } from "../shared/dom.js";
import { controls, onPress } from "./controls.js";
import { Link } from "./link.js";
import { Pictures } from "./pictures.js";
import { message, showFeedback, welcome } from "./screens.js";
import { say, setup } from "./setup.js";
import { reveal } from "./stage.js";
import { runTrial } from "./trial.js";

/** @typedef {{name: string, position?: number, show: (signal: AbortSignal) => Promise<unknown>}} Screen */

const link = new Link();
const pictures = new Pictures();
const progress = find("#progress", HTMLElement);
const unsaved = find("#unsaved", HTMLElement);

/** How many pictures follow the practice. */
const scored = setup.pictures - setup.practice;

let welcomed = false;
let resting = false;
/** The practice position whose feedback has not been seen yet. @type {number | null} */
let owedFeedback = null;
/** The positions whose break is over. @type {Set<number>} */
const rested = new Set();
let blankSince = 0;
/** @type {{screen: Screen, showing: AbortController} | null} */
let current = null;

/**
 * @param {string} name
 * @returns {Screen} A message that stays for as long as its cause.
 */
function notice(name) {
  return { name, show: (signal) => message(name, signal) };
}

/** @returns {Screen} */
function screenNow() {
  const { view, next, connection } = link;
  const isSaved = link.unsent.length === 0;
  if (connection === "gone") return notice("gone");
  if (!view) return notice("connecting");
  if (view.elsewhere) {
    return { name: "elsewhere", show: (signal) => message("elsewhere", signal, "continue-here").then(reload) };
  }
  if (view.state === "paused") return notice("paused");
  if (view.state === "stopped" || view.state === "finished") return notice(isSaved ? "saved" : "saving");
  const feedback = view.feedback.find(({ position }) => position === owedFeedback && position !== next);
  if (feedback) {
    const show = (/** @type {AbortSignal} */ signal) => showFeedback(feedback, pictures.get(feedback.position), signal);
    return { name: "feedback", show: (signal) => show(signal).then(() => (owedFeedback = null)) };
  }
  const isFeedbackComing = owedFeedback !== null && link.holds(owedFeedback);
  if (connection === "up" && (isFeedbackComing || next === undefined)) return { name: "waiting", show: blank };
  if (next === undefined) return notice(setup.adaptive ? "offline" : "saving");
  return screenAt(next);
}

/**
 * @param {number} position
 * @returns {Screen}
 */
function screenAt(position) {
  const done = position - setup.practice;
  const every = setup.protocol.break_every ?? Infinity;
  pictures.prepare(position);
  if (!welcomed) {
    return { name: "welcome", show: (signal) => welcome(position > 0, signal).then(() => (welcomed = true)) };
  }
  resting ||= document.hidden;
  if (resting) {
    return { name: "resting", show: (signal) => message("resting", signal, "continue").then(() => (resting = false)) };
  }
  if (position > 0 && done >= 0 && done % every === 0 && !rested.has(position)) {
    const isEndOfPractice = done === 0;
    const name = isEndOfPractice ? "ready" : "break";
    const button = isEndOfPractice ? "start" : "continue";
    return { name, show: (signal) => message(name, signal, button, done, scored).then(() => rested.add(position)) };
  }
  if (pictures.refused.has(position)) return notice("refused");
  return { name: "trial", position, show: (signal) => trial(position, signal) };
}

/**
 * @param {number} position
 * @param {AbortSignal} signal
 */
async function trial(position, signal) {
  const number = position - setup.practice + 1;
  owedFeedback = position < setup.practice ? position : null;
  if (position < setup.practice) progress.textContent = say("practice", position + 1, setup.practice);
  else progress.textContent = setup.adaptive ? "" : say("progress", number, scored);
  const onShown = () => link.show(position);
  link.send(await runTrial({ position, picture: pictures.get(position), blankSince, onShown }, signal));
}

/** @returns {Promise<never>} */
function blank() {
  reveal("blank");
  for (const button of controls.querySelectorAll("button")) button.disabled = true;
  return new Promise(() => {});
}

/** @returns {Promise<never>} */
function reload() {
  location.reload();
  return new Promise(() => {});
}

/** Shows what should be on the screen now, unless it already is. */
function update() {
  unsaved.textContent = link.connection === "down" ? say("unsaved") : "";
  const screen = screenNow();
  if (current?.screen.name === screen.name && current.screen.position === screen.position) return;
  if (current?.screen.name !== "waiting") blankSince = performance.now();
  current?.showing.abort();
  const showing = new AbortController();
  current = { screen, showing };
  link.screen = screen.name;
  Object.assign(document.body.dataset, { screen: screen.name, position: screen.position ?? "" });
  screen.show(showing.signal).then(update);
}

/** A picture is never left running unseen. */
function rest() {
  resting ||= current?.screen.name === "trial" || current?.screen.name === "waiting";
  update();
}

link.addEventListener("change", update);
pictures.addEventListener("change", update);
onPress(find("#rest", HTMLButtonElement), rest);
document.addEventListener("keydown", ({ key }) => key === "Escape" && rest());
document.addEventListener("visibilitychange", () => document.hidden && rest());
// A long press is a slow tap here.
document.addEventListener("contextmenu", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => link.unsent.length > 0 && event.preventDefault());
update();
link.run();
