"""Runs the source on OpenGL, with `same-output`'s inputs, and keeps what another device must be given and must give."""

import math
import re
from array import array
from typing import NamedTuple

import enums as GL
from changes import Changes
from compare import Expected, clamp_vertex_colours, expectations, measure_clip_vertex
from gl import Context, Resource
from inputs import TRIALS, Block, Channel, Resources, Trial, fixed_function_state, set_attributes
from runner import Run, linked, run_probes
from source import Source, at_highp

USED_TRIALS = TRIALS[:4]
SCENE_SIDE, SCENE_VERTICES, SCENE_INSTANCES = 128, 1728, 2
SCENE_TOLERANCE = 0.02


class Reference(NamedTuple):
    trials: list[Trial]
    expected: dict[str, dict[Trial, Expected]]
    locations: dict[str, int]  # Of the colour outputs.
    types: dict[str, str]  # Of each element of each uniform.
    blocks: list[Block]
    state: dict[tuple[str, Trial], "array[float]"]  # The values of the built-in uniforms.


def work_groups(trial: Trial) -> tuple[int, int, int]:
    """As `Harness.draw` dispatches."""
    return 2, 1 + trial.seed % 2, 1


def types_in(resources: Resources) -> dict[str, str]:
    return {name: uniform.type for uniform in resources.uniforms for name in uniform.elements()}


def convert_position(expected: dict[str, dict[Trial, Expected]]) -> None:
    """As --flip-y and --clip-depth zero-to-one are documented to."""
    for one in expected.get("gl_Position", {}).values():
        values, tolerances = one.channel.values, one.tolerances
        for x in range(0, len(values), 4):
            values[x + 1], values[x + 2] = -values[x + 1], (values[x + 2] + values[x + 3]) / 2
            tolerances[x + 2] += tolerances[x + 3]


def with_highp_colour(source: Source) -> Source:
    """In ES 1.00 the colour is mediump whatever is declared, and Mesa rounds what is computed straight into it."""
    colours = set(re.findall(r"\bgl_Frag(?:Color\b|Data\[0\])", source.bare))
    if source.version != 100 or len(colours) != 1:
        return source
    code = re.sub(r"\bmain\b", "so_shade", source.code.replace(colour := colours.pop(), "so_colour"))
    code = source.with_preamble(code, "highp vec4 so_colour;")
    return Source(f"{code}\nvoid main() {{ so_shade(); {colour} = so_colour; }}\n", source.stage)


def run_source(source: Source) -> Reference:
    gl, source = Context(source.es), with_highp_colour(source)
    lvalues = linked(gl, at_highp(source), source, Changes()).lvalues()
    probes = run_probes(gl, source, lvalues, USED_TRIALS)
    # The probe has taken the framebuffer.
    harness = linked(gl, at_highp(source), source, Changes())
    results = {trial: harness.run(trial) for trial in probes}
    expected = expectations(Run({}, {}, {}, results, results, probes))
    without_built_ins = Source("", source.stage)
    clamp_vertex_colours(expected, without_built_ins)
    measure_clip_vertex(expected, without_built_ins)
    convert_position(expected)
    expected.pop("gl_PointSize", None)  # Neither language has it.
    resources = harness.programs[0]
    return Reference(list(probes), expected, harness.locations(), types_in(resources), resources.blocks, {})


def built_in_state(source: Source, uniforms: list[Resource]) -> dict[tuple[str, Trial], "array[float]"]:
    return fixed_function_state(Context(es=False), source, uniforms)


def draw_scene(vertex: Source, fragment: Source, is_upright: bool) -> Reference:
    """Rasterisers differ at edges and in filtering, so each colour has a plain tolerance."""
    gl = Context(vertex.es)
    program = gl.link([gl.compile(source.stage, source.text) for source in (vertex, fragment)], [])
    resources, side = Resources(gl, program, fragment, Changes()), SCENE_SIDE
    gl.BindFramebuffer(GL.FRAMEBUFFER, gl.integer("GenFramebuffers", 1))
    for attachment, format_ in ((GL.COLOR_ATTACHMENT0, GL.RGBA32F), (GL.DEPTH_ATTACHMENT, GL.DEPTH_COMPONENT32F)):
        gl.BindRenderbuffer(GL.RENDERBUFFER, storage := gl.integer("GenRenderbuffers", 1))
        gl.RenderbufferStorage(GL.RENDERBUFFER, format_, side, side)
        gl.FramebufferRenderbuffer(GL.FRAMEBUFFER, attachment, GL.RENDERBUFFER, storage)
    gl.Viewport(0, 0, side, side)
    gl.Enable(GL.DEPTH_TEST)
    gl.UseProgram(program)
    resources.bind(trial := USED_TRIALS[0])
    set_attributes(gl, gl.variables(program, GL.PROGRAM_INPUT), SCENE_VERTICES, trial)
    gl.ClearBufferfv(GL.COLOR, 0, array("f", [0] * 4))
    gl.Clear(GL.DEPTH_BUFFER_BIT)
    gl.DrawArraysInstanced(GL.TRIANGLES, 0, SCENE_VERTICES, SCENE_INSTANCES)
    pixels = gl.read_pixels(side, side, "f")
    gl.check("drawing the scene")
    if is_upright:
        pixels = array("f", [x for row in reversed(range(side)) for x in pixels[4 * side * row:4 * side * (row + 1)]])
    tolerances = [SCENE_TOLERANCE if math.isfinite(value) else math.inf for value in pixels]
    colour = Expected(Channel(4, pixels, array("f", [0]) * len(pixels)), tolerances, 1)
    return Reference([trial], {"colour": {trial: colour}}, {"colour": 0}, types_in(resources), resources.blocks, {})
