"""Compiles and links shaders on Mesa's llvmpipe, through EGL."""

import ctypes
import functools
import os
import re
from collections.abc import Callable
from typing import Any

KINDS = {".vert": 0x8B31, ".tesc": 0x8E88, ".tese": 0x8E87, ".geom": 0x8DD9, ".frag": 0x8B30, ".comp": 0x91B9}
COMPILE_STATUS, LINK_STATUS = 0x8B81, 0x8B82
ES_3 = (0x30A0, [0x3098, 3, 0x3038])
COMPATIBILITY_4_5 = (0x30A2, [0x3098, 4, 0x30FB, 5, 0x30FD, 2, 0x3038])


@functools.cache
def egl() -> ctypes.CDLL:
    os.environ.update(EGL_PLATFORM="surfaceless", LIBGL_ALWAYS_SOFTWARE="1", LP_NUM_THREADS="1")
    # Mesa takes a shader that is in its cache without reading it.
    os.environ.update(MESA_SHADER_CACHE_DISABLE="true")
    library = ctypes.CDLL("libEGL.so.1")
    for function in (library.eglGetDisplay, library.eglCreateContext, library.eglGetProcAddress):
        function.restype = ctypes.c_void_p
    return library


@functools.cache
def context(is_es: bool) -> tuple[ctypes.c_void_p, ctypes.c_void_p]:
    api, attributes = ES_3 if is_es else COMPATIBILITY_4_5
    display = ctypes.c_void_p(egl().eglGetDisplay(None))
    egl().eglInitialize(display, None, None)
    egl().eglBindAPI(api)
    made = egl().eglCreateContext(display, None, None, (ctypes.c_int * len(attributes))(*attributes))
    return display, ctypes.c_void_p(made)


def gl(name: str) -> Callable[..., Any]:
    return ctypes.CFUNCTYPE(ctypes.c_int)(egl().eglGetProcAddress(f"gl{name}".encode()))


def failure(kind: str, handle: int, query: int) -> str:
    status, log = ctypes.c_int(), ctypes.create_string_buffer(4096)
    gl(f"Get{kind}iv")(handle, query, ctypes.byref(status))
    gl(f"Get{kind}InfoLog")(handle, len(log), None, log)
    return "" if status.value else log.value.decode(errors="replace") or "refused"


def on_mesa(stages: list[tuple[int, str]]) -> str:
    """The driver's log, or nothing if it takes them."""
    display, made = context(bool(re.search(r"(?m)^\s*#\s*version\s+(100|\d+\s+es)\b", stages[0][1])))
    if not egl().eglMakeCurrent(display, None, None, made):
        return "no context"
    program = gl("CreateProgram")()
    try:
        for kind, text in stages:
            shader = gl("CreateShader")(kind)
            gl("ShaderSource")(shader, 1, ctypes.byref(ctypes.c_char_p(text.encode())), None)
            gl("CompileShader")(shader)
            gl("AttachShader")(program, shader)
            gl("DeleteShader")(shader)
            if log := failure("Shader", shader, COMPILE_STATUS):
                return log
        if len(stages) == 1:
            return ""
        gl("LinkProgram")(program)
        return failure("Program", program, LINK_STATUS)
    finally:
        gl("DeleteProgram")(program)
