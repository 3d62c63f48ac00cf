// Fetches the pictures well ahead, so that a test carries on without the network, and decodes the next few.

import { sleep } from "../shared/dom.js";
import { address, setup } from "./setup.js";

const FETCH_AHEAD = 500;
const DECODE_AHEAD = 2;
const FETCHES_AT_ONCE = 3;
const RETRY_MS = 1000;
const TIMEOUT_MS = 60_000;
/** The status with which the server refuses a file that has changed. */
const PICTURE_CHANGED = 409;

/** Sends `change` when `refused` does. */
export class Pictures extends EventTarget {
  /** The positions whose files have changed since the session began. @type {Set<number>} */
  refused = new Set();
  /** @type {Map<number, Promise<Blob>>} */
  #files = new Map();
  /** @type {Map<number, Promise<ImageBitmap>>} */
  #decoded = new Map();
  #from = 0;
  #fetchers = 0;

  /**
   * Gets ready for a position and those after it, and lets go of earlier ones.
   * @param {number} position
   */
  prepare(position) {
    this.#from = position;
    // The one before is kept for its feedback.
    for (const held of this.#decoded.keys()) if (held < position - 1) this.#decoded.delete(held);
    for (const held of this.#files.keys()) if (held < position - FETCH_AHEAD) this.#files.delete(held);
    for (let ahead = position; ahead <= position + DECODE_AHEAD && ahead < setup.pictures; ahead++) this.get(ahead);
    for (let free = FETCHES_AT_ONCE - this.#fetchers; free > 0; free--) this.#fetchAhead();
  }

  /**
   * @param {number} position
   * @returns {Promise<ImageBitmap>} It waits for as long as the network takes.
   */
  get(position) {
    const decoded = this.#decoded.get(position) ?? this.#file(position).then((file) => createImageBitmap(file));
    this.#decoded.set(position, decoded);
    return decoded;
  }

  async #fetchAhead() {
    this.#fetchers++;
    for (let next = this.#from; next < Math.min(setup.pictures, this.#from + FETCH_AHEAD); next++) {
      if (!this.#files.has(next)) await this.#file(next);
    }
    this.#fetchers--;
  }

  /**
   * @param {number} position
   * @returns {Promise<Blob>}
   */
  #file(position) {
    const file = this.#files.get(position) ?? this.#fetch(position);
    this.#files.set(position, file);
    return file;
  }

  /**
   * @param {number} position
   * @returns {Promise<Blob>}
   */
  async #fetch(position) {
    for (;;) {
      const late = new AbortController();
      setTimeout(() => late.abort(), TIMEOUT_MS);
      const reply = await fetch(`${address}/picture/${position}`, { signal: late.signal }).catch(() => null);
      const file = reply?.ok ? await reply.blob().catch(() => null) : null;
      if (file) {
        const wasRefused = this.refused.delete(position);
        if (wasRefused) this.dispatchEvent(new Event("change"));
        return file;
      }
      if (reply?.status === PICTURE_CHANGED) {
        this.refused.add(position);
        this.dispatchEvent(new Event("change"));
      }
      await sleep(RETRY_MS);
    }
  }
}
