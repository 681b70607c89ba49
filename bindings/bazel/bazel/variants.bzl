"""The variants of a shader, and the names of their files, which are those that a manifest gives."""

_STAGES = {stage: stage for stage in "vert tesc tese geom task mesh frag comp rgen rint rahit rchit rmiss rcall".split(" ")}
_STAGES.update(vs = "vert", vsh = "vert", fs = "frag", fsh = "frag")

_LANGUAGE_ENDINGS = {"hlsl": ".hlsl", "msl": ".metal", "wgsl": ".wgsl"}
_FORM_ENDINGS = {
    "glsl": "",
    "spirv": ".spv",
    "reflect": ".reflect.json",
    "stats": ".stats.json",
    "host-c": ".h",
    "host-rust": ".rs",
    "host-js": ".js",
    "preprocessed": ".preprocessed.glsl",
}
_MAX_LABEL_BYTES = 120

def split_name(name, stage):
    """Takes a name such as water.frag.glsl apart.

    Args:
      name: of a source's file.
      stage: the rule's own word on it, or "".
    Returns:
      The name without its suffixes, and the usual suffix of its stage.
    """
    parts = name.split(".")
    if len(parts) > 1 and parts[-1].lower() in ["glsl", "spv"]:
        parts.pop()
    suffix = parts.pop().lower() if len(parts) > 1 and parts[-1].lower() in _STAGES else None
    if (stage or suffix) not in _STAGES:
        fail("%s has no stage; end its name in one, as in .frag, or set `stage` to one" % name)
    return ".".join(parts), _STAGES[stage or suffix]

def ending(form, target):
    if form not in _FORM_ENDINGS:
        fail("`emit` has %s; the forms are %s" % (form, ", ".join(_FORM_ENDINGS.keys())))
    return _LANGUAGE_ENDINGS.get(target, "") if form == "glsl" else _FORM_ENDINGS[form]

def settings_of(axes):
    """Multiplies the axes out.

    Args:
      axes: for each macro, a list of values. "" leaves it undefined.
    Returns:
      Every combination, as a list of pairs of a macro and its value.
    """
    settings = [[]]
    for name in sorted(axes):
        if not axes[name]:
            fail("the axis %s has no values" % name)
        settings = [setting + [(name, value)] for setting in settings for value in axes[name]]
    return settings

def label_of(setting):
    """Such as .FOG-1.QUALITY-2, or a hash where that would be no good name.

    Args:
      setting: one of `settings_of`.
    Returns:
      What stands for it in the name of a file.
    """
    label = "".join([".%s-%s" % (name, value) for name, value in setting if value])
    if len(label) <= _MAX_LABEL_BYTES and all([c.isalnum() or c in "._-+" for c in label.elems()]):
        return label

    # Starlark's one hash is short, and is the same for many strings that differ in two neighbouring characters.
    number = 0
    for character in label.elems():
        number = (number * 0x100000001b3 + hash(character)) % 0xffffffffffffffc5
    return ".%x" % number
