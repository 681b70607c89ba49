"""Compiles and links shaders in headless Chromium's WebGL (ANGLE), with every extension that it has."""

import html
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

PAGE = """<pre id="logs"></pre><script>
const contexts = {};
function judge(stages) {
    const name = /#version 300/.test(stages[0][1]) ? "webgl2" : "webgl";
    const gl = contexts[name] ??= document.createElement("canvas").getContext(name);
    gl.getSupportedExtensions().forEach(name => gl.getExtension(name));
    const program = gl.createProgram();
    let log = "";
    for (const [kind, text] of stages) {
        const shader = gl.createShader(kind);
        gl.shaderSource(shader, text);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
        if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) log += "compile: " + gl.getShaderInfoLog(shader);
    }
    if (!log && stages.length > 1) {
        gl.linkProgram(program);
        if (!gl.getProgramParameter(program, gl.LINK_STATUS)) log = "link: " + gl.getProgramInfoLog(program);
    }
    gl.deleteProgram(program);
    return log;
}
document.getElementById("logs").textContent = JSON.stringify(%s.map(judge));
</script>"""


def chromium(work: str) -> list[str]:
    """The command, for a new profile in the folder `work`."""
    return [
        "chromium", "--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-first-run",
        "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
        *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={work}/profile",
    ]


def all_on_webgl(programs: list[list[tuple[int, str]]]) -> list[str]:
    """For each, the browser's log, or nothing if it takes them. Starting the browser costs more than a program does."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work:
        page = Path(work, "page.html")
        page.write_text(PAGE % json.dumps(programs).replace("<", "\\u003c"))
        browser = [*chromium(work), "--dump-dom"]
        limit = 120 + 2 * len(programs)
        dom = subprocess.run([*browser, page.as_uri()], capture_output=True, text=True, timeout=limit, check=False)
    found = re.search(r'(?s)<pre id="logs">(.+?)</pre>', dom.stdout)
    logs: list[str] = json.loads(html.unescape(found[1])) if found else ["the browser gave no answer"] * len(programs)
    return logs


def on_webgl(stages: list[tuple[int, str]]) -> str:
    return all_on_webgl([stages])[0]
