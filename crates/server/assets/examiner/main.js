// What every examiner's page does: sends its forms, and switches language.

import { attempt, request, tell } from "./requests.js";

const YEAR_S = 365 * 24 * 60 * 60;

// A form that succeeds without leaving the page then sends a `saved` event.
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const fields = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, `${value}`]));
  if (submitter instanceof HTMLButtonElement && submitter.name) fields.set(submitter.name, submitter.value);
  // A browser lets a window be opened only during the click itself.
  const opened = submitter?.hasAttribute("data-opens-window") ? open("about:blank") : null;
  if (opened) opened.opener = null;
  const done = await attempt(form, async () => (await request(form.action, fields)).json());
  if (done?.open) opened?.location.replace(new URL(done.open, location.href));
  else opened?.close();
  if (done) form.dispatchEvent(new Event("saved", { bubbles: true }));
});

document.addEventListener("input", ({ target }) => {
  const form = target instanceof Element && target.closest("form");
  if (form) tell(form, "");
  // Each test has a protocol that suits it.
  const suited = target instanceof HTMLSelectElement && target.selectedOptions[0]?.dataset.protocol;
  const protocols = form && form.elements.namedItem("protocol");
  if (suited && protocols instanceof HTMLSelectElement) protocols.value = suited;
});

for (const button of document.querySelectorAll("button[data-language]")) {
  button.addEventListener("click", () => {
    document.cookie = `pareido-language=${button.getAttribute("lang")}; path=/e/; max-age=${YEAR_S}; samesite=lax`;
    location.reload();
  });
}

// Going back may bring a page from the browser's memory, with its form still busy and its contents out of date.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
