//! The binary blobs of the latest scenes. A blob is made when it is first asked for. One that is made from the very
//! same columns as an earlier one is that one, with its number, so the page does not fetch it again.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use axum::body::Bytes;
use flinders_job::locked;

use super::batch::Layout;

/// What sort of thing it is, and the addresses of the columns that it is made from. It keeps those alive, so no other
/// column can have their addresses.
pub(super) type Identity = Vec<usize>;

pub(super) fn address<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared) as usize
}

pub(super) fn bytes<T: bytemuck::Pod + Send>(values: Vec<T>) -> Bytes {
    struct Cast<T>(Vec<T>);
    impl<T: bytemuck::Pod> AsRef<[u8]> for Cast<T> {
        fn as_ref(&self) -> &[u8] {
            bytemuck::cast_slice(&self.0)
        }
    }
    Bytes::from_owner(Cast(values))
}

pub(crate) struct Blob {
    pub number: u64,
    made: OnceLock<Bytes>,
    make: Box<dyn Fn() -> Bytes + Send + Sync>,
}

impl Blob {
    pub fn bytes(&self) -> Bytes {
        // Two requests may both make it. One that waited for the other could hold up the pool that it waits on.
        let made = self.made.get().cloned().unwrap_or_else(&self.make);
        self.made.get_or_init(|| made).clone()
    }
}

#[derive(Default)]
struct Stock {
    count: u64,
    blobs: BTreeMap<Identity, Weak<Blob>>,
    by_number: BTreeMap<u64, Weak<Blob>>,
    layouts: BTreeMap<Identity, Weak<Layout>>,
    /// The page may still be fetching a scene that has just been replaced.
    recent: VecDeque<Vec<Arc<Blob>>>,
}

#[derive(Default)]
pub(crate) struct Shelf(Mutex<Stock>);

impl Shelf {
    const SCENES_KEPT: usize = 3;

    pub(super) fn blob(
        &self,
        identity: Identity,
        make: impl Fn() -> Bytes + Send + Sync + 'static,
    ) -> Arc<Blob> {
        let mut stock = locked(&self.0);
        stock.blobs.get(&identity).and_then(Weak::upgrade).unwrap_or_else(|| {
            stock.count += 1;
            let blob = Arc::new(Blob { number: stock.count, made: OnceLock::new(), make: Box::new(make) });
            stock.blobs.insert(identity, Arc::downgrade(&blob));
            stock.by_number.insert(blob.number, Arc::downgrade(&blob));
            blob
        })
    }

    pub(super) fn layout(&self, identity: Identity, make: impl FnOnce() -> Layout) -> Arc<Layout> {
        let known = locked(&self.0).layouts.get(&identity).and_then(Weak::upgrade);
        let layout = known.unwrap_or_else(|| Arc::new(make()));
        locked(&self.0).layouts.insert(identity, Arc::downgrade(&layout));
        layout
    }

    /// Keeps the blobs of a new scene, and lets go of the oldest one's.
    pub fn restock(&self, blobs: Vec<Arc<Blob>>) {
        let mut stock = locked(&self.0);
        stock.recent.push_front(blobs);
        stock.recent.truncate(Self::SCENES_KEPT);
        stock.blobs.retain(|_, blob| blob.strong_count() > 0);
        stock.by_number.retain(|_, blob| blob.strong_count() > 0);
        stock.layouts.retain(|_, layout| layout.strong_count() > 0);
    }

    pub fn get(&self, number: u64) -> Option<Arc<Blob>> {
        locked(&self.0).by_number.get(&number)?.upgrade()
    }
}
