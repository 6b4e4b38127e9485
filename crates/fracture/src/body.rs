//! Rigid bodies: shapes with their mass properties. An asset's chunks are a set of them.

use std::sync::{Arc, OnceLock};

use flinders_geom::{EdgeCounts, Groups, Mass, Tessellation, each_triangle};
use flinders_job::{Context, Key, Result};
use flinders_mesh::math::{double_area, offsets};
use flinders_mesh::{Bounds, Matter, Mesh, Shape, Shapes, names, tabulate};
use flinders_value::Random;
use glam::{DMat3, DVec3};
use rayon::prelude::*;

/// A sheet weighs as if it were this thick, in metres.
pub const SHEET_THICKNESS: f64 = 1e-3;

/// This share of a body's squared radius is added to each moment of inertia. Without it, a needle would spin about
/// its length at any touch.
const ADDED_INERTIA: f64 = 0.01;

/// The faces of a body that were on the surface of its source.
#[derive(Clone, Copy, Debug)]
pub struct Outside {
    pub area: f64,
    /// The unit vector along which the body leaves its source.
    pub outward: DVec3,
}

/// What motion needs to know of a shape.
#[derive(Clone, Debug)]
pub struct BodyProperties {
    pub outside: Outside,
    /// 0 for a sheet.
    pub volume: f64,
    /// The diagonal of its box.
    pub size: f64,
    /// The distance from its centre of mass to its furthest point.
    pub radius: f64,
    /// For each kilogram, in its own axes.
    pub inverse_inertia: DMat3,
    /// Its points, from its centre of mass. Hulls are made of them.
    pub points: Box<[DVec3]>,
}

impl BodyProperties {
    fn new(points: Box<[DVec3]>, mass: &Mass, outside: Outside) -> Self {
        let radius = points.iter().map(|point| point.length()).fold(0.0, f64::max);
        let inertia = mass.inertia + DMat3::IDENTITY * (ADDED_INERTIA * radius * radius);
        let inverse_inertia = inertia.try_inverse().filter(DMat3::is_finite).unwrap_or(DMat3::ZERO);
        let size = Bounds::of(points.iter().copied()).size();
        Self { outside, volume: mass.volume.abs(), size, radius, inverse_inertia, points }
    }

    /// Its mass at `density`.
    pub fn mass(&self, density: f64) -> f64 {
        let volume = if self.volume > 0.0 { self.volume } else { self.outside.area * SHEET_THICKNESS };
        density * volume
    }

    pub fn scaled(&self, scale: f64) -> Self {
        Self {
            outside: Outside { area: self.outside.area * scale * scale, ..self.outside },
            volume: self.volume * scale * scale * scale,
            size: self.size * scale,
            radius: self.radius * scale,
            inverse_inertia: self.inverse_inertia / (scale * scale).max(1e-24),
            points: self.points.iter().map(|point| point * scale).collect(),
        }
    }
}

/// Finer shapes that are shown in place of those that move and break.
pub struct Refined {
    pub shapes: Arc<Shapes>,
    pub tessellation: Tessellation,
}

impl Refined {
    /// `coarse` after the last step of `tessellation`, whose earlier steps it has been through.
    pub fn new(coarse: &Shapes, tessellation: Tessellation, context: &Context) -> Result<Self> {
        let (mesh, origin_of_face) = tessellation.finish(&coarse.mesh, context)?;
        let first_made_from = |&face: &u32| origin_of_face.partition_point(|&origin| origin < face) as u32;
        let offsets = coarse.offsets.iter().map(first_made_from).collect();
        Ok(Self { shapes: Arc::new(Shapes { mesh, offsets, pivots: coarse.pivots.clone() }), tessellation })
    }
}

/// A set of shapes in one mesh, each with its pivot at its centre of mass.
pub struct Bodies {
    pub shapes: Arc<Shapes>,
    pub refined: Option<Refined>,
    /// For each shape.
    pub properties: Vec<BodyProperties>,
    /// A digest of the content, under which what is made from these shapes is cached.
    pub key: Key,
    /// The total area of the faces before each one, and of all. It is summed when a point is first drawn.
    cumulative_areas: OnceLock<Vec<f64>>,
}

