//! Shaders as editors on every system save them.

use crate::support::{BAD, FRAGMENT, Folder, assert_has};

fn encodings(text: &str) -> [(&'static str, Vec<u8>); 6] {
    let windows = format!("\u{feff}{text}// café\n").replace('\n', "\r\n");
    [
        ("crlf.frag", text.replace('\n', "\r\n").into()),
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
