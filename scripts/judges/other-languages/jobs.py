"""One pipeline and all that it is given, in WebGPU's terms. Every device takes its work in this form."""

import re
import struct
from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

# What a device gives back for one trial: each resource that can be written under its name, and each target under
# its number or "depth".
Readback = dict[str, bytes]
FORMAT = re.compile(r"(r|rg|rgba|depth)(8|16|32)(float|sint|uint|unorm|snorm)")
SHADOW_FORMAT = "depth16unorm"  # The only depth format that WebGPU lets the host fill.
DEPTH_FORMAT = "depth32float"


class NotRun(Exception):
    """The shader needs something that this judge cannot give it."""


class Misdescribed(Exception):
    """The reflection does not fit the source or the output."""


class Picture(NamedTuple):
    format: str
    dimension: str  # Of the view: 1d, 2d, 2d-array, cube, cube-array or 3d.
    width: int
    height: int
    layers: int = 1  # Or the depth.
    levels: int = 1

    def extents(self) -> Iterator[tuple[int, int, int]]:
        for level in range(self.levels):
            layers = max(1, self.layers >> level) if self.dimension == "3d" else self.layers
            yield max(1, self.width >> level), max(1, self.height >> level), layers


class Binding(NamedTuple):
    name: str
    group: int  # In HLSL, the space.
    number: int  # In HLSL, the register.
    kind: str  # buffer, texture, storageTexture or sampler
    # WebGPU's word for the type of a buffer or sampler, the sample type of a texture, or the access to an image.
    type: str
    contents: list[bytes] = []  # For each trial. A texture's levels follow each other.
    picture: Picture | None = None
    wrap: str = "repeat"
    register_class: str = "u"  # In HLSL.

    @property
    def is_written(self) -> bool:
        return self.type in ("storage", "write-only", "read-write")


class Program(NamedTuple):
    text: str
    entry: str
    shader_model: str = "6.0"  # In HLSL.


class Job(NamedTuple):
    stages: dict[str, Program]  # Under `compute`, or `vertex` and `fragment`.
    bindings: list[Binding]
    counts: list[tuple[int, int, int]]  # For each trial, the work groups, or the vertices and instances.
    attributes: list[tuple[int, str]] = []  # The location and scalar type of each. Each has four components.
    vertices: list[bytes] = []  # For each trial, with the attributes interleaved.
    targets: list[str | None] = []  # The format at each location.
    clear: int = 0
    side: int = 0
    front_face: str = "ccw"
    depth_compare: str = "always"


class Texel(NamedTuple):
    """How a format stores its numbers."""

    code: str  # For `struct`.
    components: int
    one: int  # What stands for 1.0, or 0 if the numbers are not scaled.

    @staticmethod
    def of(format_: str) -> "Texel":
        if not (parts := FORMAT.fullmatch(format_)):
            raise NotRun(f"the format {format_}")
        bits, kind = int(parts[2]), parts[3]
        code = {16: "e", 32: "f"}[bits] if kind == "float" else {8: "b", 16: "h", 32: "i"}[bits]
        one = {"unorm": 2**bits - 1, "snorm": 2 ** (bits - 1) - 1}.get(kind, 0)
        return Texel(code.upper() if kind[0] == "u" else code, 1 if parts[1] == "depth" else len(parts[1]), one)

    @property
    def size(self) -> int:
        return struct.calcsize(self.code) * self.components

    def encode(self, numbers: Sequence[float]) -> bytes:
        if self.one:
            least = -1 if self.code.islower() else 0
            numbers = [round(self.one * max(least, min(number, 1))) for number in numbers]
        elif self.code == "e":  # Mesa rounds toward zero.
            words = array("I", array("f", numbers).tobytes())
            numbers = array("f", array("I", [word & ~0x1FFF for word in words]).tobytes())
        return struct.pack(f"{len(numbers)}{self.code}", *numbers)

    def decode(self, data: bytes, code: str) -> "array[Any]":
        """With four components a texel, as OpenGL reads it."""
        numbers: array[Any] = array(code)
        for texel in struct.iter_unpack(self.code * self.components, data):
            numbers.extend([max(-1, n / self.one) for n in texel] if self.one else texel)
            numbers.extend((0, 0, 0, 1)[self.components:])
        return numbers


def levels_of(picture: Picture, data: bytes) -> Iterator[tuple[int, tuple[int, int, int], bytes]]:
    size, start = Texel.of(picture.format).size, 0
    for level, (width, height, layers) in enumerate(picture.extents()):
        end = start + size * width * height * layers
        yield level, (width, height, layers), data[start:end]
        start = end
