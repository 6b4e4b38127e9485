//! Separate, Shatter and Slice as functions. Each cooks its node, so it gives the pieces that the command does.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use flinders_graph::{Data, Graph, Registry, Runner};
use flinders_job::{Cache, Key, Result, bail};

use super::mesh::Mesh;
use super::pieces::Pieces;
use crate::nodes;

/// What makes faces one piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum By {
    /// They have a point in common.
    #[default]
    Connected,
    /// The same, but a cavity stays with the solid around it.
    Body,
    /// The same, but solids that only touch are apart.
    Shell,
}

/// The settings of [`separate`].
#[derive(Clone, Debug, Default)]
pub struct Separate {
    /// What makes faces one piece.
    pub by: By,
    /// Any other keys of the node, with their values as flags give them: `("min_size", "10%")`.
    pub more: Vec<(String, String)>,
}

/// What a thing is made of. It decides how that cracks, looks inside, weighs and bears a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Substance {
    Concrete,
    Stone,
    Brick,
    Plaster,
    Ceramic,
    Glass,
    TemperedGlass,
    Wood,
    Ice,
}

/// The settings of [`shatter`].
#[derive(Clone, Debug)]
pub struct Shatter {
    /// About how many pieces. The default is 100.
    pub count: usize,
    /// Merge and split pieces until there are just that many.
    pub exact_count: bool,
    /// Each gives other pieces.
    pub seed: u32,
    /// Without one, the pieces are plain Voronoi cells, which are the quickest to make.
    pub substance: Option<Substance>,
    /// Where it is hit. The pieces there are small.
    pub at: Option<[f32; 3]>,
    /// Above 0, only walls this thick are left.
    pub hollow: f32,
    /// Any other keys of the node, with their values as flags give them: `("jagged", "1%")`.
    pub more: Vec<(String, String)>,
}

impl Default for Shatter {
    fn default() -> Self {
        Self {
            count: 100,
            exact_count: false,
            seed: 0,
            substance: None,
            at: None,
            hollow: 0.0,
            more: Vec::new(),
        }
    }
}

/// A plane to cut by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Any point on it.
    pub point: [f32; 3],
    /// It need not be a unit vector.
    pub normal: [f32; 3],
}

/// Where [`slice`](fn@slice) cuts.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Cuts {
    /// Across the middle of its longest side.
    #[default]
    Halves,
    /// By each of these.
    Planes(Vec<Plane>),
    /// Into so many along x, y and z.
    Grid([u32; 3]),
    /// Until each piece fits into a box of this size.
    Fit([f32; 3]),
}

/// The settings of [`slice`](fn@slice).
#[derive(Clone, Debug, Default)]
pub struct Slice {
    /// Where it is cut.
    pub cuts: Cuts,
    /// Any other keys of the node, with their values as flags give them: `("dowels", "5mm")`.
    pub more: Vec<(String, String)>,
}

/// Finds the pieces that a mesh has already. The first has the most triangles.
///
/// ```
/// let positions = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [5., 0., 0.], [7., 0., 0.], [5., 2., 0.]];
/// let mesh = flinders::Mesh::new(&positions, &[[0, 1, 2], [3, 4, 5]]);
/// let found = flinders::separate(&mesh, &Default::default())?;
/// assert_eq!(found.pieces[1].centre, [6., 1., 0.]);
/// # Ok::<(), flinders::Error>(())
/// ```
pub fn separate(mesh: &Mesh, settings: &Separate) -> Result<Pieces> {
    cut("separate_pieces", mesh, &with_more(vec![("by", word_of(settings.by))], &settings.more))
}

/// Cuts a mesh through its volume into closed pieces. It may be open, or of shells that pass through each other.
///
/// ```
/// use flinders::{Mesh, Shatter, Substance};
/// # let corners: Vec<[f32; 3]> = (0..8).map(|k| [k & 1, k >> 1 & 1, k >> 2].map(|bit| bit as f32)).collect();
/// # let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
/// # let triangles: Vec<[u32; 3]> = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
/// let cube = Mesh::new(&corners, &triangles);
/// let settings = Shatter { count: 20, substance: Some(Substance::Concrete), ..Shatter::default() };
/// let broken = flinders::shatter(&cube, &settings)?;
/// let mass: f32 = broken.pieces.iter().map(|piece| piece.mass).sum();
/// assert!((mass - 2400.0).abs() < 0.1);
/// assert_eq!(broken.materials[0].name, "concrete_inside");
/// # Ok::<(), flinders::Error>(())
/// ```
pub fn shatter(mesh: &Mesh, settings: &Shatter) -> Result<Pieces> {
    let mut values = vec![
        ("count", settings.count.to_string()),
        ("exact_count", settings.exact_count.to_string()),
        ("seed", settings.seed.to_string()),
        ("hollow", settings.hollow.to_string()),
    ];
    values.extend(settings.substance.map(|substance| ("substance", word_of(substance))));
    values.extend(settings.at.map(|at| ("at", listed(&at))));
    cut("shatter", mesh, &with_more(values, &settings.more))
}

