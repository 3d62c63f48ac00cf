// Sends the clinic's pictures to the server, and lets the examiner outline the faces in them.

import { find, randomId } from "../shared/dom.js";
import { Marker } from "../shared/marks.js";
import { attempt, request } from "./requests.js";

/** @typedef {import("../shared/marks.js").Ellipse} Ellipse */

const choose = find("#choose", HTMLFormElement);
const draw = find("#draw", HTMLFormElement);
const editor = find("#editor", HTMLElement);
const gallery = find(".gallery", HTMLElement);
let batch = "";
/** Each says what has been decided about its picture. @type {(() => {regions: object[], practice: boolean})[]} */
let pictures = [];

choose.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(choose, async () => {
    editor.hidden = true;
    batch = randomId();
    for (const [kind, file] of new FormData(choose)) {
      if (!(file instanceof File) || !file.name || file.name.startsWith(".")) continue;
      await request(`import/file?${new URLSearchParams({ batch, kind, name: file.name })}`, file);
    }
    gallery.innerHTML = await (await request(`import/draft?batch=${batch}`, {})).text();
    pictures = [...gallery.querySelectorAll("figure")].map(outliner);
    editor.hidden = false;
    editor.scrollIntoView();
    return { go: null, open: null, say: null };
  });
});

/**
 * @param {HTMLElement} figure
 * @returns {() => {regions: object[], practice: boolean}}
 */
function outliner(figure) {
  const picture = find("img", HTMLImageElement, figure);
  /** @type {Ellipse[]} */
  const brought = JSON.parse(figure.dataset.regions ?? "");
  /** @type {Marker | null} */
  let marker = null;
  picture.addEventListener("load", () => {
    const size = { width: picture.naturalWidth, height: picture.naturalHeight };
    const { signal } = new AbortController();
    marker = new Marker(find("svg", SVGSVGElement, figure), size, {
      shape: "ellipse",
      many: true,
      onChange() {},
      signal,
    });
    marker.replace(brought.map((region) => ({ shape: "ellipse", ...region })));
  });
  find("button", HTMLElement, figure).addEventListener("click", () => marker?.replace([]));
  return () => ({ regions: marker?.marks ?? brought, practice: find("input", HTMLInputElement, figure).checked });
}

draw.addEventListener("submit", (event) => {
  event.preventDefault();
  const decided = { name: new FormData(draw).get("name"), pictures: pictures.map((picture) => picture()) };
  attempt(draw, async () => (await request(`import?batch=${batch}`, decided)).json());
});
