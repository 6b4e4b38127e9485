//! Makes a mesh of an OBJ's parsed lines: its parts, groups, materials and colours.

use std::collections::HashMap;
use std::sync::Arc;

use flinders_geom::weld::unweld;
use flinders_geom::{Sets, smooth_normals};
use flinders_job::{Error, Result};
use flinders_mesh::{Attribute, Domain, Meaning, Mesh, NONE, Selection, Topology, Values, names};
use flinders_value::linear_from_srgb;
use glam::Vec3;

use super::mtl_read::Library;
use super::parse::{Chunk, Statement, parse};
use crate::reading::Reading;
use crate::scan;

pub(crate) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Mesh> {
    let text = scan::decode_text(bytes);
    let chunks = parse(&text)?;
    let total = |count: fn(&Chunk) -> usize| chunks.iter().map(count).sum::<usize>();
    reading.context.limits.check_faces(total(|chunk| chunk.sizes.len()))?;
    if total(|chunk| chunk.positions.len()) == 0 && total(|chunk| chunk.unknown) > 0 {
        return Err(Error::new("this is not an OBJ file: it has no `v` lines").at_line(&text, 0));
    }
    reading.ignored.count(total(|chunk| chunk.not_faces), "line or point element");
    reading.ignored.count(total(|chunk| chunk.unknown), "unknown statement");

    let sizes = chunks.iter().flat_map(|chunk| chunk.sizes.iter().copied());
    let topology = Topology::polygons(sizes, join(&chunks, |chunk| &chunk.indices[0]));
    let mut mesh = Mesh::new(join(&chunks, |chunk| &chunk.positions), topology);
    let normals = table(
        names::NORMAL.into(),
        Meaning::Normal,
        3,
        join(&chunks, |chunk| &chunk.normals),
        join(&chunks, |chunk| &chunk.indices[2]),
    );
    let uvs = table(
        names::uv(0),
        Meaning::Uv,
        2,
        join(&chunks, |chunk| &chunk.uvs),
        join(&chunks, |chunk| &chunk.indices[1]),
    );
    mesh.attributes.extend([normals, uvs, colors(&chunks, mesh.positions.len())].into_iter().flatten());

    let state = State::of(&chunks);
    if mesh.attribute(names::NORMAL).is_none() && state.smoothing.iter().any(|&group| group > 0) {
        mesh.set_attribute(smooth_normals(&mesh, &state.smoothing));
    }
    if !state.materials.names.is_empty() {
        let mut library = Library::load(&state.libraries, reading)?;
        let materials = state.materials.names.iter().map(|name| library.material(name, reading));
        mesh.materials = Arc::new(materials.collect::<Result<_>>()?);
        mesh.assign_materials(|face| Some(state.materials.labels[face]));
    }
    mesh.selections.0 = selections(&state.groups);
    let Labelled { mut names, mut labels, .. } =
        if state.objects.names.is_empty() { joined_groups(&mesh, &state.groups) } else { state.objects };
    if labels.contains(&-1) {
        labels.iter_mut().filter(|label| **label < 0).for_each(|label| *label = names.len() as i32);
        names.push(String::new());
    }
    names.iter_mut().filter(|name| name.is_empty()).for_each(|name| *name = reading.stem());
    if names.len() > 1 {
        mesh = unweld(&mesh, &labels);
    }
    mesh.set_parts(names, labels);
    Ok(mesh)
}

fn join<T: Clone>(chunks: &[Chunk], list: impl Fn(&Chunk) -> &Vec<T>) -> Vec<T> {
    chunks.iter().map(|chunk| &list(chunk)[..]).collect::<Vec<_>>().concat()
}

/// The table, if any corner uses it. Corners that do not get a row of zeros.
fn table(
    name: String,
    meaning: Meaning,
    width: usize,
    mut rows: Vec<f32>,
    mut index: Vec<u32>,
) -> Option<Attribute> {
    if index.iter().all(|&row| row == NONE) {
        return None;
    }
    if index.contains(&NONE) {
        index.iter_mut().for_each(|row| *row = (*row).min((rows.len() / width) as u32));
        rows.resize(rows.len() + width, 0.0);
    }
    Some(Attribute::table(name, meaning, width, rows, Arc::new(index)))
}

fn colors(chunks: &[Chunk], count: usize) -> Option<Attribute> {
    let painted = join(chunks, |chunk| &chunk.painted).into_iter().take(count).enumerate();
    let given: Vec<(usize, Vec3)> = painted.chain(join(chunks, |chunk| &chunk.colors)).collect();
    let brightest = given.iter().map(|(_, color)| color.max_element()).reduce(f32::max)?;
    let full = if brightest > 2.0 { 255.0 } else { 1.0 };
    let mut rows = vec![[1.0; 4]; count];
    for (point, color) in given {
        rows[point] = (color / full)
            .map(|level| linear_from_srgb(level.clamp(0.0, 1.0).into()) as f32)
            .extend(1.0)
            .into();
    }
    Some(Attribute::new(
        names::color(0),
        Domain::Point,
        Meaning::Color,
        4,
        Values::Float(Arc::new(rows.into_flattened())),
    ))
}

