//! A short, stable stand-in for text.

use serde::{Deserialize, Serialize};
use std::fmt;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The same on every platform and in every release: fingerprints end up in ids and file names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(part: impl AsRef<[u8]>) -> Self {
        Self::default().and(part)
    }

    pub fn of_path(path: &std::path::Path) -> Self {
        Self::of(path.as_os_str().as_encoded_bytes())
    }

    #[must_use]
    pub fn and(self, part: impl AsRef<[u8]>) -> Self {
        Self(xxh3_64_with_seed(part.as_ref(), self.0))
    }

    pub fn short(self) -> u32 {
        self.0 as u32
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
