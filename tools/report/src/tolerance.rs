//! The `tolerance` section of the statistics, as text to read.

use serde::Deserialize;

#[derive(Deserialize)]
struct Section {
    evidence: String,
    lowered: usize,
    wants: Vec<String>,
    kept: Vec<Kept>,
}

#[derive(Deserialize)]
struct Kept {
    operation: String,
    name: Option<String>,
    line: u32,
    reason: String,
    wants: Vec<String>,
}

/// `None` if no tolerance applied to the stage.
pub fn describe(mut stats: serde_json::Value) -> Option<String> {
    let Section { evidence, lowered, wants, kept } = serde_json::from_value(stats["tolerance"].take()).ok()?;
    let mut lines = vec![format!("Lowered to mediump: {lowered} ({evidence})"), format!("Kept highp: {}", kept.len())];
    lines.extend((!wants.is_empty()).then(|| format!("Ranges wanted: {}", wants.join(", "))));
    lines.push(String::new());
    for Kept { operation, name, line, reason, wants } in kept {
        let name = name.map(|name| format!(" `{name}`")).unwrap_or_default();
        let wants = if wants.is_empty() { String::new() } else { format!(" for {}", wants.join(", ")) };
        lines.push(format!("line {line}: {operation}{name}: {}{wants}", reason.replace('-', " ")));
    }
    Some(lines.join("\n"))
}
