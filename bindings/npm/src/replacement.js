// The text that stands in for one recorded shader.
//
// Stages are not linked, so each keeps every varying: an application may give any of them to transform feedback.

import { fileURLToPath } from "node:url";
import { isError, run } from "./program.js";

/**
 * As `--emit reflect` gives them.
 *
 * @typedef {{ name: string, type: string, instance?: string, used?: boolean, built_in?: boolean, array?: unknown[],
 *   members?: Item[] }} Item
 * @typedef {"inputs" | "outputs" | "uniforms" | "samplers" | "uniform_blocks"} Kind
 * @typedef {Record<Kind, Item[]> & { stage: string, language: string }} Reflection
 * @typedef {{ text: string, reflection: Reflection }} Replacement
 */

/** The shader is better left as it was written. */
export class Refusal extends Error {}

/** In WebGL a shader with no `#version` is ES 1.00, and never desktop GLSL. */
const DEFAULT_VERSION = fileURLToPath(new URL("webgl-1.glsl", import.meta.url));

/** It also matches some that are in comments. */
const INCLUDE = /(^|\*\/)[^\S\r\n\u2028\u2029]*#\s*include|\*\/\s*include/m;

/**
 * @param {"vert" | "frag"} stage
 * @param {string} input
 * @param {import("../types/index.js").Optimisation & { root?: string }} options
 * @returns {Promise<Replacement>}
 */
export async function replacement(stage, input, options) {
  // No browser takes one, and it would have the build read a file that a page chose.
  if (INCLUDE.test(input.replace(/\\(\r\n?|\n)/g, ""))) throw new Refusal(`its ${stage} shader has an #include`);

  /** @param {string[]} words */
  const translate = async (words) => {
    const all = ["-", "--stage", stage, "--prelude", DEFAULT_VERSION, ...words];
    const { output, messages } = await run(all, options, { input, cwd: options.root });
    // A warning says that something was renamed, or assumed of the device.
    const doubt = messages.find(isError) ?? messages.find(({ severity }) => severity === "warning");
    if (output !== null && !doubt) return output;
    throw new Refusal(`${stage} shader${doubt?.line ? `, line ${doubt.line}` : ""}: ${doubt?.message}`);
  };
  const text = await translate([]);
  /** @type {Reflection} */
  const reflection = JSON.parse(await translate(["-w", "--emit=reflect"]));
  const { language, outputs } = reflection;
  if (!["100", "300 es"].includes(language)) throw new Refusal(`WebGL has no GLSL ${language}`);
  // WebGL will not draw to a buffer whose output the shader never names, even if it only discards.
  const colour = /\bgl_Frag(Color|Data)\b/;
  const hasLostColour =
    language === "100" ? colour.test(input) && !colour.test(text) : outputs.some(({ used }) => !used);
  if (stage === "frag" && hasLostColour) throw new Refusal("its frag shader would have an output that it never writes");
  return { text, reflection };
}