impl Bodies {
    /// `points` lists the points of each shape, and `outside` describes the shape with an index.
    pub fn new(
        shapes: Shapes,
        points: &Groups,
        masses: &[Mass],
        outside: impl Fn(usize) -> Outside + Sync + Send,
        key: Key,
        context: &Context,
    ) -> Result<Self> {
        let measure = |index: usize| {
            context.check_at(index)?;
            let mass = &masses[index];
            let from_centre = |&point: &u32| shapes.mesh.positions[point as usize] - mass.centre;
            Ok(BodyProperties::new(points.get(index).iter().map(from_centre).collect(), mass, outside(index)))
        };
        let properties = (0..points.len()).into_par_iter().map(measure).collect::<Result<_>>()?;
        Ok(Self {
            shapes: Arc::new(shapes),
            refined: None,
            properties,
            key,
            cumulative_areas: OnceLock::new(),
        })
    }

    /// A body for each of `meshes`, whose content `key` stands for.
    pub fn of_meshes(meshes: &[Mesh], key: Key, context: &Context) -> Result<Self> {
        let weigh = |mesh: &Mesh| {
            context.check()?;
            Ok(Mass::of(mesh, 0..mesh.face_count(), EdgeCounts::of(mesh).is_closed()))
        };
        let masses: Vec<Mass> = meshes.par_iter().map(weigh).collect::<Result<_>>()?;
        let points = Groups::runs(offsets(meshes.iter().map(|mesh| mesh.positions.len() as u32)));
        let shapes = Shapes {
            mesh: Mesh { objects: Arc::default(), ..Mesh::merge(meshes) },
            offsets: offsets(meshes.iter().map(|mesh| mesh.face_count() as u32)),
            pivots: masses.iter().map(|mass| mass.centre).collect(),
        };
        let outside = |index: usize| Outside { area: masses[index].area, outward: DVec3::Y };
        Self::new(shapes, &points, &masses, outside, key, context)
    }

    /// The `chosen` bodies in new shapes, which `key` stands for. `bend` moves the points of a mesh of their faces.
    pub fn bent(
        &self,
        chosen: &[usize],
        bend: impl Fn(&Mesh) -> Result<Mesh>,
        key: Key,
        context: &Context,
    ) -> Result<Self> {
        let bent_shapes = |shapes: &Shapes| -> Result<Shapes> {
            let faces = chosen.iter().flat_map(|&index| shapes.faces(index)).map(|face| face as u32);
            let offsets = offsets(chosen.iter().map(|&index| shapes.faces(index).len() as u32));
            Ok(Shapes { mesh: bend(&shapes.mesh.subset(faces.collect()))?, offsets, pivots: Vec::new() })
        };
        let mut shapes = bent_shapes(&self.shapes)?;
        let weigh = |index: usize| {
            Mass::of(&shapes.mesh, shapes.faces(index), self.properties[chosen[index]].volume > 0.0)
        };
        let masses = tabulate(chosen.len(), weigh);
        shapes.pivots = masses.iter().map(|mass| mass.centre).collect();

        // A mirrored joint turns what it holds inside out.
        let with_faces_outward = |mut shapes: Shapes| {
            if masses.iter().any(|mass| mass.volume < 0.0) {
                let shape_of_face = Groups::runs(shapes.offsets.clone()).labels(shapes.mesh.face_count());
                shapes.mesh = shapes
                    .mesh
                    .with_winding_reversed(|face| masses[shape_of_face[face] as usize].volume < 0.0);
            }
            shapes
        };
        let mut refined = None;
        if let Some(Refined { shapes: fine, tessellation }) = &self.refined {
            let fine = with_faces_outward(Shapes { pivots: shapes.pivots.clone(), ..bent_shapes(fine)? });
            refined = Some(Refined { shapes: Arc::new(fine), tessellation: *tessellation });
        }

        let mut shape_of_point = vec![0; shapes.mesh.positions.len()];
        for index in 0..chosen.len() {
            for &point in shapes.faces(index).flat_map(|face| shapes.mesh.topology.face(face)) {
                shape_of_point[point as usize] = index as u32;
            }
        }
        let points = Groups::new(chosen.len(), shape_of_point.len(), |point| shape_of_point[point]);
        let outside = |index: usize| self.properties[chosen[index]].outside;
        Ok(Self {
            refined,
            ..Self::new(with_faces_outward(shapes), &points, &masses, outside, key, context)?
        })
    }

    pub fn len(&self) -> usize {
        self.properties.len()
    }

    pub fn is_empty(&self) -> bool {
        self.properties.is_empty()
    }

