//! Tells a binary STL from an ASCII one. The word `solid` does not, since many binary files begin with it too.

use flinders_job::Result;
use flinders_mesh::Mesh;

use super::{ascii, binary};
use crate::reading::Reading;
use crate::scan;

/// A mesh in which each corner is a point of its own.
pub(crate) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Mesh> {
    if binary::has_binary_size(bytes) {
        return binary::read(bytes, reading);
    }
    // A binary file of the wrong size still has a zero byte in its count, unless that is over 16 million.
    let text = scan::decode_text(bytes);
    let has_control_bytes =
        text.trim_ascii_end().iter().take(2 * binary::HEADER_SIZE).any(|&byte| byte < b'\t');
    if has_control_bytes { binary::read(bytes, reading) } else { ascii::read(&text, reading) }
}
