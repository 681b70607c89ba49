"""The changes of interface that a target forces, which an application is told of and makes up for.

They are worked out from the two shaders by the rules in docs/targets.md, so the tool's word is not taken for them.
"""

import re
from typing import NamedTuple

from gl import NUMERIC, root_of
from source import Source

# A built-in that a shader can use without naming it, and the word that uses it.
IMPLIED = {
    "gl_Vertex": "ftransform", "gl_ModelViewProjectionMatrix": "ftransform",
    "gl_FrontColor": "gl_Color", "gl_FrontSecondaryColor": "gl_SecondaryColor", "gl_ClipPlane": "gl_ClipVertex",
}
# These are paired by location instead.
COLOUR_OUTPUTS = ("gla_FragColor", "gla_FragData")
VERTEX_COLOUR = re.compile(r"gl_(Front|Back)(Secondary)?Color")


class Changes(NamedTuple):
    """With no original, nothing is followed."""

    original: Source | None = None
    interface: dict[str, str] = {}  # The original's.

    def name(self, name: str) -> str:
        """What the original calls a variable of the output, or a part of one."""
        if not (original := self.original):
            return name

        def restored(match: re.Match[str]) -> str:
            word, built_in = match[0], match[0].replace("gla_", "gl_", 1)
            if word in original.words or word in COLOUR_OUTPUTS:
                return word
            if word.startswith("gla_") and original.words & {built_in, IMPLIED.get(built_in)}:
                return built_in
            return word[:-1] if word.endswith("_") and word[:-1] in original.words else word

        name = re.sub(r"[A-Za-z_]\w*", restored, name)
        if root_of(name) in original.words:
            return name
        # A member of a struct or an element of an array that is now a variable of its own.
        parts = (key.split(" ")[1] for key in self.interface if key.startswith(("input ", "output ")))
        return next((part for part in parts if re.sub(r"[.\[]", "_", part).replace("]", "") == name), name)

    def type(self, name: str, type_: str) -> str:
        """The type of the original's uniform `name`, if `type_` is the 2D stand-in for it."""
        was = self.interface.get(f"uniform {name}", type_)
        return was if type_ not in NUMERIC and re.sub(r"1D|2DRect", "2D", was) == type_ else type_
