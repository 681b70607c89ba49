"""Calls lunargoo, and reads its reflection in the source's names."""

import itertools
import json
import math
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gl import NUMERIC, Numeric, root_of
from jobs import NotRun, Program

Item = dict[str, Any]
# Rows of memory and depths are then those of OpenGL.
AS_OPENGL = ["--flip-y", "--clip-depth", "zero-to-one"]


class Leaf(NamedTuple):
    """A scalar, vector or matrix of a variable."""

    name: str
    shape: Numeric
    offset: int
    steps: tuple[int, int]  # In bytes, to the next column and to the next row.
    item: Item

    @property
    def array(self) -> tuple[str, int]:
        """The name that OpenGL lists it under, and its index there."""
        element = re.fullmatch(r"(.+)\[(\d+)\]", self.name)
        return (f"{element[1]}[0]", int(element[2])) if element else (self.name, 0)

    def offsets(self) -> list[int]:
        columns, rows = range(self.shape.columns), range(self.shape.rows)
        return [self.offset + column * self.steps[0] + row * self.steps[1] for column in columns for row in rows]


def leaves(item: Item, name: str, base: int = 0) -> Iterator[Leaf]:
    """An array of run-time length counts as one element."""
    dimensions = item.get("array", [])
    for indices in itertools.product(*(range(one["length"] or 1) for one in dimensions)):
        element = name + "".join(f"[{index}]" for index in indices)
        offset = base + item.get("offset", 0) + sum(i * one.get("stride", 0) for i, one in zip(indices, dimensions))
        for member in item.get("members", []):
            yield from leaves(member, f"{element}.{member['name']}", offset)
        if item["type"] in NUMERIC:
            stride = item.get("matrix_stride", 0)
            steps = (4, stride) if item.get("row_major") else (stride, 4)
            yield Leaf(element, NUMERIC[item["type"]], offset, steps, item)


class Output(NamedTuple):
    language: str
    text: str
    reflection: Item

    @property
    def program(self) -> Program:
        return Program(self.text, self.reflection["entry_point"], self.reflection.get("shader_model") or "6.0")

    def remaps(self, *kinds: str) -> dict[str, Item]:
        return {remap["name"]: remap for remap in self.reflection["remaps"] if remap["kind"] in kinds}

    def in_source(self, name: str) -> str:
        """What the source calls a variable of the output, or a part of one."""
        remaps = self.remaps("variable", "extracted_handle")
        while remap := remaps.pop(root := root_of(name), None):
            old, rest = remap["from"], name[len(root):]
            if remap["kind"] == "extracted_handle" and rest:
                # One array stands for several nested ones, whose lengths are in the old name.
                index, lengths = int(rest.strip("[]")), [int(n) for n in re.findall(r"\[(\d+)\]", old)]
                indices = [index // math.prod(lengths[n + 1:]) % length for n, length in enumerate(lengths)]
                old, rest = re.sub(r"\[\d+\]", "[{}]", old).format(*indices), ""
            name = old + rest
        old_names = {new: old for old, new in self.reflection["renames"].items()}
        return re.sub(r"[A-Za-z_]\w*", lambda word: old_names.get(word[0], word[0]), name)

    def located(self, key: str) -> Iterator[tuple[Leaf, int, list[str]]]:
        """The leaves of the `inputs` or `outputs` by the source's names, with their locations and qualifiers."""
        for item in self.reflection[key]:
            location, placed = item.get("location", 0), set()
            for leaf in () if item.get("built_in") else leaves(item, item["name"]):
                if "location" in leaf.item and id(leaf.item) not in placed:
                    location = leaf.item["location"]
                    placed.add(id(leaf.item))
                if leaf.item.get("component") or leaf.item.get("index"):
                    raise NotRun("variables that share a location")
                qualifiers = item.get("qualifiers", []) + leaf.item.get("qualifiers", [])
                yield leaf._replace(name=self.in_source(leaf.name)), location, qualifiers
                location += leaf.shape.columns


class Refusal(NamedTuple):
    is_crash: bool
    message: str


def translate(tool: list[str], language: str, options: list[str], paths: list[Path]) -> list[Output] | Refusal:
    """The stages of one program."""
    with tempfile.TemporaryDirectory() as work:
        command = [*tool, "-w", "--message-format", "json", "--target", language, *options, *map(str, paths)]
        if len(paths) == 1:
            calls = [["-o", f"{work}/a.text", "--reflect", f"{work}/a.json"]]
        else:
            calls = [["--out-dir", work, "--suffix", ".text"],
                     ["--out-dir", work, "--suffix", ".json", "--emit", "reflect"]]
        for call in calls:
            done = subprocess.run(command + call, capture_output=True, text=True, errors="replace", check=False)
            if done.returncode:
                messages = [json.loads(line) for line in done.stderr.splitlines() if line.startswith("{")]
                first: Item = next((one for one in messages if one["severity"] in ("error", "fault")), {})
                return Refusal(first.get("severity") != "error", first.get("message", done.stderr[-300:]))
        stems = [Path(work, path.name if len(paths) > 1 else "a") for path in paths]
        return [Output(language, Path(f"{stem}.text").read_text(), json.loads(Path(f"{stem}.json").read_text()))
                for stem in stems]
