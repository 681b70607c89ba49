//! Shaders as editors on every system save them.

use crate::support::{BAD, FRAGMENT, Folder, assert_has};

fn encodings(text: &str) -> [(&'static str, Vec<u8>); 11] {
    let windows = format!("\u{feff}{text}// café\n").replace('\n', "\r\n");
    [
        ("crlf.frag", text.replace('\n', "\r\n").into()),
        ("cr.frag", text.replace('\n', "\r").into()),
        ("nul.frag", format!("{text}\0").into()),
        ("scripts.frag", format!("{text}/* 光 свет ضوء 💡 */\n").into()),
        ("shift-jis.frag", [text.as_bytes(), b"// \x8c\xf5 \x95\x5c\n"].concat()),
        ("Ünï.FRAG", text.into()),
        ("bom.frag", format!("\u{feff}{text}").into()),
        ("latin-1.frag", [text.as_bytes(), b"// caf\xe9\n"].concat()),
        ("no-last-line-end.frag", text.trim_end().into()),
        ("utf-16-le.frag", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("utf-16-be.frag", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ]
}

#[test]
fn the_encoding_does_not_change_the_result() {
    let folder = Folder::with(&[("plain.frag", FRAGMENT)]);
    let expected = folder.run("plain.frag").output();
    for (name, bytes) in encodings(FRAGMENT) {
        folder.write(name, bytes);
        assert_eq!(folder.run(name).output(), expected, "{name}");
    }
}

#[test]
fn the_encoding_does_not_move_an_error() {
    let folder = Folder::with(&[]);
    for (name, bytes) in encodings(BAD) {
        folder.write(name, bytes);
        assert_has(&folder.run(name).fails(1), &[&format!("{name}:3:29"), "colour = vec4(missing);"]);
    }
}

#[test]
fn manifests_and_limits_are_read_as_shaders_are() {
    let folder = Folder::with(&[("a.frag", &FRAGMENT.replace("3.5", "float(gl_MaxDrawBuffers)"))]);
    let utf16 = |text: &str| -> Vec<u8> { text.encode_utf16().flat_map(u16::to_le_bytes).collect() };
    folder.write("device.conf", utf16("\u{feff}MaxDrawBuffers 7\r\n"));
    folder.write("m.toml", b"version = 1 # caf\xe9\r[[shader]]\rfile = 'a.frag'\r");
    folder.run("batch --manifest m.toml --limits device.conf --out-dir out").exits(0);
    assert_has(&folder.read("out/a.frag"), &["14.0"]);
}

#[test]
fn utf_16_with_no_mark_is_refused_by_name() {
    let folder = Folder::with(&[]);
    folder.write("a.frag", FRAGMENT.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_has(&folder.run("a.frag").fails(1), &["a.frag", "UTF-16"]);
}

#[test]
fn a_header_before_the_version_is_a_warning_only_where_it_is_forbidden() {
    let es = FRAGMENT.replace("330", "300 es\nprecision highp float;");
    let folder = Folder::with(&[("desktop.frag", FRAGMENT), ("es.frag", &es)]);
    for (name, text, warns) in [("desktop.frag", FRAGMENT, false), ("es.frag", &es, true)] {
        folder.write("with header.frag", format!("\n/* © the authors */\n// see #version\n\n{text}"));
        let streams = folder.run("'with header.frag'").exits(0);
        assert_eq!(streams.out, folder.run(name).output());
        assert_eq!(streams.err.contains("with header.frag:5:"), warns, "{}", streams.err);
    }
}

#[test]
fn a_character_from_a_word_processor_is_named() {
    for (text, words) in [
        (FRAGMENT.replace("in float", "in\u{A0}float"), ["a.frag:2:3", "no-break space (U+00A0)"]),
        (FRAGMENT.replace("in float", "/* é */ in float\u{200B}"), ["a.frag:2:", "zero-width space (U+200B)"]),
        (FRAGMENT.replace("3.5", "\u{2212}3.5"), ["a.frag:5:", "minus sign (U+2212)"]),
        (FRAGMENT.replace("in float", "#include \u{201C}a.h\u{201D}\nin float"), ["a.frag:2:", "curly quote (U+201C)"]),
        (FRAGMENT.replace("#version ", "#version\u{A0}"), ["a.frag:1:", "no-break space"]),
        (FRAGMENT.replace("level;", "é;"), ["a.frag:2:", "`é` (U+00E9)"]),
    ] {
        assert_has(&Folder::with(&[("a.frag", &text)]).run("a.frag").fails(1), &words);
    }
}
