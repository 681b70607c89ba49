"""Fills each resource that the reflection lists with what the source was given under that name."""

import math
import re
import struct
from collections.abc import Iterator

from gl import Resource
from inputs import OPAQUE, SCALARS, SHAPES, Block, Trial, block_contents, values
from jobs import SHADOW_FORMAT, Binding, Misdescribed, NotRun, Picture, Texel
from reference import Reference, work_groups
from translation import Item, Leaf, Output, leaves

DIMENSIONS = {"1D": "1d", "2D": "2d", "2DArray": "2d-array", "3D": "3d", "Cube": "cube", "CubeArray": "cube-array"}
SAMPLE_TYPES = {"f": "float", "i": "sint", "I": "uint"}
ACCESS = {"read": "read-only", "write": "write-only", "read_write": "read-write"}
FORMAT_ENDINGS = {"f": "float", "i": "sint", "ui": "uint", "": "unorm", "_snorm": "snorm"}


def loose_uniforms(output: Output, block: Item) -> Iterator[Leaf]:
    gathered = output.remaps("gathered_uniform")
    for member in block["members"]:
        if gathered.get(member["name"], {}).get("block") == block["name"]:
            yield from (leaf._replace(name=output.in_source(leaf.name)) for leaf in leaves(member, member["name"]))


def built_in_uniforms(output: Output) -> list[Resource]:
    """Those that hold fixed-function state, as OpenGL would list them."""
    found = {}
    for block in output.reflection["uniform_blocks"]:
        for leaf in loose_uniforms(output, block):
            name, index = leaf.array
            if name.startswith("gl_") and not name.startswith(("gl_Base", "gl_Num")):
                found[name] = Resource(name, leaf.shape.name, index + 1, 0)
    return list(found.values())


def as_reflected(output: Output, item: Item, block: Block) -> Block:
    """OpenGL's block, with each member where the reflection has it."""
    ours = {output.in_source(leaf.name): (leaf, outermost)
            for outermost in item["members"] for leaf in leaves(outermost, outermost["name"])}
    members = []
    for member in block.members:
        if member.name not in ours:
            raise Misdescribed(f"the reflection lacks {block.name}.{member.name}")
        leaf, outermost = ours[member.name]
        inner, outer = leaf.item.get("array", [{}])[-1], outermost.get("array", [{}])[0]
        members.append(member._replace(
            offset=leaf.offset, stride=inner.get("stride", 0), matrix_stride=leaf.item.get("matrix_stride", 0),
            row_major=leaf.item.get("row_major", False), outer_stride=member.outer_stride and outer.get("stride", 0)))
        # Only a layout that OpenGL leaves to the driver may change.
        if members[-1].offsets() != member.offsets() and item["name"] not in output.remaps("block_layout"):
            raise Misdescribed(f"the reflection moves {block.name}.{member.name}")
    return block._replace(members=tuple(members))


def block_bytes(theirs: Block, ours: Block, least: int, trial: Trial) -> bytes:
    given = block_contents(theirs, trial)
    moves = [pair for old, new in zip(theirs.members, ours.members) for pair in zip(old.offsets(), new.offsets())]
    data = bytearray(max(least, len(given), *(new + 4 for _, new in moves)))
    for old, new in moves:
        data[new:new + 4] = given[old:old + 4]
    return bytes(data)


