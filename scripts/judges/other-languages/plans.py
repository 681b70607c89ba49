"""For each stage, the job that repeats what the source did on OpenGL, and how to read its results by the same names."""

import re
from array import array
from collections.abc import Iterator
from typing import Any

from bindings import SAMPLE_TYPES, Filler
from gl import NUMERIC
from inputs import Channel, Trial, member_values, values
from jobs import Binding, Job, NotRun, Readback, Texel
from neighbours import CATCHER, CLIP_DISTANCES, INPUTS, INSTANCES, OUTPUTS, POSITION, SLOTS, Fed, catcher, feeder
from reference import SCENE_INSTANCES, SCENE_SIDE, SCENE_VERTICES, Reference, work_groups
from stages import CLEAR, CORNERS, SIDE, VERTICES, columns_of
from translation import Leaf, Output

DRAWN = range(len(CORNERS) // 4)
Column = tuple[Leaf, int, int, list[str]]  # With its number in the leaf, its location and its qualifiers.
WRITTEN_AS = {"gl_Color": "gl_FrontColor", "gl_SecondaryColor": "gl_FrontSecondaryColor"}


def attribute_rows(leaf: Leaf, column: int, vertices: int, trial: Trial) -> list[bytes]:
    """Four words for each vertex. They follow `set_attributes`."""
    (name, index), shape = leaf.array, leaf.shape
    if name.startswith("gl_"):
        stride, size = 4, 3 if name == "gl_SecondaryColor" else shape.rows
    else:
        name, stride, size = f"{name}#{index * shape.columns + column}", shape.rows, shape.rows
    drawn, rest = values(name, shape.scalar, vertices * stride, trial), array(shape.code, (0, 0, 0, 1)[size:])
    return [(drawn[at:at + size] + rest).tobytes() for at in range(0, len(drawn), stride)]


def columns(output: Output, key: str) -> Iterator[Column]:
    for leaf, location, qualifiers in output.located(key):
        if leaf.shape.scalar not in SAMPLE_TYPES:
            raise NotRun(f"a {leaf.shape.name} among the {key}")
        yield from ((leaf, column, location + column, qualifiers) for column in range(leaf.shape.columns))


def targets_of(output: Output) -> list[str | None]:
    formats = {at: f"rgba32{SAMPLE_TYPES[leaf.shape.scalar]}" for leaf, at, _ in output.located("outputs")}
    return [formats.get(location) for location in range(1 + max([-1, *formats]))]


class Compute:
    def __init__(self, outputs: list[Output], reference: Reference, side: int = SIDE) -> None:
        self.output, self.reference = outputs[-1], reference
        fillers = [Filler(output, reference, side) for output in outputs]
        bindings: dict[str, Binding] = {}
        for binding in (one for filler in fillers for one in filler.bindings()):
            # Stages share the block of loose uniforms, and each fills in only its own.
            contents = zip(binding.contents, bindings.get(binding.name, binding).contents)
            merged = [one if one == other else bytes(map(int.__or__, one, other)) for one, other in contents]
            bindings[binding.name] = binding._replace(contents=merged)
        self.blocks = fillers[-1].blocks
        counts = list(map(work_groups, reference.trials))
        self.job = Job({"compute": self.output.program}, list(bindings.values()), counts)

    def step(self, name: str) -> float:
        """Between the values that an image of fractions can hold. A result that is halfway may go to either."""
        ones = [Texel.of(b.picture.format).one for b in self.job.bindings if b.picture and b.name == name]
        return 1 / ones[0] if any(ones) else 0

    def channels(self, readback: Readback) -> dict[str, Channel]:
        found = {}
        for block in self.blocks:
            for member in block.members if (data := readback.get(f"buffer {block.name}", b"")) else ():
                width = NUMERIC[member.type].components
                found[f"buffer {block.name}.{member.name}"] = Channel(width, member_values(member, data))
        for binding in self.job.bindings:
            if binding.picture and binding.is_written:
                code = {"sint": "i", "uint": "I"}.get(binding.picture.format[-4:], "f")
                found[binding.name] = Channel(4, Texel.of(binding.picture.format).decode(readback[binding.name], code))
        return found


class Vertex(Compute):
    def __init__(self, outputs: list[Output], reference: Reference) -> None:
        super().__init__(outputs, reference)
        self.outputs = list(self.output.located("outputs"))
        table = CATCHER._replace(contents=[self.table(trial) for trial in reference.trials])
        self.job = Job({"compute": catcher(self.output.language, self.output.program)}, [*self.job.bindings, table],
                       [(VERTICES, INSTANCES, 1)] * len(reference.trials))

    def table(self, trial: Trial) -> bytes:
        slots = [[bytes(16)] * VERTICES] * SLOTS
        for leaf, column, location, _ in columns(self.output, "inputs"):
            slots[INPUTS + location] = attribute_rows(leaf, column, VERTICES, trial)
        return b"".join(b"".join(row) for row in zip(*slots)) * INSTANCES

    def channels(self, readback: Readback) -> dict[str, Channel]:
        words = array("I", readback[CATCHER.name])

        def channel(code: str, places: list[int]) -> Channel:
            picked = array("I", [words[row + place] for row in range(0, len(words), 4 * SLOTS) for place in places])
            return Channel(len(places), array(code, picked.tobytes()))

        found = {f"gl_ClipDistance[{n}]": channel("f", [4 * CLIP_DISTANCES + n]) for n in range(8)}
        found["gl_Position"] = channel("f", [4 * POSITION + lane for lane in range(4)])
        for (name, shape, *_), location, _ in self.outputs:
            starts = range(4 * (OUTPUTS + location), 4 * (OUTPUTS + location + shape.columns), 4)
            found[name] = channel(shape.code, [start + lane for start in starts for lane in range(shape.rows)])
        return super().channels(readback) | found


class Fragment(Compute):
    def __init__(self, outputs: list[Output], reference: Reference) -> None:
        super().__init__(outputs, reference)
        inputs = list(columns(self.output, "inputs"))
        fed = [Fed(location, leaf.shape.scalar, leaf.shape.rows, words) for leaf, _, location, words in inputs]
        self.job = Job(
            {"vertex": feeder(self.output.language, fed), "fragment": self.output.program}, self.job.bindings,
            [(len(DRAWN), 1, 1)] * len(reference.trials),
            attributes=list(enumerate(["float32", *(f"{SAMPLE_TYPES[one.scalar]}32" for one in fed)])),
            vertices=[self.vertices(inputs, trial) for trial in reference.trials],
            targets=targets_of(self.output), clear=CLEAR, side=SIDE, front_face="cw")

    def vertices(self, inputs: list[Column], trial: Trial) -> bytes:
        """They follow `Harness.feed`."""
        corners = array("f")
        for x, y, z, w in zip(*[iter(CORNERS)] * 4):
            corners.extend((x, -y, (z + w) / 2, w))
        tables: list[array[Any]] = [corners]
        for leaf, column, _, qualifiers in inputs:
            name = WRITTEN_AS.get(leaf.name, leaf.name)
            table = values(f"{name}#{column}", leaf.shape.scalar, 4 * VERTICES, trial)
            if "flat" in qualifiers:  # OpenGL takes it from a triangle's last vertex, and the others from its first.
                table = table[8:]
            tables.append(table)
        return b"".join(table[4 * vertex:4 * vertex + 4].tobytes() for vertex in DRAWN for table in tables)

    def channels(self, readback: Readback) -> dict[str, Channel]:
        found = {"depth": Channel(1, array("f", readback["depth"]))}
        for leaf, location, _ in self.output.located("outputs"):
            # gl_FragColor may have become an array, to reach every draw buffer.
            name = re.sub(r"^gl_FragColor\[0\]", "gl_FragColor", leaf.name)
            pixels = array(leaf.shape.code, readback[str(location)])
            found[name] = Channel(leaf.shape.rows, columns_of(pixels, 4, 0, leaf.shape.rows))
        return super().channels(readback) | found


class Scene(Compute):
    """A vertex and a fragment shader, both as they were written."""

    def __init__(self, outputs: list[Output], reference: Reference, is_upright: bool) -> None:
        super().__init__(outputs, reference, SCENE_SIDE)
        inputs, [trial] = list(columns(outputs[0], "inputs")), reference.trials
        rows = zip(*(attribute_rows(leaf, column, SCENE_VERTICES, trial) for leaf, column, *_ in inputs))
        self.job = Job(
            {"vertex": outputs[0].program, "fragment": outputs[1].program}, self.job.bindings,
            [(SCENE_VERTICES, SCENE_INSTANCES, 1)],
            attributes=[(location, f"{SAMPLE_TYPES[leaf.shape.scalar]}32") for leaf, _, location, _ in inputs],
            vertices=[b"".join(b"".join(row) for row in rows)], targets=targets_of(self.output), side=SCENE_SIDE,
            front_face="ccw" if is_upright else "cw", depth_compare="less")

    def channels(self, readback: Readback) -> dict[str, Channel]:
        return {"colour": Channel(4, array("f", readback["0"]))}


PLANS = {"vert": Vertex, "frag": Fragment, "comp": Compute}
