"""Pseudo-random inputs that depend only on a variable's name and the trial, and their binding."""

import functools
import random
import re
import struct
from array import array
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import enums as GL
from gl import COMPONENT, NUMERIC, RGBA32, SUFFIX, Context, Resource, pixel_layout, root_of
from source import Source


class Trial(NamedTuple):
    seed: int
    low: float  # Floats lie between low and high.
    high: float
    least: int  # Integers stay small, so that loops end and indices are in range.
    most: int
    nudge: int = 0  # -1 or 1 moves every float by up to NUDGE of itself.


RANGES = [(0, 1, 0, 1), (-1, 1, 0, 2), (0, 1, 1, 3), (0, 4, 0, 3), (0.4, 1, 1, 1), (0, 0.3, 0, 0),
          (-4, 4, 0, 1), (0, 20, 0, 3)]
TRIALS = [Trial(seed, *limits) for seed, limits in enumerate(RANGES + RANGES[:4])]
NUDGE = 2**-19
UNSIZED = 512  # Elements given to an array of run-time size.


class Channel(NamedTuple):
    """The values of one output after one trial."""

    width: int  # Components in a pixel, vertex or element.
    values: "array[Any]"
    before: "array[Any] | None" = None  # What was there before the shader ran.


@functools.cache
def values(name: str, scalar: str, count: int, trial: Trial) -> "array[Any]":
    """A longer request starts with the values of a shorter one, as drivers trim unused tails."""
    draw = random.Random(f"{name}/{trial.seed}").random
    units = [draw() for _ in range(count)]
    if scalar == "b":
        return array("i", [unit < 0.5 for unit in units])
    if scalar in "iI":
        return array(scalar, [trial.least + int(u * (trial.most - trial.least + 1)) for u in units])
    low, span, step = trial.low, trial.high - trial.low, 2 * NUDGE * trial.nudge
    return array(scalar, [(low + span * u) * (1 + step * (u * 4096 % 1 - 0.5)) for u in units])


class Shape(NamedTuple):
    target: int
    width: int
    height: int = 1
    depth: int = 0  # Layers, or 0 for a texture that has none.
    levels: int = 1


SHAPES = {
    "1D": Shape(GL.TEXTURE_1D, 8, levels=4),
    "1DArray": Shape(GL.TEXTURE_1D_ARRAY, 8, 3, levels=4),
    "2D": Shape(GL.TEXTURE_2D, 16, 8, levels=5),
    "2DRect": Shape(GL.TEXTURE_RECTANGLE, 16, 8),
    "2DArray": Shape(GL.TEXTURE_2D_ARRAY, 8, 4, 3, 4),
    "3D": Shape(GL.TEXTURE_3D, 8, 4, 4, 4),
    "Cube": Shape(GL.TEXTURE_CUBE_MAP, 4, 4, 6, 3),
    "CubeArray": Shape(GL.TEXTURE_CUBE_MAP_ARRAY, 4, 4, 12, 3),
    "Buffer": Shape(GL.TEXTURE_BUFFER, 256),
    "2DMS": Shape(GL.TEXTURE_2D_MULTISAMPLE, 16, 8),
    "2DMSArray": Shape(GL.TEXTURE_2D_MULTISAMPLE_ARRAY, 16, 8, 2),
}
OPAQUE = re.compile(r"([iu]?)(sampler|image)(\w+?)(Shadow)?")
SCALARS = {"": "f", "i": "i", "u": "I"}


