// Notes what the participant said. The box shows a picture's earlier remark, so that it is never replaced unseen.

import { find } from "../shared/dom.js";
import { setLoadedValues } from "./forms.js";

/**
 * @param {HTMLFormElement} form
 * @returns {(position: number, remarks: Record<string, string | undefined>) => void} To be told how things stand.
 */
export function remarkEntry(form) {
  const positions = find("select", HTMLSelectElement, form);
  const box = find("textarea", HTMLTextAreaElement, form);
  /** @type {Record<string, string | undefined>} */
  let remarks = {};
  /** What was in the box before she typed. */
  let loaded = "";
  /** She has typed or chosen a picture, so the form no longer follows the test. */
  let held = false;

  /** @param {string} typed */
  function load(typed) {
    loaded = remarks[positions.value] ?? "";
    box.value = `${loaded} ${typed}`.trim();
    setLoadedValues(form, { text: loaded });
  }

  form.addEventListener("input", () => (held = true));
  positions.addEventListener("change", () => load(box.value.replace(loaded, "").trim()));
  form.addEventListener("saved", () => {
    held = false;
    loaded = box.value;
  });
  return (position, latest) => {
    remarks = latest;
    if (held || document.activeElement === box || document.activeElement === positions) return;
    positions.value = `${position}`;
    load("");
  };
}
