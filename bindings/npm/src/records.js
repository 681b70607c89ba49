// The folder of records. Each is one program, in a file that is named after its shaders.

import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

/**
 * `active` has the names of the attributes, uniforms and uniform blocks that a browser listed.
 *
 * @typedef {{ vertex: string, fragment: string, active: string[] }} Program
 */

const VERSION = 1;
export const MOST_RECORDS = 10_000;

/**
 * The names of the records, in order. A folder that is absent has none.
 *
 * @param {string} folder
 */
export async function listRecords(folder) {
  const names = await readdir(folder).catch((error) => (error.code === "ENOENT" ? [] : Promise.reject(error)));
  return names.filter((name) => name.endsWith(".json")).sort();
}

/**
 * Gives false if the folder is full. It rejects, and writes nothing, if the file is there and cannot be read.
 *
 * @param {string} folder
 * @param {Program} program
 */
export async function saveRecord(folder, { vertex, fragment, active }) {
  const name = `${createHash("sha256")
    .update(JSON.stringify([vertex, fragment]))
    .digest("hex")
    .slice(0, 32)}.json`;
  const present = await listRecords(folder);
  if (!present.includes(name) && present.length >= MOST_RECORDS) return false;
  // Devices differ in what they find active. The list only grows, so that two machines do not undo each other.
  const earlier = present.includes(name) ? await readRecord(join(folder, name)) : undefined;
  const names = [...new Set([...(earlier?.active ?? []), ...active])].sort();
  if (names.length === earlier?.active.length) return true;
  // A string for each line lets people read it, and keeps its line ends from version control.
  const record = { version: VERSION, active: names, vertex: vertex.split("\n"), fragment: fragment.split("\n") };
  const text = `${JSON.stringify(record, null, 2)}\n`;
  await mkdir(folder, { recursive: true });
  const unfinished = join(folder, `.${randomUUID()}.tmp`);
  try {
    await writeFile(unfinished, text, { flag: "wx" });
    await rename(unfinished, join(folder, name));
  } finally {
    await rm(unfinished, { force: true });
  }
  return true;
}

/**
 * @param {string} path
 * @returns {Promise<Program>}
 */
export async function readRecord(path) {
  const { version, active, vertex, fragment } = JSON.parse(await readFile(path, "utf8")) ?? {};
  if (version !== VERSION) throw new Error(`it is no record of version ${VERSION}`);
  if (![active, vertex, fragment].every(isStrings)) throw new Error("it lacks one of its lists");
  return { vertex: vertex.join("\n"), fragment: fragment.join("\n"), active };
}

/**
 * @param {unknown} value
 * @returns {value is string[]}
 */
export function isStrings(value) {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}
