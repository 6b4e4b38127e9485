//! Reads ASCII STL in two passes. Threads parse the numbers of each chunk of lines, and list the few keywords that
//! give them structure. One pass over those lists then makes the faces and the solids.

use flinders_job::{Error, Result, bail};
use flinders_mesh::{Mesh, Topology};
use glam::DVec3;

use crate::parallel::parse_in_parallel;
use crate::reading::Reading;
use crate::scan::{self, Words};

/// A keyword that starts or ends a run of vertices.
enum Keyword {
    Solid { name: String },
    EndLoop,
    EndSolid,
}

struct Delimiter<'a> {
    keyword: Keyword,
    /// How many of the chunk's vertices stand before it.
    vertices_before: usize,
    /// The keyword in the text, for an error to point at.
    word: &'a [u8],
}

#[derive(Default)]
struct Chunk<'a> {
    positions: Vec<DVec3>,
    delimiters: Vec<Delimiter<'a>>,
}

pub(super) fn read(text: &[u8], reading: &mut Reading) -> Result<Mesh> {
    let context = reading.context;
    let chunks = parse_in_parallel(&scan::chunks(text), context, |lines| {
        let mut chunk = Chunk::default();
        for line in scan::lines(lines) {
            chunk.parse_line(line).map_err(|error| scan::locate(error, text, line))?;
        }
        Ok(chunk)
    })?;

    let mut positions = Vec::new();
    let mut solids = Solids::default();
    for chunk in chunks {
        context.check()?;
        for Delimiter { keyword, vertices_before, word } in chunk.delimiters {
            let vertex_count = positions.len() + vertices_before;
            solids.apply(keyword, vertex_count, reading).map_err(|error| scan::locate(error, text, word))?;
        }
        positions.extend(chunk.positions);
    }
    if solids.is_open || solids.names.is_empty() || solids.used_vertices < positions.len() {
        let error = Error::new("the file is truncated: it ends without `endsolid`");
        return Err(error.at_line(text, text.trim_ascii_end().len()));
    }
    context.limits.check_faces(solids.face_sizes.len())?;
    let corners = (0..positions.len() as u32).collect();
    let mut mesh = Mesh::new(positions, Topology::polygons(solids.face_sizes.iter().copied(), corners));
    mesh.set_parts(solids.names, solids.solid_of_face);
    Ok(mesh)
}

impl<'a> Chunk<'a> {
    fn parse_line(&mut self, line: &'a [u8]) -> Result<()> {
        let mut words = Words::new(line);
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
            if is("vertex") {
                let x = coordinate(&mut words)?;
                let y = coordinate(&mut words)?;
                let z = coordinate(&mut words)?;
                self.positions.push(DVec3::new(x, y, z));
            } else if is("endloop") {
                self.push(Keyword::EndLoop, word);
            } else if is("normal") {
                // This skips its three numbers.
                words.nth(2);
            } else if is("solid") {
                self.push(Keyword::Solid { name: words.name() }, word);
                break;
            } else if is("endsolid") {
                self.push(Keyword::EndSolid, word);
                break;
            } else if word.starts_with(b"#") || is("color") {
                break;
            } else if !["facet", "outer", "loop", "endfacet"].into_iter().any(is) {
                bail!("`{}` is not a word of STL; is the file truncated?", scan::excerpt(word));
            }
        }
        Ok(())
    }

    fn push(&mut self, keyword: Keyword, word: &'a [u8]) {
        self.delimiters.push(Delimiter { keyword, vertices_before: self.positions.len(), word });
    }
}

#[inline]
fn coordinate(words: &mut Words) -> Result<f64> {
    match words.next() {
        Some(word) => scan::finite_number(word),
        None => bail!("a vertex needs three numbers; is the file truncated?"),
    }
}

/// The solids and their faces, as far as the file has been read.
#[derive(Default)]
struct Solids {
    names: Vec<String>,
    face_sizes: Vec<u32>,
    solid_of_face: Vec<i32>,
    /// How many vertices the faces have in all.
    used_vertices: usize,
    /// Whether the last solid still lacks its `endsolid`.
    is_open: bool,
}

impl Solids {
    /// Takes a keyword that follows `vertex_count` vertices in the whole file.
    fn apply(&mut self, keyword: Keyword, vertex_count: usize, reading: &Reading) -> Result<()> {
        let new_vertices = vertex_count - self.used_vertices;
        match keyword {
            Keyword::EndLoop if new_vertices < 3 => bail!("a facet needs three vertices"),
            Keyword::EndLoop if !self.is_open => bail!("this facet is in no `solid`"),
            Keyword::EndLoop => {
                self.face_sizes.push(new_vertices as u32);
                self.solid_of_face.push(self.names.len() as i32 - 1);
                self.used_vertices = vertex_count;
            }
            Keyword::Solid { .. } | Keyword::EndSolid if new_vertices > 0 => {
                bail!("the facet before this has no `endloop`")
            }
            Keyword::Solid { name } => {
                self.names.push(if name.is_empty() { reading.stem() } else { name });
                self.is_open = true;
            }
            Keyword::EndSolid => self.is_open = false,
        }
        Ok(())
    }
}
