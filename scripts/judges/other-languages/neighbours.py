"""The code that feeds a fragment shader, and that catches the outputs of a vertex shader.

WebGPU has no transform feedback, so a vertex shader's entry point is called from a compute shader, which has a row of
slots for each vertex in one buffer. A slot is a location's four words.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jobs import Binding, NotRun, Program
from stages import VERTICES

INPUTS, OUTPUTS, POSITION, CLIP_DISTANCES, SLOTS = 0, 32, 64, 65, 67
INSTANCES = 2
CATCHER = Binding("vertices", 0, 999, "buffer", "storage")
WGSL_SCALARS = {"f": "f32", "i": "i32", "I": "u32"}
HLSL_SCALARS = {"f": "float", "i": "int", "I": "uint"}
BUILT_INS = {"vertex_index": "id.x", "SV_VertexID": "id.x", "instance_index": "id.y", "SV_InstanceID": "id.y"}


class Fed(NamedTuple):
    """One location of a fragment shader's inputs."""

    location: int
    scalar: str
    rows: int
    qualifiers: list[str]


def feeder(language: str, inputs: list[Fed]) -> Program:
    """It takes the position from attribute 0, and the inputs from those that follow."""
    fields, parameters, copies = "", "", ""
    for number, (location, scalar, rows, qualifiers) in enumerate(inputs, 1):
        copies += f"result.v{number} = a{number}.{'xyzw'[:rows]}; "
        if language == "hlsl":
            name = HLSL_SCALARS[scalar]
            fields += f"{name}{rows if rows > 1 else ''} v{number} : LOC{location}; "
            parameters += f", {name}4 a{number} : LOC{number}"
            continue
        name = WGSL_SCALARS[scalar]
        how = "flat" if "flat" in qualifiers else "linear" if "noperspective" in qualifiers else "perspective"
        where = "".join(f", {word}" for word in ("centroid", "sample") if word in qualifiers and how != "flat")
        # To wgpu, the default differs from the same thing spelt out.
        interpolation = f"@interpolate({how}{where})".replace("@interpolate(perspective)", "")
        fields += f"@location({location}) {interpolation} v{number}: {f'vec{rows}<{name}>' if rows > 1 else name}, "
        parameters += f", @location({number}) a{number}: vec4<{name}>"
    if language == "hlsl":
        return Program(f"struct Fed {{ {fields}float4 position : SV_Position; }};\n"
                       f"Fed feed(float4 corner : LOC0{parameters}) {{\n"
                       f"Fed result; result.position = corner; {copies}return result; }}\n", "feed")
    return Program(f"struct Fed {{ {fields}@builtin(position) position: vec4<f32> }}\n"
                   f"@vertex fn feed(@location(0) corner: vec4<f32>{parameters}) -> Fed {{\n"
                   f"var result: Fed; result.position = corner; {copies}return result; }}\n", "feed")


class Field(NamedTuple):
    """A parameter, a result or a member."""

    name: str
    type: str
    meaning: str  # A location, a built-in's name, or nothing for a struct.


class Wgsl:
    ATTRIBUTES = r"(?:@\w+(?:\([^)]*\))?\s*)*"

    def __init__(self, program: Program) -> None:
        self.text = program.text
        pattern = rf"@vertex\s+fn {program.entry}\((.*?)\)\s*->\s*({self.ATTRIBUTES})([^{{]+?)\s*\{{"
        if not (found := re.search(pattern, self.text, re.S)):
            raise NotRun("an entry point of an unknown form")
        self.parameters, [self.result] = self.fields(found[1]), self.fields(f"{found[2]} result: {found[3]}")
        self.callable = self.text.replace(found[0], re.sub(self.ATTRIBUTES, "", found[0]))

    def fields(self, text: str) -> list[Field]:
        rows = re.findall(rf"({self.ATTRIBUTES})(\w+): (\w+(?:<[^>]*>)?)", text)
        meaning = re.compile(r"@(?:location|builtin)\((\w+)\)")
        return [Field(name, type_, "".join(meaning.findall(attributes))) for attributes, name, type_ in rows]

    def declare(self, field: Field) -> str:
        return f"var {field.name}: {field.type};"

    def from_word(self, type_: str, word: str) -> str:
        return f"bitcast<{re.findall(r'[fiu]32', type_)[0]}>({word})"

    def to_word(self, value: str) -> str:
        return f"bitcast<u32>({value})"

    def finish(self, call: str, before: str, after: str) -> str:
        return (f"{self.callable}\n@group({CATCHER.group}) @binding({CATCHER.number})\n"
                "var<storage, read_write> judged_words: array<u32>;\n"
                "@compute @workgroup_size(1) fn judged(@builtin(global_invocation_id) id: vec3<u32>) {\n"
                f"{before}\nlet judged_result = {call};\n{after}\n}}\n")


