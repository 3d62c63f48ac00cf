// Sends the examiner's forms, and sees to it that nothing she has typed is lost when she leaves a page.
//
// A form that edits a record has a hidden field `was`, with what each of its fields held when it was loaded. The server
// stores only those that differ from it, so an old page cannot undo a newer change.

import { request, tell } from "./requests.js";

/** @typedef {Record<string, string>} Values By the name of the field. */
/** @typedef {{go: string | null, open: string | null, say: string | null, values: Values | null}} Done The server's. */

/**
 * Runs a form's job, one at a time, and shows its outcome in the form.
 * @param {HTMLFormElement} form
 * @param {() => Promise<Partial<Done>>} job
 * @returns {Promise<Partial<Done> | null>} `null` if it failed, or another was under way.
 */
export async function attempt(form, job) {
  if (form.ariaBusy === "true") return null;
  form.ariaBusy = "true";
  tell(form, "");
  try {
    const done = await job();
    // The form stays busy while the next page loads, so that a second click starts nothing.
    if (done.go && (await saveOnLeaving())) {
      location.href = done.go;
    } else {
      form.ariaBusy = null;
      tell(form, done.say ?? document.body.dataset.saved ?? "");
    }
    return done;
  } catch (error) {
    form.ariaBusy = null;
    tell(form, error instanceof Error ? error.message : "", true);
    const box = error instanceof Error && form.elements.namedItem(`${error.cause}`);
    if (box instanceof HTMLInputElement) box.closest("label")?.removeAttribute("hidden");
    return null;
  }
}

/**
 * Posts a form. If it succeeds, it then sends a `saved` event.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 * @returns {Promise<Partial<Done> | null>}
 */
export async function send(form, submitter) {
  const sent = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, `${value}`]));
  if (submitter instanceof HTMLButtonElement && submitter.name) sent.set(submitter.name, submitter.value);
  const done = await attempt(form, async () => {
    /** @type {Done} */
    const reply = await (await request(form.action, sent)).json();
    showStored(form, sent, reply.values);
    return reply;
  });
  if (done) form.dispatchEvent(new Event("saved", { bubbles: true }));
  return done;
}

/**
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} sent
 * @param {Values | null} stored How the record now stands, if that may differ from what was sent.
 */
function showStored(form, sent, stored) {
  const was = loadedValues(form);
  for (const name of Object.keys(was)) {
    const field = form.elements.namedItem(name);
    const isText = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    const isTypedInSince = isText && field.value !== sent.get(name);
    if (stored && isText && !isTypedInSince) field.value = stored[name];
    const sentValue = sent.get(name) ?? "";
    was[name] = isTypedInSince ? sentValue : (stored?.[name] ?? sentValue);
  }
  setLoadedValues(form, was);
}

/**
 * @param {HTMLFormElement} form
 * @returns {Values} None if the form edits no record.
 */
function loadedValues(form) {
  return JSON.parse(`${new FormData(form).get("was") ?? "{}"}`);
}

/**
 * @param {HTMLFormElement} form
 * @param {Values} values
 */
export function setLoadedValues(form, values) {
  const was = form.elements.namedItem("was");
  if (was instanceof HTMLInputElement) was.value = JSON.stringify(values);
}

/**
 * @param {HTMLFormElement} form
 * @returns {boolean} Whether it holds something that has not been saved.
 */
export function isUnsaved(form) {
  const now = new FormData(form);
  const plain = (/** @type {unknown} */ text) => `${text ?? ""}`.trim().replaceAll("\r\n", "\n");
  return Object.entries(loadedValues(form)).some(([name, was]) => plain(now.get(name)) !== plain(was));
}

/** @returns {HTMLFormElement[]} The notes and remarks that have been typed and not saved. */
export function formsToSaveOnLeaving() {
  return [...document.forms].filter((form) => "savesOnLeaving" in form.dataset && isUnsaved(form));
}

/** @returns {Promise<boolean>} Whether all were saved. If not, the one that says why is in view. */
export async function saveOnLeaving() {
  for (const form of formsToSaveOnLeaving()) {
    if (await send(form)) continue;
    form.scrollIntoView({ block: "center" });
    return false;
  }
  return true;
}
