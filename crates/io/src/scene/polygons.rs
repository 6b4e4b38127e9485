//! Checked building blocks for readers whose formats list each face as a run of corners.

use std::ops::Range;

use flinders_job::{Context, Result, bail};
use flinders_mesh::{Meaning, Mesh, Topology};

use crate::reading::Reading;

/// The order in which a file lists a face's corners, as seen from the front.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Winding {
    Counterclockwise,
    Clockwise,
}

/// The faces of a file that have at least three corners, wound counterclockwise.
pub(crate) struct Polygons {
    /// The file's index of each face that is kept.
    pub faces: Vec<u32>,
    /// The file's index of each corner that is kept.
    corners: Vec<u32>,
    sizes: Vec<u32>,
}

impl Polygons {
    /// `runs` gives the corners of each face. Points and lines are left out, and counted as ignored, and so are the faces
    /// that are only there to mark a hole.
    pub fn new(
        runs: impl Iterator<Item = Range<u32>>,
        is_hole: impl Fn(usize) -> bool,
        winding: Winding,
        reading: &mut Reading,
    ) -> Result<Self> {
        let mut polygons = Self { faces: Vec::new(), corners: Vec::new(), sizes: Vec::new() };
        for (face, run) in runs.enumerate() {
            reading.context.check_at(face)?;
            if run.len() < 3 {
                reading.ignored.count(1, "line or point");
                continue;
            }
            if is_hole(face) {
                reading.ignored.count(1, "hole face");
                continue;
            }
            polygons.faces.push(face as u32);
            polygons.sizes.push(run.len() as u32);
            match winding {
                Winding::Counterclockwise => polygons.corners.extend(run),
                Winding::Clockwise => polygons.corners.extend(run.rev()),
            }
        }
        Ok(polygons)
    }

    /// The index of each kept corner in a table of `row_count` rows, which errors call `what`.
    ///
    /// `row_of` gives the row for one of the file's corners.
    pub fn checked_rows(
        &self,
        what: &str,
        row_count: usize,
        row_of: impl Fn(usize) -> Option<u32>,
        context: &Context,
    ) -> Result<Vec<u32>> {
        let mut rows = Vec::with_capacity(self.corners.len());
        for &corner in &self.corners {
            context.check_at(rows.len())?;
            let Some(row) = row_of(corner as usize) else { bail!("it has too few {what} for its faces") };
            if row as usize >= row_count {
                // The formats' indices are signed, so the message shows a negative one as the file has it.
                bail!("an index of its {what}, {}, is out of range: there are {row_count}", row as i32);
            }
            rows.push(row);
        }
        Ok(rows)
    }

    /// The faces, given the point at each kept corner.
    pub fn topology(&self, points: Vec<u32>) -> Topology {
        Topology::polygons(self.sizes.iter().copied(), points)
    }
}

/// Fails if a UV or a colour is NaN or infinite.
pub(crate) fn check_finite(mesh: &Mesh) -> Result<()> {
    for attribute in &mesh.attributes {
        let values = &attribute.values;
        let must_be_finite = matches!(attribute.meaning, Meaning::Uv | Meaning::Color);
        if must_be_finite && (0..values.len()).any(|index| !values.get(index).is_finite()) {
            bail!("a value of `{}` is NaN or infinite", attribute.name);
        }
    }
    Ok(())
}
