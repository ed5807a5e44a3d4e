/** JSON that keeps large integers exact: coordinates and generations pass 2^53. */

/**
 * @param {string} text
 * @returns {any}
 */
export function parse(text) {
  return /\d{16}/.test(text) ? JSON.parse(text, exactly) : JSON.parse(text);
}

/**
 * A bigint is written as text, which every command's fields accept.
 * @param {unknown} value
 * @param {number} [indent]
 */
export function stringify(value, indent) {
  return JSON.stringify(value, (_, each) => (typeof each === "bigint" ? `${each}` : each), indent);
}

/**
 * @param {string} _key
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function exactly(_key, value, context) {
  const isInexact = typeof value === "number" && !Number.isSafeInteger(value);
  return isInexact && /^-?\d+$/.test(context?.source ?? "") ? BigInt(`${context?.source}`) : value;
}
