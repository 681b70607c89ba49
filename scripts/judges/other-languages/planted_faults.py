"""Deliberate faults in an output or its reflection, which show how much the judge can see."""

import copy
import itertools
import re
from collections.abc import Callable, Iterator

from translation import Output


def in_code(pattern: str, replacement: str) -> Callable[[Output], Output | None]:
    """Changes the last match, which is the likeliest to reach a result."""
    def plant(output: Output) -> Output | None:
        if not (found := list(re.finditer(pattern, output.text))):
            return None
        start, end = found[-1].span()
        return output._replace(text=output.text[:start] + replacement + output.text[end:])

    return plant


def moved_uniforms(output: Output) -> Output | None:
    reflection, gathered = copy.deepcopy(output.reflection), output.remaps("gathered_uniform")
    members = [m for block in reflection["uniform_blocks"] for m in block["members"] if m["name"] in gathered]
    for member in members:
        member["offset"] += 4
    return output._replace(reflection=reflection) if any(member["used"] for member in members) else None


def swapped(key: str) -> Callable[[Output], Output | None]:
    """Two variables of one type take each other's place."""
    def plant(output: Output) -> Output | None:
        reflection = copy.deepcopy(output.reflection)
        used = [item for item in reflection[key] if item["used"] and not item.get("built_in")]
        for first, second in itertools.combinations(used, 2):
            if all(first.get(field) == second.get(field) for field in ("type", "array", "qualifiers")):
                first["name"], second["name"] = second["name"], first["name"]
                return output._replace(reflection=reflection)
        return None

    return plant


FAULTS = {
    "a sum made a difference": in_code(r" \+ ", " - "),
    "a lane changed": in_code(r"\.y\b", ".x"),
    "uniforms moved": moved_uniforms,
    "inputs swapped": swapped("inputs"),
    "textures swapped": swapped("textures"),
}


def with_faults(output: Output) -> Iterator[tuple[str, Output]]:
    return ((name, faulty) for name, plant in FAULTS.items() if (faulty := plant(output)))
