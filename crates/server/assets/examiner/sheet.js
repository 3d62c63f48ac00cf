// Keying in a score sheet: one letter chooses a line's answer and moves to the next line.

import { find } from "../shared/dom.js";

const sheet = find("#sheet form", HTMLFormElement);
let isUnsaved = false;

sheet.addEventListener("keydown", (event) => {
  const line = event.target instanceof HTMLInputElement && event.target.type === "radio" && event.target.closest("tr");
  if (!line || event.ctrlKey || event.metaKey || event.altKey) return;
  const choices = [...line.querySelectorAll("input")].filter((input) => input.type === "radio");
  const chosen = choices.find((choice) => choice.value === event.key.toLowerCase());
  if (!chosen && event.key !== "Delete") return;
  for (const choice of choices) choice.checked = choice === chosen;
  isUnsaved = true;
  line.nextElementSibling?.querySelector("input")?.focus();
});

sheet.addEventListener("input", () => (isUnsaved = true));
addEventListener("beforeunload", (event) => isUnsaved && sheet.ariaBusy !== "true" && event.preventDefault());
