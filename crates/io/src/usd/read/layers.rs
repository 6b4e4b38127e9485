//! The resolver that gives `openusd` its layers: from the package, or from regular local files that the job's path
//! policy allows. Each layer is checked against the limits before the library parses it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use flinders_job::{Context, Error, Result};
use openusd::ar::{Asset, ResolvedPath, Resolver};

use super::audit::audit;
use super::text;
use crate::archive::Archive;
use crate::reading::Reading;
use crate::usd::crate_format::MAGIC;
use crate::{Stamp, read_file};

/// What the resolver shares with the reader, since the stage takes the resolver itself.
#[derive(Default)]
pub(super) struct Assets {
    /// The root layer, or else the files of a package under the paths that they would have in a folder.
    pub in_memory: BTreeMap<PathBuf, Vec<u8>>,
    unpacked_size: usize,
    /// The root layer of each package that a layer has referred to.
    package_roots: BTreeMap<PathBuf, PathBuf>,
    /// The layers that were read from disk.
    pub stamps: Vec<Stamp>,
    /// Why a layer could not be opened. The library would go on without it.
    pub error: Option<Error>,
}

impl Assets {
    /// A file of a package. Its name may differ in letter case, as it does on the systems that ignore that.
    pub fn packaged(&self, path: &Path) -> Option<Vec<u8>> {
        let in_any_case =
            || self.in_memory.iter().find(|(own, _)| own.as_os_str().eq_ignore_ascii_case(path));
        self.in_memory.get_key_value(path).or_else(in_any_case).map(|(_, bytes)| bytes.clone())
    }

    /// Why the layer `root` can't be parsed, if it is text and can't.
    pub fn syntax_error(&self, root: &Path, context: &Context) -> Option<Error> {
        let bytes = self.in_memory.get(root).filter(|bytes| !bytes.starts_with(MAGIC))?;
        text::syntax_error(&text::prepare(bytes, context).ok()?)
    }
}

pub(super) struct Layers {
    pub assets: Rc<RefCell<Assets>>,
    /// The name by which the root layer is opened.
    pub root: PathBuf,
    /// The absolute path of the model.
    model: PathBuf,
    context: Context,
}

impl Layers {
    /// `bytes` are the model's: a layer, or a USDZ package.
    pub fn new(bytes: &[u8], reading: &Reading) -> Result<Self> {
        let absolute =
            std::path::absolute(reading.path).map_err(|error| Error::io("find", reading.path, &error))?;
        let model =
            resolve_beside(&absolute, &reading.path.file_name().unwrap_or_default().to_string_lossy());
        let mut assets = Assets::default();
        let root = if bytes.starts_with(b"PK") {
            unpack(bytes, &model, &mut assets, reading.context)?
        } else {
            // The library goes by the extension, which may be wrong.
            let root = model.with_extension(if bytes.starts_with(MAGIC) { "usdc" } else { "usda" });
            assets.in_memory.insert(root.clone(), bytes.to_vec());
            root
        };
        Ok(Self { assets: Rc::new(RefCell::new(assets)), root, model, context: reading.context.clone() })
    }

    /// Unpacks a package that a layer refers to, once. Returns its root layer, unless there is no such file.
    fn open_package(&self, path: &Path) -> Result<Option<PathBuf>> {
        let mut assets = self.assets.borrow_mut();
        if let Some(root) = assets.package_roots.get(path) {
            return Ok(Some(root.clone()));
        }
        let bytes = match assets.in_memory.get(path) {
            Some(bytes) => bytes.clone(),
            None if is_local(&path.to_string_lossy()) && path.is_file() => {
                self.context.paths.check_companion(&self.model, path)?;
                assets.stamps.push(Stamp::of(path));
                read_file(path)?
            }
            None => return Ok(None),
        };
        let root = unpack(&bytes, path, &mut assets, &self.context)?;
        assets.package_roots.insert(path.to_owned(), root.clone());
        Ok(Some(root))
    }

