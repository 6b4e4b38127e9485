//! A mesh, to and from flat numpy arrays and bytes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flinders_job::{Context, Error, Key, Result, bail};
use flinders_mesh::{Alpha, Attribute, Domain, Material, Meaning, Mesh, Topology, Values, names, tabulate};
use glam::DVec3;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use serde_json::json;

use crate::work::{raised, work};

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[pyclass(frozen, module = "flinders._native")]
pub struct Shape {
    pub mesh: Mesh,
    /// What is made from the mesh is cached under this. It is a serial number, which costs less than a hash.
    pub key: Key,
}

impl Shape {
    pub fn of(mesh: Mesh) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let serial = COUNT.fetch_add(1, Ordering::Relaxed);
        Self { mesh, key: Key::default().with("given").with(serial) }
    }
}

/// An attribute from Python, with `width` values for each point or corner.
struct Column {
    name: String,
    domain: Domain,
    width: usize,
    values: Vec<f32>,
}

impl Column {
    fn into_attribute(self, mesh: &Mesh) -> Result<Attribute> {
        let Self { name, domain, width, values } = self;
        if values.len() != width * mesh.count(domain) || values.iter().any(|value| !value.is_finite()) {
            bail!("`{name}` needs {width} finite numbers for each {}", domain_name(domain));
        }
        let meaning = match name.as_str() {
            names::NORMAL => Meaning::Normal,
            name if name.starts_with("uv") => Meaning::Uv,
            _ => Meaning::Color,
        };
        if domain == Domain::Corner {
            let own_rows = Arc::new((0..mesh.count(domain) as u32).collect());
            return Ok(Attribute::table(name, meaning, width, values, own_rows));
        }
        let attribute = Attribute::new(name, domain, meaning, width, Values::Float(values.into()));
        // A mesh keeps its normals and its UVs on corners.
        Ok(if meaning == Meaning::Color { attribute } else { attribute.on_corners(&mesh.topology) })
    }
}

/// Checks the arrays from Python, and makes them a mesh of one part.
fn build(positions: Vec<DVec3>, topology: Topology, columns: Vec<Column>, context: &Context) -> Result<Mesh> {
    let mut mesh = Mesh::new(positions, topology);
    mesh.validate()?;
    for column in columns {
        context.check()?;
        let attribute = column.into_attribute(&mesh)?;
        mesh.set_attribute(attribute);
    }
    context.check()?;
    mesh.set_part("mesh");
    Ok(Mesh { is_unitless: true, ..mesh.without_loose_points() })
}

fn domain_name(domain: Domain) -> &'static str {
    match domain {
        Domain::Point => "point",
        Domain::Corner => "corner",
        Domain::Face => "face",
    }
}

#[pymethods]
impl Shape {
    /// `corners` are the points of each face in turn, and `sizes` says how many each has; without it, three. Each of
    /// `columns` is the name, the width and the values of an attribute of the points.
    #[new]
    fn new(
        py: Python,
        points: PyReadonlyArray1<f64>,
        corners: PyReadonlyArray1<u32>,
        sizes: Option<PyReadonlyArray1<u32>>,
        columns: Vec<(String, usize, PyReadonlyArray1<f32>)>,
    ) -> PyResult<Self> {
        let (triples, _remainder) = points.as_slice()?.as_chunks();
        let positions = triples.iter().copied().map(DVec3::from_array).collect();
        let corners = corners.as_slice()?.to_vec();
        let topology = match sizes {
            Some(sizes) => Topology::polygons(sizes.as_slice()?.iter().copied(), corners),
            None => Topology::triangles(corners),
        };
        let mut copied = Vec::new();
        for (name, width, values) in columns {
            copied.push(Column { name, domain: Domain::Point, width, values: values.as_slice()?.to_vec() });
        }
        let mesh =
            work(py, move |context| build(positions, topology, copied, context).map_err(Error::usage))?;
        Ok(Self::of(mesh))
    }

    /// The same with these attributes of its corners, and with one of the named `materials` for each face, if any.
    fn dressed(
        &self,
        py: Python,
        columns: Vec<(String, usize, PyReadonlyArray1<f32>)>,
        materials: Vec<String>,
        labels: PyReadonlyArray1<i32>,
    ) -> PyResult<Self> {
        let mut mesh = self.mesh.clone();
        for (name, width, values) in columns {
            let column = Column { name, domain: Domain::Corner, width, values: values.as_slice()?.to_vec() };
            let attribute = column.into_attribute(&mesh).map_err(|error| raised(error.usage()))?;
            mesh.set_attribute(attribute);
        }
        if !materials.is_empty() {
            mesh.materials =
                Arc::new(materials.into_iter().map(|name| Arc::new(Material::plain(name))).collect());
            mesh.set_attribute(Attribute::labels(names::MATERIAL, labels.as_slice()?.to_vec()));
        }
        work(py, move |_| {
            mesh.validate().map_err(Error::usage)?;
            Ok(Self::of(mesh))
        })
    }

