"""A thin ctypes binding to EGL and OpenGL (ES), with GLSL's types and program reflection."""

import ctypes
import re
from array import array
from collections.abc import Callable
from ctypes import byref, c_char_p, c_float, c_int, c_ssize_t, c_void_p
from typing import Any, NamedTuple

import enums as GL


class DriverError(Exception):
    """The driver refused a shader or a call."""


class Numeric(NamedTuple):
    name: str
    scalar: str  # f float, d double, i int, I uint, b bool
    columns: int
    rows: int

    @property
    def components(self) -> int:
        return self.columns * self.rows

    @property
    def code(self) -> str:
        """The `array` type code of a component in memory."""
        return self.scalar.replace("b", "i")


def numeric_types() -> dict[str, Numeric]:
    shapes = {}
    for name, prefix, scalar in (("float", "", "f"), ("double", "d", "d"), ("int", "i", "i"),
                                 ("uint", "u", "I"), ("bool", "b", "b")):
        shapes[name] = scalar, 1, 1
        for rows in (2, 3, 4):
            shapes[f"{prefix}vec{rows}"] = scalar, 1, rows
            if scalar in "fd":
                shapes[f"{prefix}mat{rows}"] = scalar, rows, rows
                shapes |= {f"{prefix}mat{c}x{rows}": (scalar, c, rows) for c in (2, 3, 4)}
    return {name: Numeric(name, *shape) for name, shape in shapes.items()}


NUMERIC = numeric_types()
STAGES = {
    "vert": GL.VERTEX_SHADER, "tesc": GL.TESS_CONTROL_SHADER, "tese": GL.TESS_EVALUATION_SHADER,
    "geom": GL.GEOMETRY_SHADER, "frag": GL.FRAGMENT_SHADER, "comp": GL.COMPUTE_SHADER,
}


class Resource(NamedTuple):
    """A variable of a linked program. An array has one of these, named for its first element."""

    name: str
    type: str
    size: int
    location: int

    def elements(self) -> list[str]:
        if not self.name.endswith("[0]"):
            return [self.name]
        return [f"{self.name[:-3]}[{index}]" for index in range(self.size)]


def root_of(name: str) -> str:
    return re.split(r"[.\[]", name)[0]


