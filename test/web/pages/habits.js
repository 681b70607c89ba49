// Ways in which applications use WebGL. Each gives what it can observe, which no swap may change.

import { compile, context, draw, link, paint, VERTEX } from "./gl.js";

const [RED, GREEN, BLUE] = ["1.0, 0.0, 0.0, 1.0", "0.0, 1.0, 0.0, 1.0", "0.0, 0.0, 1.0, 1.0"].map((rgba) =>
  paint(rgba),
);
const [gl, gl2] = [context(), context("webgl2")];

const DERIVATIVES = paint(
  "SLOPE, 0.0, 0.0, 1.0",
  `#ifdef GL_OES_standard_derivatives
  #extension GL_OES_standard_derivatives : enable
  #define SLOPE dFdx(gl_FragCoord.x)
  #else
  #define SLOPE 0.2
  #endif`,
);

const dim = (text) => text.replace("gl_FragColor =", "gl_FragColor = 0.5 *");

function active(gl, program) {
  const each = (count, get) => Array.from({ length: gl.getProgramParameter(program, count) }, (_, at) => get(at));
  return [
    each(gl.ACTIVE_UNIFORMS, (at) => gl.getActiveUniform(program, at)).map(({ name, size }) => `${name} ${size}`),
    each(gl.ACTIVE_ATTRIBUTES, (at) => gl.getActiveAttrib(program, at).name).map(
      (name) => `${name} ${gl.getAttribLocation(program, name)}`,
    ),
  ].map((list) => list.sort());
}

