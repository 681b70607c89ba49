"""Runs a job's SPIR-V on lavapipe. The bindings are those of set 0, in the job's order.

That driver has one kind of memory and ignores the layouts of images, so neither is looked after.
"""

import ctypes
import struct

from jobs import DEPTH_FORMAT, Binding, Job, Picture, Readback, Texel, levels_of
from lavapipe import Lavapipe

FORMATS = {
    "rgba8unorm": 37, "rgba8snorm": 38, "rgba8uint": 41, "rgba8sint": 42, "r16float": 76, "rg16float": 83,
    "rgba16uint": 95, "rgba16sint": 96, "rgba16float": 97, "r32uint": 98, "r32sint": 99, "r32float": 100,
    "rg32uint": 101, "rg32sint": 102, "rg32float": 103, "rgba32uint": 107, "rgba32sint": 108, "rgba32float": 109,
    "depth16unorm": 124, "depth32float": 126, "r8unorm": 9, "rg8unorm": 16,
}
ATTRIBUTE_FORMATS = {"uint32": 107, "sint32": 108, "float32": 109}
VIEWS = ("1d", "2d", "3d", "cube", "1d-array", "2d-array", "cube-array")
STAGE_BITS = {"vertex": 0x1, "fragment": 0x10, "compute": 0x20}
COMPARISONS = {"less": 1, "less-equal": 3, "always": 7}
SAMPLED, STORAGE, COLOUR_TARGET, DEPTH_TARGET = 0x4, 0x8, 0x10, 0x20
GENERAL_LAYOUT = 1


def descriptor_type(binding: Binding) -> int:
    return {"sampler": 0, "texture": 2, "storageTexture": 3}.get(binding.kind, 6 if binding.type == "uniform" else 7)


def aspect(picture: Picture) -> int:
    return 2 if picture.format.startswith("depth") else 1


