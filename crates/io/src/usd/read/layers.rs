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
use crate::archive::Archive;
use crate::reading::Reading;
use crate::usd::crate_format::MAGIC;
use crate::{Stamp, decode_name, decode_text, read_file};

/// What the resolver shares with the reader, since the stage takes the resolver itself.
#[derive(Default)]
pub(super) struct Assets {
    /// The root layer, or else the files of a package under the paths that they would have in a folder.
    pub in_memory: BTreeMap<PathBuf, Vec<u8>>,
    /// The layers that were read from disk.
    pub stamps: Vec<Stamp>,
    /// Why a layer could not be opened. The library would go on without it.
    pub error: Option<Error>,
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
        resolve_beside(anchor, name).to_string_lossy().into_owned()
    }

    fn resolve(&self, name: &str) -> Option<ResolvedPath> {
        let path = Path::new(name);
        // Two slashes start a network path, which Windows would go and fetch.
        let is_local = !name.starts_with("//") && !name.starts_with("\\\\");
        let is_in_memory = self.assets.borrow().in_memory.contains_key(path);
        let exists = is_in_memory || (is_local && is_layer(path) && path.is_file());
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

/// Puts the files of a package in `assets`, as if they lay in a folder beside `model`. Returns the root layer.
fn unpack(package: &[u8], model: &Path, assets: &mut Assets, context: &Context) -> Result<PathBuf> {
    let mut archive = Archive::open(package, &context.limits)?;
    let anchor = model.with_extension("unpacked").join("_");
    let mut root = None;
    for name in archive.names() {
        context.check()?;
        let path = resolve_beside(&anchor, &name);
        if root.is_none() && is_layer(&path) {
            root = Some(path.clone());
        }
        assets.in_memory.insert(path, archive.read(&name)?);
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

/// Checks a layer, and puts a text layer in the only form that the parser takes: UTF-8 with line feeds, and a header
/// of two words in lower case.
fn prepare(bytes: Vec<u8>, context: &Context) -> Result<Vec<u8>> {
    if bytes.starts_with(MAGIC) {
        audit(&bytes, context)?;
        return Ok(bytes);
    }
    let text = decode_name(&decode_text(&bytes)).replace("\r\n", "\n").replace('\r', "\n");
    // The parser recurses once for each level of brackets.
    context.limits.check_nesting(bracket_depth(&text))?;
    context.check()?;
    let (header, body) = text.trim_start().split_once('\n').unwrap_or((&text, ""));
    let header = header.to_lowercase().split_whitespace().take(2).collect::<Vec<_>>().join(" ");
    let body = body.trim_end_matches(['\0', '\x1a']);
    Ok(format!("{header}\n{body}").into_bytes())
}

/// How deep the brackets of a text go, outside its strings, asset paths and comments.
fn bracket_depth(text: &str) -> usize {
    let mut depth = 0usize;
    let mut max_depth = 0;
    // Within a string, an asset path or a comment, this is the byte that ends it. So does the end of the line.
    let mut terminator = None;
    for byte in text.bytes() {
        if terminator.is_some() {
            if terminator == Some(byte) || byte == b'\n' {
                terminator = None;
            }
            continue;
        }
        match byte {
            b'"' | b'@' | b'\'' => terminator = Some(byte),
            b'#' => terminator = Some(b'\n'),
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        max_depth = max_depth.max(depth);
    }
    max_depth
}