const habits = {
  sharedShader() {
    const vertex = compile(gl, gl.VERTEX_SHADER, VERTEX);
    const unrecorded = paint(`1.0, 1.0, 0.0, 1.0 /* ${import.meta.env.MODE} */`);
    return [RED, unrecorded, GREEN].map((text) => link(gl, vertex, text)).map((program) => draw(gl, program));
  },

  sourceAndAttachments() {
    const shaders = [compile(gl, gl.VERTEX_SHADER, VERTEX), compile(gl, gl.FRAGMENT_SHADER, RED)];
    const attached = gl.getAttachedShaders(link(gl, ...shaders));
    return attached.map((shader) => [shaders.indexOf(shader), gl.getShaderSource(shader)]);
  },

  sourceChangedButNotCompiled() {
    const fragment = compile(gl, gl.FRAGMENT_SHADER, RED);
    gl.shaderSource(fragment, GREEN);
    return draw(gl, link(gl, VERTEX, fragment));
  },

  shaderReusedAfterLinking() {
    const fragment = gl.createShader(gl.FRAGMENT_SHADER);
    const programs = [RED, GREEN].map((text) => link(gl, VERTEX, compile(gl, 0, text, fragment)));
    return programs.map((program) => draw(gl, program));
  },

  shadersDeletedOrDetached() {
    const each = (program, call) => gl.getAttachedShaders(program).map(call);
    const early = link(gl, VERTEX, RED, (program) => each(program, (shader) => gl.deleteShader(shader)));
    gl.linkProgram(early);
    const late = link(gl, VERTEX, BLUE);
    each(late, (shader) => [gl.detachShader(late, shader), gl.deleteShader(shader)]);
    return [draw(gl, early), draw(gl, late), gl.getAttachedShaders(late).length];
  },

  currentProgramLinkedAgain() {
    const fragment = compile(gl, gl.FRAGMENT_SHADER, RED);
    const program = link(gl, VERTEX, fragment);
    gl.useProgram(program);
    compile(gl, 0, BLUE, fragment);
    gl.linkProgram(program);
    return draw(gl);
  },

  attributeBoundTooLate() {
    const program = link(gl, VERTEX, RED, (program) => gl.bindAttribLocation(program, 3, "position"));
    gl.bindAttribLocation(program, 5, "position");
    return gl.getAttribLocation(program, "position");
  },

  deviceMacros() {
    const gl = context();
    const without = link(gl, VERTEX, DERIVATIVES);
    const compiledEarly = compile(gl, gl.FRAGMENT_SHADER, DERIVATIVES);
    gl.getExtension("OES_standard_derivatives");
    const programs = [without, link(gl, VERTEX, compiledEarly), link(gl, VERTEX, DERIVATIVES)];
    return programs.map((program) => draw(gl, program)[0]);
  },

  // WebGL 2 lacks this extension, though the replacement has no need of it.
  validOnlyInWebGl1() {
    const gl = context();
    gl.getExtension("OES_standard_derivatives");
    const text = paint("vec2(1.0, dFdx(gl_FragCoord.x)).xxxx", "#extension GL_OES_standard_derivatives : enable");
    return [gl, gl2].map((gl) => gl.getProgramParameter(link(gl, VERTEX, text), gl.LINK_STATUS));
  },

  needlessInputsOfEs100() {
    const vertex = `attribute vec4 first; attribute vec2 position; uniform mat3 turns[4];
      void main() { vec4 all = vec4(position, first.x, turns[3][0].x); gl_Position = vec4(all.xy, 0.0, 1.0); }`;
    const fragment = `precision mediump float; uniform sampler2D flat2; uniform samplerCube sky; uniform float opacity, idle;
      float uncalled() { return idle; }
      void main() {
        vec4 colour = vec4(1.0, 0.0, 0.0, opacity * texture2D(flat2, vec2(0.5)).x * textureCube(sky, vec3(1.0)).x);
        gl_FragColor = vec4(colour.rgb, 1.0);
      }`;
    return active(gl, link(gl, vertex, fragment));
  },

  needlessInputsOfEs300() {
    const fragment = `#version 300 es
      precision mediump float;
      struct Light { float powers[2]; }; uniform Light lights[2]; uniform highp usampler3D volume;
      uniform Named { float a; } named; uniform Plain { float b; }; out vec4 colour;
      void main() {
        vec2 both = vec2(1.0, lights[1].powers[1] + named.a + b + float(texture(volume, vec3(0.5)).x));
        colour = both.xxxx;
      }`;
    const program = link(gl2, "#version 300 es\nvoid main() { gl_Position = vec4(1.0); }", fragment);
    return [active(gl2, program), gl2.getProgramParameter(program, gl2.ACTIVE_UNIFORM_BLOCKS)];
  },

  transformFeedback() {
    const gl = context("webgl2");
    const vertex = `#version 300 es
      out float captured;
      void main() { captured = float(gl_VertexID) + 2.0 * 3.5; gl_Position = vec4(float(gl_VertexID)); }`;
    const fragment = "#version 300 es\nout lowp vec4 colour; void main() { colour = vec4(1.0); }";
    const capture = (program) => gl.transformFeedbackVaryings(program, ["captured"], gl.INTERLEAVED_ATTRIBS);
    gl.useProgram(link(gl, vertex, fragment, capture));
    gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, gl.createBuffer());
    gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, 8, gl.STREAM_READ);
    gl.beginTransformFeedback(gl.POINTS);
    gl.drawArrays(gl.POINTS, 0, 2);
    gl.endTransformFeedback();
    const values = new Float32Array(2);
    gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, values);
    return [...values];
  },

  // Tools and engines wrap a context's methods. This one edits each shader, and hides that it does.
  methodsWrapped() {
    const gl = context();
    const { shaderSource, getShaderSource } = gl;
    const calls = [];
    gl.shaderSource = (shader, text) => shaderSource.call(gl, shader, dim(text));
    const edited = draw(gl, link(gl, VERTEX, RED));
    gl.getShaderSource = (shader) => getShaderSource.call(gl, shader).replace(" 0.5 *", "");
    for (const name of ["createProgram", "createShader", "attachShader", "detachShader", "getProgramParameter"]) {
      const method = gl[name];
      gl[name] = (...values) => {
        calls.push(name);
        return method.apply(gl, values);
      };
    }
    return [edited, draw(gl, link(gl, VERTEX, GREEN)), calls];
  },

  methodWrappedBeforeTheShim() {
    globalThis.spiedEdit = dim;
    const colour = draw(gl, link(gl, VERTEX, BLUE));
    globalThis.spiedEdit = undefined;
    return colour;
  },

  lostContext() {
    const gl = context();
    const program = link(gl, VERTEX, RED);
    gl.getExtension("WEBGL_lose_context").loseContext();
    gl.linkProgram(program);
    return gl.getProgramParameter(program, gl.LINK_STATUS);
  },

  brokenShader() {
    const program = link(gl, VERTEX, paint("missing"));
    return [gl.getProgramParameter(program, gl.LINK_STATUS), gl.getProgramInfoLog(program)];
  },

  markupInShader() {
    const markup = "#pragma note </script><!-- `$" + "{1}` \\u0041 $& \n// \u2028 caf\u00e9";
    return draw(gl, link(gl, VERTEX, paint("0.2, 0.2, 0.2, 1.0", markup)));
  },
};

/** How often the browser has been made to wait for a link, once the application has only polled. */
function waitsWhilePolling() {
  const before = globalThis.linkStatusQueries;
  const completion = gl2.getExtension("KHR_parallel_shader_compile")?.COMPLETION_STATUS_KHR ?? 0x91b1;
  const vertex = compile(gl2, gl2.VERTEX_SHADER, VERTEX);
  for (const text of [RED, GREEN]) gl2.getProgramParameter(link(gl2, vertex, text), completion);
  return globalThis.linkStatusQueries - before;
}

const [observed, swaps] = [{}, {}];
for (const [name, habit] of Object.entries(habits)) {
  globalThis.spied.clear();
  observed[name] = habit();
  swaps[name] = [...globalThis.spied.values()];
}
const waits = waitsWhilePolling();
new Worker(new URL("./worker.js", import.meta.url), { type: "module" }).onmessage = ({ data }) => {
  globalThis.result = { observed, swaps, waits, worker: data };
};
