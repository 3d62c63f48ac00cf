// What every examiner's page does: sends its forms, keeps what is typed in them, and switches language.

import { formsToSaveOnLeaving, isUnsaved, saveOnLeaving, send } from "./forms.js";
import { tell } from "./requests.js";

const YEAR_S = 365 * 24 * 60 * 60;

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  // A browser lets a window be opened only during the click itself.
  const opened = submitter?.hasAttribute("data-opens-window") ? open("about:blank") : null;
  if (opened) opened.opener = null;
  const done = await send(form, submitter);
  if (done?.open) opened?.location.replace(new URL(done.open, location.href));
  else opened?.close();
});

document.addEventListener("input", ({ target }) => {
  const form = target instanceof Element && target.closest("form");
  if (!form) return;
  tell(form, "");
  // Each test has a protocol that suits it.
  const suited = target instanceof HTMLSelectElement && target.selectedOptions[0]?.dataset.protocol;
  const protocols = form.elements.namedItem("protocol");
  if (suited && protocols instanceof HTMLSelectElement) protocols.value = suited;
  // That one ID or group differs from its look-alike says nothing about the next.
  const confirmation = target instanceof HTMLInputElement && form.elements.namedItem(`distinct_${target.name}`);
  if (confirmation instanceof HTMLInputElement) {
    confirmation.checked = false;
    confirmation.closest("label")?.setAttribute("hidden", "");
  }
});

document.addEventListener("click", async (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey || (link && link.target);
  if (!link || opensElsewhere || formsToSaveOnLeaving().length === 0) return;
  event.preventDefault();
  if (await saveOnLeaving()) location.href = link.href;
});

// Any other way of leaving makes the browser ask first.
addEventListener("beforeunload", (event) => [...document.forms].some(isUnsaved) && event.preventDefault());

for (const button of document.querySelectorAll("button[data-language]")) {
  button.addEventListener("click", async () => {
    document.cookie = `pareido-language=${button.getAttribute("lang")}; path=/e/; max-age=${YEAR_S}; samesite=lax`;
    if (await saveOnLeaving()) location.reload();
  });
}

// Going back may bring a page from the browser's memory, with its form still busy and its contents out of date.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
