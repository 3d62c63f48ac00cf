// What outlasts a reload. Where the browser allows no storage, the page works on from memory.

/**
 * @param {string} key
 * @param {unknown} value `undefined` removes the key.
 */
export function keep(key, value) {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Storage is off or full.
  }
}

/**
 * @param {string} prefix
 * @returns {any[]} The values whose keys begin with it.
 */
export function recall(prefix) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return keys.map((key) => JSON.parse(localStorage[key]));
  } catch {
    return [];
  }
}
