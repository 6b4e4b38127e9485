//! Reads STL.

use flinders_job::text::{counted, grouped};
use flinders_job::{Error, Result, bail};
use flinders_mesh::{Mesh, Topology, tabulate};
use glam::{DVec3, Vec3};

use super::{HEADER, RECORD};
use crate::reading::Reading;
use crate::scan::{self, Words};

fn claimed_count(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(HEADER - 4..)?.first_chunk()?) as usize)
}

/// Whether the file is as long as its count says. That tells a binary file even if it begins with `solid`.
pub(crate) fn has_binary_size(bytes: &[u8]) -> bool {
    claimed_count(bytes).is_some_and(|count| bytes.len() == HEADER + RECORD * count)
}

pub(crate) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Mesh> {
    if !has_binary_size(bytes) {
        let text = scan::decode_text(bytes);
        // The count of a binary file has a zero byte, unless it is over 16 million.
        if !text.trim_ascii_end().iter().take(2 * HEADER).any(|&byte| byte < 9) {
            return ascii(&text, reading);
        }
    }
    binary(bytes, reading)
}

fn binary(bytes: &[u8], reading: &mut Reading) -> Result<Mesh> {
    let Some(count) = claimed_count(bytes) else {
        return Err(Error::new("the file is truncated: it ends inside its header").at_offset(bytes.len()));
    };
    let (records, end) = (bytes[HEADER..].as_chunks::<RECORD>().0, HEADER + RECORD * count);
    let is_padding = |rest: &[u8]| rest.len() < RECORD || rest.iter().all(|&byte| byte == 0);
    if !bytes.get(end..).is_some_and(is_padding) {
        let cause = if count > records.len() { "the file is truncated" } else { "the file is damaged" };
        let message = format!(
            "{cause}: its header counts {}, but it holds {}",
            counted(count, "triangle"),
            grouped(records.len())
        );
        return Err(Error::new(message).at_offset(end.min(bytes.len())));
    }
    reading.context.limits.check_faces(count)?;
    let positions = tabulate(3 * count, |point| {
        let floats = records[point / 3][12 + 12 * (point % 3)..].as_chunks().0;
        Vec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(floats[axis]))).as_dvec3()
    });
    if let Some(point) = positions.iter().position(|position| !position.is_finite()) {
        let error = Error::new(format!("triangle {} has a coordinate that is NaN or infinite", point / 3));
        return Err(error.at_offset(HEADER + RECORD * (point / 3) + 12 + 12 * (point % 3)));
    }
    if records[..count].windows(2).any(|pair| pair[0][48..] != pair[1][48..]) {
        reading.ignored.add("face colours");
    }
    let mut mesh = Mesh::new(positions, Topology::triangles((0..3 * count as u32).collect()));
    mesh.set_part(&reading.stem());
    Ok(mesh)
}

/// What gives the vertices of an ASCII file their structure.
enum Mark {
    Solid(String),
    EndLoop,
    EndSolid,
}

#[derive(Default)]
struct Chunk<'a> {
    positions: Vec<DVec3>,
    /// Each with the number of the chunk's vertices before it, and its word.
    marks: Vec<(usize, &'a [u8], Mark)>,
}

impl<'a> Chunk<'a> {
    fn parse_line(&mut self, line: &'a [u8]) -> Result<()> {
        let mut words = Words::new(line);
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
            let mut mark = |mark| self.marks.push((self.positions.len(), word, mark));
            if is("vertex") {
                let mut coordinate = || match words.next() {
                    Some(word) => scan::finite_number(word),
                    None => bail!("a vertex needs three numbers; is the file truncated?"),
                };
                self.positions.push(DVec3::new(coordinate()?, coordinate()?, coordinate()?));
            } else if is("endloop") {
                mark(Mark::EndLoop);
            } else if is("normal") {
                words.nth(2);
            } else if is("solid") || is("endsolid") {
                mark(if is("solid") { Mark::Solid(words.name()) } else { Mark::EndSolid });
                break;
            } else if word.starts_with(b"#") || is("color") {
                break;
            } else if !["facet", "outer", "loop", "endfacet"].into_iter().any(is) {
                bail!(
                    "`{}` is not a word of STL; is the file truncated?",
                    scan::decode_name(&word[..word.len().min(40)])
                );
            }
        }
        Ok(())
    }
}

fn ascii(text: &[u8], reading: &mut Reading) -> Result<Mesh> {
    let chunks = scan::in_parallel(&scan::chunks(text), |text_chunk| {
        let mut chunk = Chunk::default();
        scan::lines(text_chunk)
            .try_for_each(|line| chunk.parse_line(line).map_err(|error| scan::blame(error, text, line)))?;
        Ok(chunk)
    })?;
    let (mut positions, mut sizes, mut parts, mut names) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut used, mut is_open) = (0, false);
    for chunk in chunks {
        for (before, word, mark) in chunk.marks {
            let size = positions.len() + before - std::mem::replace(&mut used, positions.len() + before);
            let fault = |cause: &str| Err(scan::blame(Error::new(cause), text, word));
            match mark {
                Mark::EndLoop if size < 3 => return fault("a facet needs three vertices"),
                Mark::EndLoop if !is_open => return fault("this facet is in no `solid`"),
                Mark::EndLoop => {
                    sizes.push(size as u32);
                    parts.push(names.len() as i32 - 1);
                }
                _ if size > 0 => return fault("the facet before this has no `endloop`"),
                Mark::Solid(name) => {
                    names.push(if name.is_empty() { reading.stem() } else { name });
                    is_open = true;
                }
                Mark::EndSolid => is_open = false,
            }
        }
        positions.extend(chunk.positions);
    }
    if is_open || names.is_empty() || used < positions.len() {
        return Err(Error::new("the file is truncated: it ends without `endsolid`")
            .at_line(text, text.trim_ascii_end().len()));
    }
    reading.context.limits.check_faces(sizes.len())?;
    let mut mesh =
        Mesh::new(positions, Topology::polygons(sizes.iter().copied(), (0..used as u32).collect()));
    mesh.set_parts(names, parts);
    Ok(mesh)
}
