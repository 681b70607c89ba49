"""Gives WGSL to headless Chromium, whose compiler is Tint and whose device is SwiftShader."""

import base64
import json
import os
import queue
import signal
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from subprocess import DEVNULL, Popen
from typing import Any

from jobs import Job, Readback, Texel, levels_of
from runner import Failure
from webgl import chromium

PAGE = b'<!doctype html><script type="module" src="page.mjs"></script>'
SECONDS = 120  # For one answer.


def encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def plain(job: Job) -> dict[str, Any]:
    bindings = []
    for binding in job.bindings:
        picture = binding.picture
        parts = [[data for *_, data in levels_of(picture, whole)] if picture else [whole] for whole in binding.contents]
        shape = picture and picture._asdict() | {
            "extents": [*picture.extents()], "texel": Texel.of(picture.format).size}
        contents = [[*map(encoded, part)] for part in parts]
        bindings.append(binding._asdict() | {"contents": contents, "picture": shape, "isWritten": binding.is_written})
    stages = {stage: program._asdict() for stage, program in job.stages.items()}
    return job._asdict() | {"stages": stages, "bindings": bindings, "vertices": [*map(encoded, job.vertices)]}


def ask(questions: list[str | Job]) -> list[Any]:
    """The page fetches each in turn and posts its answer. WebGPU needs a secure origin, which the loopback is."""
    answers: queue.Queue[Any] = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def reply(self, kind: str, body: bytes) -> None:
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self) -> None:
            if self.path == "/page.mjs":
                self.reply("text/javascript", Path(__file__).with_name("page.mjs").read_bytes())
            elif self.path[1:].isdigit():
                [question] = questions[int(self.path[1:]):][:1] or [""]
                text = json.dumps(plain(question) if isinstance(question, Job) else question)
                self.reply("application/json", text.encode())
            else:
                self.reply("text/html", PAGE)

        def do_POST(self) -> None:
            answer = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.reply("text/plain", b"")
            answers.put(answer)

        def log_message(self, format: str, *arguments: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, \
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [*chromium(work), "--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader",
                   "--disable-gpu-watchdog", f"http://127.0.0.1:{server.server_port}/"]
        with Popen(command, stdout=DEVNULL, stderr=DEVNULL, process_group=0) as browser:
            found: list[Any] = []
            try:
                found.extend(answers.get(timeout=SECONDS) for _ in questions)
            except queue.Empty:
                found += ["the browser gave no answer"] * (len(questions) - len(found))
            finally:
                os.killpg(browser.pid, signal.SIGKILL)
                server.shutdown()
    return found


def in_chromium(texts: list[str], jobs: list[Job]) -> tuple[list[str], list[list[Readback] | Failure]]:
    """What Tint says of each text, which is nothing if it takes it, and the results of each job."""
    answers = ask([*texts, *jobs]) if texts or jobs else []
    return answers[:len(texts)], [
        Failure(True, answer) if isinstance(answer, str)
        else [{name: base64.b64decode(data) for name, data in trial.items()} for trial in answer]
        for answer in answers[len(texts):]]
