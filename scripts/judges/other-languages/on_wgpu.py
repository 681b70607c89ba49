"""Runs a job's WGSL through wgpu on lavapipe, which rounds and filters as the reference does."""

import contextlib
import functools
import importlib
import multiprocessing
import os
import re
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from jobs import DEPTH_FORMAT, Binding, Job, Picture, Readback, Texel, levels_of
from runner import DRIVER_ENV, Failure

FEATURES = {"float32-filterable", "texture-adapter-specific-format-features", "clip-distances", "shader-f16",
            "dual-source-blending", "primitive-index", "subgroup"}
SPARE = "r32float"  # The binding takes no gap among the targets, so this fills it.
SECONDS = 120  # For one job, and the start.
STAGE_BITS = {"vertex": 1, "fragment": 2, "compute": 4}


def open_device() -> Any:
    importlib.import_module("wgpu.backends.wgpu_native.extras").set_instance_extras(backends=["Vulkan"])
    adapter = next(a for a in importlib.import_module("wgpu").gpu.enumerate_adapters_sync() if "llvmpipe" in a.summary)
    return adapter.request_device_sync(required_features=FEATURES & adapter.features)


def layout_of(binding: Binding) -> dict[str, dict[str, str]]:
    if not binding.picture:
        return {binding.kind: {"type": binding.type}}
    view = {"view_dimension": binding.picture.dimension}
    if binding.kind == "texture":
        return {"texture": view | {"sample_type": binding.type}}
    return {"storage_texture": view | {"access": binding.type, "format": binding.picture.format}}


def make_texture(device: Any, picture: Picture, usage: str) -> Any:
    dimension = picture.dimension if picture.dimension in ("1d", "3d") else "2d"
    return device.create_texture(size=next(picture.extents()), mip_level_count=picture.levels, dimension=dimension,
                                 format=picture.format, usage=usage)


def make_resource(device: Any, binding: Binding, trial: int) -> Any:
    if binding.kind == "sampler":
        mode = "nearest" if binding.type == "non-filtering" else "linear"
        return device.create_sampler(
            mag_filter=mode, min_filter=mode, mipmap_filter=mode, address_mode_u=binding.wrap,
            address_mode_v=binding.wrap, address_mode_w=binding.wrap,
            compare="less-equal" if binding.type == "comparison" else None)
    if not binding.picture:
        return device.create_buffer_with_data(data=binding.contents[trial], usage="UNIFORM|STORAGE|COPY_SRC")
    usage = "TEXTURE_BINDING" if binding.kind == "texture" else "STORAGE_BINDING|COPY_SRC"
    texture = make_texture(device, binding.picture, f"{usage}|COPY_DST")
    for level, extent, data in levels_of(binding.picture, binding.contents[trial]):
        device.queue.write_texture({"texture": texture, "mip_level": level}, data, rows(texture, extent), extent)
    return texture


def rows(texture: Any, extent: tuple[int, int, int]) -> dict[str, int]:
    return {"offset": 0, "bytes_per_row": Texel.of(texture.format).size * extent[0], "rows_per_image": extent[1]}


def read(device: Any, resource: Any) -> bytes:
    if not hasattr(resource, "format"):
        return bytes(device.queue.read_buffer(resource))
    return bytes(device.queue.read_texture({"texture": resource}, rows(resource, resource.size), resource.size))


def make_pipeline(device: Any, job: Job, layout: Any) -> Any:
    stages = {stage: {"module": device.create_shader_module(code=program.text), "entry_point": program.entry}
              for stage, program in job.stages.items()}
    if "compute" in stages:
        return device.create_compute_pipeline(layout=layout, **stages)
    attributes = [{"shader_location": location, "format": f"{scalar}x4", "offset": 16 * index}
                  for index, (location, scalar) in enumerate(job.attributes)]
    stages["vertex"]["buffers"] = [{"array_stride": 16 * len(attributes), "attributes": attributes}]
    stages["fragment"]["targets"] = [{"format": f or SPARE, "write_mask": 0xF if f else 0} for f in job.targets]
    depth = {"format": DEPTH_FORMAT, "depth_write_enabled": True, "depth_compare": job.depth_compare}
    return device.create_render_pipeline(layout=layout, primitive={"front_face": job.front_face},
                                         depth_stencil=depth, **stages)


