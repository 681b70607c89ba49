// Plain WebGL, in a page or a worker.

export const VERTEX = `attribute vec2 position;
void main() { gl_PointSize = 1.0; gl_Position = vec4(position, 0.0, 1.0); }`;

/** A fragment shader of ES 1.00. */
export const paint = (colour, start = "") =>
  `${start}\nprecision mediump float;\nvoid main() { gl_FragColor = vec4(${colour}); }`;

export const context = (name = "webgl") => new OffscreenCanvas(1, 1).getContext(name, { antialias: false });

export function compile(gl, type, text, shader = gl.createShader(type)) {
  gl.shaderSource(shader, text);
  gl.compileShader(shader);
  return shader;
}

/** Each shader is a text or an object. */
export function link(gl, vertex, fragment, beforeLink = () => {}) {
  const program = gl.createProgram();
  gl.attachShader(program, typeof vertex === "string" ? compile(gl, gl.VERTEX_SHADER, vertex) : vertex);
  gl.attachShader(program, typeof fragment === "string" ? compile(gl, gl.FRAGMENT_SHADER, fragment) : fragment);
  beforeLink(program);
  gl.linkProgram(program);
  return program;
}

/** The colour of one point, and then any error. With no program, it uses the current one. */
export function draw(gl, program) {
  if (program) gl.useProgram(program);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, 16, gl.STATIC_DRAW);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  gl.enableVertexAttribArray(0);
  gl.drawArrays(gl.POINTS, 0, 1);
  const pixel = new Uint8Array(4);
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
  return [...pixel, gl.getError()];
}
