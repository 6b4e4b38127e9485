//! Cache keys: 128-bit XXH3 digests of what a result was made from.

use std::fmt;

use postcard::ser_flavors::Flavor;
use serde::Serialize;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

/// A digest of everything that a result depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Key(u128);

impl Key {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes))
    }

    pub fn bits(self) -> u128 {
        self.0
    }

    /// The key of a result that also depends on `part`.
    ///
    /// `part` is hashed in postcard's encoding, which holds every bit of a float and the length of every list.
    /// Give a path as its `OsStr`: serde refuses a `Path` that is not UTF-8.
    pub fn with(self, part: impl Serialize) -> Self {
        let digest = postcard::serialize_with_flavor(&(self, part), Digest(Xxh3Default::new()));
        Self(digest.expect("the parts of a key are plain data"))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:032x}", self.0)
    }
}

/// Feeds the encoding to the hash as it is written.
struct Digest(Xxh3Default);

impl Flavor for Digest {
    type Output = u128;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.update(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<u128> {
        Ok(self.0.digest128())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_that_differ_in_any_way_give_different_keys() {
        let key = Key::default();
        assert_eq!(key.with((1.5, "a")), key.with((1.5, "a")));
        assert_ne!(key.with(("ab", "c")), key.with(("a", "bc")));
        assert_ne!(key.with(f64::INFINITY), key.with(f64::NEG_INFINITY));
        assert_ne!(key.with(0.1 + 0.2), key.with(0.3));
        assert_ne!(key.with(1).with(2), key.with(2).with(1));
    }
}