class Filler:
    def __init__(self, output: Output, reference: Reference, side: int) -> None:
        self.output, self.reference, self.side = output, reference, side
        self.blocks: list[Block] = []  # Those that have been filled, as the reflection lays them out.

    def binding(self, item: Item, kind: str, type_: str) -> Binding:
        if self.output.language == "hlsl":
            letter, number = item["register"][0], int(item["register"][1:])
            return Binding(item["name"], item["space"], number, kind, type_, register_class=letter)
        return Binding(item["name"], item["group"], item["binding"], kind, type_)

    def source_block(self, item: Item) -> Block | None:
        counters = [c for c in self.output.remaps("atomic_counter").values() if c["block"] == item["name"]]
        name = f"atomic counters {counters[0]['binding']}" if counters else self.output.in_source(item["name"])
        return next((block for block in self.reference.blocks if block.name == name), None)

    def loose_contents(self, item: Item, trial: Trial) -> bytes:
        data, heights = bytearray(item["size"] + 64), self.output.remaps("framebuffer_height")
        found, state = list(loose_uniforms(self.output, item)), self.reference.state
        lengths = {leaf.array[0]: leaf.array[1] + 1 for leaf in found}
        for leaf in found:
            (name, index), count = leaf.array, leaf.shape.components
            if name in heights:
                struct.pack_into("f", data, leaf.offset, self.side)
            elif name == "gl_NumWorkGroups":
                struct.pack_into("3I", data, leaf.offset, *work_groups(trial))
            elif not name.startswith("gl_") or (name, trial) in state:
                whole = state.get((name, trial)) or values(name, leaf.shape.scalar, lengths[name] * count, trial)
                for offset, value in zip(leaf.offsets(), whole[index * count:(index + 1) * count]):
                    struct.pack_into(leaf.shape.code, data, offset, value)
        return bytes(data)

    def block(self, item: Item, type_: str) -> Binding:
        if not (block := self.source_block(item)):
            contents = [self.loose_contents(item, trial) for trial in self.reference.trials]
            return self.binding(item, "buffer", type_)._replace(contents=contents)
        ours = block if block.name.startswith("atomic counters") else as_reflected(self.output, item, block)
        self.blocks.append(ours)
        contents = [block_bytes(block, ours, item["size"], trial) for trial in self.reference.trials]
        return self.binding(item, "buffer", type_)._replace(name=f"buffer {block.name}", contents=contents)

    def source_type(self, item: Item) -> re.Match[str]:
        """If OpenGL found it unused, any texture of its own type will do."""
        own = item["type"].replace("texture", "sampler")
        type_ = self.reference.types.get(self.output.in_source(item["name"]), own)
        if not (parts := OPAQUE.fullmatch(type_)):
            raise NotRun(f"a {type_}")
        return parts

    def picture(self, item: Item, format_: str) -> Picture:
        dimension = re.sub(r"^[a-z]+|Shadow$", "", item["type"])
        if dimension not in DIMENSIONS:
            raise NotRun(f"a {item['type']}")
        _, width, height, depth, levels = SHAPES[kind := self.source_type(item)[3]]
        height, depth = (1, height) if kind == "1DArray" else (height, depth)
        return Picture(format_, DIMENSIONS[dimension], width, height, depth or 1, levels)

    def texels(self, item: Item, picture: Picture) -> list[bytes]:
        """They follow `Texture.fill`."""
        name, texel = self.output.in_source(item["name"]), Texel.of(picture.format)
        scalar, faces = SCALARS[self.source_type(item)[1]], 6 if self.source_type(item)[3] == "Cube" else 1

        def face(number: int, count: int, trial: Trial) -> bytes:
            if picture.format == SHADOW_FORMAT:
                return texel.encode(values(f"{name}@{number}", scalar, count, trial._replace(low=0, high=1)))
            drawn = values(f"{name}@{number}", scalar, 4 * count, trial)
            return texel.encode([value for index, value in enumerate(drawn) if index % 4 < texel.components])

        return [b"".join(face(6 * level + number, math.prod(extent) // faces, trial)
                         for level, extent in enumerate(picture.extents()) for number in range(faces))
                for trial in self.reference.trials]

    def texture(self, item: Item) -> Binding:
        type_ = "depth" if item["type"].endswith("Shadow") else SAMPLE_TYPES[SCALARS[self.source_type(item)[1]]]
        picture = self.picture(item, SHADOW_FORMAT if type_ == "depth" else f"rgba32{type_}")
        return self.binding(item, "texture", type_)._replace(picture=picture, contents=self.texels(item, picture))

    def image(self, item: Item) -> Binding:
        formats = [found for word in item.get("layout", {}) if (found := re.fullmatch(r"([rgba]+\d+)(.*)", word))]
        ending = FORMAT_ENDINGS.get(formats[0][2], "") if formats else SAMPLE_TYPES[SCALARS[self.source_type(item)[1]]]
        picture = self.picture(item, (formats[0][1] if formats else "rgba32") + ending)._replace(levels=1)
        if self.source_type(item)[3] == "2D":
            picture = picture._replace(width=32, height=32)
        if "cube" in picture.dimension:
            picture = picture._replace(dimension="2d-array")
        return self.binding(item, "storageTexture", ACCESS[item["access"]])._replace(
            name=f"image {self.output.in_source(item['name'])}", picture=picture, contents=self.texels(item, picture))

    def sampler(self, item: Item) -> Binding:
        texture = self.output.remaps("split_sampler")[item["name"]]["texture"]
        source = self.source_type(next(one for one in self.output.reflection["textures"] if one["name"] == texture))
        type_ = "comparison" if item["type"] == "samplerShadow" else "non-filtering" if source[1] else "filtering"
        wrap = "clamp-to-edge" if source[3] == "2DRect" else "repeat"
        return self.binding(item, "sampler", type_)._replace(wrap=wrap)

    def bindings(self) -> Iterator[Binding]:
        reflection = self.output.reflection
        yield from (self.block(item, "uniform") for item in reflection["uniform_blocks"])
        for item in reflection["storage_blocks"]:
            yield self.block(item, "read-only-storage" if item["access"] == "read" else "storage")
        yield from map(self.texture, reflection["textures"])
        yield from map(self.image, reflection["images"])
        yield from map(self.sampler, reflection["samplers"])
