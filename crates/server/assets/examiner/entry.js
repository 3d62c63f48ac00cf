// The examiner enters an answer: for someone who only points, or to correct one.

import { find, randomId } from "../shared/dom.js";
import { Marker, drawOutlines } from "../shared/marks.js";
import { attempt } from "./forms.js";
import { request, tell } from "./requests.js";

/**
 * @param {HTMLFormElement} form
 * @param {string} address The session's.
 * @returns {(position: number) => void} To be told where the test has got to.
 */
export function answerEntry(form, address) {
  const positions = find("select", HTMLSelectElement, form);
  const picture = find("img", HTMLImageElement, form);
  const overlay = find("svg", SVGSVGElement, form);
  const rating = form.querySelector("input");
  const shape = form.dataset.shape === "ellipse" ? "ellipse" : "point";
  /** She has begun an answer or chosen a picture, so the panel no longer follows the test. */
  let held = false;
  /** The position of the panel's picture; -1 while it has none to keep. */
  let shown = -1;
  /** The position that the test has got to. */
  let reached = 0;
  let id = randomId();
  let marking = new AbortController();
  /** @type {Marker | null} */
  let marker = null;

  /** @param {number} position */
  function turnTo(position) {
    marking.abort();
    marking = new AbortController();
    marker = null;
    shown = position;
    id = randomId();
    positions.value = `${position}`;
    if (rating) rating.value = "";
    drawOutlines(overlay, { width: 1, height: 1 }, []);
    picture.src = `${address}/picture/${position}`;
  }

  function release() {
    held = false;
    turnTo(reached);
  }

  picture.addEventListener("load", () => {
    const size = { width: picture.naturalWidth, height: picture.naturalHeight };
    marker = new Marker(overlay, size, { shape, many: shape === "point", onChange() {}, signal: marking.signal });
  });
  picture.addEventListener("error", () => request(picture.src).catch((error) => tell(form, error.message, true)));
  for (const begun of ["pointerdown", "keydown"]) overlay.addEventListener(begun, () => (held = true));
  form.addEventListener("input", () => (held = true));
  positions.addEventListener("change", () => turnTo(Number(positions.value)));
  find("#clear", HTMLElement, form).addEventListener("click", release);
  // The second click of a double click would answer the next picture unseen.
  form.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const response = event.submitter?.getAttribute("value");
    const seen = response === "yes" && { marks: marker?.marks, rating: rating?.valueAsNumber };
    const answer = { position: shown, response, ...seen, circumstances: { id: `${id}-${response}` } };
    const done = await attempt(form, async () => (await request(`${address}/answer`, answer)).json());
    if (!done) return;
    held = false;
    shown = -1;
    form.dispatchEvent(new Event("saved", { bubbles: true }));
  });

  return (position) => {
    reached = position;
    for (const option of positions.options) option.disabled = Number(option.value) > position;
    if (!held && shown !== position) turnTo(position);
  };
}
