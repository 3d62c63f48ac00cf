// Drawing marks over a picture by touch, mouse or keys. All coordinates are picture pixels.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{cx: number, cy: number, rx: number, ry: number, theta?: number}} Ellipse */
/** @typedef {({shape: "point"} & Point) | ({shape: "ellipse"} & Ellipse)} Mark */
/** @typedef {{width: number, height: number}} Size */

// Lengths are shares of the picture's longer side.
const RING = 0.04;
/** A tap this close to an earlier one is a tremor or a double tap, and not another face. */
const SAME_FACE = 0.07;
const SMALLEST_RADIUS = 0.008;
const KEY_STEP = 0.02;
/** @type {Record<string, Point | undefined>} */
const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/**
 * Shows outlines, each on a halo that stands out on black and on white.
 * @param {SVGSVGElement} overlay
 * @param {Size} size
 * @param {[kind: string, outline: Ellipse][]} outlines
 */
export function drawOutlines(overlay, size, outlines) {
  overlay.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
  const lines = outlines.flatMap(([kind, { cx, cy, rx, ry, theta = 0 }]) =>
    ["halo", kind].map((name) => {
      const line = document.createElementNS("http://www.w3.org/2000/svg", "ellipse");
      const transform = `translate(${cx} ${cy}) rotate(${(theta * 180) / Math.PI})`;
      for (const [key, value] of Object.entries({ class: name, rx, ry, transform })) line.setAttribute(key, `${value}`);
      return line;
    }),
  );
  overlay.replaceChildren(...lines);
}

/** Lets someone mark a picture until `signal` aborts. */
export class Marker {
  /** @type {Mark[]} */
  marks = [];
  /** What is being dragged out, or moved with the keys. @type {Ellipse | null} */
  #draft = null;
  /** @type {{pointer: number, from: Point} | null} */
  #drag = null;
  #overlay;
  #size;
  #side;
  #options;

  /**
   * @param {SVGSVGElement} overlay
   * @param {Size} size
   * @param {{shape: "point" | "ellipse", many: boolean, onChange: () => void, signal: AbortSignal}} options
   */
  constructor(overlay, size, options) {
    this.#overlay = overlay;
    this.#size = { width: size.width, height: size.height };
    this.#side = Math.max(size.width, size.height);
    this.#options = options;
    const { signal } = options;
    overlay.addEventListener("pointerdown", (event) => this.#press(event), { signal });
    overlay.addEventListener("pointermove", (event) => this.#move(event), { signal });
    overlay.addEventListener("pointerup", (event) => this.#release(event), { signal });
    overlay.addEventListener("pointercancel", () => this.replace(this.marks), { signal });
    overlay.addEventListener("keydown", (event) => this.#key(event), { signal });
    overlay.tabIndex = 0;
    signal.addEventListener("abort", () => overlay.removeAttribute("tabindex"));
    this.#draw();
  }

  /** @param {Mark[]} marks */
  replace(marks) {
    this.marks = marks;
    this.#drag = this.#draft = null;
    this.#draw();
    this.#options.onChange();
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button !== 0) return;
    const { x, y } = this.#pointOf(event);
    if (this.#options.shape === "point") return this.#add({ cx: x, cy: y, rx: 0, ry: 0 });
    this.#overlay.setPointerCapture(event.pointerId);
    this.#drag = { pointer: event.pointerId, from: { x, y } };
    this.#draft = null;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    if (this.#drag?.pointer !== event.pointerId) return;
    const from = this.#drag.from;
    const to = this.#pointOf(event);
    const rx = Math.abs(to.x - from.x) / 2;
    const ry = Math.abs(to.y - from.y) / 2;
    this.#draft = { cx: (from.x + to.x) / 2, cy: (from.y + to.y) / 2, rx, ry };
    this.#draw();
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (this.#drag?.pointer !== event.pointerId) return;
    this.#move(event);
    const drawn = this.#draft;
    if (drawn && Math.min(drawn.rx, drawn.ry) >= SMALLEST_RADIUS * this.#side) this.#add(drawn);
    else this.replace(this.marks);
  }

  /**
   * Arrows move an outline, arrows with Shift resize an ellipse, and the space bar places it.
   * @param {KeyboardEvent} event
   */
  #key(event) {
    const arrow = ARROWS[event.key];
    if (!arrow && event.key !== " ") return;
    event.preventDefault();
    const { width, height } = this.#size;
    const radius = this.#side * (this.#options.shape === "point" ? RING : 3 * RING);
    if (!arrow && this.#draft) return this.#add(this.#draft);
    const draft = (this.#draft ??= { cx: width / 2, cy: height / 2, rx: radius, ry: radius });
    const step = KEY_STEP * this.#side;
    if (arrow && event.shiftKey && this.#options.shape === "ellipse") {
      draft.rx = clamp(draft.rx + (arrow.x * step) / 2, step, width);
      draft.ry = clamp(draft.ry - (arrow.y * step) / 2, step, height);
    } else if (arrow) {
      draft.cx = clamp(draft.cx + arrow.x * step, 0, width);
      draft.cy = clamp(draft.cy + arrow.y * step, 0, height);
    }
    this.#draw();
  }

  /** @param {Ellipse} outline */
  #add(outline) {
    const { shape, many } = this.#options;
    const { cx: x, cy: y } = outline;
    const near = this.marks.some(
      (mark) => mark.shape === "point" && Math.hypot(mark.x - x, mark.y - y) < SAME_FACE * this.#side,
    );
    /** @type {Mark} */
    const mark = shape === "point" ? { shape, x, y } : { shape, ...outline };
    this.replace(near ? this.marks : [...(many ? this.marks : []), mark]);
  }

  /**
   * From where the overlay stands at this moment, so that zoom, screen density and rotation make no difference.
   * @param {PointerEvent} event
   * @returns {Point}
   */
  #pointOf(event) {
    const box = this.#overlay.getBoundingClientRect();
    return {
      x: clamp((event.clientX - box.left) / box.width, 0, 1) * this.#size.width,
      y: clamp((event.clientY - box.top) / box.height, 0, 1) * this.#size.height,
    };
  }

  #draw() {
    const ring = RING * this.#side;
    /** @type {[string, Ellipse][]} */
    const outlines = this.marks.map((mark) => [
      "mark",
      mark.shape === "point" ? { cx: mark.x, cy: mark.y, rx: ring, ry: ring } : mark,
    ]);
    if (this.#draft) outlines.push(["draft", this.#draft]);
    drawOutlines(this.#overlay, this.#size, outlines);
  }
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 * @returns {number}
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
