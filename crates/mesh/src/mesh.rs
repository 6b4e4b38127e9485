//! The mesh, and the look-ups and small edits that leave its topology as it is.

use std::sync::Arc;

use flinders_job::text::{rejoined, suggestion};
use flinders_job::{Error, Result, bail};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::attribute::{Attribute, Domain, Meaning};
use crate::bounds::Bounds;
use crate::material::Material;
use crate::matter::Matter;
use crate::names;
use crate::object::Object;
use crate::parallel::{by_chunks, tabulate};
use crate::rig::{ClipInfo, Rig};
use crate::selection::{FaceSet, Selections};
use crate::space::Space;
use crate::topology::Topology;

/// Polygons with attributes, selections and materials. It may be open or non-manifold. A clone shares its columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    /// In metres, Y up.
    pub positions: Arc<Vec<DVec3>>,
    pub topology: Topology,
    pub attributes: Vec<Attribute>,
    pub selections: Selections,
    pub materials: Arc<Vec<Arc<Material>>>,
    /// The name of each imported part.
    pub parts: Arc<Vec<String>>,
    /// The space of the file that it came from.
    pub space: Option<Space>,
    /// That file did not say what unit its numbers are in.
    pub is_unitless: bool,
    /// Where its objects have their origin when they are written.
    pub pivot: Option<DVec3>,
    /// It holds solids that this program made. They stay closed only if a writer keeps distinct points distinct.
    pub made_solid: bool,
    /// Its pieces were shrunk to leave gaps this wide, and still count as neighbours across them.
    pub gap: f64,
    /// What its pieces are made of.
    pub matters: Arc<Vec<Matter>>,
    /// How many true metres each of its metres stands for, if it is a scale model.
    pub true_scale: Option<f64>,
    /// Its file stored its colours in sRGB. Here they are linear, as always.
    pub colors_were_srgb: bool,
    /// The nodes of its file's scene, where a simulation may use them.
    #[serde(skip)]
    pub objects: Arc<Vec<Object>>,
    /// The clips that its file has, whether they were read or not.
    #[serde(skip)]
    pub clips: Arc<Vec<ClipInfo>>,
    /// What deforms it. The mesh itself is at rest.
    #[serde(skip)]
    pub rig: Option<Rig>,
}

impl Mesh {
    /// That of a piece that was given none, in kilograms per cubic metre.
    pub const USUAL_DENSITY: f64 = 1000.0;

    pub fn new(positions: Vec<DVec3>, topology: Topology) -> Self {
        Self { positions: Arc::new(positions), topology, ..Self::default() }
    }

    /// The cluster of the piece that has `face`, if it is in one.
    pub fn cluster_of(&self, face: usize) -> Option<i32> {
        self.labels(crate::names::CLUSTER)?.get(face).copied().filter(|&cluster| cluster >= 0)
    }

    /// Makes every face of this `matter`.
    pub fn set_matter(&mut self, matter: Matter) {
        self.matters = Arc::new(vec![matter]);
        self.set_attribute(Attribute::labels(names::PIECE_MATTER, vec![matter.label(); self.face_count()]));
    }

    /// What the piece that has `face` is made of, if it has a substance.
    pub fn matter_of(&self, face: usize) -> Option<&Matter> {
        let label = *self.labels(names::PIECE_MATTER)?.get(face)?;
        match &self.matters[..] {
            [only] => (label >= 0).then_some(only),
            several => several.iter().find(|matter| matter.label() == label),
        }
    }

    /// The faces that a user means by `patterns`: each names selections, or else parts. No pattern means every face.
    pub fn select_or_parts(&self, patterns: &[String]) -> Result<FaceSet> {
        if let Ok(faces) = self.select(patterns) {
            return Ok(faces);
        }
        let known = || self.selections.names().into_iter().chain(self.parts.iter().cloned());
        let mut faces = FaceSet::with_capacity(self.face_count());
        for pattern in rejoined(patterns, known()) {
            if let Ok(selected) = self.select(std::slice::from_ref(&pattern)) {
                faces.union_with(&selected);
                continue;
            }
            let matcher = WildMatch::new(&pattern);
            let is_named: Vec<bool> = self.parts.iter().map(|name| matcher.matches(name)).collect();
            let Some(part_of_face) = self.labels(names::PART).filter(|_| is_named.contains(&true)) else {
                bail!("there is no selection `{pattern}`, nor such a part{}", suggestion(&pattern, known()));
            };
            faces.extend(
                (0..self.face_count())
                    .filter(|&face| is_named.get(part_of_face[face] as usize) == Some(&true)),
            );
        }
        Ok(faces)
    }

    /// The density of the piece that has `face`, if it has one.
    pub fn density_of(&self, face: usize) -> Option<f64> {
        let densities = self.attribute(names::PIECE_DENSITY).filter(|own| face < own.row_count())?;
        Some(densities.row(face).x).filter(|&density| density > 0.0)
    }

    pub fn face_count(&self) -> usize {
        self.topology.face_count()
    }

    /// How many points, corners or faces it has.
    pub fn count(&self, domain: Domain) -> usize {
        match domain {
            Domain::Point => self.positions.len(),
            Domain::Corner => self.topology.corners().len(),
            Domain::Face => self.face_count(),
        }
    }

    pub fn bounds(&self) -> Bounds {
        let of_chunks =
            by_chunks(self.positions.len(), |points| Bounds::of(self.positions[points].iter().copied()));
        Bounds::around(of_chunks)
    }

