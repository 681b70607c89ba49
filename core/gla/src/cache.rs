//! A table that is filled on demand.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

pub type Cache<K, V> = RefCell<FxHashMap<K, V>>;

/// Looks `key` up, or else makes its value, which may itself use the cache.
pub fn cached<K: Hash + Eq, V: Clone, E>(
    cache: &Cache<K, V>,
    key: K,
    make: impl FnOnce() -> Result<V, E>,
) -> Result<V, E> {
    if let Some(known) = cache.borrow().get(&key) {
        return Ok(known.clone());
    }
    let made = make()?;
    cache.borrow_mut().insert(key, made.clone());
    Ok(made)
}