class Device(Lavapipe):
    def __init__(self) -> None:
        super().__init__()
        pool = self.make("CommandPool", self.device, self.packed("IPII", 39, 0, 2, 0))
        self.commands = self.receive("AllocateCommandBuffers", self.device, self.packed("IPQII", 40, 0, pool, 0, 1))
        self.queue = self.receive("GetDeviceQueue", self.device, 0, 0)

    def packed(self, layout: str, *fields: float | bytes) -> int:
        return self.held(struct.pack(layout, *fields))

    def record(self, name: str, *arguments: int) -> None:
        self.call(f"Cmd{name}", self.commands, *arguments)

    def wait(self) -> None:
        every_stage, every_access = 0x10000, 0x18000
        barrier = self.packed("IPII", 46, 0, every_access, every_access)
        self.record("PipelineBarrier", every_stage, every_stage, 0, 1, barrier, 0, 0, 0, 0)

    def give_memory(self, kind: str, handle: int) -> int:
        needs = (ctypes.c_uint64 * 3)()
        self.call(f"Get{kind}MemoryRequirements", self.device, handle, ctypes.addressof(needs))
        memory = self.receive("AllocateMemory", self.device, self.packed("IPQI", 5, 0, needs[0], 0), 0)
        self.call(f"Bind{kind}Memory", self.device, handle, memory, 0)
        return self.receive("MapMemory", self.device, memory, 0, needs[0], 0)

    def buffer(self, data: bytes) -> tuple[int, "ctypes.Array[ctypes.c_char]"]:
        """Its handle, and its memory."""
        handle = self.make("Buffer", self.device, self.info(12, "QI", len(data), 0xB3))
        memory = (ctypes.c_char * len(data)).from_address(self.give_memory("Buffer", handle))
        memory.raw = data
        return handle, memory

    def image(self, picture: Picture, usage: int) -> tuple[int, int]:
        """Its handle, and that of its view."""
        kind = {"1d": 0, "3d": 2}.get(picture.dimension, 1)
        depth, layers = (picture.layers, 1) if kind == 2 else (1, picture.layers)
        flags, format_ = 0x10 * ("cube" in picture.dimension), FORMATS[picture.format]
        shape = kind, format_, picture.width, picture.height, depth, picture.levels, layers
        handle = self.make("Image", self.device, self.packed("IP11I", 14, 0, flags, *shape, 1, 0, usage | 3))
        self.give_memory("Image", handle)
        parts = aspect(picture), 0, picture.levels, 0, layers
        view = self.info(15, "Q11I", handle, VIEWS.index(picture.dimension), format_, 0, 0, 0, 0, *parts)
        return handle, self.make("ImageView", self.device, view)

    def region(self, picture: Picture, level: int, extent: tuple[int, int, int]) -> int:
        depth, layers = (extent[2], 1) if picture.dimension == "3d" else (1, extent[2])
        return self.packed("Q12I", 0, 0, 0, aspect(picture), level, 0, layers, 0, 0, 0, *extent[:2], depth)

    def fetch(self, picture: Picture, image: int) -> "ctypes.Array[ctypes.c_char]":
        """Memory that holds its first level once the commands have run."""
        extent = next(picture.extents())
        handle, memory = self.buffer(bytes(Texel.of(picture.format).size * extent[0] * extent[1] * extent[2]))
        self.record("CopyImageToBuffer", image, GENERAL_LAYOUT, handle, 1, self.region(picture, 0, extent))
        return memory

    def sampler(self, binding: Binding) -> int:
        mode, wrap = int(binding.type != "non-filtering"), 0 if binding.wrap == "repeat" else 2
        comparison = binding.type == "comparison", COMPARISONS["less-equal"]
        fields = *[mode] * 3, *[wrap] * 3, 0, 0, 1, *comparison, 0, 32
        return self.make("Sampler", self.device, self.info(31, "6IfIfIIff", *fields))

    def pipeline(self, job: Job, modules: dict[str, bytes], layout: int) -> int:
        held, info, packed = self.held, self.info, self.packed
        stages = b""
        for stage, code in modules.items():
            module = self.make("ShaderModule", self.device, info(16, "NP", len(code), held(code)))
            entry = held(job.stages[stage].entry.encode())
            stages += struct.pack("IPIIQPP", 18, 0, 0, STAGE_BITS[stage], module, entry, 0)
        if "compute" in modules:
            return self.make("ComputePipelines", self.device, 0, 1, packed("IPI0P48sQ", 29, 0, 0, stages, layout))
        attributes = b"".join(struct.pack("4I", location, 0, ATTRIBUTE_FORMATS[scalar], 16 * index)
                              for index, (location, scalar) in enumerate(job.attributes))
        count, side = len(job.targets), job.side
        states = [
            info(19, "IPIP", 1, packed("3I", 0, 16 * len(job.attributes), 0), len(job.attributes), held(attributes)),
            info(20, "I", 3),
            0,
            # Upside down, since y points up in Direct3D's clip space.
            info(22, "IPIP", 1, packed("6f", 0, side, side, -side, 0, 1), 1, packed("4I", 0, 0, side, side)),
            info(23, "6I4f", 0, 0, 0, 0, job.front_face == "cw", *[0] * 4, 1),
            info(24, "I", 1),
            info(25, "3I", 1, 1, COMPARISONS[job.depth_compare]),
            info(26, "3IP", 0, 0, count, held(struct.pack("8I", *[0] * 7, 0xF) * count)),
            0,
        ]
        formats = packed(f"{count}I", *(FORMATS[format_] if format_ else 0 for format_ in job.targets))
        rendering = info(1000044002, "IPI", count, formats, FORMATS[DEPTH_FORMAT])
        whole = packed("IPIIP9PQ", 28, rendering, 0, 2, held(stages), *states, layout)
        return self.make("GraphicsPipelines", self.device, 0, 1, whole)


