//! The invariants of a mesh, in one checker.

use flinders_job::{Result, bail};
use glam::DVec3;

use crate::attribute::{Attribute, Domain, Meaning};
use crate::mesh::Mesh;
use crate::names;
use crate::parallel::by_chunks;
use crate::selection::Selection;
use crate::values::Values;

impl Mesh {
    /// No coordinate may pass this, in metres, so that areas, volumes and 32-bit files stay finite.
    pub const FARTHEST: f64 = 1e18;

    /// Fails if a point is not finite or lies too far out to compute with.
    pub fn check_positions(&self) -> Result<()> {
        // A NaN fails the comparison too.
        let is_in_range =
            |point: usize| self.positions[point].abs().cmple(DVec3::splat(Self::FARTHEST)).all();
        let first_of_chunks =
            by_chunks(self.positions.len(), |mut points| points.find(|&point| !is_in_range(point)));
        if let Some(point) = first_of_chunks.into_iter().flatten().next() {
            bail!("point {point} is out of range: a coordinate is infinite, NaN or over 1e18 m");
        }
        Ok(())
    }

    /// Checks all that the other code takes for granted, and names the first thing that does not hold.
    pub fn validate(&self) -> Result<()> {
        self.check_positions()?;
        self.validate_topology()?;
        for (index, attribute) in self.attributes.iter().enumerate() {
            let name = &attribute.name;
            if self.attributes[..index].iter().any(|earlier| earlier.has_name_of(attribute)) {
                bail!("two attributes are named `{name}`");
            }
            self.validate_attribute(attribute).map_err(|error| error.about(format_args!("`{name}`")))?;
        }
        self.validate_indices(names::MATERIAL, self.materials.len())?;
        self.validate_indices(names::PART, self.parts.len())?;
        if !self.selections.entries().iter().all(|selection| fits(selection, self.face_count())) {
            bail!("a selection does not fit the faces");
        }
        Ok(())
    }

    fn validate_topology(&self) -> Result<()> {
        let corners = self.topology.corners();
        let covers_corners = self.topology.start(self.face_count()) == corners.len();
        if !covers_corners || self.topology.sizes().any(|size| size < 3) {
            bail!("a face has fewer than three points, or the faces do not cover their corners");
        }
        if let Some(point) = corners.iter().find(|&&point| point as usize >= self.positions.len()) {
            bail!("a face uses point {point} of {}", self.positions.len());
        }
        Ok(())
    }

    fn validate_attribute(&self, attribute: &Attribute) -> Result<()> {
        let Attribute { domain, meaning, values, index, .. } = attribute;
        if !has_form_of_its_meaning(attribute) {
            bail!("its type, width or domain does not suit a {}", meaning_name(*meaning));
        }
        let row_count = attribute.row_count();
        let element_count = index.as_ref().map_or(row_count, |index| index.len());
        if element_count != self.count(*domain) {
            bail!("it does not have one value for each {}", domain_name(*domain));
        }
        if let Some(index) = index
            && index.iter().any(|&row| row as usize >= row_count)
        {
            bail!("a corner uses a row past its table");
        }
        if *meaning != Meaning::Plain && (0..values.len()).any(|index| !values.get(index).is_finite()) {
            bail!("a value is not finite");
        }
        Ok(())
    }

    /// The attribute `name`, if there is one, must be labels that index a list of `count`.
    fn validate_indices(&self, name: &str, count: usize) -> Result<()> {
        let Some(attribute) = self.attribute(name) else { return Ok(()) };
        if !attribute.as_labels().is_some_and(|labels| are_indices_below(labels, count)) {
            bail!("`{name}` is not an index into the mesh's {count} of them");
        }
        Ok(())
    }
}

fn has_form_of_its_meaning(attribute: &Attribute) -> bool {
    let width = attribute.width;
    let is_float = matches!(attribute.values, Values::Float(_));
    let is_on_corners = attribute.domain == Domain::Corner;
    let suits_meaning = match attribute.meaning {
        Meaning::Plain => (1..=4).contains(&width),
        Meaning::Normal => width == 3 && is_float && is_on_corners,
        Meaning::Tangent => width == 4 && is_float && is_on_corners,
        Meaning::Uv => width == 2 && is_float && is_on_corners,
        Meaning::Color => width == 4 && is_float,
        Meaning::Category => width == 1 && matches!(attribute.values, Values::Int(_)),
    };
    suits_meaning
        && attribute.values.len().is_multiple_of(width)
        && attribute.index.is_some() == is_on_corners
}

fn fits(selection: &Selection, face_count: usize) -> bool {
    match selection {
        Selection::One { faces, .. } => faces.len() == face_count,
        Selection::Numbered { labels, .. } => labels.len() == face_count,
        Selection::Listed { names, labels } => {
            labels.len() == face_count && are_indices_below(labels, names.len())
        }
    }
}

/// A label may also be −1.
fn are_indices_below(labels: &[i32], count: usize) -> bool {
    labels.iter().all(|&label| (-1..count as i64).contains(&label.into()))
}

fn meaning_name(meaning: Meaning) -> &'static str {
    match meaning {
        Meaning::Plain => "Plain",
        Meaning::Normal => "Normal",
        Meaning::Tangent => "Tangent",
        Meaning::Uv => "Uv",
        Meaning::Color => "Color",
        Meaning::Category => "Category",
    }
}

fn domain_name(domain: Domain) -> &'static str {
    match domain {
        Domain::Point => "Point",
        Domain::Corner => "Corner",
        Domain::Face => "Face",
    }
}
