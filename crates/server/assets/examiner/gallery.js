// Draws each picture's face regions once its size is known.

import { find } from "../shared/dom.js";
import { drawOutlines } from "../shared/marks.js";

for (const frame of document.querySelectorAll("[data-regions]")) {
  const picture = find("img", HTMLImageElement, frame);
  /** @type {import("../shared/marks.js").Ellipse[]} */
  const regions = JSON.parse(frame.getAttribute("data-regions") ?? "");
  const draw = () => {
    const size = { width: picture.naturalWidth, height: picture.naturalHeight };
    drawOutlines(
      find("svg", SVGSVGElement, frame),
      size,
      regions.map((region) => ["region", region]),
    );
  };
  picture.addEventListener("load", draw);
  if (picture.naturalWidth > 0) draw();
}