class Texture:
    """A texture filled for one sampler or image. Every level and layer holds different values."""

    def __init__(self, gl: Context, name: str, type_: str, trial: Trial, image_format: str = "") -> None:
        parts = OPAQUE.fullmatch(type_)
        assert parts, type_
        self.gl, self.name, self.trial = gl, name, trial._replace(nudge=0)
        self.scalar, self.shadow = SCALARS[parts[1]], bool(parts[4])
        self.shape = SHAPES[parts[3]]
        self.format = GL.DEPTH_COMPONENT32F if self.shadow else RGBA32[self.scalar]
        if parts[2] == "image":
            self.format = GL.IMAGE_FORMATS.get(image_format, self.format)
            size = {"width": 32, "height": 32} if parts[3] == "2D" else {}
            self.shape = self.shape._replace(levels=1, **size)
        self.handle = gl.integer("GenTextures", 1)
        gl.BindTexture(self.shape.target, self.handle)
        if parts[3] == "Buffer":
            self.store = gl.buffer(self.texels(0, 4 * self.shape.width).tobytes())
            gl.TexBuffer(self.shape.target, self.format, self.store)
        elif "MS" in parts[3]:
            self.fill_multisample()
        else:
            self.fill(image_format)
        gl.check(f"making a texture for {type_} {name}")

    def texels(self, level: int, count: int) -> "array[Any]":
        trial = self.trial._replace(low=0, high=1) if self.shadow else self.trial
        return values(f"{self.name}@{level}", self.scalar, count, trial)

    def layers(self) -> Iterator[int]:
        """Attach each layer in turn to a scratch framebuffer."""
        gl = self.gl
        previous = gl.integer("GetIntegerv", GL.FRAMEBUFFER_BINDING)
        gl.BindFramebuffer(GL.FRAMEBUFFER, gl.integer("GenFramebuffers", 1))
        slot = GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0
        for layer in range(self.shape.depth or 1):
            if self.shape.target == GL.TEXTURE_CUBE_MAP:
                gl.FramebufferTexture2D(*slot, GL.TEXTURE_CUBE_MAP_POSITIVE_X + layer, self.handle, 0)
            elif self.shape.depth:
                gl.FramebufferTextureLayer(*slot, self.handle, 0, layer)
            else:
                gl.FramebufferTexture(*slot, self.handle, 0)
            yield layer
        gl.BindFramebuffer(GL.FRAMEBUFFER, previous)

    def fill_multisample(self) -> None:
        target, width, height, depth, _ = self.shape
        size = (width, height, depth) if depth else (width, height)
        getattr(self.gl, f"TexStorage{len(size)}DMultisample")(target, 4, self.format, *size, True)
        for layer in self.layers():
            getattr(self.gl, f"ClearBuffer{SUFFIX[self.scalar]}v")(GL.COLOR, 0, self.texels(layer, 4))

    def fill(self, image_format: str) -> None:
        gl, (target, width, height, depth, levels) = self.gl, self.shape
        cube = target == GL.TEXTURE_CUBE_MAP
        size = [width, height, depth][: 1 if target == GL.TEXTURE_1D else 3 if depth and not cube else 2]
        shrinking = {GL.TEXTURE_1D_ARRAY: 1, GL.TEXTURE_3D: 3}.get(target, 2)
        getattr(gl, f"TexStorage{len(size)}D")(target, levels, self.format, *size)
        layout = (GL.DEPTH_COMPONENT, GL.FLOAT) if self.shadow else pixel_layout(self.scalar)
        if gl.es and re.match(r"r\d", image_format):  # ES takes only data laid out like the texture.
            layout = GL.RED if self.scalar == "f" else GL.RED_INTEGER, layout[1]
        narrow = GL.NARROW_COMPONENTS.get(image_format) if gl.es else None
        for level in range(levels):
            extent = [max(1, n >> level) if axis < shrinking else n for axis, n in enumerate(size)]
            count = functools.reduce(int.__mul__, extent, 4)
            for face in range(6 if cube else 1):
                data = self.texels(6 * level + face, count)
                if layout[0] in (GL.RED, GL.RED_INTEGER):
                    data = data[::4]
                if narrow:
                    code, component, scale = narrow
                    least = -1 if code.islower() else 0
                    data = array(code, [round(scale * max(least, min(v, 1))) if scale else v for v in data])
                    layout = layout[0], component
                getattr(gl, f"TexSubImage{len(size)}D")(
                    GL.TEXTURE_CUBE_MAP_POSITIVE_X + face if cube else target,
                    level, *[0] * len(size), *extent, *layout, data)
        # Smooth filtering keeps a rounding error in a coordinate from becoming a jump in colour.
        smooth = self.scalar == "f"
        near = GL.LINEAR if smooth else GL.NEAREST
        far = GL.LINEAR_MIPMAP_LINEAR if smooth else GL.NEAREST_MIPMAP_NEAREST
        gl.TexParameteri(target, GL.TEXTURE_MAG_FILTER, near)
        gl.TexParameteri(target, GL.TEXTURE_MIN_FILTER, far if levels > 1 else near)
        if self.shadow:
            gl.TexParameteri(target, GL.TEXTURE_COMPARE_MODE, GL.COMPARE_REF_TO_TEXTURE)

    def read(self) -> "array[Any]":
        if self.shape.target == GL.TEXTURE_BUFFER:
            return array(self.scalar, self.gl.read_buffer(self.store, 16 * self.shape.width))
        texels = array(self.scalar)
        for _ in self.layers():
            if self.gl.es and self.format == GL.IMAGE_FORMATS["rgba8"]:  # ES reads it only as bytes.
                raw = array("B", bytes(4 * self.shape.width * self.shape.height))
                self.gl.ReadPixels(0, 0, self.shape.width, self.shape.height, GL.RGBA, GL.UNSIGNED_BYTE, raw)
                texels.extend(byte / 255 for byte in raw)
            else:
                texels += self.gl.read_pixels(self.shape.width, self.shape.height, self.scalar)
        return texels