class Context:
    """A current context. `gl.Clear(...)` calls glClear; arrays pass as pointers."""

    def __init__(self, es: bool) -> None:
        self.es = es
        self.egl = egl = ctypes.CDLL("libEGL.so.1")
        for name in ("eglGetProcAddress", "eglGetPlatformDisplay", "eglCreateContext"):
            getattr(egl, name).restype = c_void_p
        surfaceless, es_api, desktop_api = 0x31DD, 0x30A0, 0x30A2
        major, profile, compatibility, end = 0x3098, 0x30FD, 2, 0x3038
        display = c_void_p(egl.eglGetPlatformDisplay(surfaceless, None, None))
        wanted = [major, 3, end] if es else [major, 4, profile, compatibility, end]
        if egl.eglInitialize(display, None, None) and egl.eglBindAPI(es_api if es else desktop_api):
            context = egl.eglCreateContext(display, None, None, (c_int * len(wanted))(*wanted))
            if context and egl.eglMakeCurrent(display, None, None, c_void_p(context)):
                return
        raise DriverError(f"no EGL context (error {egl.eglGetError():#x})")

    def __getattr__(self, name: str) -> Callable[..., Any]:
        result = {"MapBufferRange": c_void_p, "GetString": c_char_p}.get(name, c_int)
        function = ctypes.CFUNCTYPE(result)(self.egl.eglGetProcAddress(f"gl{name}".encode()))

        def convert(value: Any) -> Any:
            if isinstance(value, array):
                return c_void_p(value.buffer_info()[0])
            if isinstance(value, int):
                return c_ssize_t(value)  # Wide enough for GLsizeiptr; narrower types ignore the rest.
            return c_float(value) if isinstance(value, float) else value

        def call(*arguments: Any) -> Any:
            return function(*map(convert, arguments))

        setattr(self, name, call)
        return call

    def integer(self, function: str, *arguments: Any) -> int:
        """Call a function whose last parameter receives one integer."""
        value = c_int()
        getattr(self, function)(*arguments, byref(value))
        return value.value

    def check(self, doing: str) -> None:
        if error := self.GetError():
            raise DriverError(f"GL error {error:#x} while {doing}")

    def log(self, kind: str, handle: int) -> str:
        text = ctypes.create_string_buffer(1 << 16)
        getattr(self, f"Get{kind}InfoLog")(handle, len(text), None, text)
        return text.value.decode("latin-1")

    def compile(self, stage: str, text: str) -> int:
        shader: int = self.CreateShader(STAGES[stage])
        self.ShaderSource(shader, 1, byref(c_char_p(text.encode("latin-1"))), None)
        self.CompileShader(shader)
        if not self.integer("GetShaderiv", shader, GL.COMPILE_STATUS):
            raise DriverError(self.log("Shader", shader))
        return shader

    def link(self, shaders: list[int], captured: list[str], separable: bool = False) -> int:
        program: int = self.CreateProgram()
        for shader in shaders:
            self.AttachShader(program, shader)
        self.ProgramParameteri(program, GL.PROGRAM_SEPARABLE, separable)
        names = (c_char_p * len(captured))(*(name.encode() for name in captured))
        self.TransformFeedbackVaryings(program, len(captured), names, GL.INTERLEAVED_ATTRIBS)
        self.LinkProgram(program)
        if not self.integer("GetProgramiv", program, GL.LINK_STATUS):
            raise DriverError(self.log("Program", program))
        return program

    def reflect(self, program: int, interface: int, *properties: int) -> list[tuple[str, list[int]]]:
        """The name and the given properties of each active resource, in index order."""
        found = []
        for index in range(self.integer("GetProgramInterfaceiv", program, interface, GL.ACTIVE_RESOURCES)):
            name = ctypes.create_string_buffer(1024)
            if interface != GL.ATOMIC_COUNTER_BUFFER:
                self.GetProgramResourceName(program, interface, index, len(name), None, name)
            values = array("i", properties)
            self.GetProgramResourceiv(program, interface, index, len(values), array("i", properties),
                                      len(values), None, values)
            found.append((name.value.decode(), list(values)))
        return found

    def variables(self, program: int, interface: int) -> list[Resource]:
        rows = self.reflect(program, interface, GL.TYPE, GL.ARRAY_SIZE, GL.LOCATION)
        return sorted(Resource(name, GL.TYPE_NAMES[t], size, place) for name, (t, size, place) in rows)

    def buffer(self, data: bytes) -> int:
        handle = self.integer("GenBuffers", 1)
        self.BindBuffer(GL.COPY_WRITE_BUFFER, handle)
        self.BufferData(GL.COPY_WRITE_BUFFER, len(data), data, GL.DYNAMIC_COPY)
        return handle

    def read_buffer(self, handle: int, size: int) -> bytes:
        if not size:
            return b""
        self.BindBuffer(GL.COPY_READ_BUFFER, handle)
        address = self.MapBufferRange(GL.COPY_READ_BUFFER, 0, size, GL.MAP_READ_BIT)
        self.check("reading a buffer")
        data = ctypes.string_at(address, size)
        self.UnmapBuffer(GL.COPY_READ_BUFFER)
        return data

    def read_pixels(self, width: int, height: int, code: str) -> "array[Any]":
        """Four components a pixel from the current read buffer."""
        pixels = array(code, bytes(16 * width * height))
        self.ReadPixels(0, 0, width, height, *pixel_layout(code), pixels)
        return pixels


def pixel_layout(code: str) -> tuple[int, int]:
    return GL.RGBA if code == "f" else GL.RGBA_INTEGER, COMPONENT[code]


COMPONENT = {"f": GL.FLOAT, "d": GL.DOUBLE, "i": GL.INT, "I": GL.UNSIGNED_INT}
RGBA32 = {"f": GL.RGBA32F, "i": GL.RGBA32I, "I": GL.RGBA32UI}
SUFFIX = {"f": "f", "d": "d", "i": "i", "I": "ui"}
