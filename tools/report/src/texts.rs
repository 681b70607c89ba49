//! Sources and listings, which are most of a page. Each is compressed, and held once however many shaders share it.

use std::collections::BTreeMap;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};

/// From each text's key to its zlib stream in Base64.
#[derive(Default, Deserialize, Serialize)]
pub struct Texts(BTreeMap<String, String>);

impl Texts {
    /// Gives its key.
    pub fn add(&mut self, text: &str) -> String {
        let key = BASE64_STANDARD.encode(xxhash_rust::xxh3::xxh3_128(text.as_bytes()).to_le_bytes());
        self.0.entry(key.clone()).or_insert_with(|| {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(4));
            let stream = encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish());
            BASE64_STANDARD.encode(stream.expect("a vector takes any bytes"))
        });
        key
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter()
    }
}