    fn load(&self, path: &Path) -> Result<Vec<u8>> {
        self.context.check()?;
        let mut assets = self.assets.borrow_mut();
        if let Some(bytes) = assets.in_memory.get(path) {
            return prepare(bytes.clone(), &self.context);
        }
        self.context.paths.check_companion(&self.model, path)?;
        assets.stamps.push(Stamp::of(path));
        prepare(read_file(path)?, &self.context).map_err(|error| error.in_file(path))
    }
}

impl Resolver for Layers {
    fn create_identifier(&self, name: &str, anchor: Option<&ResolvedPath>) -> String {
        let anchor: &Path = anchor.map_or(&self.model, |anchor| anchor);
        // `a.usdz[b.usdc]` is a layer within a package.
        let (outer, inner) =
            name.strip_suffix(']').and_then(|name| name.split_once('[')).unwrap_or((name, ""));
        let mut path = resolve_beside(anchor, outer);
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("usdz")) {
            match self.open_package(&path) {
                Ok(Some(root)) if inner.is_empty() => path = root,
                Ok(Some(_)) => path = resolve_beside(&package_anchor(&path), inner),
                Ok(None) => {}
                Err(error) => self.assets.borrow_mut().error = Some(error.in_file(&path)),
            }
        }
        path.to_string_lossy().into_owned()
    }

    fn resolve(&self, name: &str) -> Option<ResolvedPath> {
        let path = Path::new(name);
        let is_in_memory = self.assets.borrow().in_memory.contains_key(path);
        let exists = is_in_memory || (is_local(name) && is_layer(path) && path.is_file());
        if !exists && is_local(name) && is_layer(path) {
            self.assets.borrow_mut().stamps.push(Stamp::of(path));
        }
        exists.then(|| ResolvedPath::new(path))
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> std::io::Result<Box<dyn Asset>> {
        match self.load(path) {
            Ok(bytes) => Ok(Box::new(Cursor::new(bytes))),
            Err(error) => {
                self.assets.borrow_mut().error = Some(error.clone());
                Err(std::io::Error::other(error))
            }
        }
    }
}

/// Two slashes start a network path, which Windows would go and fetch.
fn is_local(name: &str) -> bool {
    !name.starts_with("//") && !name.starts_with("\\\\")
}

/// A path at the top of the folder that stands for a package.
fn package_anchor(package: &Path) -> PathBuf {
    package.with_extension("unpacked").join("_")
}

/// Puts the files of a package in `assets`, as if they lay in a folder beside `model`. Returns the root layer.
fn unpack(package: &[u8], model: &Path, assets: &mut Assets, context: &Context) -> Result<PathBuf> {
    let mut archive = Archive::open(package, &context.limits)?;
    let anchor = package_anchor(model);
    let mut root = None;
    for name in archive.names() {
        context.check()?;
        let path = resolve_beside(&anchor, &name);
        if root.is_none() && is_layer(&path) {
            root = Some(path.clone());
        }
        let bytes = archive.read(&name)?;
        // Packages can hold packages, so the limit is on them all.
        assets.unpacked_size += bytes.len();
        context.limits.check_unpacked(assets.unpacked_size)?;
        assets.in_memory.insert(path, bytes);
    }
    root.ok_or_else(|| Error::new("its archive holds no USD layer"))
}

/// The path that `name` means when it occurs in the file `anchor`, without `.` and `..`.
pub(super) fn resolve_beside(anchor: &Path, name: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for component in anchor.with_file_name(name.replace('\\', "/")).components() {
        if component == Component::ParentDir {
            path.pop();
        } else {
            path.push(component);
        }
    }
    path
}

fn is_layer(path: &Path) -> bool {
    let Some(extension) = path.extension() else { return false };
    ["usd", "usda", "usdc"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Checks a layer, and gives it as the library takes it.
fn prepare(bytes: Vec<u8>, context: &Context) -> Result<Vec<u8>> {
    if bytes.starts_with(MAGIC) {
        audit(&bytes, context)?;
        return Ok(bytes);
    }
    text::prepare(&bytes, context).map(String::into_bytes)
}
