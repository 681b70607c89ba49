// For the application's own code: `/// <reference types="lunargoo/client" />`

declare module "*.vert" {
  const text: string;
  export default text;
}

declare module "*.frag" {
  const text: string;
  export default text;
}

declare module "*.vs" {
  const text: string;
  export default text;
}

declare module "*.fs" {
  const text: string;
  export default text;
}

declare module "*.vert.glsl" {
  const text: string;
  export default text;
}

declare module "*.frag.glsl" {
  const text: string;
  export default text;
}

declare module "*.vs.glsl" {
  const text: string;
  export default text;
}

declare module "*.fs.glsl" {
  const text: string;
  export default text;
}

declare module "virtual:lunargoo" {}

/** It is absent where neither the recorder nor the shim has been loaded. */
declare var lunargoo:
  | {
      /** In development: settles when the server has answered for every program so far. */
      saved?: () => Promise<void>;
      /** In production: how many links used a replacement, found none, or fell back from one. */
      links?: { swapped: number; asWritten: number; failed: number };
    }
  | undefined;