/// A name for each face. Only names that some face has are listed.
#[derive(Default)]
struct Labelled {
    names: Vec<String>,
    labels: Vec<i32>,
    known: HashMap<String, i32>,
    current: Option<String>,
}

impl Labelled {
    fn index(&mut self, name: &str) -> i32 {
        *self.known.entry(name.to_owned()).or_insert_with(|| {
            self.names.push(name.to_owned());
            self.names.len() as i32 - 1
        })
    }

    fn fill(&mut self, faces: usize) {
        let label = self.current.clone().map_or(-1, |name| self.index(&name));
        self.labels.resize(faces, label);
    }
}

/// What the statements say of each face.
#[derive(Default)]
struct State {
    objects: Labelled,
    groups: Labelled,
    materials: Labelled,
    smoothing: Vec<u32>,
    libraries: Vec<String>,
}

impl State {
    fn of(chunks: &[Chunk]) -> Self {
        let (mut state, mut faces, mut smoothing) = (Self::default(), 0, 0);
        for chunk in chunks {
            for (before, statement) in &chunk.statements {
                state.fill(faces + before, smoothing);
                let named = |name: &String| Some(name.clone()).filter(|name| !name.is_empty());
                match statement {
                    Statement::Object(name) => {
                        // Two objects may have one name.
                        state.objects.known.remove(name);
                        state.objects.current = Some(name.clone());
                    }
                    Statement::Group(name) => state.groups.current = named(name),
                    Statement::Material(name) => {
                        state.materials.current = named(name).filter(|name| name != "(null)")
                    }
                    Statement::Smoothing(group) => smoothing = *group,
                    Statement::Library(name) => state.libraries.push(name.clone()),
                }
            }
            faces += chunk.sizes.len();
        }
        state.fill(faces, smoothing);
        state
    }

    fn fill(&mut self, faces: usize, smoothing: u32) {
        if faces > self.smoothing.len() {
            [&mut self.objects, &mut self.groups, &mut self.materials]
                .into_iter()
                .for_each(|one| one.fill(faces));
            self.smoothing.resize(faces, smoothing);
        }
    }
}

/// A `g` line may name several groups. The first names of all lines make one family, the second another, and so on.
fn selections(groups: &Labelled) -> Vec<Selection> {
    /// A line with more words than this is one name.
    const MOST_NAMES: usize = 8;
    let split = |line| {
        Some(str::split_whitespace(line).collect::<Vec<_>>())
            .filter(|words| words.len() <= MOST_NAMES)
            .unwrap_or(vec![line])
    };
    let lines: Vec<Vec<&str>> = groups.names.iter().map(|line| split(line)).collect();
    let family = |place: usize| {
        let mut family = Labelled::default();
        let of_line: Vec<i32> =
            lines.iter().map(|words| words.get(place).map_or(-1, |word| family.index(word))).collect();
        let labels = groups.labels.iter().map(|&line| of_line.get(line as usize).copied().unwrap_or(-1));
        Selection::Listed { names: Arc::new(family.names), labels: Arc::new(labels.collect()) }
    };
    (0..lines.iter().map(Vec::len).max().unwrap_or(0)).map(family).collect()
}

/// The parts of a file without objects: its groups, where those that share a point are one.
fn joined_groups(mesh: &Mesh, groups: &Labelled) -> Labelled {
    if groups.names.is_empty() {
        return Labelled { labels: groups.labels.clone(), ..Labelled::default() };
    }
    let ungrouped = groups.names.len();
    let group = |face: usize| (groups.labels[face] as u32).min(ungrouped as u32);
    let (sets, mut owners) = (Sets::new(ungrouped + 1), vec![None; mesh.positions.len()]);
    for face in 0..mesh.face_count() {
        for &point in mesh.topology.face(face) {
            sets.join(*owners[point as usize].get_or_insert(group(face)), group(face));
        }
    }
    let (part_of, firsts) = sets.numbered();
    let names: Vec<String> =
        firsts.iter().filter_map(|&first| groups.names.get(first as usize).cloned()).collect();
    let part = |face: usize| {
        Some(part_of[group(face) as usize] as i32).filter(|&part| part < names.len() as i32).unwrap_or(-1)
    };
    Labelled { labels: (0..mesh.face_count()).map(part).collect(), names, ..Labelled::default() }
}