class Member(NamedTuple):
    name: str  # Without the block's name, which the driver adds only if there is an instance name.
    type: str
    offset: int
    stride: int
    matrix_stride: int
    row_major: bool
    size: int
    outer_size: int  # A buffer variable in an array of aggregates is listed for element 0 only.
    outer_stride: int

    def offsets(self) -> list[int]:
        shape = NUMERIC[self.type]
        scalar = struct.calcsize(shape.code)
        steps = (scalar, self.matrix_stride) if self.row_major else (self.matrix_stride, scalar)
        inside = [c * steps[0] + r * steps[1] for c in range(shape.columns) for r in range(shape.rows)]
        nested = self.outer_stride and "[0]" in self.name.removesuffix("[0]")
        return [self.offset + outer * self.outer_stride + element * self.stride + part
                for outer in range((self.outer_size or UNSIZED) if nested else 1)
                for element in range(self.size or UNSIZED) for part in inside]


class Block(NamedTuple):
    name: str
    target: int
    binding: int
    size: int
    members: tuple[Member, ...]


@functools.cache
def block_contents(block: Block, trial: Trial) -> bytes:
    placed = [(member, member.offsets()) for member in block.members]
    ends = [max(offsets) + struct.calcsize(NUMERIC[m.type].code) for m, offsets in placed]
    data = bytearray(-(-max([block.size, *ends]) // 16) * 16)
    for member, offsets in placed:
        shape = NUMERIC[member.type]
        pack = struct.Struct(shape.code).pack_into
        for offset, value in zip(offsets, values(f"{block.name}+{member.offset}", shape.scalar, len(offsets), trial)):
            pack(data, offset, value)
    return bytes(data)


def member_values(member: Member, data: bytes) -> "array[Any]":
    code = NUMERIC[member.type].code
    words = array(code, data)
    return array(code, [words[offset // words.itemsize] for offset in member.offsets()])


def find_blocks(gl: Context, program: int) -> Iterator[Block]:
    layout = GL.TYPE, GL.OFFSET, GL.ARRAY_STRIDE, GL.MATRIX_STRIDE, GL.IS_ROW_MAJOR, GL.ARRAY_SIZE
    outer = GL.TOP_LEVEL_ARRAY_SIZE, GL.TOP_LEVEL_ARRAY_STRIDE
    for target, interface, variables, owner in (
        (GL.UNIFORM_BUFFER, GL.UNIFORM_BLOCK, GL.UNIFORM, GL.BLOCK_INDEX),
        (GL.SHADER_STORAGE_BUFFER, GL.SHADER_STORAGE_BLOCK, GL.BUFFER_VARIABLE, GL.BLOCK_INDEX),
        (GL.ATOMIC_COUNTER_BUFFER, GL.ATOMIC_COUNTER_BUFFER, GL.UNIFORM, GL.ATOMIC_COUNTER_BUFFER_INDEX),
    ):
        rows = gl.reflect(program, variables, owner, *layout, *(outer if variables != GL.UNIFORM else ()))
        blocks = gl.reflect(program, interface, GL.BUFFER_BINDING, GL.BUFFER_DATA_SIZE)
        names = [name or f"atomic counters {binding}" for name, (binding, _) in blocks]
        for index, (name, (_, (binding, size))) in enumerate(zip(names, blocks)):
            members = tuple(sorted(
                Member(variable.removeprefix(root_of(name) + "."),
                       GL.TYPE_NAMES[type_].replace("atomic_", ""), offset, stride, matrix_stride,
                       bool(row_major and matrix_stride), length, *(rest or (1, 0)))
                for variable, (block, type_, offset, stride, matrix_stride, row_major, length, *rest) in rows
                if block >= 0 and root_of(names[block]) == root_of(name)))
            if target == GL.UNIFORM_BUFFER:
                gl.UniformBlockBinding(program, index, binding := index)
            elif target == GL.SHADER_STORAGE_BUFFER and not gl.es:
                gl.ShaderStorageBlockBinding(program, index, binding := index)
            yield Block(name, target, binding, size, members)


class Resources:
    """The uniforms, blocks, textures and images of one linked program."""

    def __init__(self, gl: Context, program: int, source: Source) -> None:
        self.gl, self.program, self.source = gl, program, source
        self.uniforms = [u for u in gl.variables(program, GL.UNIFORM)
                         if u.location >= 0 and not u.name.startswith("so_")]
        self.blocks = sorted(find_blocks(gl, program), reverse=True)
        self.readers: dict[str, Callable[[], Channel]] = {}

    def interface(self) -> dict[str, str]:
        found = {f"uniform {u.name}": u.type for u in self.uniforms}
        for block in self.blocks:
            for m in block.members:
                found[f"member {root_of(block.name)}.{m.name}"] = (
                    f"{m.type} at {m.offset}, strides {m.stride}/{m.matrix_stride}" + ", row major" * m.row_major)
        return found

    def initial_values(self) -> dict[str, "array[Any]"]:
        """What each element of each uniform holds straight after linking."""
        found = {}
        for uniform in (u for u in self.uniforms if u.type in NUMERIC):
            for index, name in enumerate(uniform.elements()):
                found[name] = array("f", bytes(4 * NUMERIC[uniform.type].components))
                self.gl.GetUniformfv(self.program, uniform.location + index, found[name])
        return found

    def bind(self, trial: Trial) -> None:
        gl = self.gl
        self.readers = {}
        units = iter(range(1, 1 << 10))  # Unit 0 is where textures are made.
        images = iter(range(1 << 10))
        for uniform in self.uniforms:
            if uniform.type in NUMERIC:
                self.set_numeric(uniform, trial)
                continue
            for location, name in enumerate(uniform.elements(), uniform.location):
                if "image" in uniform.type:
                    self.bind_image(name, uniform.type, location, next(images), trial)
                    continue
                texture, unit = sampled_texture(gl, name, uniform.type, trial._replace(nudge=0)), next(units)
                gl.ActiveTexture(GL.TEXTURE0 + unit)
                gl.BindTexture(texture.shape.target, texture.handle)
                gl.ActiveTexture(GL.TEXTURE0)
                gl.Uniform1i(location, unit)
        for block in self.blocks:
            self.bind_block(block, trial)
        if not gl.es:
            set_fixed_function(gl, self.source, trial)
        gl.check("setting inputs")

    def set_numeric(self, uniform: Resource, trial: Trial) -> None:
        shape = NUMERIC[uniform.type]
        data = values(uniform.name, shape.scalar, uniform.size * shape.components, trial)
        if shape.columns == 1:
            getattr(self.gl, f"Uniform{shape.rows}{SUFFIX[shape.code]}v")(uniform.location, uniform.size, data)
        else:
            size = shape.rows if shape.rows == shape.columns else f"{shape.columns}x{shape.rows}"
            getattr(self.gl, f"UniformMatrix{size}{shape.code}v")(uniform.location, uniform.size, False, data)

    def bind_image(self, name: str, type_: str, location: int, unit: int, trial: Trial) -> None:
        gl = self.gl
        declared = self.source.find(root_of(name), "uniform")
        words = re.findall(r"\w+", declared.qualifiers.lower()) if declared else []
        texture = Texture(gl, name, type_, trial, next((w for w in words if w in GL.IMAGE_FORMATS), ""))
        if gl.es:  # ES fixes the unit in the shader.
            unit = gl.integer("GetUniformiv", self.program, location)
        else:
            gl.Uniform1i(location, unit)
        gl.BindImageTexture(unit, texture.handle, 0, True, 0, GL.READ_WRITE, texture.format)
        before = texture.read()
        self.readers[f"image {name}"] = lambda: Channel(4, texture.read(), before)

    def bind_block(self, block: Block, trial: Trial) -> None:
        data = block_contents(block, trial)
        handle = self.gl.buffer(data)
        self.gl.BindBufferBase(block.target, block.binding, handle)

        def read(member: Member) -> Channel:
            after = self.gl.read_buffer(handle, len(data))
            return Channel(NUMERIC[member.type].components, member_values(member, after), member_values(member, data))

        if block.target != GL.UNIFORM_BUFFER:
            for member in block.members:
                self.readers[f"buffer {block.name}.{member.name}"] = functools.partial(read, member)

    def side_effects(self) -> dict[str, Channel]:
        self.gl.MemoryBarrier(GL.ALL_BARRIER_BITS)
        return {name: read() for name, read in self.readers.items()}


sampled_texture = functools.cache(Texture)


def set_fixed_function(gl: Context, source: Source, trial: Trial) -> None:
    """Fill the state behind the compatibility profile's built-in uniforms."""
    def four(name: str) -> "array[float]":
        return values(name, "f", 4, trial)

    def used(pattern: str) -> bool:
        return any(re.match(pattern, word) for word in source.words)

    if used(r"gl_\w*Matrix|ftransform"):
        for mode, unit in [(GL.MODELVIEW, 0), (GL.PROJECTION, 0), *((GL.TEXTURE, n) for n in range(7, -1, -1))]:
            gl.ActiveTexture(GL.TEXTURE0 + unit)
            gl.MatrixMode(mode)
            gl.LoadMatrixf(values(f"matrix {mode} {unit}", "f", 16, trial))
    if used(r"gl_\w*(Light|Material)"):
        gl.LightModelfv(GL.LIGHT_MODEL_AMBIENT, four("ambient"))
        for term in (GL.AMBIENT, GL.DIFFUSE, GL.SPECULAR, GL.POSITION, GL.SPOT_DIRECTION):
            for light in range(8):
                gl.Lightfv(GL.LIGHT0 + light, term, four(f"light {light} {term}"))
        for term in (GL.AMBIENT, GL.DIFFUSE, GL.SPECULAR, GL.EMISSION):
            for face in (GL.FRONT, GL.BACK):
                gl.Materialfv(face, term, four(f"material {face} {term}"))
    if "gl_Fog" in source.words:
        for term in (GL.FOG_COLOR, GL.FOG_START, GL.FOG_END):
            gl.Fogfv(term, four(f"fog {term}"))


def set_attributes(gl: Context, attributes: list[Resource], vertices: int, trial: Trial) -> None:
    """Point every attribute at client memory, which the cache behind `values` keeps alive."""
    for location in range(gl.integer("GetIntegerv", GL.MAX_VERTEX_ATTRIBS)):
        gl.DisableVertexAttribArray(location)
    for attribute in attributes:
        shape = NUMERIC[attribute.type]
        if attribute.location < 0:
            set_conventional_attribute(gl, attribute.name, values(attribute.name, "f", 4 * vertices, trial))
            continue
        for slot in range(attribute.size * shape.columns):
            data = values(f"{attribute.name}#{slot}", shape.scalar, vertices * shape.rows, trial)
            start = attribute.location + slot, shape.rows, COMPONENT[shape.code]
            gl.EnableVertexAttribArray(start[0])
            if shape.scalar == "f":
                gl.VertexAttribPointer(*start, False, 0, data)
            else:
                (gl.VertexAttribLPointer if shape.scalar == "d" else gl.VertexAttribIPointer)(*start, 0, data)


def set_conventional_attribute(gl: Context, name: str, data: "array[float]") -> None:
    if name.startswith("gl_MultiTexCoord"):
        gl.ClientActiveTexture(GL.TEXTURE0 + int(name[-1]))
        name = "gl_TexCoord"
    conventional = {
        "gl_Vertex": (GL.VERTEX_ARRAY, [4]), "gl_Normal": (GL.NORMAL_ARRAY, []),
        "gl_Color": (GL.COLOR_ARRAY, [4]), "gl_SecondaryColor": (GL.SECONDARY_COLOR_ARRAY, [3]),
        "gl_TexCoord": (GL.TEXTURE_COORD_ARRAY, [4]), "gl_FogCoord": (GL.FOG_COORD_ARRAY, []),
    }
    if name in conventional:
        state, size = conventional[name]
        gl.EnableClientState(state)
        getattr(gl, f"{name[3:]}Pointer")(*size, GL.FLOAT, 16, data)
