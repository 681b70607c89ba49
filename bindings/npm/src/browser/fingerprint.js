// Each function in this folder goes to the browser as its own text, so it may name nothing outside itself.

/**
 * 128 bits in hexadecimal. The browser's own hashes are of no use here, since they are asynchronous.
 *
 * @param {string[]} texts
 */
export function fingerprint(...texts) {
  const all = texts.map((text) => `${text.length}:${text}`).join("");
  const lanes = [0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f, 0x9e3779b1].map((factor, lane) => {
    let state = factor;
    for (let index = 0; index < all.length; index++) {
      state = Math.imul(state ^ all.charCodeAt(index), factor);
      state = Math.imul(state ^ (state >>> (13 + lane)), factor);
      state ^= state >>> 16;
    }
    return (state >>> 0).toString(16).padStart(8, "0");
  });
  return lanes.join("");
}
