// The heading and the space below it, which holds a picture or a message. It keeps its size from screen to screen.

import { find, make } from "../shared/dom.js";
import { drawOutlines } from "../shared/marks.js";
import { pixelsPerMm } from "./calibration.js";
import { controls } from "./controls.js";
import { setup } from "./setup.js";

/** What CSS assumes, until the screen is matched to a card. */
const NOMINAL_PX_PER_MM = 96 / 25.4;

export const heading = find("h1", HTMLElement);
export const overlay = find("#overlay", SVGSVGElement);
const stage = find("#stage", HTMLElement);
const frame = find("#frame", HTMLElement);
const text = find("#text", HTMLElement);
// A canvas, because dark modes invert images, and an inverted two-tone face cannot be recognised.
const canvas = find("canvas", HTMLCanvasElement);

new ResizeObserver(fit).observe(stage);

/**
 * Chooses what shows: `message`, `blank`, `fixation`, `picture`, or `outline` for the place of a picture that has gone.
 * @param {string} what
 */
export function reveal(what) {
  stage.dataset.shows = what;
}

/**
 * A message, with no buttons.
 * @param {string} title
 * @param {(string | Node)[]} paragraphs
 */
export function tell(title, ...paragraphs) {
  heading.textContent = title;
  text.replaceChildren(...paragraphs.map((part) => (typeof part === "string" ? make("p", {}, part) : part)));
  controls.replaceChildren();
  reveal("message");
}

/**
 * Paints a picture while it is still hidden, so that revealing it takes no time.
 * @param {ImageBitmap} picture
 */
export function paint(picture) {
  canvas.width = picture.width;
  canvas.height = picture.height;
  canvas.getContext("2d", { alpha: false })?.drawImage(picture, 0, 0);
  drawOutlines(overlay, picture, []);
  fit();
}

/** As large as there is room for, or as the protocol asks if that is less. */
function fit() {
  const aspect = canvas.width / canvas.height;
  const asked = (setup.picture_width_mm ?? Infinity) * (pixelsPerMm() ?? NOMINAL_PX_PER_MM);
  const width = Math.min(asked, stage.clientWidth, stage.clientHeight * aspect);
  Object.assign(frame.style, { width: `${width}px`, height: `${width / aspect}px` });
}

/** @returns {Record<string, number | null>} The server's `DisplaySizes`. */
export function measure() {
  const { width, height } = frame.getBoundingClientRect();
  const scale = pixelsPerMm();
  return {
    window_width: innerWidth,
    window_height: innerHeight,
    picture_width: width,
    picture_height: height,
    pixel_ratio: devicePixelRatio,
    picture_width_mm: scale && width / scale,
  };
}