    /// The shapes as they are rendered and written.
    pub fn shown(&self) -> &Arc<Shapes> {
        self.refined.as_ref().map_or(&self.shapes, |refined| &refined.shapes)
    }

    /// About how much memory it takes, for the cache.
    pub fn bytes(&self) -> usize {
        let mesh = &self.shapes.mesh;
        let properties = size_of_val(self.properties.as_slice()) + size_of_val(mesh.positions.as_slice());
        let refined = self.refined.as_ref().map_or(0, |refined| refined.shapes.mesh.bytes());
        mesh.bytes() + properties + refined
    }

    fn cumulative_areas(&self) -> &[f64] {
        self.cumulative_areas.get_or_init(|| {
            let mesh = &self.shapes.mesh;
            let mut total = 0.0;
            let mut areas = vec![total];
            for face in 0..mesh.face_count() {
                total += mesh.area_vector(face).length();
                areas.push(total);
            }
            areas
        })
    }
}

/// One of a set of bodies.
#[derive(Clone)]
pub struct Body {
    pub set: Arc<Bodies>,
    pub index: usize,
}

impl Body {
    #[inline]
    pub fn properties(&self) -> &BodyProperties {
        &self.set.properties[self.index]
    }

    /// Its centre of mass, in the set's coordinates.
    #[inline]
    pub fn pivot(&self) -> DVec3 {
        self.set.shapes.pivots[self.index]
    }

    /// The shape that it moves and breaks by.
    pub fn shape(&self) -> Shape {
        Shape { set: self.set.shapes.clone(), index: self.index }
    }

    /// The shape that is rendered and written.
    pub fn shown(&self) -> Shape {
        Shape { set: self.set.shown().clone(), index: self.index }
    }

    /// What it is made of, if it has a substance. Of several, that of its first face.
    pub fn matter(&self) -> Option<&Matter> {
        self.set.shapes.mesh.matter_of(self.set.shapes.faces(self.index).start)
    }

    /// Its mass by the densities that Shatter gave its pieces, if it did. Each piece is closed, so its volume is the
    /// sum of the cones under its faces.
    pub fn own_mass(&self) -> Option<f64> {
        let mesh = &self.set.shapes.mesh;
        let densities = mesh.attribute(names::PIECE_DENSITY)?;
        let cone = |face: usize| {
            let corner = mesh.corner_position(mesh.topology.start(face));
            densities.row(face).x * mesh.area_vector(face).dot(corner - self.pivot()) / 3.0
        };
        Some(self.set.shapes.faces(self.index).map(cone).sum::<f64>()).filter(|&mass| mass > 0.0)
    }

    /// A body with the same mass properties, whose shape is `pieces`. Those fill this one, and `key` stands for them.
    pub fn divided(&self, pieces: Mesh, key: Key) -> Self {
        let set = Bodies {
            shapes: Shapes::whole(pieces, self.pivot()).set,
            refined: None,
            properties: vec![self.properties().clone()],
            key,
            cumulative_areas: OnceLock::new(),
        };
        Self { set: Arc::new(set), index: 0 }
    }

    pub fn key(&self) -> Key {
        self.set.key.with(self.index)
    }

    /// A point drawn evenly from its faces, in the set's coordinates, and the normal there. The triangle is chosen
    /// by inverting the cumulative areas, and the point in it by the square-root method.
    pub fn random_point(&self, random: Random) -> (DVec3, DVec3) {
        let mesh = &self.set.shapes.mesh;
        let faces = self.set.shapes.faces(self.index);
        if faces.is_empty() {
            return (self.pivot(), DVec3::Y);
        }
        let areas = self.set.cumulative_areas();
        let drawn_area = areas[faces.start] + (areas[faces.end] - areas[faces.start]) * random.with(0).unit();
        let face = areas.partition_point(|&sum| sum <= drawn_area).clamp(faces.start + 1, faces.end) - 1;

        let mut area_left = drawn_area - areas[face];
        let mut triangle = [self.pivot(); 3];
        each_triangle(mesh, face, |corners| {
            let corners = corners.map(|corner| mesh.corner_position(corner));
            if area_left >= 0.0 {
                triangle = corners;
            }
            area_left -= double_area(corners).length() / 2.0;
        });
        let [a, b, c] = triangle;
        let on_far_edge = b.lerp(c, random.with(1).unit());
        (a.lerp(on_far_edge, random.with(2).unit().sqrt()), mesh.face_normal(face))
    }
}
