//! Tells formats apart, by name and by content.

use std::path::Path;

use flinders_job::{Result, bail};

use crate::scan::{Words, decode_text, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Glb,
    Gltf,
    Obj,
    Ply,
    Stl,
    Fbx,
    ThreeMf,
    /// Binary when it is written.
    Usd,
    Usda,
    Usdc,
    Usdz,
}

impl Format {
    pub const ALL: [Self; 11] = {
        use Format::*;
        [Glb, Gltf, Obj, Ply, Stl, Fbx, ThreeMf, Usd, Usda, Usdc, Usdz]
    };

    pub fn name(self) -> &'static str {
        ["GLB", "glTF", "OBJ", "PLY", "STL", "FBX", "3MF", "USD", "USDA", "USDC", "USDZ"][self as usize]
    }

    pub fn is_gltf(self) -> bool {
        matches!(self, Self::Glb | Self::Gltf)
    }

    pub fn is_usd(self) -> bool {
        matches!(self, Self::Usd | Self::Usda | Self::Usdc | Self::Usdz)
    }

    /// Whether a point is written again wherever a value on its corners changes.
    pub(crate) fn repeats_points(self) -> bool {
        self.is_gltf() || matches!(self, Self::Ply | Self::Stl)
    }

    /// By its extension, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| name.eq_ignore_ascii_case(format.name()))
    }

    /// The format that a path's extension names, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    /// The format of a file. Its content decides; its name only says whose error a damaged file gets.
    pub(crate) fn detect(path: &Path, bytes: &[u8]) -> Result<Self> {
        const READABLE: &str = "flinders reads glTF, GLB, OBJ, PLY, STL, FBX, 3MF and USD";
        if bytes.starts_with(b"glTF") {
            return Ok(Self::Glb);
        }
        if crate::stl::has_binary_size(bytes) {
            return Ok(Self::Stl);
        }
        let head = decode_text(&bytes[..bytes.len().min(1 << 16)]);
        let starts = |prefix: &[u8]| head.trim_ascii_start().starts_with(prefix);
        if starts(b"PK\x03\x04") {
            // The first file of a USD package is its layer, and has its name after a header of 30 bytes.
            let length = bytes.get(26..28).map_or(0, |two| usize::from(u16::from_le_bytes([two[0], two[1]])));
            let first = String::from_utf8_lossy(bytes.get(30..30 + length).unwrap_or_default()).into_owned();
            return Ok(if Self::of_path(Path::new(&first)).is_some_and(Self::is_usd) {
                Self::Usdz
            } else {
                Self::ThreeMf
            });
        }
        let signed = [
            (&b"Kaydara FBX"[..], Self::Fbx),
            (b"; FBX", Self::Fbx),
            (b"FBXHeaderExtension", Self::Fbx),
            (b"PXR-USDC", Self::Usdc),
            (b"#usda", Self::Usda),
        ];
        if let Some((_, format)) = signed.iter().find(|(signature, _)| starts(signature)) {
            return Ok(*format);
        }
        let foreign: [(&[u8], &str); 3] = [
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
