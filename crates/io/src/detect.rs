//! Tells the format of a file from its content: by its signature, or else by the first words of its lines.

use std::path::Path;

use flinders_job::{Result, bail};

use crate::format::Format;
use crate::scan::{Words, decode_text, lines};
use crate::stl;

const READABLE: &str = "flinders reads glTF, GLB, OBJ, PLY, STL, FBX, 3MF and USD";

/// How many bytes at the start of a file are looked at.
const HEAD_SIZE: usize = 64 << 10;

const SIGNATURES: [(&[u8], Format); 6] = [
    (b"Ogawa", Format::Abc),
    (b"Kaydara FBX", Format::Fbx),
    (b"; FBX", Format::Fbx),
    (b"FBXHeaderExtension", Format::Fbx),
    (b"PXR-USDC", Format::Usdc),
    (b"#usda", Format::Usda),
];

/// Files that people take for models, each with what to call it.
const FOREIGN_SIGNATURES: [(&[u8], &str); 3] = [
    (b"BLENDER", "a Blender file"),
    (b"<!DOCTYPE", "a web page, as a failed download leaves"),
    (b"<html", "a web page, as a failed download leaves"),
];

impl Format {
    /// The format of a file. Its content decides; its name only says which reader reports on a damaged file.
    pub(crate) fn detect(path: &Path, bytes: &[u8]) -> Result<Self> {
        if bytes.starts_with(b"glTF") {
            return Ok(Self::Glb);
        }
        if stl::has_binary_size(bytes) {
            return Ok(Self::Stl);
        }
        let head = decode_text(&bytes[..bytes.len().min(HEAD_SIZE)]);
        let start = head.trim_ascii_start();
        if start.starts_with(b"PK\x03\x04") {
            return Ok(of_archive(bytes));
        }
        for (signature, format) in SIGNATURES {
            if start.starts_with(signature) {
                return Ok(format);
            }
        }
        for (signature, what) in FOREIGN_SIGNATURES {
            if start.starts_with(signature) {
                bail!("this is {what}; {READABLE}");
            }
        }
        match of_keywords(&head).or(Self::of_path(path)) {
            Some(format) => Ok(format),
            None => bail!("this is not a model in a known format; {READABLE}"),
        }
    }
}

/// USDZ or 3MF. The first file of a USD package must be its root layer.
fn of_archive(bytes: &[u8]) -> Format {
    // Offsets in the local header of a ZIP archive's first file.
    const NAME_LENGTH: usize = 26;
    const NAME: usize = 30;
    let length_field = bytes.get(NAME_LENGTH..).and_then(<[u8]>::first_chunk);
    let length = length_field.map_or(0, |&field| usize::from(u16::from_le_bytes(field)));
    let name = String::from_utf8_lossy(bytes.get(NAME..NAME + length).unwrap_or_default());
    let is_layer = Format::of_path(Path::new(name.as_ref())).is_some_and(Format::is_usd);
    if is_layer { Format::Usdz } else { Format::ThreeMf }
}

/// The format that the first words of the lines point to.
fn of_keywords(head: &[u8]) -> Option<Format> {
    // Text has no control characters below the tab, but for the NULs with which some programs pad it.
    let is_text = !head.trim_ascii().iter().take(1024).any(|byte| (1..b'\t').contains(byte));
    let mut keywords =
        lines(head).filter_map(|line| Words::new(line).next()).filter(|word| !word.starts_with(b"#"));
    let first = keywords.next()?.to_ascii_lowercase();
    if first == b"ply" {
        Some(Format::Ply)
    } else if is_text && first.starts_with(b"{") {
        Some(Format::Gltf)
    } else if first == b"solid" {
        Some(Format::Stl)
    } else if is_text && (first == b"v" || keywords.any(|word| word.eq_ignore_ascii_case(b"v"))) {
        Some(Format::Obj)
    } else {
        None
    }
}
