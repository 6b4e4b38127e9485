//! What the reader and the writer both need to know of USD's binary format, which Pixar calls "crate".

pub(super) const MAGIC: &[u8] = b"PXR-USDC";
/// Where the header has the minor number of the format's version.
pub(super) const MINOR_VERSION_OFFSET: usize = 9;
/// Where the header has the offset of the table of sections.
pub(super) const SECTION_TABLE_OFFSET: usize = 16;
/// An entry in that table is a name of this many bytes, then the section's start and its size in eight bytes each.
pub(super) const SECTION_NAME_BYTES: usize = 16;

/// The format's numbers for the types of values.
pub(super) mod types {
    pub const INT: u8 = 3;
    pub const UINT: u8 = 4;
    pub const INT64: u8 = 5;
    pub const UINT64: u8 = 6;
    pub const HALF: u8 = 7;
    pub const FLOAT: u8 = 8;
    pub const DOUBLE: u8 = 9;
    pub const STRING: u8 = 10;
    pub const TOKEN: u8 = 11;
    pub const ASSET_PATH: u8 = 12;
    pub const DICTIONARY: u8 = 31;
    pub const TOKEN_LIST_OP: u8 = 32;
    pub const STRING_LIST_OP: u8 = 33;
    pub const PATH_LIST_OP: u8 = 34;
    pub const REFERENCE_LIST_OP: u8 = 35;
    pub const INT_LIST_OP: u8 = 36;
    pub const INT64_LIST_OP: u8 = 37;
    pub const UINT_LIST_OP: u8 = 38;
    pub const UINT64_LIST_OP: u8 = 39;
    pub const PATH_VECTOR: u8 = 40;
    pub const TOKEN_VECTOR: u8 = 41;
    pub const VARIANT_SELECTION_MAP: u8 = 45;
    pub const TIME_SAMPLES: u8 = 46;
    pub const DOUBLE_VECTOR: u8 = 48;
    pub const LAYER_OFFSET_VECTOR: u8 = 49;
    pub const STRING_VECTOR: u8 = 50;
    pub const UNREGISTERED_LIST_OP: u8 = 54;
    pub const PAYLOAD_LIST_OP: u8 = 55;
    pub const TIME_CODE: u8 = 56;
    pub const PATH_EXPRESSION: u8 = 57;
    pub const RELOCATES: u8 = 58;
}

/// The eight bytes that stand for a value: three flags, a type, and a payload of 48 bits. The payload is the value
/// itself if that is inline, and otherwise its offset in the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ValueRep {
    pub bits: u64,
}

impl ValueRep {
    const ARRAY: u64 = 1 << 63;
    const INLINE: u64 = 1 << 62;
    const COMPRESSED: u64 = 1 << 61;
    const PAYLOAD_BITS: u32 = 48;

    pub fn at_offset(value_type: u8, offset: usize) -> Self {
        Self { bits: u64::from(value_type) << Self::PAYLOAD_BITS | offset as u64 }
    }

    pub fn array_at_offset(value_type: u8, offset: usize) -> Self {
        Self { bits: Self::ARRAY | Self::at_offset(value_type, offset).bits }
    }

    pub fn inline(value_type: u8, payload: usize) -> Self {
        Self { bits: Self::INLINE | Self::at_offset(value_type, payload).bits }
    }

    pub fn is_array(self) -> bool {
        self.bits & Self::ARRAY != 0
    }

    pub fn is_inline(self) -> bool {
        self.bits & Self::INLINE != 0
    }

    pub fn is_compressed(self) -> bool {
        self.bits & Self::COMPRESSED != 0
    }

    pub fn value_type(self) -> u8 {
        (self.bits >> Self::PAYLOAD_BITS) as u8
    }

    pub fn payload(self) -> usize {
        (self.bits & ((1 << Self::PAYLOAD_BITS) - 1)) as usize
    }
}

/// An unsigned integer of up to eight bytes.
pub(super) fn little_endian(bytes: &[u8]) -> usize {
    bytes.iter().rfold(0, |number, &byte| number << 8 | usize::from(byte))
}
