//! Gives `openusd` its layers: from the package, or from regular local files that the fence allows.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use flinders_job::{Error, Limits, PathPolicy, Result};
use openusd::ar::{Asset, ResolvedPath, Resolver};

use crate::archive::Archive;
use crate::reading::Reading;
use crate::{Stamp, decode_name, decode_text, read_file};

#[derive(Default)]
pub(super) struct Store {
    /// The root layer and the files of a package, as if that were a folder.
    pub held: BTreeMap<PathBuf, Vec<u8>>,
    /// Those that were read from disk, and why one could not be.
    pub read: Vec<Stamp>,
    pub error: Option<Error>,
}

pub(super) struct Layers {
    pub store: Rc<RefCell<Store>>,
    model: PathBuf,
    fence: Arc<PathPolicy>,
    limits: Limits,
}

/// `name` as seen from the file `anchor`, without `.` and `..`.
pub(super) fn beside(anchor: &Path, name: &str) -> PathBuf {
    anchor.with_file_name(name.replace('\\', "/")).components().fold(PathBuf::new(), |mut path, step| {
        if step == Component::ParentDir {
            _ = path.pop()
        } else {
            path.push(step)
        }
        path
    })
}

pub(super) fn is_layer(name: &Path) -> bool {
    name.extension()
        .is_some_and(|own| ["usd", "usda", "usdc"].iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// How deep the brackets of a text go, outside its strings and comments.
fn depth(text: &str) -> usize {
    let (mut depth, mut most, mut until) = (0usize, 0, None);
    for byte in text.bytes() {
        match (until, byte) {
            (Some(end), _) => until = until.filter(|_| byte != end && byte != b'\n'),
            (_, b'"' | b'@' | b'\'') => until = Some(byte),
            (_, b'#') => until = Some(b'\n'),
            (_, b'{' | b'[' | b'(') => depth += 1,
            (_, b'}' | b']' | b')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        most = most.max(depth);
    }
    most
}

/// A layer as its parser wants it. That recurses, so the depth is checked first.
fn prepared(bytes: Vec<u8>, limits: &Limits) -> Result<Vec<u8>> {
    if bytes.starts_with(b"PXR-USDC") {
        return super::audit::audit(&bytes, limits).map(|()| bytes);
    }
    let text = decode_name(&decode_text(&bytes)).replace("\r\n", "\n").replace('\r', "\n");
    limits.check_nesting(depth(&text))?;
    let (first, rest) = text.trim_start().split_once('\n').unwrap_or((&text, ""));
    let first = first.to_lowercase().split_whitespace().take(2).collect::<Vec<_>>().join(" ");
    Ok(format!("{first}\n{}", rest.trim_end_matches(['\0', '\x1a'])).into_bytes())
}

impl Layers {
    /// Also returns the name of the root layer.
    pub fn new(bytes: &[u8], reading: &Reading) -> Result<(Self, PathBuf)> {
        let model = beside(
            &std::path::absolute(reading.path).map_err(|error| Error::io("find", reading.path, &error))?,
            &reading.path.file_name().unwrap_or_default().to_string_lossy(),
        );
        let mut store = Store::default();
        let root = if bytes.starts_with(b"PK") {
            let (mut archive, inside) =
                (Archive::open(bytes, &reading.context.limits)?, model.with_extension("unpacked").join("_"));
            let names = archive.names();
            for name in &names {
                store.held.insert(beside(&inside, name), archive.read(name)?);
            }
            let first = names.iter().map(|name| beside(&inside, name)).find(|name| is_layer(name));
            first.ok_or_else(|| Error::new("its archive holds no USD layer"))?
        } else {
            // The library goes by the extension, which may lie.
            let root = model.with_extension(if bytes.starts_with(b"PXR-USDC") { "usdc" } else { "usda" });
            store.held.insert(root.clone(), bytes.to_vec());
            root
        };
        Ok((
            Self {
                store: Rc::new(RefCell::new(store)),
                model,
                fence: reading.context.paths.clone(),
                limits: reading.context.limits,
            },
            root,
        ))
    }

    fn load(&self, path: &Path) -> Result<Vec<u8>> {
        let mut store = self.store.borrow_mut();
        if let Some(bytes) = store.held.get(path) {
            return prepared(bytes.clone(), &self.limits);
        }
        self.fence.check_companion(&self.model, path)?;
        store.read.push(Stamp::of(path));
        prepared(read_file(path)?, &self.limits).map_err(|error| error.in_file(path))
    }
}

impl Resolver for Layers {
    fn create_identifier(&self, name: &str, anchor: Option<&ResolvedPath>) -> String {
        beside(anchor.map_or(&self.model, |anchor| anchor), name).to_string_lossy().into_owned()
    }

    fn resolve(&self, name: &str) -> Option<ResolvedPath> {
        // Two slashes start a network path, which Windows would go and fetch.
        let (path, is_local) = (Path::new(name), !name.starts_with("//") && !name.starts_with("\\\\"));
        (self.store.borrow().held.contains_key(path) || (is_local && is_layer(path) && path.is_file()))
            .then(|| ResolvedPath::new(path))
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> std::io::Result<Box<dyn Asset>> {
        let bytes = self
            .load(path)
            .map_err(|error| std::io::Error::other(self.store.borrow_mut().error.insert(error).clone()))?;
        Ok(Box::new(Cursor::new(bytes)))
    }
}
