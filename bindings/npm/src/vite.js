import { importPlugin } from "./import-plugin.js";
import { swapPlugins } from "./swap-plugins.js";

/** @type {typeof import("../types/vite.js").default} */
export default function lunargoo({ imports = {}, records = "lunargoo-records", record = true, ...optimisation } = {}) {
  let root = ".";
  const importing = () => (imports ? [importPlugin({ ...optimisation, ...imports }, () => root)] : []);
  const { page, module } = swapPlugins({ records, record, optimisation });
  /** @type {import("vite").Plugin} */
  const configuring = {
    name: "lunargoo",
    // A build bundles each worker apart, with plugins of its own.
    config: () => ({ worker: { plugins: () => [...importing(), module()] } }),
    configResolved(config) {
      root = config.root;
    },
  };
  return [configuring, ...importing(), module(), page];
}
