//! The invariants of a mesh, in one checker.

use flinders_job::{Result, bail};

use crate::{Attribute, Domain, Meaning, Mesh, Selection, Values, by_chunks, names};

impl Mesh {
    /// No coordinate may pass this, in metres, so that areas, volumes and 32-bit files stay finite.
    pub const FARTHEST: f64 = 1e18;

    /// Fails if a point is not finite or lies too far out to compute with.
    pub fn check_positions(&self) -> Result<()> {
        let is_bad =
            |&point: &usize| !self.positions[point].abs().cmple(glam::DVec3::splat(Self::FARTHEST)).all();
        match by_chunks(self.positions.len(), |mut range| range.find(is_bad)).into_iter().flatten().next() {
            Some(point) => {
                bail!("point {point} is out of range: a coordinate is infinite, NaN or over 1e18 m")
            }
            None => Ok(()),
        }
    }

    /// Checks all that the other code takes for granted, and names the first thing that does not hold.
    pub fn validate(&self) -> Result<()> {
        self.check_positions()?;
        let (faces, corners) = (self.face_count(), self.topology.corners());
        if self.topology.start(faces) != corners.len() || self.topology.sizes().any(|size| size < 3) {
            bail!("a face has fewer than three points, or the faces do not cover their corners");
        }
        if let Some(point) = corners.iter().find(|&&point| point as usize >= self.positions.len()) {
            bail!("a face uses point {point} of {}", self.positions.len());
        }
        for (at, attribute) in self.attributes.iter().enumerate() {
            if self.attributes[..at].iter().any(|other| other.has_name_of(attribute)) {
                bail!("two attributes are named `{}`", attribute.name);
            }
            self.validate_attribute(attribute)
                .map_err(|error| error.about(format_args!("`{}`", attribute.name)))?;
        }
        for (name, count) in [(names::MATERIAL, self.materials.len()), (names::PART, self.parts.len())] {
            let fits =
                self.labels(name).map_or(self.attribute(name).is_none(), |labels| within(labels, count));
            if !fits {
                bail!("`{name}` is not an index into the mesh's {count} of them");
            }
        }
        let fits = |selection: &Selection| match selection {
            Selection::One { faces: set, .. } => set.len() == faces,
            Selection::Numbered { labels, .. } => labels.len() == faces,
            Selection::Listed { names, labels } => labels.len() == faces && within(labels, names.len()),
        };
        if !self.selections.0.iter().all(fits) {
            bail!("a selection does not fit the faces");
        }
        Ok(())
    }

    fn validate_attribute(&self, attribute: &Attribute) -> Result<()> {
        let Attribute { domain, meaning, width, values, index, .. } = attribute;
        let (floats, on_corners) = (matches!(values, Values::Float(_)), *domain == Domain::Corner);
        let has_its_form = match meaning {
            Meaning::Plain => (1..=4).contains(width),
            Meaning::Normal => *width == 3 && floats && on_corners,
            Meaning::Tangent => *width == 4 && floats && on_corners,
            Meaning::Uv => *width == 2 && floats && on_corners,
            Meaning::Color => *width == 4 && floats,
            Meaning::Category => *width == 1 && matches!(values, Values::Int(_)),
        };
        if !has_its_form || !values.len().is_multiple_of(*width) || index.is_some() != on_corners {
            bail!("its type, width or domain does not suit a {meaning:?}");
        }
        let rows = attribute.row_count();
        if index.as_ref().map_or(rows, |index| index.len()) != self.count(*domain) {
            bail!("it does not have one value for each {domain:?}");
        }
        if index.iter().any(|index| index.iter().any(|&row| row as usize >= rows)) {
            bail!("a corner uses a row past its table");
        }
        if *meaning != Meaning::Plain && (0..values.len()).any(|at| !values.get(at).is_finite()) {
            bail!("a value is not finite");
        }
        Ok(())
    }
}

fn within(labels: &[i32], count: usize) -> bool {
    labels.iter().all(|&label| (-1..count as i64).contains(&label.into()))
}
