"""Puts every question to one shader, but those that need the browser, which takes all shaders at once."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from bindings import built_in_uniforms
from compare import OUTLIERS, blindness, value_difference
from hlsl_compilers import Compiler
from jobs import Job, Misdescribed, NotRun, Readback
from on_vulkan import on_vulkan
from on_wgpu import on_wgpu
from plans import PLANS, Compute, Scene
from planted_faults import with_faults
from reference import Reference, built_in_state, draw_scene, run_source
from runner import Failure, env_for, isolated
from source import Source
from translation import AS_OPENGL, Output, Refusal, translate

LANGUAGES = ("wgsl", "hlsl", "msl")
STAGES = {"vert": "vertex", "frag": "fragment", "comp": "compute"}
DEVICES = {"wgsl": "WGSL on wgpu", "hlsl": "HLSL on lavapipe"}
TINT, BROWSER = "Tint takes the WGSL", "WGSL in Chromium"
# SwiftShader has other approximations of functions and filters than Mesa.
BROWSER_SLACK = 0.005
BROWSER_OUTLIERS = SCENE_OUTLIERS = 0.02


class Verdict(NamedTuple):
    question: str
    word: str
    detail: str = ""


class Report(NamedTuple):
    name: str
    verdicts: list[Verdict]
    texts: list[str]  # For Tint.
    plan: Compute | None = None  # For the browser to run.


class Judge(NamedTuple):
    tool: list[str]
    compiler: Compiler
    runs: bool
    plants: bool
    in_browser: bool

    def execute(self, language: str, job: Job) -> list[Readback] | Failure:
        return on_wgpu(job) if language == "wgsl" else isolated(lambda: on_vulkan(job, self.compiler.modules(job)))

    def run(self, language: str, plan: Callable[[], Compute]) -> tuple[Verdict, Compute | None]:
        question = DEVICES[language]
        try:
            made = plan()
        except (NotRun, Misdescribed) as error:
            return Verdict(question, "not run" if isinstance(error, NotRun) else "wrong", str(error)), None
        return compare(question, made, self.execute(language, made.job)), made

    def written(self, paths: list[Path], options: list[str]) -> tuple[dict[str, list[Output]], list[Verdict]]:
        outputs, verdicts = {}, []
        for language in LANGUAGES:
            question = f"written in {language.upper()}"
            if isinstance(result := translate(self.tool, language, options, paths), Refusal):
                verdicts.append(Verdict(question, "crashed" if result.is_crash else "refused", result.message))
            else:
                outputs[language] = result
                verdicts.append(Verdict(question, "pass"))
        verdicts.append(Verdict("written in all three", "pass" if len(outputs) == len(LANGUAGES) else "refused"))
        for output in outputs.get("hlsl", []):
            stage = STAGES[output.reflection["stage"]]
            code = isolated(functools.partial(self.compiler.code, output.program, stage, to_spirv=False))
            said = ("invalid", code.detail) if isinstance(code, Failure) else ("pass", "")
            verdicts.append(Verdict(f"{self.compiler.name} takes the HLSL", *said))
        outputs.pop("msl", None)
        return outputs, verdicts

    def planted(self, output: Output, reference: Reference) -> Iterator[Verdict]:
        """One that stops the shader from running says nothing of the comparison, and is left out."""
        for name, faulty in with_faults(output):
            plan = functools.partial(PLANS[output.reflection["stage"]], [faulty], reference)
            if (word := self.run(output.language, plan)[0].word) in ("pass", "wrong"):
                question = f"faults found in {output.language.upper()}"
                yield Verdict(question, "pass" if word == "wrong" else "missed", name)

    def shader(self, path: Path) -> Report:
        outputs, verdicts = self.written([path], [*AS_OPENGL, "--auto-map-locations"])
        report = Report(str(path), verdicts, [output.text for output in outputs.get("wgsl", [])])
        if not (self.runs and outputs):
            return report
        reference = reference_for(load(path), next(iter(outputs.values()))[0])
        for language, [output] in outputs.items():
            if isinstance(reference, Failure):
                verdicts.append(Verdict(DEVICES[language], "unrunnable", reference.detail))
                continue
            verdict, plan = self.run(language, functools.partial(PLANS[path.suffix[1:]], [output], reference))
            verdicts.append(verdict)
            if self.plants and verdict.word == "pass":
                verdicts.extend(self.planted(output, reference))
            if self.in_browser and language == "wgsl":
                report = report._replace(plan=plan)
        return report

    def scene(self, paths: list[Path], is_upright: bool) -> Report:
        outputs, verdicts = self.written(paths, [word for word in AS_OPENGL if not is_upright or word != "--flip-y"])
        name = f"{paths[0].with_suffix('')}, {'upright' if is_upright else 'with --flip-y'}"
        report = Report(name, verdicts, [output.text for output in outputs.get("wgsl", [])])
        reference = isolated(functools.partial(draw_scene, load(paths[0]), load(paths[1]), is_upright))
        for language, stages in outputs.items():
            if isinstance(reference, Failure):
                verdicts.append(Verdict(DEVICES[language], "unrunnable", reference.detail))
                continue
            verdict, plan = self.run(language, functools.partial(Scene, stages, reference, is_upright))
            verdicts.append(verdict)
            if language == "wgsl":
                report = report._replace(plan=plan)
        return report


def load(path: Path) -> Source:
    return Source(path.read_text("latin-1"), path.suffix[1:])


def reference_for(source: Source, output: Output) -> Reference | Failure:
    if "gl_PointCoord" in source.words:
        return Failure(False, "it draws points")
    reference = isolated(functools.partial(run_source, source), env_for(source))
    if isinstance(reference, Failure) or not (uniforms := built_in_uniforms(output)):
        return reference
    state = isolated(functools.partial(built_in_state, source, uniforms))
    return state if isinstance(state, Failure) else reference._replace(state=state)


def compare(question: str, plan: Compute, results: list[Readback] | Failure) -> Verdict:
    if isinstance(results, Failure):
        return Verdict(question, "invalid", results.detail)
    reference, is_loose = plan.reference, question == BROWSER
    outliers = SCENE_OUTLIERS if isinstance(plan, Scene) else BROWSER_OUTLIERS if is_loose else OUTLIERS
    got = dict(zip(reference.trials, map(plan.channels, results)))
    for name, trials in reference.expected.items():
        if (step := plan.step(name)) or is_loose:
            trials = {trial: one._replace(tolerances=[
                # Only integers have no tolerance.
                tolerance and tolerance + step + is_loose * BROWSER_SLACK * (abs(value) + one.scale)
                for tolerance, value in zip(one.tolerances, one.channel.values)]) for trial, one in trials.items()}
        if found := value_difference(name, trials, {trial: got[trial].get(name) for trial in trials}, outliers):
            return Verdict(question, "wrong", found)
    reason = blindness(reference.expected)
    return Verdict(question, "blind" if reason else "pass", reason or "")
