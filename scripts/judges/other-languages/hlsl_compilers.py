"""Compiles HLSL with DXC, or with Slang's library where there is no DXC."""

import ctypes
import re
import subprocess
import tempfile
from pathlib import Path

from gl import DriverError
from jobs import Binding, Job, Program

PROFILES = {"vertex": "vs", "fragment": "ps", "compute": "cs"}
# With these, SPIR-V has the packing and the SV_Position that Direct3D would.
AS_DIRECT3D = ["-fvk-use-dx-layout", "-fvk-use-dx-position-w"]
RESOURCE = re.compile(r"(?m)^(.*?):\s*register\(([bstu])(\d+)(?:, space(\d+))?\)")
VARYING = re.compile(r"((?:\w+ )+\w+ : (?:LOC|SV_Target)(\d+))")


def for_vulkan(program: Program, bindings: list[Binding]) -> Program:
    """Gives each register the number that its binding has in the list, and each semantic its location."""
    numbers = {(b.register_class, b.number, b.group): number for number, b in enumerate(bindings)}

    def bound(found: re.Match[str]) -> str:
        if (register := (found[2], int(found[3]), int(found[4] or 0))) not in numbers:
            raise DriverError(f"the reflection lacks {found[0]}")
        return f"[[vk::binding({numbers[register]}, 0)]] {found[1]}"

    return program._replace(text=VARYING.sub(r"[[vk::location(\2)]] \1", RESOURCE.sub(bound, program.text)))


class Compiler:
    name: str

    def compile(self, file: Path, stage: str, program: Program, to_spirv: bool) -> bytes:
        raise NotImplementedError

    def code(self, program: Program, stage: str, to_spirv: bool) -> bytes:
        with tempfile.TemporaryDirectory() as work:
            (file := Path(work, "shader.hlsl")).write_text(program.text)
            try:
                return self.compile(file, stage, program, to_spirv)
            except DriverError as error:
                raise DriverError(str(error).replace(f"{work}/", "")) from error

    def modules(self, job: Job) -> dict[str, bytes]:
        return {stage: self.code(for_vulkan(text, job.bindings), stage, True) for stage, text in job.stages.items()}


class Dxc(Compiler):
    name = "DXC"

    def __init__(self, program: str) -> None:
        self.program = program

    def compile(self, file: Path, stage: str, program: Program, to_spirv: bool) -> bytes:
        result = file.with_suffix(".out")
        # Direct3D packs a member into a matrix's last row, which SPIR-V's validator would not allow.
        spirv = ["-spirv", "-fspv-target-env=vulkan1.1", "-Vd", *AS_DIRECT3D] * to_spirv
        profile = f"{PROFILES[stage]}_{program.shader_model.replace('.', '_')}"
        command = [self.program, str(file), "-T", profile, "-E", program.entry, *spirv, "-Fo", str(result)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode:
            raise DriverError(done.stderr or f"DXC ended with status {done.returncode}")
        return result.read_bytes()


def for_slang(text: str) -> str:
    """It is a language of its own, and lacks three things that HLSL has."""
    for image in re.findall(r"RWTexture\w+<(?:\w+ )?[a-z]+> (\w+)", text):  # A store that cuts a vector short.
        text = re.sub(rf"(?m)^( *{image}\[.*\] = )(.*);$", r"\1(\2).x;", text)
    # A constant that calls a function, and clip distances in a vector.
    return text.replace("static const ", "static ").replace(": SV_ClipDistance", ": CLIP")


class Slang(Compiler):
    """It cannot make DXIL by itself, so it makes SPIR-V either way."""

    name = "Slang"

    def __init__(self, packages: Path) -> None:
        self.library = library = ctypes.CDLL(str(next(packages.glob("slangpy/libslang-compiler.so*"))))
        for function in (library.spCreateSession, library.spCreateCompileRequest, library.spGetCompileRequestCode):
            function.restype = ctypes.c_void_p
        library.spGetDiagnosticOutput.restype = ctypes.c_char_p
        self.session = ctypes.c_void_p(library.spCreateSession(None))

    def compile(self, file: Path, stage: str, program: Program, to_spirv: bool) -> bytes:
        library, size = self.library, ctypes.c_size_t()
        file.write_text(for_slang(program.text))
        request = ctypes.c_void_p(library.spCreateCompileRequest(self.session))
        words = [str(file), "-entry", program.entry, "-stage", stage, "-target", "spirv", "-O0"]
        words += ["-fvk-use-entrypoint-name", *AS_DIRECT3D]
        arguments = (ctypes.c_char_p * len(words))(*(word.encode() for word in words))
        if library.spProcessCommandLineArguments(request, arguments, len(words)) < 0 or library.spCompile(request) < 0:
            raise DriverError(library.spGetDiagnosticOutput(request).decode())
        return ctypes.string_at(library.spGetCompileRequestCode(request, ctypes.byref(size)), size.value)
