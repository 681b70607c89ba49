// Record and swap: in development a page gets the recorder, and in a build the table and its shim.

import { createHash } from "node:crypto";
import { posix, resolve } from "node:path";
import { installRecorder } from "./browser/recorder.js";
import { watchLinks } from "./browser/watch-links.js";
import { recordEndpoint } from "./endpoint.js";
import { literal } from "./literal.js";
import { buildTable } from "./table.js";

const MODULE = "virtual:lunargoo";
const ENDPOINT = "__lunargoo/record";

/**
 * `page` serves pages and takes records. `module` makes the plugin for `virtual:lunargoo`, which workers need too.
 *
 * @param {{ records: string | false, record: boolean, optimisation: import("../types/index.js").Optimisation }} options
 */
export function swapPlugins({ records, record, optimisation }) {
  /** @type {import("vite").ResolvedConfig} */
  let config;
  /** @type {Promise<string> | undefined} */
  let table;
  let isTableInPage = false;

  /** @param {string} folder */
  async function makeTable(folder) {
    const { script, swapped, refusals } = await buildTable(folder, { ...optimisation, root: config.root });
    for (const { path, reason } of refusals) config.logger.warn(`lunargoo: ${path} will run as written: ${reason}`);
    const total = swapped + refusals.length;
    if (total) config.logger.info(`lunargoo: ${swapped} of ${total} recorded programs will be swapped`);
    return script;
  }

  /** What a page or a worker must run before it compiles a shader. It may be empty. */
  async function script() {
    if (records === false) return "";
    if (config.command === "build") {
      table ??= makeTable(resolve(config.root, records));
      return table;
    }
    const url = `new URL(import.meta.url).origin + ${literal(config.base + ENDPOINT)}`;
    return record ? `(${installRecorder})(${watchLinks}, ${url});\n` : "";
  }

  /** @param {string} text */
  function assetName(text) {
    const hash = createHash("sha256").update(text).digest("hex").slice(0, 12);
    return posix.join(config.build.assetsDir, `lunargoo-${hash}.js`);
  }

  /** @type {import("vite").Plugin} */
  const page = {
    name: "lunargoo:swap",
    configResolved(resolved) {
      config = resolved;
    },

    // A function that is returned runs after Vite's own middleware, which turns away unknown host names.
    configureServer: (server) => () => {
      if (records === false || !record) return;
      server.middlewares.use(`/${ENDPOINT}`, recordEndpoint(resolve(config.root, records)));
    },

    // Under `--watch`, each build reads the records again.
    watchChange() {
      table = undefined;
    },

    async transformIndexHtml(_, { path }) {
      const text = await script();
      if (!text) return [];
      if (config.command === "serve") {
        return [{ tag: "script", attrs: { type: "module", src: `${config.base}@id/__x00__${MODULE}` } }];
      }
      // In a file of its own, a table that is damaged or lost cannot stop the application's code.
      isTableInPage = true;
      const base = config.base.startsWith(".") ? `${posix.relative(posix.dirname(path), "/") || "."}/` : config.base;
      return [{ tag: "script", attrs: { defer: true, src: base + assetName(text) } }];
    },

    generateBundle: {
      order: "post",
      async handler() {
        if (!isTableInPage) return;
        isTableInPage = false;
        const source = await script();
        this.emitFile({ type: "asset", fileName: assetName(source), source });
      },
    },
  };

  /** @returns {import("vite").Plugin} */
  const module = () => ({
    name: "lunargoo:module",
    resolveId: (id) => (id === MODULE ? `\0${MODULE}` : null),
    load: (id) => (id === `\0${MODULE}` ? script() : null),
  });
  return { page, module };
}
