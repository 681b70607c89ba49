#!/bin/sh
# One action of lunargoo_shader: builds a variant, and lists the declared files that it did not read.
#   variant.sh COMPILER MANIFEST_TEXT DECLARED UNUSED [RESULT OUTPUT]... -- OPTION...
set -eu
compiler=$1 text=$2 declared=$3 unused=$4
shift 4

# Paths in a manifest start from its folder, so it lies where Bazel's paths start.
work=$(mktemp -d lunargoo.XXXXXXXX)
trap 'rm -rf "$work" "$work.toml"' EXIT
printf '%s\n' "$text" >"$work.toml"

translate() {
    while [ "$1" != -- ]; do shift 2; done
    shift
    "$compiler" batch --manifest "$work.toml" --out-dir "$work/out" --depfile "$work/read" --jobs 1 "$@"
}
status=0
translate "$@" 2>"$work/said" || status=$?
# Bazel would show the summary of each of a thousand runs.
sed '/^[01] translated, 0 up to date, [01] failed$/d' "$work/said" >&2
[ "$status" = 0 ] || exit "$status"

# After its first line the depfile has an empty rule for each file that was read. Without a sandbox, one may be undeclared.
sed -e 1d -e 's/:$//' -e 's/\\\([ #:]\)/\1/g' -e 's/\$\$/$/g' "$work/read" | awk -v declared="$declared" '
    function simplified(path,    parts, kept, count, depth, i, result) {
        count = split(path, parts, "/")
        for (i = 1; i <= count; i++) {
            if (parts[i] == ".." && depth > 0 && kept[depth] != "..") depth--
            else if (parts[i] != "." && (parts[i] != "" || i == 1)) kept[++depth] = parts[i]
        }
        for (i = 1; i <= depth; i++) result = i == 1 ? kept[i] : result "/" kept[i]
        return result
    }
    BEGIN { while ((getline path <declared) > 0) { names[++total] = path; is_declared[path] = 1 } }
    { path = simplified($0); is_read[path] = 1 }
    !(path in is_declared) { print "error: " path " is included, but is not in `hdrs` or `deps`" | "cat >&2"; failed = 1 }
    END { for (i = 1; i <= total; i++) if (!(names[i] in is_read)) print names[i]; exit failed }
' >"$unused"

while [ "$1" != -- ]; do
    if [ ! -e "$work/out/$1" ]; then
        echo "error: lunargoo wrote no $1; spell each of \`targets\` as the folder is spelled here:" >&2
        (cd "$work/out" && find . -type f ! -name .lunargoo-state.json ! -name index.json) >&2
        exit 2
    fi
    mv "$work/out/$1" "$2"
    shift 2
done