    /// A material's values as JSON, and the image file of each of its maps, by what that controls.
    fn material(&self, index: usize) -> Option<(String, BTreeMap<String, Vec<u8>>)> {
        let material = self.mesh.materials.get(index)?;
        let values = json!({
            "name": material.name,
            "color": material.color,
            "opacity": material.opacity,
            "is_blended": material.alpha == Alpha::Blend,
            "metal": material.metal,
            "roughness": material.roughness,
            "transmission": material.transmission.map_or(0.0, |own| own.share),
            "ior": material.transmission.map_or(1.5, |own| own.ior),
        });
        let maps = material
            .maps
            .iter()
            .map(|(slot, map)| (format!("{slot:?}").to_lowercase(), map.image.bytes.clone()));
        Some((values.to_string(), maps.collect()))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, for a pickle.
    #[staticmethod]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let mesh: Mesh = rmp_serde::from_slice(bytes).map_err(|error| {
            raised(Error::new(format!("this is not a pickled mesh of this version: {error}")))
        })?;
        work(py, move |_| {
            mesh.validate()?;
            Ok(Self::of(mesh))
        })
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        if self.mesh.rig.is_some() {
            return Err(raised(Error::new(
                "a mesh with a rig can't be pickled; read its file where it is needed",
            )));
        }
        rmp_serde::to_vec(&self.mesh).map_err(|error| raised(Error::new(error.to_string())))
    }

    /// The counts of points and of faces.
    fn counts(&self) -> (usize, usize) {
        (self.mesh.positions.len(), self.mesh.face_count())
    }

    fn points<'py>(&self, py: Python<'py>) -> Array<'py, f64> {
        let triples: Vec<[f64; 3]> = self.mesh.positions.iter().map(DVec3::to_array).collect();
        triples.into_flattened().into_pyarray(py)
    }

    /// The point of each corner, and the count of corners of each face.
    fn faces<'py>(&self, py: Python<'py>) -> (Array<'py, u32>, Array<'py, u32>) {
        let corners = self.mesh.topology.corners().to_vec();
        let sizes: Vec<u32> = self.mesh.topology.sizes().collect();
        (corners.into_pyarray(py), sizes.into_pyarray(py))
    }

    /// The three corners of each triangle.
    fn triangulation<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, u32>> {
        let mesh = self.mesh.clone();
        let triangles = work(py, move |_| Ok(flinders_geom::triangulate(&mesh)))?;
        Ok(triangles.into_flattened().into_pyarray(py))
    }

    /// The name, the domain and the width of each attribute.
    fn attributes(&self) -> Vec<(String, &'static str, usize)> {
        let attributes = self.mesh.attributes.iter();
        attributes
            .map(|attribute| (attribute.name.clone(), domain_name(attribute.domain), attribute.width))
            .collect()
    }

    /// An attribute's values for each element of its domain, in the type in which they are stored.
    fn attribute<'py>(&self, py: Python<'py>, name: &str) -> Option<Bound<'py, PyAny>> {
        if let Some(labels) = self.mesh.labels(name) {
            return Some(labels.to_vec().into_pyarray(py).into_any());
        }
        let attribute = self.mesh.attribute(name)?;
        let elements = 0..self.mesh.count(attribute.domain);
        let values =
            elements.flat_map(|element| attribute.get(element).to_array().into_iter().take(attribute.width));
        Some(match attribute.values {
            Values::Int(_) => Vec::from_iter(values.map(|value| value as i32)).into_pyarray(py).into_any(),
            Values::Float(_) => Vec::from_iter(values.map(|value| value as f32)).into_pyarray(py).into_any(),
            Values::Double(_) => Vec::from_iter(values).into_pyarray(py).into_any(),
        })
    }

    /// The names of the parts, and those of the materials.
    fn names(&self) -> (Vec<String>, Vec<String>) {
        let materials = self.mesh.materials.iter().map(|material| material.name.clone()).collect();
        (self.mesh.parts.to_vec(), materials)
    }

    /// Whether each face is in a selection that one of the `patterns` names.
    fn select<'py>(&self, py: Python<'py>, patterns: Vec<String>) -> PyResult<Array<'py, bool>> {
        let mesh = self.mesh.clone();
        let is_selected = work(py, move |_| {
            let faces = mesh.select(&patterns).map_err(Error::usage)?;
            Ok(tabulate(mesh.face_count(), |face| faces.contains(face)))
        })?;
        Ok(is_selected.into_pyarray(py))
    }
}
