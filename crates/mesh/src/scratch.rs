//! Scratch attributes: working data that an algorithm keeps on a mesh while it changes the topology.

use std::sync::Arc;

use crate::attribute::Attribute;
use crate::mesh::Mesh;

impl Mesh {
    /// Adds `attribute` as a scratch attribute, in place of any scratch attribute of that name.
    ///
    /// Remaps, merges and subsets carry it like any other, and it is listed in [`attributes`](Self::attributes) with
    /// [`is_scratch`](Attribute::is_scratch) set. But its name is separate from the user's names: it neither replaces
    /// an attribute of the same name nor is found by [`attribute`](Self::attribute) or [`labels`](Self::labels).
    /// Whoever sets it must [remove](Self::remove_scratch) it before the mesh reaches the user.
    pub fn set_scratch(&mut self, attribute: Attribute) {
        self.set_attribute(Attribute { is_scratch: true, ..attribute });
    }

    pub fn scratch(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.is_scratch && attribute.name == name)
    }

    /// The whole number that each face has in the scratch attribute `name`.
    pub fn scratch_labels(&self, name: &str) -> Option<&Arc<Vec<i32>>> {
        self.scratch(name)?.as_labels()
    }

    pub fn remove_scratch(&mut self, name: &str) {
        self.attributes.retain(|attribute| !(attribute.is_scratch && attribute.name == name));
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::topology::Topology;

    fn two_triangles() -> Mesh {
        Mesh::new(
            vec![DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z],
            Topology::triangles(vec![0, 1, 2, 0, 2, 3]),
        )
    }

    #[test]
    fn a_scratch_attribute_and_a_users_of_the_same_name_stay_apart() {
        let mut scratch_only = two_triangles();
        scratch_only.set_scratch(Attribute::labels("cut", vec![1, 2]));
        assert!(scratch_only.attribute("cut").is_none());
        let mut both = scratch_only.clone();
        both.set_attribute(Attribute::labels("cut", vec![7, 8]));

        let mesh = Mesh::merge(&[scratch_only, both, two_triangles()]).subset(vec![3, 0, 4]);
        mesh.validate().unwrap();
        assert_eq!(**mesh.scratch_labels("cut").unwrap(), [2, 1, -1]);
        assert_eq!(**mesh.labels("cut").unwrap(), [8, -1, -1]);

        let mut without_scratch = mesh.clone();
        without_scratch.remove_scratch("cut");
        assert!(without_scratch.scratch("cut").is_none() && without_scratch.attribute("cut").is_some());
        let mut without_users = mesh;
        without_users.remove_attribute("cut");
        assert!(without_users.scratch("cut").is_some() && without_users.attribute("cut").is_none());
    }
}
