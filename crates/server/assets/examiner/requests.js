// Requests to the server from the examiner's pages, and telling her how they went.

/** @typedef {{go: string | null, open: string | null, say: string | null}} Done The server's `Done`. */

/**
 * @param {string} address
 * @param {URLSearchParams | Blob | object} [body] A plain object is sent as JSON.
 * @returns {Promise<Response>} It is rejected with a message for the examiner.
 */
export async function request(address, body) {
  const isPlain = body !== undefined && !(body instanceof URLSearchParams || body instanceof Blob);
  const reply = await fetch(address, {
    method: body ? "POST" : "GET",
    headers: { "x-script": "1", ...(isPlain && { "content-type": "application/json" }) },
    body: isPlain ? JSON.stringify(body) : /** @type {BodyInit | undefined} */ (body),
  }).catch(() => null);
  // A server that has been started again has another secret.
  if (!reply || reply.status === 403) throw new Error(document.body.dataset.unreachable);
  if (!reply.ok) throw new Error(await reply.text());
  return reply;
}

/**
 * Runs a form's job, one at a time, and shows its outcome in the form.
 * @param {HTMLFormElement} form
 * @param {() => Promise<Done>} job
 * @returns {Promise<Done | null>} `null` if it failed, or another was under way.
 */
export async function attempt(form, job) {
  if (form.ariaBusy === "true") return null;
  form.ariaBusy = "true";
  tell(form, "");
  try {
    const done = await job();
    // The form stays busy while the next page loads, so that a second click starts nothing.
    if (done.go) location.href = done.go;
    else form.ariaBusy = null;
    if (!done.go) tell(form, done.say ?? document.body.dataset.saved ?? "");
    return done;
  } catch (error) {
    form.ariaBusy = null;
    tell(form, error instanceof Error ? error.message : "", true);
    return null;
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {string} text
 * @param {boolean} [failed]
 */
export function tell(form, text, failed = false) {
  const outcome = form.querySelector(".outcome");
  outcome?.classList.toggle("alert", failed);
  outcome?.replaceChildren(text);
}
