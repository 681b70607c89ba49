/**
 * @typedef {WebGLRenderingContext} Gl
 * @typedef {{ shader: WebGLShader, type: number, text: string, isStale: boolean }} Compiled
 * @typedef {(name: string, before: (gl: Gl, ...values: any[]) => void) => void} Precede
 */

/**
 * Has `link` do the work of `linkProgram`. It gets the vertex and the fragment shader with the texts that they were
 * last compiled from, or an empty list. A shader is stale if an extension may have been turned on since then, which
 * would change its macros. The context that it gets has none of the wrappers that the application adds, since those
 * may edit a shader again, or give another text than the browser has.
 *
 * @param {(gl: Gl, program: WebGLProgram, stages: Compiled[], nativeLink: () => void) => void} link
 * @returns {Precede} A way to run code before another method of WebGL.
 */
export function watchLinks(link) {
  /** @type {any[]} */
  const prototypes = [globalThis.WebGLRenderingContext?.prototype, globalThis.WebGL2RenderingContext?.prototype];
  const originals = new Map(prototypes.filter(Boolean).map((one) => [one, Object.getOwnPropertyDescriptors(one)]));
  /** @type {(gl: Gl, prototype: object) => any} */
  const unwrapped = (gl, prototype) =>
    new Proxy(originals.get(prototype) ?? {}, {
      get: (all, name) => all[String(name)].value.bind?.(gl) ?? all[String(name)].value,
    });
  /** @type {(name: string, call: (gl: Gl, values: any[], native: () => any) => any) => void} */
  const wrap = (name, call) => {
    for (const prototype of prototypes.filter((prototype) => prototype?.[name])) {
      const native = prototype[name];
      prototype[name] = function (/** @type {unknown[]} */ ...values) {
        return call(unwrapped(this, prototype), values, () => native.apply(this, values));
      };
    }
  };

  const shaders = new WeakMap();
  let epoch = 0;
  wrap("getExtension", (_gl, _values, native) => {
    epoch++;
    return native();
  });
  wrap("createShader", (_gl, [type], native) => {
    const shader = native();
    if (shader) shaders.set(shader, { shader, type });
    return shader;
  });
  wrap("compileShader", (gl, [shader], native) => {
    native();
    Object.assign(shaders.get(shader) ?? {}, { text: gl.getShaderSource(shader), epoch });
  });
  wrap("linkProgram", (gl, [program], native) => {
    const attached = (gl.getAttachedShaders(program) ?? []).map((shader) => shaders.get(shader));
    const stages = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type) => attached.find((one) => one?.type === type));
    const known = stages.every((stage) => stage?.text) ? stages : [];
    const compiled = known.map((stage) => ({ ...stage, isStale: stage.epoch < epoch }));
    link(gl, program, compiled, native);
  });

  return (name, before) =>
    wrap(name, (gl, values, native) => {
      before(gl, ...values);
      return native();
    });
}
