"""The files that shaders may include, and where they are looked for."""

IncludesInfo = provider(
    "What `#include` can reach.",
    fields = {"files": "a depset of files", "folders": "a depset of paths for -I, in order"},
)

INCLUDE_ATTRS = {
    "hdrs": attr.label_list(allow_files = True, doc = "Files that may be included."),
    "includes": attr.string_list(doc = "Folders to search, from this package."),
    "deps": attr.label_list(providers = [IncludesInfo], doc = "Each `lunargoo_includes` that is used."),
}

def gather_includes(ctx):
    """The target's own, and then those of its `deps`.

    Args:
      ctx: of a rule that has INCLUDE_ATTRS.
    Returns:
      An IncludesInfo.
    """

    # A generated file has the path of a source, under a root of its own.
    roots = [""] + sorted({file.root.path: None for file in ctx.files.hdrs if not file.is_source})
    folders = []
    for folder in ctx.attr.includes:
        if folder.startswith("/"):
            fail("`includes` has %s, which is outside the build" % folder)
        for root in roots:
            folders.append("/".join([part for part in [root, ctx.label.workspace_root, ctx.label.package, folder] if part]))
    deps = [dep[IncludesInfo] for dep in ctx.attr.deps]
    return IncludesInfo(
        files = depset(ctx.files.hdrs, transitive = [dep.files for dep in deps]),
        folders = depset(folders, transitive = [dep.folders for dep in deps], order = "preorder"),
    )

def _includes(ctx):
    return [gather_includes(ctx)]

lunargoo_includes = rule(_includes, attrs = INCLUDE_ATTRS, doc = "Files that several shaders include.")
