// Requests to the server from the examiner's pages, and telling her how they went.

/**
 * @param {string} address
 * @param {URLSearchParams | Blob | object} [body] A plain object is sent as JSON.
 * @returns {Promise<Response>} It is rejected with a message for the examiner. If she may overrule it, the error's
 *   cause is the name of the box to tick.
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
  if (!reply.ok) throw new Error(await reply.text(), { cause: reply.headers.get("x-confirm") });
  return reply;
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