class Pass:
    """The commands and resources of one trial."""

    def __init__(self, vulkan: Device, job: Job, trial: int) -> None:
        self.vulkan, self.job, self.trial = vulkan, job, trial
        self.memories: dict[str, ctypes.Array[ctypes.c_char]] = {}
        self.images: dict[str, tuple[Picture, int]] = {}
        vulkan.call("BeginCommandBuffer", vulkan.commands, vulkan.info(42))

    def describe(self, binding: Binding) -> tuple[int, int]:
        """Makes the resource, and gives its VkDescriptorImageInfo and its VkDescriptorBufferInfo."""
        vulkan, picture = self.vulkan, binding.picture
        if binding.kind == "sampler":
            return vulkan.packed("Q", vulkan.sampler(binding)), 0
        data = binding.contents[self.trial]
        if not picture:
            handle, memory = vulkan.buffer(data)
            if binding.is_written:
                self.memories[binding.name] = memory
            return 0, vulkan.packed("3Q", handle, 0, len(data))
        image, view = vulkan.image(picture, SAMPLED if binding.kind == "texture" else STORAGE)
        for level, extent, texels in levels_of(picture, data):
            region = vulkan.region(picture, level, extent)
            vulkan.record("CopyBufferToImage", vulkan.buffer(texels)[0], image, GENERAL_LAYOUT, 1, region)
        if binding.is_written:
            self.images[binding.name] = picture, image
        return vulkan.packed("QQI", 0, view, GENERAL_LAYOUT), 0

    def descriptors(self, layout: int) -> int:
        vulkan = self.vulkan
        sizes = b"".join(struct.pack("II", kind, 1 + len(self.job.bindings)) for kind in (0, 2, 3, 6, 7))
        pool = vulkan.make("DescriptorPool", vulkan.device, vulkan.info(33, "IIP", 1, 5, vulkan.held(sizes)))
        wanted = vulkan.packed("IPQIP", 34, 0, pool, 1, vulkan.packed("Q", layout))
        handle = vulkan.receive("AllocateDescriptorSets", vulkan.device, wanted)
        for number, binding in enumerate(self.job.bindings):
            fields = handle, number, 0, 1, descriptor_type(binding), *self.describe(binding)
            vulkan.call("UpdateDescriptorSets", vulkan.device, 1, vulkan.packed("IPQ4IPP", 35, 0, *fields), 0, 0)
        return handle

    def attachment(self, name: str, format_: str | None, clear: float) -> bytes:
        view, value = 0, b""
        if format_:
            picture = Picture(format_, "2d", self.job.side, self.job.side)
            image, view = self.vulkan.image(picture, DEPTH_TARGET if name == "depth" else COLOUR_TARGET)
            self.images[name], value = (picture, image), Texel.of(format_).encode([clear] * 4)
        return struct.pack("IPQIIQ3I16s0P", 1000044001, 0, view, GENERAL_LAYOUT, 0, 0, 0, 1, 0, value)

    def draw(self) -> None:
        vulkan, job = self.vulkan, self.job
        colours = b"".join(self.attachment(str(n), format_, job.clear) for n, format_ in enumerate(job.targets))
        targets = len(job.targets), vulkan.held(colours), vulkan.held(self.attachment("depth", DEPTH_FORMAT, 1))
        vulkan.record("BeginRendering", vulkan.info(1000044000, "7IPP", 0, 0, job.side, job.side, 1, 0, *targets))
        vertices = vulkan.packed("Q", vulkan.buffer(job.vertices[self.trial])[0])
        vulkan.record("BindVertexBuffers", 0, 1, vertices, vulkan.packed("Q", 0))
        vulkan.record("Draw", *job.counts[self.trial][:2], 0, 0)
        vulkan.record("EndRendering")

    def finish(self) -> Readback:
        vulkan = self.vulkan
        vulkan.wait()
        self.memories |= {name: vulkan.fetch(*image) for name, image in self.images.items()}
        vulkan.call("EndCommandBuffer", vulkan.commands)
        submit = vulkan.packed("IPIPPIP", 4, 0, 0, 0, 0, 1, vulkan.packed("P", vulkan.commands))
        vulkan.call("QueueSubmit", vulkan.queue, 1, submit, 0)
        vulkan.call("QueueWaitIdle", vulkan.queue)
        return {name: memory.raw for name, memory in self.memories.items()}


def on_vulkan(job: Job, modules: dict[str, bytes]) -> list[Readback]:
    vulkan, is_compute = Device(), "compute" in modules
    visible = sum(STAGE_BITS[stage] for stage in modules)
    entries = b"".join(struct.pack("4IP", n, descriptor_type(b), 1, visible, 0) for n, b in enumerate(job.bindings))
    listed = vulkan.info(32, "IP", len(job.bindings), vulkan.held(entries))
    own = vulkan.make("DescriptorSetLayout", vulkan.device, listed)
    layout = vulkan.make("PipelineLayout", vulkan.device, vulkan.info(30, "IP", 1, vulkan.packed("Q", own)))
    pipeline = vulkan.pipeline(job, modules, layout)
    results = []
    for trial, counts in enumerate(job.counts):
        work = Pass(vulkan, job, trial)
        descriptors = vulkan.packed("Q", work.descriptors(own))
        vulkan.wait()
        vulkan.record("BindPipeline", is_compute, pipeline)
        vulkan.record("BindDescriptorSets", is_compute, layout, 0, 1, descriptors, 0, 0)
        if is_compute:
            vulkan.record("Dispatch", *counts)
        else:
            work.draw()
        results.append(work.finish())
    return results