class Hlsl:
    def __init__(self, program: Program) -> None:
        self.text = program.text
        if not (found := re.search(rf"(?m)^(?:precise )?(\w+) {program.entry}\((.*)\)( : \w+)?$", self.text)):
            raise NotRun("an entry point of an unknown form")
        self.parameters, [self.result] = self.fields(found[2]), self.fields(f"{found[1]} result{found[3] or ''}")

    def fields(self, text: str) -> list[Field]:
        rows = re.findall(r"(\w+) (\w+)(\[\d+\])?(?: : (\w+))?\s*(?:[;,]|$)", text)
        return [Field(name, type_ + length, semantic.removeprefix("LOC")) for type_, name, length, semantic in rows]

    def declare(self, field: Field) -> str:
        return f"{field.type} {field.name};"

    def from_word(self, type_: str, word: str) -> str:
        return f"as{type_.rstrip('234')}({word})"

    def to_word(self, value: str) -> str:
        return f"asuint({value})"

    def finish(self, call: str, before: str, after: str) -> str:
        return (f"{self.text}\nRWStructuredBuffer<uint> judged_words : register(u{CATCHER.number});\n"
                "[numthreads(1, 1, 1)] void judged(uint3 id : SV_DispatchThreadID) {\n"
                f"{before}\n{self.result.type} judged_result = {call};\n{after}\n}}\n")


def scalars(code: Wgsl | Hlsl, field: Field) -> Iterator[tuple[Field, int]]:
    """Each scalar of it, as an expression with the type and meaning of its vector, and its place in that."""
    if not field.meaning:
        body = re.search(rf"struct {field.type} \{{(.*?)\}}", code.text, re.S)
        for member in code.fields(body[1] if body else ""):
            yield from scalars(code, member._replace(name=f"{field.name}.{member.name}"))
    elif length := re.search(r"vec(\d)|, (\d)>|\[(\d)\]|[a-z](\d)$", field.type):
        for lane in range(int("".join(length.groups("")))):
            yield field._replace(name=f"{field.name}[{lane}]"), lane
    else:
        yield field, 0


def catcher(language: str, program: Program) -> Program:
    """For VERTICES by INSTANCES work groups."""
    code = Hlsl(program) if language == "hlsl" else Wgsl(program)

    def word(slot: int, lane: int) -> str:
        return f"judged_words[(id.y * {VERTICES}u + id.x) * {4 * SLOTS}u + {4 * slot + lane}u]"

    arguments = [field._replace(name=f"judged_{number}") for number, field in enumerate(code.parameters)]
    before, after = [code.declare(argument) for argument in arguments], []
    for field, lane in (scalar for argument in arguments for scalar in scalars(code, argument)):
        value = word(INPUTS + int(field.meaning), lane) if field.meaning.isdigit() else BUILT_INS.get(field.meaning)
        if not value:
            raise NotRun(f"the input {field.meaning}")
        before.append(f"{field.name} = {code.from_word(field.type, value)};")
    for field, lane in scalars(code, code.result._replace(name="judged_result")):
        meaning = field.meaning.lower()
        if meaning.isdigit():
            after.append(f"{word(OUTPUTS + int(meaning), lane)} = {code.to_word(field.name)};")
        elif "position" in meaning or "clip" in meaning:
            slot = POSITION if "position" in meaning else CLIP_DISTANCES + meaning.endswith("1")
            after.append(f"{word(slot, lane)} = {code.to_word(field.name)};")
    call = f"{program.entry}({', '.join(argument.name for argument in arguments)})"
    return program._replace(text=code.finish(call, "\n".join(before), "\n".join(after)), entry="judged")
