// One trial: a blank, the picture, yes or no, and after a yes the marks and the rating. Nothing is scored here.

import { make, randomId, sleep } from "../shared/dom.js";
import { Marker, drawOutlines } from "../shared/marks.js";
import { controls, offer, onPress } from "./controls.js";
import { ratingScale } from "./scale.js";
import { say, setup } from "./setup.js";
import { heading, measure, overlay, paint, reveal } from "./stage.js";

/** @typedef {import("./controls.js").Press} Press */
/** @typedef {import("../shared/marks.js").Mark} Mark */

/** The frame nearest to a moment is the first that is less than half a frame, at 60 Hz, before it. */
const HALF_FRAME_MS = 8;
const { protocol } = setup;

/**
 * Never settles once `signal` has aborted.
 * @param {object} trial
 * @param {number} trial.position
 * @param {Promise<ImageBitmap>} trial.picture
 * @param {number} trial.blankSince When the screen before this one ended.
 * @param {() => boolean} trial.onShown Says whether the picture has been shown before.
 * @param {AbortSignal} signal
 * @returns {Promise<import("./link.js").Answer>}
 */
export async function runTrial({ position, picture, blankSince, onShown }, signal) {
  const blankEnd = Math.max(blankSince + protocol.blank_ms, performance.now());
  reveal("blank");
  let question = ask(signal);
  for (const button of question.buttons) button.disabled = true;
  const bitmap = await unlessAborted(picture, signal);
  paint(bitmap);

  let due = blankEnd;
  if (protocol.fixation_ms > 0) {
    const began = await frameAt(blankEnd, signal);
    reveal("fixation");
    due = began + protocol.fixation_ms;
  }
  const onset = await frameAt(due, signal);
  reveal("picture");
  for (const button of question.buttons) button.disabled = false;
  const circumstances = {
    id: randomId(),
    shown_twice: onShown(),
    onset_delay_ms: onset - (blankEnd + protocol.fixation_ms),
    exposure_ms: /** @type {number | null} */ (null),
  };
  if (protocol.exposure_ms) {
    frameAt(onset + protocol.exposure_ms, signal).then((offset) => {
      reveal("outline");
      circumstances.exposure_ms = offset - onset;
    });
  }

  let choice = await Promise.race([question.chosen, timeOut(onset, signal)]);
  let report = null;
  while (choice.id === "yes") {
    report = await describe(bitmap, choice, signal);
    if (report) break;
    // The yes was taken back.
    question = ask(signal);
    choice = await question.chosen;
  }

  const { marks = [], rating = null, time = choice.time } = report ?? {};
  const answer = { position, response: choice.id, marks, rating, rt_ms: Math.max(0, choice.time - onset) };
  const how = { ...circumstances, input: choice.input, total_ms: time - onset, display: measure() };
  return { ...answer, circumstances: how };
}

/**
 * @param {AbortSignal} signal
 * @returns {ReturnType<typeof offer>}
 */
function ask(signal) {
  heading.textContent = say("question");
  const yes = { id: "yes", label: say("yes"), keys: ["y", "arrowleft"] };
  return offer([yes, { id: "no", label: say("no"), keys: ["n", "arrowright"] }], signal);
}

/**
 * @param {number} onset
 * @param {AbortSignal} signal
 * @returns {Promise<{id: string} & Press>}
 */
async function timeOut(onset, signal) {
  if (!protocol.time_limit_s) return new Promise(() => {});
  await unlessAborted(sleep(onset + 1000 * protocol.time_limit_s - performance.now()), signal);
  return { id: "timeout", time: performance.now(), input: "" };
}

/**
 * What follows a yes.
 * @param {ImageBitmap} picture
 * @param {Press} yes
 * @param {AbortSignal} signal
 * @returns {Promise<{marks: Mark[], rating: number | null, time: number} | null>} `null` if the yes is taken back.
 */
async function describe(picture, yes, signal) {
  for (;;) {
    const marked = protocol.marking === "none" ? { marks: [], time: yes.time } : await mark(picture, signal);
    if (!marked) return null;
    const rated = protocol.scale ? await rate(protocol.scale, signal) : { rating: null, time: marked.time };
    if (rated) return { marks: marked.marks, ...rated };
    if (protocol.marking === "none") return null;
  }
}

/**
 * @param {ImageBitmap} picture
 * @param {AbortSignal} signal
 * @returns {Promise<{marks: Mark[], time: number} | null>}
 */
async function mark(picture, signal) {
  heading.textContent = say(`mark-${protocol.marking}`);
  const { buttons, chosen } = offer([backChoice(), doneChoice()], signal);
  const [, done] = buttons;
  const marking = new AbortController();
  signal.addEventListener("abort", () => marking.abort());
  const clear = () => marker.replace([]);
  const onChange = () => {
    done.disabled = marker.marks.length === 0;
    eraser.disabled = done.disabled;
  };
  const eraser = addEraser(clear, marking.signal);
  const many = protocol.marking === "points";
  const marker = new Marker(overlay, picture, {
    shape: many ? "point" : "ellipse",
    many,
    onChange,
    signal: marking.signal,
  });
  onChange();
  overlay.focus({ preventScroll: true });
  const { id, time } = await chosen;
  marking.abort();
  if (id === "back") drawOutlines(overlay, picture, []);
  return id === "back" ? null : { marks: marker.marks, time };
}

/**
 * @param {() => void} clear
 * @param {AbortSignal} signal
 * @returns {HTMLButtonElement}
 */
function addEraser(clear, signal) {
  const eraser = make("button", { type: "button", "data-choice": "clear" }, say("clear"));
  onPress(eraser, clear);
  document.addEventListener("keydown", ({ key }) => key === "Delete" && clear(), { signal });
  controls.append(eraser);
  return eraser;
}

/**
 * @param {{min: number, max: number}} scale
 * @param {AbortSignal} signal
 * @returns {Promise<{rating: number, time: number} | null>}
 */
async function rate(scale, signal) {
  heading.textContent = say("rate");
  const { buttons, chosen } = offer([backChoice(), doneChoice()], signal);
  const [, done] = buttons;
  let rating = NaN;
  done.disabled = true;
  const { element, slider } = ratingScale(scale, (given) => {
    rating = given;
    done.disabled = false;
  });
  controls.prepend(element);
  slider.focus({ preventScroll: true });
  const { id, time } = await chosen;
  return id === "back" ? null : { rating, time };
}

const backChoice = () => ({ id: "back", label: say("back"), keys: ["backspace"] });
const doneChoice = () => ({ id: "done", label: say("done"), keys: ["enter"], primary: true });

/**
 * Resolves inside the animation frame nearest to `time`, with that frame's time, so what is changed next is in it.
 * @param {number} time
 * @param {AbortSignal} signal
 * @returns {Promise<number>}
 */
function frameAt(time, signal) {
  return new Promise((resolve) => {
    /** @param {number} now */
    const check = (now) => {
      if (signal.aborted) return;
      if (now >= time - HALF_FRAME_MS) resolve(now);
      else requestAnimationFrame(check);
    };
    requestAnimationFrame(check);
  });
}

/**
 * @template T
 * @param {Promise<T>} promise
 * @param {AbortSignal} signal
 * @returns {Promise<T>} It never settles if `signal` aborts first.
 */
export async function unlessAborted(promise, signal) {
  const value = await promise;
  return signal.aborted ? new Promise(() => {}) : value;
}
