/**
 * Sends each program that links to the development server.
 *
 * @param {typeof import("./watch-links.js").watchLinks} watchLinks
 * @param {string} endpoint
 */
export function installRecorder(watchLinks, endpoint) {
  if (globalThis.lunargoo?.saved) return;
  const sent = new Set();
  let queue = Promise.resolve();
  globalThis.lunargoo = { saved: () => queue };

  /** @type {(gl: WebGLRenderingContext | WebGL2RenderingContext, program: WebGLProgram) => string[]} */
  const activeNames = (gl, program) => {
    /** @type {(count: number, name: (at: number) => string | null | undefined) => string[]} */
    const list = (count, name) =>
      Array.from({ length: gl.getProgramParameter(program, count) }, (_, at) => `${name(at)}`.split(/[.[]/)[0]);
    return [
      ...list(gl.ACTIVE_ATTRIBUTES, (at) => gl.getActiveAttrib(program, at)?.name),
      ...list(gl.ACTIVE_UNIFORMS, (at) => gl.getActiveUniform(program, at)?.name),
      ...("ACTIVE_UNIFORM_BLOCKS" in gl
        ? list(gl.ACTIVE_UNIFORM_BLOCKS, (at) => gl.getActiveUniformBlockName(program, at))
        : []),
    ];
  };

  watchLinks((gl, program, [vertex, fragment], nativeLink) => {
    nativeLink();
    if (!vertex || !gl.getProgramParameter(program, gl.LINK_STATUS)) return;
    const body = JSON.stringify({ vertex: vertex.text, fragment: fragment.text, active: activeNames(gl, program) });
    if (sent.has(body)) return;
    sent.add(body);
    queue = queue
      .then(async () => {
        const answer = await fetch(endpoint, {
          method: "POST",
          headers: { "Content-Type": "application/json" },
          // Under a page's `no-referrer`, the request might not name its origin.
          referrerPolicy: "same-origin",
          body,
        });
        const reason = await answer.text();
        if (!answer.ok) throw new Error(reason);
      })
      .catch((error) => console.warn("lunargoo could not record a program:", error));
  });
}
