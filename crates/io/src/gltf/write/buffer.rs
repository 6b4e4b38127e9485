//! The binary data of a document as it is being written: its buffer views, and the accessors into them.

use std::fmt::{self, Display};

use super::json::{Floats, LongArray};
use super::usage::Usage;
use crate::gltf::codes::{FLOAT, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT};

/// Every view, and every accessor within one, starts at a multiple of this many bytes.
pub(super) const ALIGNMENT: usize = 4;

pub(super) struct View {
    pub usage: Usage,
    pub bytes: Vec<u8>,
}

/// Where some data starts. It displays as the members of an accessor that say so.
#[derive(Clone, Copy)]
struct Location {
    view: usize,
    offset: usize,
}

impl Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, r#""bufferView":{},"byteOffset":{}"#, self.view, self.offset)
    }
}

/// The accessors that bind vertices to a skin.
pub(super) struct SkinAccessors {
    pub joints: usize,
    pub weights: usize,
}

/// Unless it says otherwise, each `add_` method returns the index of a new accessor.
#[derive(Default)]
pub(super) struct Buffer {
    pub views: Vec<View>,
    pub accessors: LongArray,
    /// Whether the views will be compressed once they are complete.
    pub is_compressed: bool,
}

impl Buffer {
    /// Lets `fill` append bytes to the view for `usage`.
    fn append(&mut self, usage: Usage, fill: impl FnOnce(&mut Vec<u8>)) -> Location {
        let existing = self.views.iter().position(|view| view.usage == usage);
        let view = existing.unwrap_or(self.views.len());
        if existing.is_none() {
            self.views.push(View { usage, bytes: Vec::new() });
        }
        let bytes = &mut self.views[view].bytes;
        let offset = bytes.len().next_multiple_of(ALIGNMENT);
        bytes.resize(offset, 0);
        fill(bytes);
        Location { view, offset }
    }

    fn append_floats(&mut self, usage: Usage, values: &[f32]) -> Location {
        self.append(usage, |bytes| bytes.extend(values.iter().flat_map(|value| value.to_le_bytes())))
    }

    /// Returns the index of the image's buffer view.
    pub fn add_image(&mut self, bytes: &[u8]) -> usize {
        self.views.push(View { usage: Usage::Image, bytes: bytes.to_vec() });
        self.views.len() - 1
    }

    pub fn add_positions(&mut self, values: &[f32]) -> usize {
        self.add_floats(Usage::Vertices { width: 3 }, values, 3, &range_members(values, 3))
    }

    /// A vertex attribute with one to four floats for each vertex.
    pub fn add_attribute(&mut self, values: &[f32], width: usize) -> usize {
        self.add_floats(Usage::Vertices { width }, values, width, "")
    }

    pub fn add_key_times(&mut self, seconds: &[f32]) -> usize {
        self.add_floats(Usage::Keys { width: 1 }, seconds, 1, &range_members(seconds, 1))
    }

    pub fn add_key_values(&mut self, values: &[f32], width: usize) -> usize {
        self.add_floats(Usage::Keys { width }, values, width, "")
    }

    fn add_floats(&mut self, usage: Usage, values: &[f32], width: usize, more_members: &str) -> usize {
        let location = self.append_floats(usage, values);
        let count = values.len() / width;
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
        self.accessors.push(format_args!(
            r#"{{{location},"componentType":{FLOAT},"count":{count},"type":"{kind}"{more_members}}}"#
        ))
    }

    /// 4 × 4 matrices, column by column.
    pub fn add_matrices(&mut self, values: &[f32]) -> usize {
        const WIDTH: usize = 16;
        let location = self.append_floats(Usage::Keys { width: WIDTH }, values);
        let count = values.len() / WIDTH;
        self.accessors
            .push(format_args!(r#"{{{location},"componentType":{FLOAT},"count":{count},"type":"MAT4"}}"#))
    }

    /// Binds each vertex wholly to the one joint that `joint_of_vertex` gives.
    pub fn add_rigid_binding(&mut self, joint_of_vertex: &[f32]) -> SkinAccessors {
        const ALL_ON_FIRST: [u8; 4] = [u8::MAX, 0, 0, 0];
        // A joint's index fits in 16 bits, so these eight bytes are that index and three zeros.
        let four_joints = |&joint: &f32| (joint as u64).to_le_bytes();
        let joints_at = self.append(Usage::Vertices { width: 2 }, |bytes| {
            bytes.extend(joint_of_vertex.iter().flat_map(four_joints));
        });
        let weights_at = self.append(Usage::Vertices { width: 1 }, |bytes| {
            bytes.extend(joint_of_vertex.iter().flat_map(|_| ALL_ON_FIRST));
        });
        let count = joint_of_vertex.len();
        let joints = self.accessors.push(format_args!(
            r#"{{{joints_at},"componentType":{UNSIGNED_SHORT},"count":{count},"type":"VEC4"}}"#
        ));
        let weights = self.accessors.push(format_args!(
            r#"{{{weights_at},"componentType":{UNSIGNED_BYTE},"normalized":true,"count":{count},"type":"VEC4"}}"#
        ));
        SkinAccessors { joints, weights }
    }

    /// Four joints and their weights for each vertex. A weight is a share of the largest 16-bit number.
    pub fn add_binding(&mut self, joints: &[[u16; 4]], weights: &[[u16; 4]]) -> SkinAccessors {
        let mut add = |rows: &[[u16; 4]], more_members: &str| {
            let location = self.append(Usage::Vertices { width: 2 }, |bytes| {
                bytes.extend(rows.as_flattened().iter().flat_map(|value| value.to_le_bytes()));
            });
            let count = rows.len();
            self.accessors.push(format_args!(
                r#"{{{location},"componentType":{UNSIGNED_SHORT}{more_members},"count":{count},"type":"VEC4"}}"#
            ))
        };
        SkinAccessors { joints: add(joints, ""), weights: add(weights, r#","normalized":true"#) }
    }

    pub fn add_indices(&mut self, indices: &[u32], vertex_count: usize) -> usize {
        // A compressed view has one size of index throughout.
        let is_short = !self.is_compressed && vertex_count < usize::from(u16::MAX);
        let location = self.append(Usage::Indices, |bytes| {
            if is_short {
                bytes.extend(indices.iter().flat_map(|&index| (index as u16).to_le_bytes()));
            } else {
                bytes.extend(indices.iter().flat_map(|index| index.to_le_bytes()));
            }
        });
        let component = if is_short { UNSIGNED_SHORT } else { UNSIGNED_INT };
        let count = indices.len();
        self.accessors.push(format_args!(
            r#"{{{location},"componentType":{component},"count":{count},"type":"SCALAR"}}"#
        ))
    }
}

/// The `min` and the `max` of an accessor, which the format requires of positions and key times.
fn range_members(values: &[f32], width: usize) -> String {
    let mut min = [f32::INFINITY; 4];
    let mut max = [f32::NEG_INFINITY; 4];
    for element in values.chunks_exact(width) {
        for (component, &value) in element.iter().enumerate() {
            min[component] = min[component].min(value);
            max[component] = max[component].max(value);
        }
    }
    format!(r#","min":[{}],"max":[{}]"#, Floats(&min[..width]), Floats(&max[..width]))
}
