//! Reads binary STL: a comment of 80 bytes, the number of triangles, and a record for each. A record is a normal and
//! three corners, as little-endian 32-bit floats, and then two bytes in which some programs keep a colour.

use flinders_job::text::{counted, grouped};
use flinders_job::{Error, Result};
use flinders_mesh::{Mesh, Topology, tabulate};
use glam::Vec3;

use crate::reading::Reading;

pub(super) const COMMENT_SIZE: usize = 80;
pub(super) const HEADER_SIZE: usize = COMMENT_SIZE + 4;
const VECTOR_SIZE: usize = 12;
const COLOR_OFFSET: usize = 4 * VECTOR_SIZE;
const RECORD_SIZE: usize = COLOR_OFFSET + 2;

type Record = [u8; RECORD_SIZE];

/// Whether the file is exactly as long as its count of triangles says.
pub(crate) fn has_binary_size(bytes: &[u8]) -> bool {
    declared_count(bytes).is_some_and(|count| bytes.len() == HEADER_SIZE + RECORD_SIZE * count)
}

fn declared_count(bytes: &[u8]) -> Option<usize> {
    let field = bytes.get(COMMENT_SIZE..)?.first_chunk()?;
    Some(u32::from_le_bytes(*field) as usize)
}

pub(super) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Mesh> {
    let context = reading.context;
    let records = records(bytes)?;
    context.limits.check_faces(records.len())?;
    let positions = tabulate(3 * records.len(), |point| {
        let (floats, _) = records[point / 3][corner_offset(point)..].as_chunks();
        Vec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(floats[axis]))).as_dvec3()
    });
    context.check()?;
    if let Some(point) = positions.iter().position(|position| !position.is_finite()) {
        let triangle = point / 3;
        let error = Error::new(format!("triangle {triangle} has a coordinate that is NaN or infinite"));
        return Err(error.at_offset(HEADER_SIZE + RECORD_SIZE * triangle + corner_offset(point)));
    }
    context.check()?;
    if records.array_windows().any(|[one, next]| one[COLOR_OFFSET..] != next[COLOR_OFFSET..]) {
        reading.ignored.add("face colours");
    }
    let corners = (0..positions.len() as u32).collect();
    let mut mesh = Mesh::new(positions, Topology::triangles(corners));
    mesh.set_part(&reading.stem());
    Ok(mesh)
}

/// Where a point starts in its triangle's record. The normal comes first.
#[inline]
fn corner_offset(point: usize) -> usize {
    VECTOR_SIZE * (1 + point % 3)
}

/// The records that the header declares. Only padding may follow them.
fn records(bytes: &[u8]) -> Result<&[Record]> {
    let Some(count) = declared_count(bytes) else {
        return Err(Error::new("the file is truncated: it ends inside its header").at_offset(bytes.len()));
    };
    let (records, _) = bytes[HEADER_SIZE..].as_chunks();
    let end = HEADER_SIZE + RECORD_SIZE * count;
    let is_padding = |rest: &[u8]| rest.len() < RECORD_SIZE || rest.iter().all(|&byte| byte == 0);
    if bytes.get(end..).is_some_and(is_padding) {
        return Ok(&records[..count]);
    }
    let cause = if count > records.len() { "the file is truncated" } else { "the file is damaged" };
    let declared = counted(count, "triangle");
    let held = grouped(records.len());
    let error = Error::new(format!("{cause}: its header counts {declared}, but it holds {held}"));
    Err(error.at_offset(end.min(bytes.len())))
}
