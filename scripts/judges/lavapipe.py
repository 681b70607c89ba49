"""Checks a vertex and a fragment module by Vulkan's rules, and makes a pipeline of them on lavapipe.

The driver validates little, so `spirv-val` checks each module, and this file how they fit together.
"""

import ctypes
import struct
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# Opcodes, decorations and storage classes.
BOOL, INT, FLOAT, VECTOR, MATRIX, IMAGE, SAMPLER, SAMPLED_IMAGE, ARRAY, RUNTIME_ARRAY, STRUCT = range(20, 31)
POINTER, CONSTANT, SPEC_CONSTANT, VARIABLE, DECORATE, MEMBER_DECORATE = 32, 43, 50, 59, 71, 72
LOAD, ACCESS_CHAIN, EXT_INST = 61, 65, 12
BUFFER_BLOCK, BUILT_IN, LOCATION, COMPONENT, BINDING, SET = 3, 11, 30, 31, 33, 34
UNIFORM_CONSTANT, INPUT, UNIFORM, OUTPUT, STORAGE_BUFFER = 0, 1, 2, 3, 12

Place = tuple[int, int]


class Module:
    def __init__(self, code: bytes) -> None:
        self.code = code
        self.types: dict[int, tuple[int, ...]] = {}
        self.constants: dict[int, int] = {}
        self.variables: dict[int, tuple[int, int]] = {}
        self.decorations: defaultdict[int | Place, dict[int, int]] = defaultdict(dict)
        self.read: set[int] = set()
        words, at = struct.unpack(f"<{len(code) // 4}I", code), 5
        while at < len(words):
            op, rest = words[at] & 0xFFFF, words[at + 1 : at + (words[at] >> 16)]
            at += len(rest) + 1
            if BOOL <= op <= POINTER:
                self.types[rest[0]] = (op, *rest[1:])
            elif op in (CONSTANT, SPEC_CONSTANT):
                self.constants[rest[1]] = rest[2]
            elif op == VARIABLE:
                self.variables[rest[1]] = rest[2], self.types[rest[0]][2]
            elif op == DECORATE:
                self.decorations[rest[0]][rest[1]] = rest[-1]
            elif op == MEMBER_DECORATE:
                self.decorations[rest[0], rest[1]][rest[2]] = rest[-1]
            elif op in (LOAD, ACCESS_CHAIN, EXT_INST):
                self.read.add(rest[4] if op == EXT_INST and len(rest) > 4 else rest[2])

    def rows(self, ty: int) -> Iterator[tuple[tuple[int, ...], int]]:
        """The scalar type and the number of 32-bit components, of each location that it takes."""
        op, *parts = self.types[ty]
        if op in (MATRIX, ARRAY):
            for _ in range(parts[1] if op == MATRIX else self.constants.get(parts[1], 1)):
                yield from self.rows(parts[0])
        elif op == STRUCT:
            for member in parts:
                yield from self.rows(member)
        else:
            scalar, lanes = (self.types[parts[0]], parts[1]) if op == VECTOR else (self.types[ty], 1)
            width = lanes * (2 if scalar[1] == 64 else 1)
            yield from ((scalar, min(4, width - done)) for done in range(0, width, 4))

    def components(self, storage: int) -> dict[Place, tuple[int, ...]]:
        """The scalar type at each location and component. Inputs that nothing reads need no output."""
        found = {}
        for name, (own, ty) in self.variables.items():
            if own != storage or (storage == INPUT and name not in self.read):
                continue
            members = self.types[ty][1:] if self.types[ty][0] == STRUCT else [ty]
            location = self.decorations[name].get(LOCATION, 0)
            for index, member in enumerate(members):
                said = self.decorations[name] | self.decorations[ty, index]
                location = self.decorations[ty, index].get(LOCATION, location)
                for scalar, width in () if BUILT_IN in said else self.rows(member):
                    found.update({(location, said.get(COMPONENT, 0) + lane): scalar for lane in range(width)})
                    location += 1
        return found

    def descriptors(self) -> Iterator[tuple[Place, int, int]]:
        """The set and binding of each, its VkDescriptorType and its count."""
        for name, (storage, ty) in self.variables.items():
            if storage not in (UNIFORM_CONSTANT, UNIFORM, STORAGE_BUFFER):
                continue
            count = 1
            while self.types[ty][0] in (ARRAY, RUNTIME_ARRAY):
                count *= self.constants.get(self.types[ty][-1], 1)
                ty = self.types[ty][1]
            op, *parts = self.types[ty]
            if op == STRUCT:
                kind = 7 if storage == STORAGE_BUFFER or BUFFER_BLOCK in self.decorations[ty] else 6
            elif op == SAMPLER:
                kind = 0
            else:
                image = parts if op == IMAGE else self.types[parts[0]][1:]
                is_stored = image[5] == 2
                kind = {5: 4 + is_stored, 6: 10}.get(image[1], 2 + is_stored if op == IMAGE else 1)
            yield (self.decorations[name].get(SET, 0), self.decorations[name][BINDING]), kind, count


def mismatch(vertex: Module, fragment: Module) -> str:
    written = vertex.components(OUTPUT)
    for (location, component), scalar in fragment.components(INPUT).items():
        if written.get((location, component)) != scalar:
            return f"no output has the type of the input at location {location}, component {component}"
    kinds: dict[Place, int] = {}
    for place, kind, _ in (*vertex.descriptors(), *fragment.descriptors()):
        if kinds.setdefault(place, kind) != kind:
            return f"two kinds of descriptor have set {place[0]}, binding {place[1]}"
    return ""


