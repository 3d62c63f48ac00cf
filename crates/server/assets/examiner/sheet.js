// Keying in a score sheet: one letter chooses a line's answer and moves to the next line.

import { find } from "../shared/dom.js";

const sheet = find("#sheet form", HTMLFormElement);

sheet.addEventListener("keydown", (event) => {
  const line = event.target instanceof HTMLInputElement && event.target.type === "radio" && event.target.closest("tr");
  if (!line || event.ctrlKey || event.metaKey || event.altKey) return;
  const choices = [...line.querySelectorAll("input")].filter((input) => input.type === "radio");
  const key = event.key.toLowerCase();
  // A picture with no face has no "elsewhere". Passing the key over would put every later one on the wrong line.
  const wanted = key === "e" && !choices.some((choice) => choice.value === "e") ? "y" : key;
  const chosen = choices.find((choice) => choice.value === wanted);
  if (!chosen && event.key !== "Delete") return;
  for (const choice of choices) choice.checked = choice === chosen;
  line.nextElementSibling?.querySelector("input")?.focus();
});

if (!sheet.querySelector(":checked")) find("[type=radio]", HTMLElement, sheet).focus({ preventScroll: true });
