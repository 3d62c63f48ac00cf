// The large buttons. They act as soon as they are touched, so a finger that slides off still counts.

import { find, make } from "../shared/dom.js";

/** @typedef {{time: number, input: string}} Press `time` is the event's, on the clock of `performance.now()`. */
/** @typedef {{id: string, label: string, keys?: string[], primary?: boolean}} Choice */

/** After a press, another is a bounce for this long... */
const BOUNCE_MS = 150;
/** ...and a double tap for this long, if it is this near. */
const DOUBLE_TAP_MS = 600;
const DOUBLE_TAP_PX = 100;

export const controls = find("#controls", HTMLElement);

let last = { time: -Infinity, x: NaN, y: NaN };

/**
 * Calls back on a touch, a click or an activation from the keyboard or a screen reader.
 * @param {HTMLButtonElement} button
 * @param {(event: MouseEvent) => void} act
 */
export function onPress(button, act) {
  button.addEventListener("pointerdown", (event) => {
    // Focus stays where it is, so that the keys keep their meaning.
    event.preventDefault();
    if (event.button === 0 && !button.disabled) act(event);
  });
  // The click that ends a touch lands on whatever is under the finger by then.
  button.addEventListener("click", (event) => event.detail === 0 && act(event));
}

/**
 * Shows buttons, until `signal` aborts or one is chosen. A disabled one cannot be chosen by any means.
 * @param {Choice[]} choices
 * @param {AbortSignal} signal
 * @returns {{buttons: HTMLButtonElement[], chosen: Promise<{id: string} & Press>}}
 */
export function offer(choices, signal) {
  const buttons = choices.map(({ id, label, primary }) =>
    make("button", { type: "button", "data-choice": id, class: primary ? "primary" : "" }, label),
  );
  controls.replaceChildren(...buttons);
  const chosen = new Promise((resolve) => {
    let open = true;
    /**
     * @param {number} index
     * @param {Event} event
     */
    const choose = (index, event) => {
      if (!open || signal.aborted || buttons[index].disabled || !isMeant(event)) return;
      open = false;
      // The server takes no other names, and a browser may know other kinds of pointer.
      const input = isTap(event) ? (["touch", "pen"].find((kind) => kind === event.pointerType) ?? "mouse") : "key";
      resolve({ id: choices[index].id, time: event.timeStamp, input });
    };
    for (const [index, button] of buttons.entries()) onPress(button, (event) => choose(index, event));
    /** @param {KeyboardEvent} event */
    const onKey = (event) => {
      const index = choices.findIndex(({ keys }) => keys?.includes(event.key.toLowerCase()));
      const isButtonsOwn = event.key === "Enter" && event.target instanceof HTMLButtonElement;
      if (index < 0 || event.repeat || event.ctrlKey || event.metaKey || event.altKey || isButtonsOwn) return;
      choose(index, event);
    };
    document.addEventListener("keydown", onKey, { signal });
  });
  return { buttons, chosen };
}

/**
 * @param {Event} event
 * @returns {boolean} False for a bounce or a double tap.
 */
function isMeant(event) {
  const [x, y] = isTap(event) ? [event.clientX, event.clientY] : [NaN, NaN];
  const now = { time: event.timeStamp, x, y };
  const isNear = Math.hypot(now.x - last.x, now.y - last.y) < DOUBLE_TAP_PX;
  if (now.time - last.time < (isNear ? DOUBLE_TAP_MS : BOUNCE_MS)) return false;
  last = now;
  return true;
}

/**
 * @param {Event} event
 * @returns {event is PointerEvent}
 */
function isTap(event) {
  return event.type === "pointerdown";
}
