// What lib.rs wrote into the page.

import { find } from "./dom.js";

/**
 * @typedef {{ before: number, after: number }} Change
 * @typedef {{ file: string, line: number, isWarning: boolean, message: string }} Mark
 *
 * @typedef {object} SourceFile
 * @property {string} name
 * @property {"source" | "module" | "prelude" | "included"} role
 * @property {string} text
 * @property {Record<string, string>} includes
 *
 * @typedef {object} Translated
 * @property {string} top
 * @property {string} bottom
 * @property {string | null} glsl
 * @property {string} stats
 * @property {string | null} tolerance
 * @property {Change} cost
 * @property {Change} bytes
 * @property {Change[]} estimates
 *
 * @typedef {{ stage: string, files: SourceFile[], result: Translated | null }} Stage
 *
 * @typedef {object} Row
 * @property {string} name
 * @property {string} verdict
 * @property {boolean} isFailure
 * @property {string[]} messages
 * @property {string} diff
 * @property {Mark[]} marks
 * @property {Stage[]} stages
 */

/** @type {{ title: string, summary: string, gpus: string[], rows: Row[], texts: Record<string, string> }} */
export const data = JSON.parse(find("#data").textContent);
find("#data").remove();

/** @param {string} key */
export function unpack(key) {
  const bytes = Uint8Array.from(atob(data.texts[key]), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}