    #[inline]
    pub fn corner_position(&self, corner: usize) -> DVec3 {
        self.positions[self.topology.corners()[corner] as usize]
    }

    #[inline]
    pub fn face_positions(&self, face: usize) -> impl ExactSizeIterator<Item = DVec3> + Clone {
        self.topology.face(face).iter().map(|&point| self.positions[point as usize])
    }

    /// The face's vector area, summed over a fan of triangles. For a flat face it is the normal times the area.
    #[inline]
    pub fn area_vector(&self, face: usize) -> DVec3 {
        let points = self.topology.face(face);
        let from_first = |point: u32| self.positions[point as usize] - self.positions[points[0] as usize];
        let double_areas = points[1..].windows(2).map(|edge| from_first(edge[0]).cross(from_first(edge[1])));
        double_areas.sum::<DVec3>() / 2.0
    }

    /// The face's unit normal, or up for a face without area.
    pub fn face_normal(&self, face: usize) -> DVec3 {
        self.area_vector(face).normalize_or(DVec3::Y)
    }

    /// The attributes that are not [scratch](Self::set_scratch).
    fn user_attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(|attribute| !attribute.is_scratch)
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.user_attributes().find(|attribute| attribute.name == name)
    }

    /// The attribute that a user has named, or an error that suggests a similar name.
    pub fn required_attribute(&self, name: &str) -> Result<&Attribute> {
        let known = self.user_attributes().map(|attribute| &attribute.name);
        self.attribute(name).ok_or_else(|| {
            Error::new(format!("the mesh has no attribute `{name}`{}", suggestion(name, known)))
        })
    }

    pub fn attributes_meaning(&self, meaning: Meaning) -> impl Iterator<Item = &Attribute> {
        self.user_attributes().filter(move |attribute| attribute.meaning == meaning)
    }

    /// Adds an attribute, in place of any of that name.
    pub fn set_attribute(&mut self, attribute: Attribute) {
        match self.attributes.iter_mut().find(|other| other.has_name_of(&attribute)) {
            Some(other) => *other = attribute,
            None => self.attributes.push(attribute),
        }
    }

    /// Gives the corners zeros under `name`, unless the mesh has that attribute.
    pub fn ensure_table(&mut self, name: &str, meaning: Meaning, width: usize) {
        if self.attribute(name).is_none() {
            let index = Arc::new(vec![0; self.count(Domain::Corner)]);
            self.set_attribute(Attribute::table(name, meaning, width, vec![0.0; width], index));
        }
    }

    /// The mesh with the values of its points on their corners, where they outlive a change of the points.
    pub fn with_values_on_corners(&self) -> Self {
        let moved = |attribute: &Attribute| match attribute.domain {
            Domain::Point => attribute.on_corners(&self.topology),
            Domain::Corner | Domain::Face => attribute.clone(),
        };
        Self { attributes: self.attributes.iter().map(moved).collect(), ..self.clone() }
    }

    pub fn remove_attribute(&mut self, name: &str) {
        self.attributes.retain(|attribute| attribute.is_scratch || attribute.name != name);
    }

    /// The whole number that each face has under `name`.
    pub fn labels(&self, name: &str) -> Option<&Arc<Vec<i32>>> {
        self.attribute(name)?.as_labels()
    }

    /// Gives the faces the attribute `piece` and the selections `piece_N`, which share the one column.
    pub fn set_pieces(&mut self, labels: Arc<Vec<i32>>) {
        self.set_attribute(Attribute::labels(names::PIECE, labels.clone()));
        self.selections.set_numbered("piece_", labels);
    }

    /// Makes the whole mesh one part.
    pub fn set_part(&mut self, name: &str) {
        self.set_parts(vec![name.to_owned()], vec![0; self.face_count()]);
    }

    /// `labels` holds each face's index into `part_names`, or −1.
    pub fn set_parts(&mut self, part_names: Vec<String>, labels: impl Into<Arc<Vec<i32>>>) {
        self.parts = Arc::new(part_names);
        self.set_attribute(Attribute::labels(names::PART, labels));
    }

    /// Adds a material that no face uses yet, and returns its index.
    pub fn add_material(&mut self, material: Arc<Material>) -> i32 {
        Arc::make_mut(&mut self.materials).push(material);
        self.materials.len() as i32 - 1
    }

    /// Changes the material of each face for which `material` gives an index.
    pub fn assign_materials(&mut self, material: impl Fn(usize) -> Option<i32> + Sync + Send) {
        let old_labels = self.labels(names::MATERIAL);
        let old_label = |face: usize| old_labels.map_or(-1, |labels| labels[face]);
        let labels = tabulate(self.face_count(), |face| material(face).unwrap_or_else(|| old_label(face)));
        self.set_attribute(Attribute::labels(names::MATERIAL, labels));
    }

    /// Gives every face one material.
    pub fn set_material(&mut self, material: Arc<Material>) {
        self.materials = Arc::new(vec![material]);
        self.assign_materials(|_| Some(0));
    }

    /// The faces of the named selections; every face if none is named.
    pub fn select(&self, patterns: &[String]) -> Result<FaceSet> {
        self.selections.resolve(patterns, self.face_count())
    }

    /// Roughly the memory that it holds, shared or not.
    pub fn bytes(&self) -> usize {
        size_of_val(self.positions.as_slice())
            + self.topology.bytes()
            + self.attributes.iter().map(Attribute::bytes).sum::<usize>()
    }
}
