//! A mesh, to and from flat numpy arrays and bytes.

use std::sync::atomic::{AtomicU64, Ordering};

use flinders_job::{Error, Key, Result, bail};
use flinders_mesh::{Attribute, Domain, Meaning, Mesh, Topology, Values, names, tabulate};
use glam::DVec3;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::work::{raised, work};

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// With a key of its own, under which what is made from it is cached.
#[pyclass(frozen, module = "flinders._native")]
pub struct Shape(pub Mesh, pub Key);

impl Shape {
    pub fn of(mesh: Mesh) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(mesh, Key::default().and(("given", COUNT.fetch_add(1, Ordering::Relaxed))))
    }
}

/// `columns` are attributes, each with its name, its width and a row for each point.
fn build(positions: Vec<DVec3>, topology: Topology, columns: Vec<(String, usize, Vec<f32>)>) -> Result<Mesh> {
    let mut mesh = Mesh::new(positions, topology);
    mesh.validate()?;
    for (name, width, values) in columns {
        let meaning = match name.as_str() {
            names::NORMAL => Meaning::Normal,
            "uv" => Meaning::Uv,
            _ => Meaning::Color,
        };
        if values.len() != width * mesh.positions.len() || values.iter().any(|value| !value.is_finite()) {
            bail!("`{name}` needs {width} finite numbers for each point");
        }
        let attribute = Attribute::new(name, Domain::Point, meaning, width, Values::Float(values.into()));
        mesh.set_attribute(if meaning == Meaning::Color {
            attribute
        } else {
            attribute.on_corners(&mesh.topology)
        });
    }
    mesh.set_part("mesh");
    Ok(Mesh { is_unitless: true, ..mesh.without_loose_points() })
}

#[pymethods]
impl Shape {
    /// `sizes` are the corners of each face; without them, three.
    #[new]
    fn new(
        py: Python,
        points: PyReadonlyArray1<f64>,
        corners: PyReadonlyArray1<u32>,
        sizes: Option<PyReadonlyArray1<u32>>,
        columns: Vec<(String, usize, PyReadonlyArray1<f32>)>,
    ) -> PyResult<Self> {
        let (points, corners) = (
            points.as_slice()?.as_chunks().0.iter().copied().map(DVec3::from_array).collect(),
            corners.as_slice()?.to_vec(),
        );
        let topology = match sizes {
            Some(sizes) => Topology::polygons(sizes.as_slice()?.iter().copied(), corners),
            None => Topology::triangles(corners),
        };
        let columns = columns
            .into_iter()
            .map(|(name, width, values)| Ok((name, width, values.as_slice()?.to_vec())))
            .collect::<PyResult<_>>()?;
        work(py, move |_| build(points, topology, columns).map_err(Error::usage)).map(Self::of)
    }

    #[staticmethod]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let mesh: Mesh = rmp_serde::from_slice(bytes).map_err(|error| {
            raised(Error::new(format!("this is not a pickled mesh of this version: {error}")))
        })?;
        work(py, move |_| mesh.validate().map(|()| Self::of(mesh)))
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        rmp_serde::to_vec(&self.0).map_err(|error| raised(Error::new(error.to_string())))
    }

    fn counts(&self) -> (usize, usize) {
        (self.0.positions.len(), self.0.face_count())
    }

    fn points<'py>(&self, py: Python<'py>) -> Array<'py, f64> {
        Vec::from_iter(self.0.positions.iter().map(DVec3::to_array)).into_flattened().into_pyarray(py)
    }

    /// The point of each corner, and the corners of each face.
    fn faces<'py>(&self, py: Python<'py>) -> (Array<'py, u32>, Array<'py, u32>) {
        (
            self.0.topology.corners().to_vec().into_pyarray(py),
            Vec::from_iter(self.0.topology.sizes()).into_pyarray(py),
        )
    }

    /// The three corners of each triangle.
    fn triangulation<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, u32>> {
        let mesh = self.0.clone();
        Ok(work(py, move |_| Ok(flinders_geom::triangulate(&mesh)))?.into_flattened().into_pyarray(py))
    }

    /// The name, the domain and the width of each.
    fn attributes(&self) -> Vec<(String, String, usize)> {
        self.0
            .attributes
            .iter()
            .map(|one| (one.name.clone(), format!("{:?}", one.domain).to_lowercase(), one.width))
            .collect()
    }

    fn attribute<'py>(&self, py: Python<'py>, name: &str) -> Option<Bound<'py, PyAny>> {
        if let Some(labels) = self.0.labels(name) {
            return Some(labels.to_vec().into_pyarray(py).into_any());
        }
        let attribute = self.0.attribute(name)?;
        let rows = (0..self.0.count(attribute.domain))
            .flat_map(|at| attribute.get(at).to_array().into_iter().take(attribute.width));
        Some(match attribute.values {
            Values::Int(_) => Vec::from_iter(rows.map(|value| value as i32)).into_pyarray(py).into_any(),
            Values::Float(_) => Vec::from_iter(rows.map(|value| value as f32)).into_pyarray(py).into_any(),
            Values::Double(_) => Vec::from_iter(rows).into_pyarray(py).into_any(),
        })
    }

    /// The names of the parts, and of the materials.
    fn names(&self) -> (Vec<String>, Vec<String>) {
        (self.0.parts.to_vec(), self.0.materials.iter().map(|material| material.name.clone()).collect())
    }

    fn select<'py>(&self, py: Python<'py>, patterns: Vec<String>) -> PyResult<Array<'py, bool>> {
        let mesh = self.0.clone();
        let chosen = move |_| {
            mesh.select(&patterns)
                .map(|faces| tabulate(mesh.face_count(), |face| faces.contains(face)))
                .map_err(Error::usage)
        };
        Ok(work(py, chosen)?.into_pyarray(py))
    }
}
