"""Rules for shaders and their variants. docs/build-farms.md describes them."""

load("//:bazel/includes.bzl", _includes = "lunargoo_includes")
load("//:bazel/shader.bzl", _shader = "lunargoo_shader")

lunargoo_includes = _includes
lunargoo_shader = _shader
