// One shader file, with the files that it reads.

import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { run } from "./program.js";

/** @type {typeof import("../types/index.js").translate} */
export async function translate(file, options = {}) {
  const { root = ".", include = [], defines = {}, keepMacros = [], target, arguments: more = [] } = options;
  const reading = [
    resolve(root, file),
    ...include.flatMap((folder) => ["-I", resolve(root, folder)]),
    ...Object.entries(defines).flatMap(([name, value]) => ["-D", `${name}=${value}`]),
    ...keepMacros.map((name) => `--keep-macro=${name}`),
    ...(target ? [`--target=${target}`] : []),
  ];
  const scratch = await mkdtemp(join(tmpdir(), "lunargoo-"));
  try {
    const [result, depfile] = [join(scratch, "result"), join(scratch, "depfile")];
    const words = [...reading, ...more, "-o", result, "--depfile", depfile];
    const { output, messages } = await run(words, options, { cwd: root });
    // A failed run writes no depfile, but the mistake may be mended in any file that was included.
    if (output === null) await run([...words, "-E"], options, { cwd: root }).catch(() => {});
    const named = dependencies(await readFile(depfile, "utf8").catch(() => ""));
    for (const message of messages) {
      message.file &&= resolve(root, message.file);
      if (message.file && output === null) named.push(message.file);
    }
    return {
      text: output === null ? null : await readFile(result, "utf8"),
      messages,
      dependencies: [...new Set(named.map((name) => resolve(root, name)))].filter((path) => path !== reading[0]),
    };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/**
 * After the first rule, each has an empty rule on a line of its own.
 *
 * @param {string} depfile
 */
function dependencies(depfile) {
  const rules = depfile.split("\n").slice(1, -1);
  /** @type {(all: string, backslashes: string, next: string) => string} */
  const halve = (all, backslashes, next) => (next ? backslashes.slice((backslashes.length + 1) / 2) + next : all);
  return rules.map((rule) =>
    rule
      .slice(0, -1)
      .replaceAll("$$", "$")
      .replace(/(\\+)([ #:]?)/g, halve),
  );
}
