// What the server says about this session. It holds no id and no answer key.

/**
 * @typedef {object} Protocol `pareido_core::protocol` documents the fields.
 * @property {"none" | "points" | "ellipse"} marking
 * @property {{min: number, max: number} | null} scale
 * @property {number | null} time_limit_s
 * @property {number | null} break_every
 * @property {number} blank_ms
 * @property {number} fixation_ms
 * @property {number | null} exposure_ms
 * @property {number | null} viewing_distance_cm
 * @property {string | null} instructions
 */

/**
 * @typedef {object} Setup
 * @property {Protocol} protocol
 * @property {number | null} picture_width_mm
 * @property {number} pictures How many there are, practice included; the most that there may be, if adaptive.
 * @property {number} practice
 * @property {boolean} adaptive
 * @property {Record<string, string>} words
 */

/** @type {Setup} */
export const setup = JSON.parse(document.body.dataset.setup ?? "");

/** The session's own address, under which are all that this page may reach. */
export const address = location.pathname;

/**
 * A message of `runner.ftl`, with its `{n}` and `{of}` filled in.
 * @param {string} id
 * @param {number} [n]
 * @param {number} [of]
 * @returns {string}
 */
export function say(id, n, of) {
  return setup.words[`runner-${id}`].replace("{n}", `${n}`).replace("{of}", `${of}`);
}
