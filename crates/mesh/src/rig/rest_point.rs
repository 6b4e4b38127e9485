//! How a mesh remembers its rig, and where on the character's surface each of its corners came from.

use std::sync::Arc;

use glam::{DVec3, DVec4};

use super::playing::Rig;
use crate::attribute::{Attribute, Domain, Meaning};
use crate::mesh::Mesh;
use crate::names;
use crate::parallel::tabulate;
use crate::values::Values;

/// Where a corner takes its weights from. It is stored as the attribute [`names::REST_POINT`].
#[derive(Clone, Copy)]
pub enum RestPoint {
    /// It is of another mesh that was merged in, and stays still.
    Unbound,
    /// The place on the character's surface that is nearest to it.
    Nearest,
    /// A point of one of the character's faces, in the character's space.
    OnFace { face: usize, point: DVec3 },
}

impl RestPoint {
    /// The fourth number is constant over a face, so it survives interpolation. A missing value is all zeros.
    fn encoded(self) -> DVec4 {
        match self {
            Self::Unbound => DVec4::ZERO,
            Self::Nearest => DVec4::NEG_W,
            Self::OnFace { face, point } => point.extend(face as f64 + 1.0),
        }
    }

    pub fn decoded(value: DVec4) -> Self {
        if value.w > 0.5 {
            Self::OnFace { face: (value.w - 0.5) as usize, point: value.truncate() }
        } else if value.w < -0.5 {
            Self::Nearest
        } else {
            Self::Unbound
        }
    }
}

impl Mesh {
    /// Gives the mesh `rig`, whose character's surface it is.
    pub fn set_own_rig(&mut self, rig: Rig) {
        let faces = self.topology.corner_faces();
        let of_corner = |corner: usize| {
            RestPoint::OnFace { face: faces[corner] as usize, point: self.corner_position(corner) }.encoded()
        };
        let values = Values::Double(Arc::default()).like(faces.len(), 4, of_corner);
        self.set_rest_points(values, tabulate(faces.len(), |corner| corner as u32));
        self.rig = Some(rig);
    }

    /// Gives the mesh `rig`, whose character's surface it only lies near, as the pieces of a solid do.
    pub fn set_nearest_rig(&mut self, rig: Rig) {
        let values = Values::Double(Arc::new(RestPoint::Nearest.encoded().to_array().into()));
        self.set_rest_points(values, vec![0; self.count(Domain::Corner)]);
        self.rig = Some(rig);
    }

    fn set_rest_points(&mut self, values: Values, index: Vec<u32>) {
        let attribute = Attribute::new(names::REST_POINT, Domain::Corner, Meaning::Plain, 4, values);
        self.set_attribute(Attribute { index: Some(Arc::new(index)), ..attribute });
    }

    /// Makes it an ordinary mesh, in its rest pose.
    pub fn take_rig(&mut self) -> Option<Rig> {
        self.remove_attribute(names::REST_POINT);
        self.rig.take()
    }

    /// Its rig, if that plays a clip.
    pub fn playing_rig(&self) -> Option<&Rig> {
        self.rig.as_ref().filter(|rig| rig.playing.is_some())
    }
}
