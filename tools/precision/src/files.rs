//! Finds the ES shaders under a path.

use std::io;
use std::path::{Path, PathBuf};

use lunargoo_driver::{Source, Stage};
use walkdir::WalkDir;

use crate::Tree;

/// In the order of their names. Files that glslang does not accept as ES are passed over.
pub fn es_shaders(root: &Path) -> io::Result<Vec<(PathBuf, Tree)>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name() {
        let path = entry?.into_path();
        let Some(stage) = Stage::from_path(&path).filter(|_| path.is_file()) else { continue };
        let source = Source::new("", stage, std::fs::read(&path)?);
        let tree = Tree::parse(source.text(), stage.inner());
        found.extend(tree.ok().filter(Tree::is_es).map(|tree| (path, tree)));
    }
    Ok(found)
}
