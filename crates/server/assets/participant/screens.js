// The screens between trials. Each resolves when the participant goes on.

import { make } from "../shared/dom.js";
import { drawOutlines } from "../shared/marks.js";
import { cardMatcher, pixelsPerMm } from "./calibration.js";
import { offer, onPress } from "./controls.js";
import { say, setup } from "./setup.js";
import { heading, overlay, paint, reveal, tell } from "./stage.js";
import { unlessAborted } from "./trial.js";

const { protocol } = setup;

/**
 * A message of `runner.ftl`. Without a button it stays until something else takes its place.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {string} [button]
 * @param {number[]} counts
 * @returns {Promise<unknown>}
 */
export function message(id, signal, button, ...counts) {
  tell(say(id), say(`${id}-text`, ...counts));
  return button ? goOn(button, signal) : new Promise(() => {});
}

/**
 * @param {string} label
 * @param {AbortSignal} signal
 * @returns {Promise<unknown>}
 */
function goOn(label, signal) {
  return offer([{ id: "continue", label: say(label), keys: ["enter"], primary: true }], signal).chosen;
}

/**
 * The instructions, from which the screen can be matched to a card.
 * @param {boolean} resumed
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export async function welcome(resumed, signal) {
  let calibrate = Boolean(setup.picture_width_mm && !pixelsPerMm());
  do {
    if (calibrate) await calibration(signal);
    const shown = new AbortController();
    signal.addEventListener("abort", () => shown.abort());
    const match = make("button", { type: "button", class: "aside", id: "calibrate" }, say("calibrate"));
    tell(say(resumed ? "welcome-back" : "welcome"), ...instructions(resumed), match);
    calibrate = await new Promise((resolve) => {
      onPress(match, () => resolve(true));
      goOn(resumed ? "continue" : "start", shown.signal).then(() => resolve(false));
    });
    shown.abort();
  } while (calibrate);
}

/**
 * @param {boolean} resumed
 * @returns {string[]}
 */
function instructions(resumed) {
  if (protocol.instructions) return protocol.instructions.split(/\n\s*\n/);
  const { marking, scale, fixation_ms, viewing_distance_cm } = protocol;
  return [
    say("how-look"),
    say(`how-${marking}`),
    scale && say("how-rate", scale.min, scale.max),
    fixation_ms > 0 && say("how-fixate"),
    viewing_distance_cm && say("how-sit", viewing_distance_cm),
    setup.practice > 0 && !resumed && say("how-practise"),
  ].filter((line) => typeof line === "string");
}

/** @param {AbortSignal} signal */
async function calibration(signal) {
  const { parts, accept } = cardMatcher();
  tell(say("calibrate"), say("calibrate-text"), ...parts);
  const done = { id: "done", label: say("done"), keys: ["enter"], primary: true };
  const { id } = await offer([{ id: "back", label: say("skip") }, done], signal).chosen;
  if (id === "done") accept();
}

/**
 * @param {import("./link.js").Feedback} feedback
 * @param {Promise<ImageBitmap>} picture
 * @param {AbortSignal} signal
 */
export async function showFeedback({ truth, correct, regions }, picture, signal) {
  const bitmap = await unlessAborted(picture, signal);
  paint(bitmap);
  drawOutlines(
    overlay,
    bitmap,
    regions.map((region) => ["region", region]),
  );
  reveal("picture");
  heading.textContent = say(`feedback-${truth}-${correct ? "right" : "wrong"}`);
  await goOn("continue", signal);
}
