// From a folder of records to the script that swaps them.

import { join } from "node:path";
import { fingerprint } from "./browser/fingerprint.js";
import { installShim } from "./browser/shim.js";
import { watchLinks } from "./browser/watch-links.js";
import { keepActive } from "./keep-active.js";
import { literal } from "./literal.js";
import { listRecords, readRecord } from "./records.js";
import { Refusal, replacement } from "./replacement.js";

/** @typedef {import("./records.js").Program} Program */

/**
 * A record that cannot be used is among the refusals, and stops no other.
 *
 * @param {string} folder
 * @param {import("../types/index.js").Optimisation & { root?: string }} options
 */
export async function buildTable(folder, options, keyOf = fingerprint) {
  /** @type {{ path: string, reason: string }[]} */
  const refusals = [];
  /** @type {Map<string, (Program & { path: string })[]>} */
  const recorded = new Map();
  for (const path of (await listRecords(folder)).map((name) => join(folder, name))) {
    try {
      const program = await readRecord(path);
      const key = keyOf(program.vertex, program.fragment);
      recorded.set(key, [...(recorded.get(key) ?? []), { ...program, path }]);
    } catch (error) {
      refusals.push({ path, reason: /** @type {Error} */ (error).message });
    }
  }

  const [replaceVertex, replaceFragment] = [replacer("vert", options), replacer("frag", options)];
  const rows = [...recorded].map(async ([key, programs]) => {
    const [{ vertex, fragment }] = programs;
    try {
      if (programs.some((other) => other.vertex !== vertex || other.fragment !== fragment)) {
        throw new Refusal("another record has the same fingerprint");
      }
      // One after the other, so that the reason for a refusal is always the same.
      const stages = [await replaceVertex(vertex), await replaceFragment(fragment)];
      const active = programs.flatMap((program) => program.active);
      const texts = keepActive(stages, active);
      return [[key, [...texts, keyOf(key, ...texts)]]];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.push(...programs.map(({ path }) => ({ path, reason: error.message })));
      return [];
    }
  });
  const entries = (await Promise.all(rows)).flat();
  const table = literal(Object.fromEntries(entries));
  return {
    script: entries.length ? `(${installShim})(${watchLinks}, ${fingerprint},\n${table});\n` : "",
    swapped: entries.length,
    refusals: refusals.sort((a, b) => (a.path < b.path ? -1 : 1)),
  };
}

/**
 * Translates a text once, however many programs share it.
 *
 * @param {"vert" | "frag"} stage
 * @param {import("../types/index.js").Optimisation & { root?: string }} options
 */
function replacer(stage, options) {
  /** @type {Map<string, Promise<import("./replacement.js").Replacement>>} */
  const made = new Map();
  return (/** @type {string} */ source) => {
    const result = made.get(source) ?? replacement(stage, source, options);
    made.set(source, result);
    return result;
  };
}
