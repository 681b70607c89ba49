// `import source from "./water.frag"`

import { resolve } from "node:path";
import { translate } from "./index.js";
import { literal } from "./literal.js";
import { isError } from "./program.js";

const SHADER = /\.(vert|frag|vs|fs)(\.glsl)?$/i;

/**
 * @param {import("../types/vite.js").ImportOptions & import("../types/index.js").Optimisation} options
 * @param {() => string} root
 * @returns {import("vite").Plugin}
 */
export function importPlugin({ filter = SHADER, ...options }, root) {
  /**
   * What each shader has read. The server's own `addWatchFile` loses those of a module that fails, and takes
   * paths for URLs.
   *
   * @type {Map<string, { dependencies: string[], isRefused: boolean }>}
   */
  const shaders = new Map();
  /** @type {import("vite").ViteDevServer | undefined} */
  let server;
  return {
    name: "lunargoo:import",
    enforce: "pre",

    configureServer(started) {
      server = started;
    },

    // This is not `load`, so that Vite's rules on which files may be served still hold.
    async transform(_, id) {
      // `?raw` and `?url` are Vite's own, and a virtual module has no file.
      if (/[?\0]/.test(id) || id.search(filter) < 0) return null;
      const { text, messages, dependencies } = await translate(id, { ...options, root: root() });
      shaders.set(id, { dependencies, isRefused: text === null });
      if (server) server.watcher.add(dependencies);
      else for (const path of dependencies) this.addWatchFile(path);
      const errors = messages.filter(isError);
      for (const message of messages) if (!isError(message)) this.warn(message.rendered);
      if (text !== null) {
        return { code: `export default ${literal(text)};\n`, map: { mappings: "" }, moduleType: "js" };
      }
      const { message, file, line, column } = errors[0];
      const loc = line === null ? undefined : { file: file ?? id, line, column: column ?? 1 };
      return this.error({ message, id: file ?? id, loc, frame: errors.map(({ rendered }) => rendered).join("\n") });
    },

    hotUpdate({ type, file, modules }) {
      const stale = new Set(modules);
      for (const [id, { dependencies, isRefused }] of shaders) {
        // A new file may be one that an `#include` did not find.
        if (!dependencies.includes(resolve(file)) && !(isRefused && type === "create")) continue;
        const module = this.environment.moduleGraph.getModuleById(id);
        if (module) stale.add(module);
        if (isRefused) this.environment.hot.send({ type: "full-reload" });
      }
      return [...stale];
    },
  };
}
