/**
 * Links each program of `table` from its replacement. That is compiled in shader objects of the shim's own, so the
 * application's keep their text, status and log, and may serve other programs.
 *
 * @param {typeof import("./watch-links.js").watchLinks} watchLinks
 * @param {typeof import("./fingerprint.js").fingerprint} fingerprint
 * @param {Record<string, string[]>} table The two texts, and a fingerprint of them with their key.
 */
export function installShim(watchLinks, fingerprint, table) {
  if (globalThis.lunargoo?.links) return;
  const links = { swapped: 0, asWritten: 0, failed: 0 };
  globalThis.lunargoo = { links };
  // For a program or a shader, what finishes each link that it is part of.
  const unsettled = new WeakMap();
  const settle = (/** @type {object} */ object) => {
    for (const finish of unsettled.get(object) ?? []) finish();
  };

  const precede = watchLinks((gl, program, stages, nativeLink) => {
    const key = fingerprint(...stages.map(({ text }) => text));
    const entry = table?.[key];
    const isWhole = Array.isArray(entry) && entry[2] === fingerprint(key, `${entry[0]}`, `${entry[1]}`);
    if (!isWhole || stages.some(({ isStale }, at) => isStale && /^#(if|extension)/m.test(entry[at]))) {
      links.asWritten++;
      return nativeLink();
    }
    // A shader that has been deleted lives only while some program holds it.
    const keeper = gl.createProgram();
    const [theirs, ours] = [stages.map(({ shader }) => shader), stages.map(({ type }) => gl.createShader(type))];
    // A wrapper that was there before the shim may edit the text, and the recorded source has its edits already.
    const isTaken = ours.every((shader, at) => {
      if (shader) gl.shaderSource(shader, entry[at]);
      return shader && gl.getShaderSource(shader) === entry[at];
    });
    if (!keeper || !isTaken) {
      for (const shader of ours) gl.deleteShader(shader);
      gl.deleteProgram(keeper);
      links.asWritten++;
      return nativeLink();
    }
    for (const [at, shader] of /** @type {WebGLShader[]} */ (ours).entries()) {
      gl.compileShader(shader);
      gl.attachShader(keeper, theirs[at]);
      gl.detachShader(program, theirs[at]);
      gl.attachShader(program, shader);
    }
    nativeLink();

    const finish = () => {
      for (const object of [program, ...theirs]) unsettled.get(object).delete(finish);
      const isValid = theirs.every((shader) => gl.getShaderParameter(shader, gl.COMPILE_STATUS));
      const isLinked = isValid && gl.getProgramParameter(program, gl.LINK_STATUS);
      for (const [at, shader] of /** @type {WebGLShader[]} */ (ours).entries()) {
        gl.detachShader(program, shader);
        gl.deleteShader(shader);
        gl.attachShader(program, theirs[at]);
      }
      gl.deleteProgram(keeper);
      links[isLinked ? "swapped" : "failed"]++;
      if (!isLinked) nativeLink();
    };
    for (const object of [program, ...theirs]) unsettled.set(object, (unsettled.get(object) ?? new Set()).add(finish));
    if (gl.getParameter(gl.CURRENT_PROGRAM) === program) finish();
  });

  // To ask how a link went is to wait for it. So that is put off until a call needs it or would disturb it, and
  // KHR_parallel_shader_compile's COMPLETION_STATUS_KHR does neither.
  precede("getProgramParameter", (_, program, name) => name === 0x91b1 || settle(program));
  const calls = `attachShader bindAttribLocation compileShader deleteProgram detachShader getActiveAttrib getActiveUniform
    getActiveUniformBlockName getActiveUniformBlockParameter getActiveUniforms getAttachedShaders getAttribLocation
    getFragDataLocation getProgramInfoLog getTransformFeedbackVarying getUniformBlockIndex getUniformIndices
    getUniformLocation linkProgram transformFeedbackVaryings uniformBlockBinding useProgram validateProgram`;
  for (const name of calls.split(/\s+/)) precede(name, (_, object) => settle(object));
}
