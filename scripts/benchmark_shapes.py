"""Shaders that grow in one dimension each, for scripts/benchmark. All their work reaches the output."""

from collections.abc import Callable, Iterable


def shader(body: Iterable[str], before: Iterable[str] = ()) -> str:
    start = ["#version 310 es", "precision highp float;", "uniform vec4 u; uniform int n; in vec4 v; out vec4 colour;"]
    return "\n".join([*start, *before, "void main() {", "vec4 a = v, b = u;", *body, "colour = a + b;", "}", ""])


def statements(count: int) -> str:
    forms = ["a = a * b + {}.5;", "b.xy += sin(a.zw * {}.0);", "a.w = dot(a.xyz, b.yzw) - {}.0;", "b = min(b, a/{}.5);"]
    return shader(forms[i % len(forms)].format(i) for i in range(count))


def functions(count: int) -> str:
    """Their calls form a binary tree."""

    def function(i: int) -> str:
        calls = "".join(f"x = f{callee}(x); " for callee in (2 * i + 1, 2 * i + 2) if callee < count)
        return f"vec4 f{i}(vec4 x) {{ {calls}return fract(x * u) + x.yzwx * {i}.5; }}"

    return shader(["a = f0(a);"], map(function, reversed(range(count))))


def branches(count: int) -> str:
    return shader(
        f"if (a.x > b.y + {i}.0) {{ a = sin(a) * pow(b, a); }} else if (n > {i}) {{ b = exp(b) / cos(a + {i}.0); }}"
        for i in range(count)
    )


def loop_nests(count: int) -> str:
    return shader(
        f"for (int i = 0; i < n; i++) {{ for (int j = 0; j < 3; j++) {{ a = a * u + float(i + j + {i}); }} b += a; }}"
        for i in range(count)
    )


def local_variables(count: int) -> str:
    """All are alive at once, across a loop."""
    declared = [f"vec4 t{i} = sin(v * {i}.5);" for i in range(count)]
    updated = [f"t{i} = t{i} * u + t{(i + 1) % count};" for i in range(count)]
    summed = [f"a = a * b + t{i};" for i in range(count)]
    return shader([*declared, "for (int i = 0; i < n; i++) {", *updated, "}", *summed])


def exits(count: int) -> str:
    return shader(f"if (a.x > {i}.5) {{ colour = a; return; }} a = sin(a);" for i in range(count))


def call_chain(count: int) -> str:
    links = (f"vec4 f{i + 1}(vec4 x) {{ return sin(f{i}(x)) * u + {i}.5; }}" for i in range(count))
    return shader([f"a = f{count}(a);"], ["vec4 f0(vec4 x) { return x * u; }", *links])


def uniforms(count: int) -> str:
    return shader((f"a = max(a * b, u{i});" for i in range(count)), (f"uniform vec4 u{i};" for i in range(count)))


def short_loops(count: int) -> str:
    """Each is unrolled."""
    return shader(f"for (int i = 0; i < 4; i++) a = a * u + float(i + {i});" for i in range(count))


def loop_exits(count: int) -> str:
    jumps = (f"a = sin(a) + {i}.5; if (a.x > b.y) {'continue' if i % 2 else 'break'};" for i in range(count))
    return shader(["for (int i = 0; i < n; i++) {", *jumps, "b += a; }"])


def cases(count: int) -> str:
    """Two in three fall through."""
    listed = (f"case {i}: a = sin(a * {i}.5) + b; {'' if i % 3 else 'break;'}" for i in range(count))
    return shader(["switch (n) {", *listed, "}"])


def tests_of_one_value(count: int) -> str:
    return shader(f"if (n == {i}) a = sin(a * {i}.5) + b;" for i in range(count))


def long_lives(count: int) -> str:
    """Each is alive across all the branches."""
    declared = [f"vec4 t{i} = sin(v * {i}.5);" for i in range(count)]
    changed = [f"if (a.x > {i}.0) {{ t{i} = cos(t{i} * a); a += t{i}; }}" for i in range(count)]
    return shader([*declared, *changed, *(f"a = a * b + t{i};" for i in range(count))])


def table_uses(count: int) -> str:
    """The table grows too."""
    table = f"const float table[] = float[]({', '.join(f'{i * 37 % 1001}.5' for i in range(count))});"
    uses = ["a *= table[int(a.x)];", "own = table; own[n] = a.y; a *= own[int(a.x)];"]
    return shader([f"float own[{count}];", *(uses[i % 2] for i in range(count))], [table])


# With the size of the largest usual shader.
SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "statements": (2000, statements),
    "functions": (200, functions),
    "nested calls": (200, call_chain),
    "branches": (200, branches),
    "early exits": (200, exits),
    "loop nests": (50, loop_nests),
    "locals": (500, local_variables),
    "uniforms": (400, uniforms),
    "short loops": (100, short_loops),
    "loop exits": (200, loop_exits),
    "cases": (200, cases),
    "tests": (200, tests_of_one_value),
    "long lives": (100, long_lives),
    "table uses": (300, table_uses),
}
