//! A graph in a scratch folder, built in few words. Every mesh that it hands out has passed the validator.

use std::path::PathBuf;
use std::sync::Arc;

use flinders_geom::measure::Measures;
use flinders_geom::{EdgeCounts, Groups};
use flinders_graph::{Data, Graph, Report, Runner};
use flinders_io::ImportOptions;
use flinders_job::Result;
use flinders_mesh::{Actor, Birth, Clip, Mesh, Summary, names};
use glam::DVec3;

pub struct Job {
    pub graph: Graph,
    pub runner: Runner,
    pub folder: tempfile::TempDir,
    /// The last node, which the next one's `input` is wired to.
    pub last: String,
}

impl Job {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { graph: Graph::new(flinders::KINDS), runner: Runner::default(), folder, last: String::new() }
    }

    /// A job that starts with a primitive, as `shape`: `box size=2`.
    pub fn of(shape: &str) -> Self {
        let (kind, settings) = shape.split_once(' ').unwrap_or((shape, ""));
        Self::new().add("shape", kind, settings)
    }

    /// A job that starts by reading a file, as `shape`.
    pub fn reading(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let job = Self::new();
        job.file(name, bytes);
        job.add("shape", "import", &format!("path={name}"))
    }

    pub fn obj(text: &str) -> Self {
        Self::reading("model.obj", text)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn file(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&self.bytes(name)).into_owned()
    }

    /// Adds a node or a rule with `settings` such as `count=3; seed=1`.
    pub fn add(mut self, id: &str, kind: &str, settings: &str) -> Self {
        self.graph.add(id, kind);
        let kind = flinders::KINDS.iter().find(|known| known.name == kind).unwrap();
        if kind.param("input").is_some() {
            self.graph.preset(id, "input", &self.last).unwrap();
        }
        if !kind.is_rule() && !kind.outputs.is_empty() {
            self.last = id.to_owned();
        }
        self.set(id, settings)
    }

    pub fn set(mut self, id: &str, settings: &str) -> Self {
        for (key, value) in pairs(settings) {
            let value = if ["path", "table", "sites"].contains(&key) || value.ends_with(".png") {
                self.path(value).display().to_string()
            } else {
                value.into()
            };
            self.graph.preset(id, key, &value).unwrap();
        }
        self
    }

    pub fn separate(self, settings: &str) -> Self {
        self.add("pieces", "separate_pieces", settings)
    }

    /// Breaks the last node's mesh by the rule `break`, into the group `debris`.
    pub fn fragment(self, settings: &str) -> Self {
        let source = format!("mesh={}; group=whole", self.last);
        let job = self.add("sim", "simulation", "").add("source", "object_to_particle", &source);
        job.add("break", "fragment", &format!("particle=whole; group=debris; {settings}"))
    }

    pub fn mesh_of(&self, id: &str) -> (Mesh, Report) {
        let (Data::Mesh(mesh), report) = self.runner.cook(&self.graph, id).unwrap() else {
            panic!("not a mesh")
        };
        mesh.validate().unwrap();
        (mesh, report)
    }

    pub fn mesh(&self) -> Mesh {
        self.mesh_of(&self.last).0
    }

    pub fn report(&self) -> Report {
        self.runner.cook(&self.graph, &self.last).unwrap().1
    }

    pub fn has_note(&self, code: &str) -> bool {
        self.report().notes.has(code)
    }

    pub fn error(&self) -> String {
        self.runner.cook(&self.graph, &self.last).map(drop).unwrap_err().to_string()
    }

    pub fn run(&self) -> Result<Report> {
        self.runner.run(&self.graph, None)
    }

    /// Writes the last node to `name`, with the Export node's other `settings`.
    pub fn export(&self, name: &str, settings: &str) -> Report {
        let mut graph = self.graph.clone();
        graph.add("out", "export");
        graph.preset("out", "input", &self.last).unwrap();
        graph.preset("out", "path", &self.path(name).display().to_string()).unwrap();
        for (key, value) in pairs(settings) {
            graph.preset("out", key, value).unwrap();
        }
        self.runner.run(&graph, None).unwrap()
    }

    pub fn import(&self, name: &str) -> Imported {
        let context = flinders_job::Context::default();
        let mesh = flinders_io::import(&self.path(name), &ImportOptions::default(), &context).unwrap().mesh;
        mesh.validate().unwrap();
        Imported { mesh, notes: context.notes() }
    }

    /// A file of this job, as an Import node with `settings` reads it.
    pub fn read_with(&self, name: &str, settings: &str) -> Mesh {
        Self::new().add("shape", "import", &format!("path={}; {settings}", self.path(name).display())).mesh()
    }

    /// The last node's mesh after it has been written and read again.
    pub fn round_trip(&self, name: &str) -> Mesh {
        self.export(name, "");
        self.import(name).mesh
    }

    pub fn clip(&self) -> Arc<dyn Clip> {
        let (Data::Clip(clip), _) = self.runner.cook(&self.graph, "sim").unwrap() else {
            panic!("not a clip")
        };
        clip
    }

    pub fn summary(&self) -> Arc<Summary> {
        self.clip().summary().unwrap()
    }

    pub fn births(&self) -> Vec<Birth> {
        self.summary().births.clone()
    }

    /// The actors of each frame.
    pub fn frames(&self) -> Vec<Vec<Actor>> {
        let mut frames = Vec::new();
        let mut keep = |frame: &dyn flinders_mesh::Frame| {
            frames.push(frame.actors().to_vec());
            Ok(())
        };
        self.clip().play(&mut keep).unwrap();
        non_empty(frames)
    }

    /// Each fragment's mesh, where it lay on its source.
    pub fn fragments(&self) -> Vec<Mesh> {
        let actors = self.frames().pop().unwrap();
        let meshes = actors.iter().filter(|actor| actor.kind == "fragment").map(|actor| actor.shape.mesh());
        meshes.inspect(|mesh| mesh.validate().unwrap()).collect()
    }

    /// The objects of each frame's still, by name.
    pub fn stills(&self) -> Vec<Vec<(String, Mesh)>> {
        let mut stills = Vec::new();
        let mut keep = |frame: &dyn flinders_mesh::Frame| {
            stills.push(parts(&frame.still()?.mesh));
            Ok(())
        };
        self.clip().play(&mut keep).unwrap();
        non_empty(stills)
    }
}

