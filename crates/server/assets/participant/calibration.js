// Matching the screen to a bank card, with buttons, since dragging is unreliable on touch screens.

import { make } from "../shared/dom.js";
import { clamp } from "../shared/marks.js";
import { onPress } from "./controls.js";
import { say } from "./setup.js";
import { keep, recall } from "./storage.js";

const CARD_WIDTH_MM = 85.6;
/** Where the card starts on a screen that has not been matched. */
const FIRST_GUESS_PX_PER_MM = 4;
const MIN_CARD_PX = 150;
const MAX_CARD_PX = 1200;
const KEY = "/calibration";

/** In the screen's own pixels, so that it survives zooming. @type {number | undefined} */
let devicePixelsPerMm = recall(KEY)[0];

/** @returns {number | null} In CSS pixels; `null` until the screen has been matched. */
export function pixelsPerMm() {
  return devicePixelsPerMm ? devicePixelsPerMm / devicePixelRatio : null;
}

/** @returns {{parts: HTMLElement[], accept: () => void}} A card with buttons that resize it. */
export function cardMatcher() {
  let width = Math.round(CARD_WIDTH_MM * (pixelsPerMm() ?? FIRST_GUESS_PX_PER_MM));
  const card = make("div", { id: "card" });
  /** @param {number} by */
  const resize = (by) => {
    width = clamp(width + by, MIN_CARD_PX, MAX_CARD_PX);
    card.style.width = `${width}px`;
  };
  resize(0);
  const steps = Object.entries({ "much-smaller": -10, smaller: -1, larger: 1, "much-larger": 10 }).map(([id, by]) => {
    const button = make("button", { type: "button", "data-step": id }, say(id));
    onPress(button, () => resize(by));
    return button;
  });
  const accept = () => {
    devicePixelsPerMm = (width * devicePixelRatio) / CARD_WIDTH_MM;
    keep(KEY, devicePixelsPerMm);
  };
  return { parts: [make("div", { class: "steps" }, ...steps), card], accept };
}
