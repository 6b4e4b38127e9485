//! The constants of the glTF specification that the reader and the writer share.

pub(super) const GLB_MAGIC: &[u8; 4] = b"glTF";
pub(super) const GLB_VERSION: u32 = 2;
/// The magic, the version and the length of the file.
pub(super) const GLB_HEADER_BYTES: usize = 12;
/// The length and the type of a chunk.
pub(super) const CHUNK_HEADER_BYTES: usize = 8;
pub(super) const JSON_CHUNK: &[u8; 4] = b"JSON";
pub(super) const BIN_CHUNK: &[u8; 4] = b"BIN\0";

// The component types of accessors.
pub(super) const BYTE: u32 = 5120;
pub(super) const UNSIGNED_BYTE: u32 = 5121;
pub(super) const SHORT: u32 = 5122;
pub(super) const UNSIGNED_SHORT: u32 = 5123;
pub(super) const UNSIGNED_INT: u32 = 5125;
pub(super) const FLOAT: u32 = 5126;

// The targets of buffer views.
pub(super) const ARRAY_BUFFER: u32 = 34_962;
pub(super) const ELEMENT_ARRAY_BUFFER: u32 = 34_963;

// The wrap modes of samplers.
pub(super) const REPEAT: u64 = 10_497;
pub(super) const CLAMP_TO_EDGE: u64 = 33_071;
pub(super) const MIRRORED_REPEAT: u64 = 33_648;

// The channels in which textures pack single values.
pub(super) const ROUGHNESS_CHANNEL: usize = 1;
pub(super) const METAL_CHANNEL: usize = 2;
pub(super) const OPACITY_CHANNEL: usize = 3;

pub(super) const MESHOPT: &str = "EXT_meshopt_compression";
