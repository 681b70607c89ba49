// Running the lunargoo program.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

/**
 * @typedef {import("../types/index.js").Optimisation} Optimisation
 * @typedef {import("../types/index.js").Message} Message
 */

const WRONG_USAGE = 2;

/** @type {((value?: unknown) => void)[]} */
const waiting = [];
let freeCores = availableParallelism();

/** @param {Optimisation} options */
export function findProgram({ program = process.env.LUNARGOO_PROGRAM }) {
  if (program) return program;
  const platform = `${process.platform}-${process.arch}`;
  const packed = fileURLToPath(new URL(`../bin/${platform}/lunargoo`, import.meta.url));
  if (existsSync(packed)) return packed;
  throw new Error(`this package has no lunargoo program for ${platform}; build one, and name it in LUNARGOO_PROGRAM`);
}

/**
 * Waits for a free core first. A shader that is refused, or that ends the program, gives no output and a message.
 *
 * @param {string[]} words
 * @param {Optimisation} options
 * @param {{ cwd?: string, input?: string }} surroundings
 * @returns {Promise<{ output: string | null, messages: Message[] }>}
 */
export async function run(words, options, { cwd, input }) {
  const program = findProgram(options);
  if (freeCores-- <= 0) await new Promise((resolve) => waiting.push(resolve));
  try {
    const child = spawn(program, ["--message-format=json", ...optimisationWords(options), ...words], { cwd });
    // It may end without reading, and its status says why.
    child.stdin.on("error", () => {}).end(input);
    const ended = once(child, "close").catch((cause) => {
      throw new Error(`cannot run ${program}: ${cause.message}`, { cause });
    });
    const [[status, signal], output, errors] = await Promise.all([ended, text(child.stdout), text(child.stderr)]);
    const lines = errors.split("\n");
    /** @type {Message[]} */
    const messages = lines.filter(isJson).map((line) => JSON.parse(line));
    const plain = lines.filter((line) => line && !isJson(line));
    if (status === WRONG_USAGE) throw new Error([...messages.map(({ rendered }) => rendered), ...plain].join("\n"));
    if (status !== 0 && !messages.some(isError)) {
      const message = [`lunargoo ended with ${signal ?? `status ${status}`}`, ...plain].join("\n");
      messages.push({ severity: "fault", message, file: null, line: null, column: null, rendered: message });
    }
    return { output: status === 0 ? output : null, messages };
  } finally {
    freeCores++;
    waiting.shift()?.();
  }
}

/** @param {Message} message */
export function isError({ severity }) {
  return severity === "error" || severity === "fault";
}

/** @param {string} line */
function isJson(line) {
  return line.startsWith("{") && line.endsWith("}");
}

/** @param {Optimisation} options */
function optimisationWords({ level, float, gpus = [], avoid = [] }) {
  return [
    ...(level === undefined ? [] : [`-O${level}`]),
    ...(float ? [`--float=${float}`] : []),
    ...(gpus.length ? [`--gpu=${gpus.join()}`] : []),
    ...(avoid.length ? [`--avoid=${avoid.join()}`] : []),
  ];
}