def begin_drawing(device: Any, encoder: Any, job: Job, written: dict[str, Any]) -> Any:
    def view(name: str, format_: str) -> Any:
        written[name] = make_texture(device, Picture(format_, "2d", job.side, job.side), "RENDER_ATTACHMENT|COPY_SRC")
        return written[name].create_view()

    cleared = {"load_op": "clear", "store_op": "store", "clear_value": [job.clear] * 4}
    colours = [cleared | {"view": view(str(n), format_ or SPARE)} for n, format_ in enumerate(job.targets)]
    return encoder.begin_render_pass(
        color_attachments=colours,
        depth_stencil_attachment={"view": view("depth", DEPTH_FORMAT), "depth_load_op": "clear",
                                  "depth_store_op": "store", "depth_clear_value": 1.0})


def run_trials(device: Any, job: Job) -> list[Readback]:
    groups = [[b for b in job.bindings if b.group == n] for n in range(1 + max([-1, *(b.group for b in job.bindings)]))]
    visible = sum(STAGE_BITS[stage] for stage in job.stages)
    layouts = [device.create_bind_group_layout(entries=[
        {"binding": b.number, "visibility": visible & ~(STAGE_BITS["vertex"] * b.is_written), **layout_of(b)}
        for b in group]) for group in groups]
    pipeline = make_pipeline(device, job, device.create_pipeline_layout(bind_group_layouts=layouts))
    results = []
    for trial, counts in enumerate(job.counts):
        made = {b.name: make_resource(device, b, trial) for b in job.bindings}
        written = {b.name: made[b.name] for b in job.bindings if b.is_written}
        encoder = device.create_command_encoder()
        work = encoder.begin_compute_pass() if "compute" in job.stages else begin_drawing(device, encoder, job, written)
        work.set_pipeline(pipeline)
        for number, (group, layout) in enumerate(zip(groups, layouts)):
            entries = [{"binding": b.number, "resource": made[b.name].create_view(dimension=b.picture.dimension)
                        if b.picture else made[b.name]} for b in group]
            work.set_bind_group(number, device.create_bind_group(layout=layout, entries=entries))
        if "compute" in job.stages:
            work.dispatch_workgroups(*counts)
        else:
            work.set_vertex_buffer(0, device.create_buffer_with_data(data=job.vertices[trial], usage="VERTEX"))
            work.draw(*counts[:2])
        work.end()
        device.queue.submit([encoder.finish()])
        results.append({name: read(device, resource) for name, resource in written.items()})
    return results


def serve(pipe: Connection) -> None:
    os.environ.update(DRIVER_ENV)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    device = open_device()
    while True:
        job = pipe.recv()
        try:
            pipe.send(run_trials(device, job))
        except Exception as error:
            message = re.sub(r"Validation Error|Caused by:|In wgpu\w+", "", str(error))
            pipe.send(Failure(True, " ".join(message.split())[:300]))


@functools.cache
def server(parent: int) -> tuple[BaseProcess, Connection]:
    """Starting wgpu costs more than a job does, so each process keeps one child for it, until that crashes or hangs."""
    forking = multiprocessing.get_context("fork")
    ours, theirs = forking.Pipe()
    child = forking.Process(target=serve, args=(theirs,), daemon=True)
    child.start()
    theirs.close()
    return child, ours


def on_wgpu(job: Job) -> list[Readback] | Failure:
    child, pipe = server(os.getpid())
    with contextlib.suppress(EOFError, ConnectionError):
        pipe.send(job)
        if pipe.poll(SECONDS):
            results: list[Readback] | Failure = pipe.recv()
            return results
    child.kill()
    server.cache_clear()
    return Failure(False, "the driver died or hung")