class Lavapipe:
    """A device. Each C struct is packed by its `struct` format, and kept until the process ends."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL("libvulkan.so.1")
        self.kept: list[ctypes.Array[ctypes.c_char]] = []
        held, info, call, make = self.held, self.info, self.call, self.make
        application = held(struct.pack("IPPIPII", 0, 0, 0, 0, 0, 0, 1 << 22 | 3 << 12))
        instance = make("Instance", info(1, "P", application))
        devices, properties = (ctypes.c_uint64 * 16)(), (ctypes.c_uint32 * 256)()
        call("EnumeratePhysicalDevices", instance, held(struct.pack("I", len(devices))), ctypes.addressof(devices))
        for physical in filter(None, devices):
            call("GetPhysicalDeviceProperties", physical, ctypes.addressof(properties))
            if properties[4] == 4:
                break
        else:
            sys.exit("no Vulkan device runs on the CPU")
        # All the features of Vulkan 1.0 to 1.3 that it has.
        features = 0
        for kind in (53, 51, 49, 1000059000):
            features = held(struct.pack("IP", kind, features))
        call("GetPhysicalDeviceFeatures2", physical, features)
        queue = info(2, "IIP", 0, 1, held(struct.pack("f", 1)))
        self.device = make("Device", physical, held(struct.pack("IPIIP", 3, features, 0, 1, queue)))

    def held(self, data: bytes) -> int:
        self.kept.append(ctypes.create_string_buffer(data, len(data) + 256))
        return ctypes.addressof(self.kept[-1])

    def info(self, kind: int, layout: str = "", *fields: float) -> int:
        """It starts with its type, no chain and no flags, and what is not given is 0."""
        return self.held(struct.pack(f"IPI{layout}", kind, 0, 0, *fields))

    def call(self, name: str, *arguments: int) -> None:
        result = getattr(self.library, f"vk{name}")(*map(ctypes.c_void_p, arguments))
        if result and not name.startswith(("Get", "Cmd", "Update")):  # These return nothing.
            sys.exit(f"vk{name} gave {result}")

    def receive(self, name: str, *arguments: int) -> int:
        """Calls a function whose last parameter receives a handle or an address."""
        handle = ctypes.c_uint64()
        self.call(name, *arguments, ctypes.addressof(handle))
        return handle.value

    def make(self, name: str, *arguments: int) -> int:
        return self.receive(f"Create{name}", *arguments, 0)


def make_pipeline(vertex: Module, fragment: Module) -> None:
    """With no attachments."""
    vulkan = Lavapipe()
    held, info, make, device = vulkan.held, vulkan.info, vulkan.make, vulkan.device
    descriptors = sorted((*vertex.descriptors(), *fragment.descriptors()))
    sets: list[dict[int, bytes]] = [{} for _ in range(descriptors[-1][0][0] + 1 if descriptors else 0)]
    for (number, binding), kind, count in descriptors:
        sets[number][binding] = struct.pack("IIIIP", binding, kind, count, 0x11, 0)
    infos = [info(32, "IP", len(own), held(b"".join(own.values()))) for own in sets]
    layouts = held(struct.pack(f"{len(sets)}Q", *(make("DescriptorSetLayout", device, own) for own in infos)))
    pushed = held(struct.pack("III", 0x11, 0, 128))
    layout = make("PipelineLayout", device, info(30, "IPIP", len(sets), layouts, 1, pushed))

    stages = b""
    for bit, module in ((0x1, vertex), (0x10, fragment)):
        handle = make("ShaderModule", device, info(16, "NP", len(module.code), held(module.code)))
        stages += struct.pack("IPIIQPP", 18, 0, 0, bit, handle, held(b"main"), 0)
    inputs = {location: scalar for (location, _), scalar in vertex.components(INPUT).items()}
    formats = {location: 109 if scalar[0] == FLOAT else 107 + scalar[2] for location, scalar in inputs.items()}
    attributes = b"".join(struct.pack("IIII", location, 0, own, 0) for location, own in formats.items())
    states = [
        info(19, "IPIP", 1, held(struct.pack("III", 0, 16, 0)), len(formats), held(attributes)),
        info(20, "I", 3),
        0,
        info(22, "IPIP", 1, held(struct.pack("6f", 0, 0, 1, 1, 0, 1)), 1, held(struct.pack("4I", 0, 0, 1, 1))),
        info(23, "6I4f", *[0] * 9, 1),
        info(24, "I", 1),
        info(25),
        info(26),
        0,
    ]
    make("GraphicsPipelines", device, 0, 1, info(28, "IP9PQ", 2, held(stages), *states, layout))


def on_lavapipe(vertex: Path, fragment: Path) -> str:
    """What is wrong, or nothing. The driver has a process of its own, since a bad module may crash it."""
    validate = [["spirv-val", "--target-env", "vulkan1.3", str(path)] for path in (vertex, fragment)]
    for command in (*validate, [sys.executable, __file__, str(vertex), str(fragment)]):
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode:
            return run.stderr or f"{command[0]} ended with status {run.returncode}"
    return ""


if __name__ == "__main__":
    modules = [Module(Path(name).read_bytes()) for name in sys.argv[1:]]
    if fault := mismatch(*modules):
        sys.exit(fault)
    make_pipeline(*modules)
