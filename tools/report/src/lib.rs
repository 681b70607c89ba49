//! One self-contained HTML page that shows what became of each shader.
//!
//! The page holds the entries as JSON, and its script draws only those that are in view.
//!
//! This crate is internal to lunargoo, and has no stable API.

mod entry;
mod files;
mod texts;
mod tolerance;

use std::collections::BTreeMap;

use lunargoo_driver::Gpu;
use serde::Serialize;

use entry::Details;
pub use entry::Entry;

/// Each comes after those that it imports.
const MODULES: [&str; 6] = [
    include_str!("page/dom.js"),
    include_str!("page/data.js"),
    include_str!("page/highlight.js"),
    include_str!("page/listing.js"),
    include_str!("page/detail.js"),
    include_str!("page/table.js"),
];

/// `page/data.js` has the same types.
#[derive(Serialize)]
struct Data<'a> {
    title: &'a str,
    summary: &'a str,
    gpus: Vec<&'static str>,
    rows: Vec<Row<'a>>,
    texts: BTreeMap<&'a String, &'a String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    verdict: &'a str,
    is_failure: bool,
    messages: &'a [String],
    diff: &'a str,
    #[serde(flatten)]
    details: &'a Details,
}

/// The whole page. Nothing from shaders or their names becomes markup.
pub fn page(title: &str, summary: &str, entries: &[Entry]) -> String {
    let rows = entries.iter().map(|Entry { verdict, is_failure, messages, diff, details, .. }| Row {
        verdict,
        is_failure: *is_failure,
        messages,
        diff,
        details,
    });
    let data = Data {
        title,
        summary,
        gpus: Gpu::all().map(<&str>::from).collect(),
        rows: rows.collect(),
        texts: entries.iter().flat_map(|entry| entry.texts.iter()).collect(),
    };
    // Only `<` can end a script element, or keep it from ending.
    let data = serde_json::to_string(&data).expect("all keys are strings").replace('<', "\\u003c");
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    let (style, body) = (include_str!("page/page.css"), include_str!("page/page.html"));
    format!(
        "{body}<style>\n{style}</style>\n<script id=\"data\" type=\"application/json\">{data}</script>\n\
         <script type=\"module\">\n{script}</script>\n"
    )
}
