// A rating slider that has no value until it is given one, by touch, mouse, arrow keys or digits.

import { make } from "../shared/dom.js";
import { clamp } from "../shared/marks.js";
import { onPress } from "./controls.js";
import { say } from "./setup.js";

/** Digits typed further apart than this begin a new number. */
const TYPING_MS = 1200;

/**
 * @param {{min: number, max: number}} scale
 * @param {(rating: number) => void} onRate
 * @returns {{element: HTMLElement, slider: HTMLElement}}
 */
export function ratingScale({ min, max }, onRate) {
  const slider = make("input", { type: "range", min: `${min}`, max: `${max}`, "aria-label": say("rate") });
  slider.setAttribute("aria-valuetext", say("unrated"));
  const shown = make("output", {}, "–");
  const track = make("div", { class: "track" }, slider);
  /** @param {number} value */
  const rate = (value) => {
    const rating = clamp(Math.round(value), min, max);
    slider.value = shown.value = `${rating}`;
    slider.removeAttribute("aria-valuetext");
    track.classList.add("rated");
    onRate(rating);
  };

  // Browsers send no event for a press on the hidden starting value, and some ignore a touch off the thumb.
  /** @param {PointerEvent} event */
  const point = (event) => {
    const { left, width, height: thumb } = slider.getBoundingClientRect();
    rate(min + ((event.clientX - left - thumb / 2) / (width - thumb)) * (max - min));
  };
  track.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    track.setPointerCapture(event.pointerId);
    point(event);
  });
  track.addEventListener("pointermove", (event) => track.hasPointerCapture(event.pointerId) && point(event));

  let typed = { digits: "", time: -Infinity };
  slider.addEventListener("input", () => rate(slider.valueAsNumber));
  slider.addEventListener("keydown", ({ key, timeStamp }) => {
    if (!/^\d$/.test(key)) return;
    const goesOn = timeStamp - typed.time < TYPING_MS && Number(typed.digits + key) <= max;
    typed = { digits: goesOn ? typed.digits + key : key, time: timeStamp };
    rate(Number(typed.digits));
  });

  const [less, more] = [-1, 1].map((by) => {
    const button = make("button", { type: "button", "aria-label": say(by < 0 ? "less" : "more") }, by < 0 ? "−" : "+");
    onPress(button, () => rate(slider.valueAsNumber + by));
    return button;
  });
  const ends = make(
    "div",
    { class: "ends" },
    make("span", {}, say("weak", min)),
    shown,
    make("span", {}, say("strong", max)),
  );
  return { element: make("div", { class: "scale" }, less, make("div", {}, ends, track), more), slider };
}
