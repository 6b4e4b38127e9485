//! The binary blobs of the latest scenes. A blob is made when it is first asked for. One that is made from the very
//! same columns as an earlier one is that one, with its number, so the page does not fetch it again.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use axum::body::Bytes;
use flinders_job::{Context, Result, locked};

use super::layout::{Layout, LayoutKey};
use super::shared::{Address, AttributeAddress};

/// The page may still be fetching a scene that has just been replaced, so this many are kept.
const SCENES_KEPT: usize = 3;

/// What a blob holds, and what it is made from. The blob keeps all of that alive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum BlobKey {
    Rows { layout: Address },
    Points { layout: Address, positions: Address },
    Measures { layout: Address, positions: Address },
    Corners { layout: Address },
    Normals { layout: Address, attribute: AttributeAddress },
    Uvs { layout: Address, attribute: AttributeAddress, materials: Address },
    Colors { layout: Address, attribute: AttributeAddress },
    Image { image: Address },
}

type MakeBytes = dyn Fn(&Context) -> Result<Bytes> + Send + Sync;

pub(crate) struct Blob {
    /// The page asks for it by this. No number is given twice.
    pub number: u64,
    made: OnceLock<Bytes>,
    make: Box<MakeBytes>,
}

impl Blob {
    pub fn bytes(&self, context: &Context) -> Result<Bytes> {
        if let Some(bytes) = self.made.get() {
            return Ok(bytes.clone());
        }
        // Two requests may both make it. One that waited for the other could hold up the pool that it waits on.
        let bytes = (self.make)(context)?;
        Ok(self.made.get_or_init(|| bytes).clone())
    }
}

/// Only `recent_scenes` keeps anything alive. The maps find what is still alive.
#[derive(Default)]
struct Entries {
    last_number: u64,
    by_key: BTreeMap<BlobKey, Weak<Blob>>,
    by_number: BTreeMap<u64, Weak<Blob>>,
    layouts: BTreeMap<LayoutKey, Weak<Layout>>,
    /// The blobs of each scene, the newest first.
    recent_scenes: VecDeque<Vec<Arc<Blob>>>,
}

#[derive(Default)]
pub(crate) struct BlobStore {
    entries: Mutex<Entries>,
}

impl BlobStore {
    /// The blob under `key`, or else a new one, whose bytes will come from `make`.
    pub(super) fn blob(
        &self,
        key: BlobKey,
        make: impl Fn(&Context) -> Result<Bytes> + Send + Sync + 'static,
    ) -> Arc<Blob> {
        let mut entries = locked(&self.entries);
        if let Some(known) = entries.by_key.get(&key).and_then(Weak::upgrade) {
            return known;
        }
        entries.last_number += 1;
        let blob =
            Arc::new(Blob { number: entries.last_number, made: OnceLock::new(), make: Box::new(make) });
        entries.by_key.insert(key, Arc::downgrade(&blob));
        entries.by_number.insert(blob.number, Arc::downgrade(&blob));
        blob
    }

    /// The layout under `key`, or else the one that `make` gives. The lock is not held while that runs.
    pub(super) fn layout(
        &self,
        key: LayoutKey,
        make: impl FnOnce() -> Result<Layout>,
    ) -> Result<Arc<Layout>> {
        let known = locked(&self.entries).layouts.get(&key).and_then(Weak::upgrade);
        if let Some(known) = known {
            return Ok(known);
        }
        let layout = Arc::new(make()?);
        locked(&self.entries).layouts.insert(key, Arc::downgrade(&layout));
        Ok(layout)
    }

    /// Keeps the blobs of a new scene, and lets go of the oldest one's.
    pub fn keep_scene(&self, blobs: Vec<Arc<Blob>>) {
        let mut entries = locked(&self.entries);
        entries.recent_scenes.push_front(blobs);
        entries.recent_scenes.truncate(SCENES_KEPT);
        entries.by_key.retain(|_, blob| blob.strong_count() > 0);
        entries.by_number.retain(|_, blob| blob.strong_count() > 0);
        entries.layouts.retain(|_, layout| layout.strong_count() > 0);
    }

    pub fn get(&self, number: u64) -> Option<Arc<Blob>> {
        locked(&self.entries).by_number.get(&number)?.upgrade()
    }
}