/// Cuts a mesh by planes into closed pieces.
///
/// ```
/// use flinders::{Cuts, Mesh, Plane, Slice};
/// # let corners: Vec<[f32; 3]> = (0..8).map(|k| [k & 1, k >> 1 & 1, k >> 2].map(|bit| bit as f32)).collect();
/// # let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
/// # let triangles: Vec<[u32; 3]> = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
/// let cube = Mesh::new(&corners, &triangles);
/// let cuts = Cuts::Planes(vec![Plane { point: [0.0, 0.25, 0.0], normal: [0.0, 1.0, 0.0] }]);
/// let sliced = flinders::slice(&cube, &Slice { cuts, ..Slice::default() })?;
/// let mut volumes: Vec<f32> = sliced.pieces.iter().map(|piece| piece.volume).collect();
/// volumes.sort_by(f32::total_cmp);
/// assert_eq!(volumes, [0.25, 0.75]);
/// # Ok::<(), flinders::Error>(())
/// ```
pub fn slice(mesh: &Mesh, settings: &Slice) -> Result<Pieces> {
    let value = match &settings.cuts {
        Cuts::Halves => None,
        Cuts::Planes(planes) if planes.is_empty() => bail!("there is no plane to cut by"),
        Cuts::Planes(planes) => {
            let numbers: Vec<[f32; 3]> =
                planes.iter().flat_map(|plane| [plane.point, plane.normal]).collect();
            Some(("planes", listed(numbers.as_flattened())))
        }
        Cuts::Grid(counts) => Some(("grid", listed(counts))),
        Cuts::Fit(size) => Some(("fit", listed(size))),
    };
    cut("slice", mesh, &with_more(Vec::from_iter(value), &settings.more))
}

/// A choice as its key spells it: `TemperedGlass` is `tempered_glass`.
fn word_of(choice: impl std::fmt::Debug) -> String {
    let name = format!("{choice:?}");
    let spaced = |letter: char| if letter.is_uppercase() { format!("_{letter}") } else { letter.to_string() };
    name.chars().map(spaced).collect::<String>().trim_start_matches('_').to_lowercase()
}

fn listed(numbers: &[impl ToString]) -> String {
    numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

fn with_more(values: Vec<(&str, String)>, more: &[(String, String)]) -> Vec<(String, String)> {
    values.into_iter().map(|(key, text)| (key.to_owned(), text)).chain(more.iter().cloned()).collect()
}

/// Only these are linked into a program that uses no graph. The box stands in for the caller's mesh.
static KINDS: &Registry = &Registry {
    kinds: &[
        &nodes::primitives::BOX,
        &nodes::separate_pieces::KIND,
        &nodes::shatter::KIND,
        &nodes::slice::KIND,
    ],
    forecasts: &[],
};

/// It keeps the textures of substances from one call to the next.
static CACHE: LazyLock<Arc<Cache>> = LazyLock::new(|| Arc::new(Cache::new(16 << 20)));

/// Cooks a node of this `kind` with these keys. It is for flinders' own front ends, and no part of the stable interface.
#[doc(hidden)]
pub fn cut(kind: &str, mesh: &Mesh, values: &[(String, String)]) -> Result<Pieces> {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let mut runner = Runner::default();
    runner.context.cache = CACHE.clone();
    let key = Key::default().with(("call", CALLS.fetch_add(1, Ordering::Relaxed)));
    runner.given.insert("mesh".into(), (mesh.built(&runner.context)?, key));

    let mut graph = Graph::new(KINDS);
    graph.add("mesh", "box");
    graph.add(kind, kind);
    graph.preset(kind, "input", "mesh")?;
    let has = |wanted: &str| values.iter().any(|(key, _)| key == wanted);
    if kind == "shatter"
        && let Some(pattern) = implied_pattern(has)
    {
        graph.preset(kind, "pattern", pattern)?;
    }
    for (key, text) in values {
        graph.set(kind, key, text).map_err(|error| error.about(format_args!("`{key}`")))?;
    }
    let (Data::Mesh(pieces), report) = runner.cook(&graph, kind)? else { bail!("`{kind}` gave no mesh") };
    Ok(Pieces::of(pieces, mesh, report.notes.as_slice().to_vec()))
}

/// The pattern of Shatter that the keys which a user `has` given call for. It is for flinders' own front ends.
#[doc(hidden)]
pub fn implied_pattern(has: impl Fn(&str) -> bool) -> Option<&'static str> {
    if has("points") || has("sites") {
        Some("points")
    } else if has("substance") {
        None
    } else if has("at") {
        Some("impact")
    } else if has("grain") {
        Some("wood")
    } else {
        None
    }
}