fn pairs(settings: &str) -> impl Iterator<Item = (&str, &str)> {
    settings.split(';').filter_map(|setting| setting.trim().split_once('='))
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    flinders_graph::thread_pool(threads).unwrap().install(work)
}

/// The name and the faces of each part.
pub fn parts(mesh: &Mesh) -> Vec<(String, Mesh)> {
    mesh.validate().unwrap();
    let (groups, parts) = Groups::by_label(mesh.labels(names::PART).map_or(&[], |labels| labels));
    groups
        .iter()
        .zip(parts)
        .map(|(faces, part)| (mesh.parts[part as usize].clone(), mesh.subset(faces.to_vec())))
        .collect()
}

pub fn selected(mesh: &Mesh, name: &str) -> Mesh {
    let faces = mesh.select(&[name.to_owned()]).unwrap();
    mesh.filter(|face| faces.contains(face))
}

pub fn area(mesh: &Mesh) -> f64 {
    Measures::of(mesh).area
}

pub fn volume(mesh: &Mesh) -> f64 {
    Measures::of(mesh).volume
}

#[track_caller]
pub fn is_closed(mesh: &Mesh) -> bool {
    assert!(mesh.face_count() > 0, "the mesh has no faces");
    EdgeCounts::of(mesh).is_closed()
}

/// The value of an attribute at each corner, with the corner's position and its face.
#[track_caller]
pub fn corners(mesh: &Mesh, name: &str) -> Vec<(glam::DVec4, DVec3, usize)> {
    let attribute = mesh.attribute(name).unwrap_or_else(|| panic!("no attribute {name}"));
    let of_face = |face| {
        mesh.topology
            .range(face)
            .map(move |at| (attribute.at_corner(&mesh.topology, face, at), mesh.corner_position(at), face))
    };
    non_empty((0..mesh.face_count()).flat_map(of_face))
}

/// The items, of which there must be some. A check of each item proves nothing without that.
#[track_caller]
pub fn non_empty<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let items: Vec<T> = items.into_iter().collect();
    assert!(!items.is_empty(), "there is nothing to check");
    items
}

/// The items, of which there must be `count`.
#[track_caller]
pub fn exactly<T>(count: usize, items: impl IntoIterator<Item = T>) -> Vec<T> {
    let items: Vec<T> = items.into_iter().collect();
    assert_eq!(items.len(), count, "the number of items is wrong");
    items
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_at(found: DVec3, expected: impl Into<DVec3>) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, 1e-6), "{found} is not at {expected}");
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} does not say all of {parts:?}");
}

/// The OBJ lines of a cube of quads. A negative `side` makes it face inward.
pub fn cube(centre: [f64; 3], side: f64) -> String {
    let corner =
        |index: usize| [0, 1, 2].map(|axis| centre[axis] + side * ((index >> axis & 1) as f64 - 0.5));
    let points: String = (0..8).map(corner).map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    points
        + &quads
            .map(|quad| quad.map(|index| index - 8))
            .map(|[a, b, c, d]| format!("f {a} {b} {c} {d}\n"))
            .concat()
}

/// A PNG of one colour.
pub fn png(color: [u8; 4]) -> Vec<u8> {
    flinders_io::images::png("", &image::RgbaImage::from_pixel(2, 2, color.into()).into()).bytes
}

/// A model that was read back, with the notes that reading it raised.
pub struct Imported {
    pub mesh: Mesh,
    pub notes: flinders_job::Notes,
}
