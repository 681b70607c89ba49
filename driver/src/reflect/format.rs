//! The JSON that `--emit reflect` writes. `docs/reflection.md` describes it.

use std::collections::BTreeMap;

use lunargoo_backend_interface::Fields;
use lunargoo_lang::Remap;
use serde::Serialize;
use serde_json::Value;

pub const VERSION: u32 = 1;

/// The entries of `layout(...)`. One that has no value is `true`.
pub type Layout = BTreeMap<String, Value>;

#[derive(Default, Serialize)]
pub struct Report {
    pub version: u32,
    pub stage: &'static str,
    pub language: String,
    pub api: &'static str,
    /// The back end's own.
    #[serde(flatten)]
    pub facts: Fields,
    pub extensions: Vec<String>,
    pub stage_layout: Vec<StageLayout>,
    pub inputs: Vec<Item>,
    pub outputs: Vec<Item>,
    pub uniforms: Vec<Item>,
    pub samplers: Vec<Item>,
    pub textures: Vec<Item>,
    pub images: Vec<Item>,
    pub subpass_inputs: Vec<Item>,
    pub atomic_counters: Vec<Item>,
    pub uniform_blocks: Vec<Item>,
    pub storage_blocks: Vec<Item>,
    pub push_constants: Vec<Item>,
    pub referenced_blocks: Vec<Item>,
    pub specialisation_constants: Vec<Item>,
    pub acceleration_structures: Vec<Item>,
    pub shader_records: Vec<Item>,
    pub payloads: Vec<Item>,
    pub renames: BTreeMap<String, String>,
    pub remaps: Vec<Remap>,
    pub precomputed: Vec<Precomputed>,
}

/// A uniform that the application computes.
#[derive(Serialize)]
pub struct Precomputed {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub from: Vec<String>,
}

#[derive(Serialize)]
pub struct StageLayout {
    pub storage: &'static str,
    pub layout: Layout,
}

/// A variable, a block or a member. What does not apply to it is left out.
#[derive(Default, Serialize)]
pub struct Item {
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub instance: String,
    #[serde(rename = "type")]
    pub ty: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub array: Vec<Dimension>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub used: Option<bool>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub built_in: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub per_vertex: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packing: Option<&'static str>,
    /// `location`, `binding`, `offset`, `size` and their like.
    #[serde(flatten)]
    pub numbers: BTreeMap<&'static str, i64>,
    /// The back end's own.
    #[serde(flatten)]
    pub facts: Fields,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row_major: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub qualifiers: Vec<&'static str>,
    #[serde(skip_serializing_if = "Layout::is_empty")]
    pub layout: Layout,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub initial_value: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Item>,
}

#[derive(Serialize)]
pub struct Dimension {
    /// `None` where it is known only at run time.
    pub length: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constant: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stride: Option<u32>,
}
