// Sends the clinic's pictures to the server, and lets the examiner outline the faces in them.

import { find, randomId } from "../shared/dom.js";
import { Marker } from "../shared/marks.js";
import { attempt } from "./forms.js";
import { request } from "./requests.js";

/** @typedef {import("../shared/marks.js").Ellipse} Ellipse */
/** @typedef {{regions: Ellipse[], practice: boolean, left_out: boolean}} Decided The server's `PictureDecision`. */
/** @typedef {{item: string, isDrawnOn: () => boolean, decided: () => Decided}} Outliner */

const choose = find("#choose", HTMLFormElement);
const draw = find("#draw", HTMLFormElement);
const editor = find("#editor", HTMLElement);
const gallery = find(".gallery", HTMLElement);
let batch = "";
/** The files that the gallery shows, by kind and name. @type {Map<string, {kind: string, file: File}>} */
let files = new Map();
/** @type {Outliner[]} */
let pictures = [];

// Files that are chosen later join the earlier ones, and what was drawn on those stays.
choose.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(choose, async () => {
    const all = new Map(files);
    for (const [kind, file] of new FormData(choose)) {
      if (file instanceof File && file.name && !file.name.startsWith(".")) all.set(`${kind}/${file.name}`, { kind, file });
    }
    const next = randomId();
    for (const { kind, file } of all.values()) {
      await request(`import/file?${new URLSearchParams({ batch: next, kind, name: file.name })}`, file);
    }
    const draft = await (await request(`import/draft?batch=${next}&replaces=${batch}`, {})).text();
    const earlier = new Map(pictures.map((picture) => [picture.item, picture]));
    batch = next;
    files = all;
    gallery.innerHTML = draft;
    pictures = [...gallery.querySelectorAll("figure")].map((figure) => outliner(figure, earlier));
    editor.hidden = false;
    editor.scrollIntoView();
    return {};
  });
});

/**
 * @param {HTMLElement} figure
 * @param {Map<string, Outliner>} earlier By item.
 * @returns {Outliner}
 */
function outliner(figure, earlier) {
  const item = figure.dataset.item ?? "";
  const picture = find("img", HTMLImageElement, figure);
  const practice = find("[data-practice]", HTMLInputElement, figure);
  const leftOut = find("[data-left-out]", HTMLInputElement, figure);
  const before = earlier.get(item);
  practice.checked = before?.decided().practice ?? false;
  leftOut.checked = before?.decided().left_out ?? false;
  let isDrawnOn = before?.isDrawnOn() ?? false;
  /** @type {Ellipse[]} */
  const first = before && isDrawnOn ? before.decided().regions : JSON.parse(figure.dataset.regions ?? "");
  /** @type {Marker | null} */
  let marker = null;
  picture.addEventListener("load", () => {
    const size = { width: picture.naturalWidth, height: picture.naturalHeight };
    const { signal } = new AbortController();
    marker = new Marker(find("svg", SVGSVGElement, figure), size, { shape: "ellipse", many: true, onChange() {}, signal });
    marker.replace(first.map((region) => ({ ...region, shape: "ellipse" })));
  });
  for (const touch of ["pointerdown", "keydown"]) {
    find("svg", SVGSVGElement, figure).addEventListener(touch, () => (isDrawnOn = true));
  }
  find("button", HTMLElement, figure).addEventListener("click", () => {
    isDrawnOn = true;
    marker?.replace([]);
  });
  const regions = () => marker?.marks.filter((mark) => mark.shape === "ellipse") ?? first;
  return {
    item,
    isDrawnOn: () => isDrawnOn,
    decided: () => ({ regions: regions(), practice: practice.checked, left_out: leftOut.checked }),
  };
}

draw.addEventListener("submit", (event) => {
  event.preventDefault();
  const decided = { name: new FormData(draw).get("name"), pictures: pictures.map((picture) => picture.decided()) };
  attempt(draw, async () => (await request(`import?batch=${batch}`, decided)).json());
});

addEventListener("beforeunload", (event) => {
  if (draw.ariaBusy !== "true" && pictures.some((picture) => picture.isDrawnOn())) event.preventDefault();
});
