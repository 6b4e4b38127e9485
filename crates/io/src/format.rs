//! Tells formats apart, by name and by content.

use std::path::Path;

use flinders_value::{Result, bail};

use crate::scan::{Words, decode_text, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Glb,
    Gltf,
    Obj,
    Ply,
    Stl,
}

impl Format {
    pub const ALL: [Self; 5] = [Self::Glb, Self::Gltf, Self::Obj, Self::Ply, Self::Stl];

    pub fn name(self) -> &'static str {
        ["GLB", "glTF", "OBJ", "PLY", "STL"][self as usize]
    }

    pub fn is_gltf(self) -> bool {
        matches!(self, Self::Glb | Self::Gltf)
    }

    /// The format that a path's extension names, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.name()))
    }

    /// The format of a file. Its content decides; its name only says whose error a damaged file gets.
    pub(crate) fn detect(path: &Path, bytes: &[u8]) -> Result<Self> {
        const READABLE: &str = "flinders reads glTF, GLB, OBJ, PLY and STL";
        if bytes.starts_with(b"glTF") {
            return Ok(Self::Glb);
        }
        if crate::stl::has_binary_size(bytes) {
            return Ok(Self::Stl);
        }
        let head = decode_text(&bytes[..bytes.len().min(1 << 16)]);
        let starts = |prefix: &[u8]| head.trim_ascii_start().starts_with(prefix);
        let foreign: [(&[u8], &str); 8] = [
            (b"Kaydara FBX", "an FBX file"),
            (b"; FBX", "an FBX file"),
            (b"PK\x03\x04", "a ZIP archive, as 3MF and USDZ files are"),
            (b"PXR-USDC", "a USD file"),
            (b"#usda", "a USD file"),
            (b"BLENDER", "a Blender file"),
            (b"<!DOCTYPE", "a web page, as a failed download leaves"),
            (b"<html", "a web page, as a failed download leaves"),
        ];
        if let Some((_, what)) = foreign.iter().find(|(signature, _)| starts(signature)) {
            bail!("this is {what}; {READABLE}");
        }
        let is_text = !head.trim_ascii().iter().take(1024).any(|&byte| (1..9).contains(&byte));
        let mut keywords =
            lines(&head).filter_map(|line| Words::new(line).next()).filter(|word| !word.starts_with(b"#"));
        let first = keywords.next().unwrap_or_default().to_ascii_lowercase();
        Ok(match (&first[..], Self::of_path(path)) {
            (b"ply", _) => Self::Ply,
            ([b'{', ..], _) if is_text => Self::Gltf,
            (b"solid", _) => Self::Stl,
            (first, _)
                if is_text && (first == b"v" || keywords.any(|word| word.eq_ignore_ascii_case(b"v"))) =>
            {
                Self::Obj
            }
            (_, Some(named)) => named,
            _ => bail!("this is not a model in a known format; {READABLE}"),
        })
    }
}
