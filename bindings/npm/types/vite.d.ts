import type { Plugin } from "vite";
import type { FileOptions, Optimisation } from "./index.js";

export interface ImportOptions extends FileOptions {
  /** The paths to translate. By default, those that end in `.vert`, `.frag`, `.vs` or `.fs`, or in that and `.glsl`. */
  filter?: RegExp;
}

export interface Options extends Optimisation {
  /** For shaders that are imported. `false` leaves them to other plugins. */
  imports?: ImportOptions | false;
  /** The folder of recorded programs, from Vite's root: `"lunargoo-records"` by default. `false` swaps nothing. */
  records?: string | false;
  /** Whether the development server adds records. It does by default. */
  record?: boolean;
}

export default function lunargoo(options?: Options): Plugin[];
