/**
 * JavaScript for a value of JSON, which is also safe within a script element and in any encoding.
 *
 * @param {unknown} value
 */
export function literal(value) {
  /** @param {string} character */
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[<\u007f-\uffff]/g, escaped);
}
