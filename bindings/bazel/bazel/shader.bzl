"""A shader or a program, with an action for each variant."""

load(":bazel/includes.bzl", "INCLUDE_ATTRS", "gather_includes")
load(":bazel/variants.bzl", "ending", "label_of", "settings_of", "split_name")

# Each names a file that Bazel must know of, or changes which files are written.
_ATTRIBUTE_FOR = {
    "--emit": "emit",
    "--limits": "limits",
    "--prelude": "preludes",
    "--stage": "stage",
    "--target": "targets",
    "-E": "emit",
    "-I": "includes",
}

def _check_options(options):
    for option in options:
        name = option.partition("=")[0] if option.startswith("--") else option[:2]
        if name in _ATTRIBUTE_FOR:
            fail("`options` has %s; use the attribute `%s`" % (name, _ATTRIBUTE_FOR[name]))

def _manifest(name, sources, target, forms):
    """A manifest makes all the forms of all the stages in one translation, so that they fit each other."""
    keys = {"name": name, "files": [file.path for file in sources], "emit": forms}
    keys.update({"targets": [target]} if target else {})

    # These values are spelled in TOML as in JSON.
    return "\n".join(["version = 1", "[[program]]"] + ["%s = %s" % (key, json.encode(keys[key])) for key in keys])

def _shader(ctx):
    _check_options(ctx.attr.options)
    includes, sources = gather_includes(ctx), ctx.files.srcs
    stem = split_name(sources[0].basename, ctx.attr.stage)[0]
    stages = {split_name(file.basename, ctx.attr.stage)[1]: None for file in sources}.keys()
    inputs = depset(sources + ctx.files.preludes + ctx.files.limits, transitive = [includes.files])

    # For variant.sh, which tells the files that were read from those that were not.
    declared = ctx.actions.declare_file("%s.lunargoo/declared" % ctx.label.name)
    ctx.actions.write(declared, ctx.actions.args().set_param_file_format("multiline").add_all(inputs))

    options = ctx.actions.args()
    options.add_all(includes.folders, format_each = "-I=%s")
    options.add_all(ctx.files.preludes, format_each = "--prelude=%s")
    options.add_all(ctx.files.limits, format_each = "--limits=%s")
    options.add_all([ctx.attr.stage] if ctx.attr.stage else [], format_each = "--stage=%s")
    options.add_all(ctx.attr.options)

    by_form = {form: [] for form in ctx.attr.emit}
    for setting in settings_of(ctx.attr.axes):
        name = stem + label_of(setting)
        for target in ctx.attr.targets or [""]:
            variant = target + "/" + name if target else name
            unused = ctx.actions.declare_file("%s.lunargoo/%s.unused" % (ctx.label.name, variant))
            manifest = _manifest("%s.%s" % (name, stages[0]), sources, target, by_form.keys())
            arguments = ctx.actions.args().add_all([ctx.executable._compiler, manifest, declared, unused])
            outputs = []
            for form, files in by_form.items():
                for stage in stages:
                    path = "%s.%s%s" % (variant, stage, ending(form, target))
                    outputs.append(ctx.actions.declare_file(ctx.label.name + "/" + path))
                    files.append(outputs[-1])
                    arguments.add_all([path, outputs[-1]])
            arguments.add("--")
            macros = ctx.actions.args().add_all([
                "-D=%s=%s" % (macro, value) if value else "-U=" + macro
                for macro, value in setting
            ])
            ctx.actions.run(
                executable = ctx.executable._script,
                arguments = [arguments, options, macros],
                inputs = depset([declared], transitive = [inputs]),
                tools = [ctx.executable._compiler],
                outputs = outputs + [unused],
                unused_inputs_list = unused,
                env = {"LC_ALL": "C", "PATH": "/usr/bin:/bin"},
                mnemonic = "Lunargoo",
                progress_message = "Translating %{label} " + variant,
            )
    results = [file for files in by_form.values() for file in files]
    return [
        DefaultInfo(files = depset(results), runfiles = ctx.runfiles(results)),
        OutputGroupInfo(**{form: depset(files) for form, files in by_form.items()}),
    ]

lunargoo_shader = rule(
    _shader,
    doc = "Translates a shader, or the stages of a program, for each target and each combination of `axes`.",
    attrs = INCLUDE_ATTRS | {
        "srcs": attr.label_list(allow_files = True, mandatory = True, allow_empty = False, doc = "GLSL or SPIR-V."),
        "stage": attr.string(doc = "As --stage, where the names give none."),
        "targets": attr.string_list(doc = "By default, the input's own language."),
        "axes": attr.string_list_dict(doc = "For each macro, its values. \"\" leaves it undefined."),
        "emit": attr.string_list(default = ["glsl"], allow_empty = False, doc = "Forms of --emit."),
        "preludes": attr.label_list(allow_files = True, doc = "As --prelude."),
        "limits": attr.label(allow_single_file = True, doc = "As --limits."),
        "options": attr.string_list(doc = "Further words for the command line."),
        "_compiler": attr.label(default = "//:compiler", allow_files = True, executable = True, cfg = "exec"),
        "_script": attr.label(default = "//:bazel/variant.sh", allow_single_file = True, executable = True, cfg = "exec"),
    },
)
