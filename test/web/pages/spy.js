// Runs before the shim, and so sees what the browser itself is asked to link.
globalThis.spied = new Map();
globalThis.linkStatusQueries = 0;
for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
  const { linkProgram, getAttachedShaders, getProgramParameter, shaderSource } = prototype;
  prototype.shaderSource = function (shader, text) {
    shaderSource.call(this, shader, globalThis.spiedEdit?.(text) ?? text);
  };
  prototype.linkProgram = function (program) {
    const texts = getAttachedShaders.call(this, program)?.map((shader) => this.getShaderSource(shader)) ?? [];
    globalThis.spied.set(program, texts.length === 2 && texts.every((text) => text.includes("// LunarGOO output")));
    linkProgram.call(this, program);
  };
  prototype.getProgramParameter = function (program, name) {
    if (name === this.LINK_STATUS) globalThis.linkStatusQueries++;
    return getProgramParameter.call(this, program, name);
  };
}
