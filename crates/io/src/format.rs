//! The formats of model files, their names, and what each can hold.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Glb,
    Gltf,
    Obj,
    Ply,
    Stl,
    Fbx,
    ThreeMf,
    /// Text or binary when it is read, and binary when it is written.
    Usd,
    Usda,
    Usdc,
    Usdz,
    /// Alembic, which is only written.
    Abc,
}

use Format::{Abc, Fbx, Glb, Gltf, Obj, Ply, Stl, ThreeMf, Usd, Usda, Usdc, Usdz};

impl Format {
    pub const ALL: [Self; 12] = [Glb, Gltf, Obj, Ply, Stl, Fbx, ThreeMf, Usd, Usda, Usdc, Usdz, Abc];

    /// Its name in messages. In lower case, that is its extension.
    pub fn name(self) -> &'static str {
        match self {
            Glb => "GLB",
            Gltf => "glTF",
            Obj => "OBJ",
            Ply => "PLY",
            Stl => "STL",
            Fbx => "FBX",
            ThreeMf => "3MF",
            Usd => "USD",
            Usda => "USDA",
            Usdc => "USDC",
            Usdz => "USDZ",
            Abc => "ABC",
        }
    }

    /// The format with this extension, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| name.eq_ignore_ascii_case(format.name()))
    }

    /// The format that a path's extension names, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    pub fn is_gltf(self) -> bool {
        match self {
            Glb | Gltf => true,
            Obj | Ply | Stl | Fbx | ThreeMf | Usd | Usda | Usdc | Usdz | Abc => false,
        }
    }

    pub fn is_usd(self) -> bool {
        match self {
            Usd | Usda | Usdc | Usdz => true,
            Glb | Gltf | Obj | Ply | Stl | Fbx | ThreeMf | Abc => false,
        }
    }

    /// Whether we write it as a scene: objects with transforms, motion and data of their own.
    pub(crate) fn is_written_as_scene(self) -> bool {
        self.has_animation()
    }

    /// Whether we write skeletons and skins in it as they are.
    pub(crate) fn takes_rigs(self) -> bool {
        self.is_gltf() || self == Fbx
    }

    pub(crate) fn has_animation(self) -> bool {
        match self {
            Glb | Gltf | Fbx | Usd | Usda | Usdc | Usdz | Abc => true,
            Obj | Ply | Stl | ThreeMf => false,
        }
    }

    /// Whether its vertex colours are sRGB, as against linear.
    pub(crate) fn has_srgb_colors(self) -> bool {
        match self {
            Obj | Ply | Stl | Fbx | ThreeMf => true,
            Glb | Gltf | Usd | Usda | Usdc | Usdz | Abc => false,
        }
    }

    /// Whether a point is written again wherever a value on its corners changes.
    pub(crate) fn repeats_points(self) -> bool {
        match self {
            Glb | Gltf | Ply | Stl => true,
            Obj | Fbx | ThreeMf | Usd | Usda | Usdc | Usdz | Abc => false,
        }
    }
}
