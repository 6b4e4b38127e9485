//! Pieces that hold together until they are hit or overloaded. A game moves them; this says which have come apart.

use std::sync::Arc;

use flinders_fracture::anchors::{on_plane, on_rim, reach_along};
use flinders_fracture::stress::{Blow, Load, Network, Response, Stresses, Structure, Substance};
use flinders_fracture::{self as fracture, Anchor, ChunkId, Damage, Event, Island, bonds_between_parts};
use flinders_job::{Context, Result, bail};
use flinders_mesh::Matter;
use glam::{DVec3, Vec3};

use super::pieces::Pieces;

const GRAVITY: f64 = 9.81;
/// Faces this close, as a share of the whole's size, touch.
const TOUCH: f64 = 1e-3;

/// What holds an asset to the world.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Anchors {
    /// The faces on which it stands.
    #[default]
    Floor,
    /// The rim of a pane.
    Frame,
    /// These pieces, which never come free.
    Pieces(Vec<usize>),
    /// Nothing. Its heaviest part counts as attached.
    None,
}

/// The faces over which two pieces hold each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bond {
    /// Their numbers, the lesser first.
    pub pieces: [usize; 2],
    /// In square metres.
    pub area: f32,
    /// The middle of those faces.
    pub centre: [f32; 3],
}

/// What never changes about a thing that breaks. Make it once; a clone shares its data.
#[derive(Clone)]
pub struct Asset {
    structure: Arc<Structure>,
    /// How many true metres each of its metres stands for.
    true_scale: f64,
}

impl Asset {
    /// Bonds the pieces that touch, with the strengths of their substance, or else of concrete. Where a bond could not
    /// bear twice the weight on it, it is made stronger, so that any model stands until it is hit.
    pub fn new(pieces: &Pieces, anchors: &Anchors) -> Result<Self> {
        const CLUSTER_STRENGTH: f64 = 5.0;
        let context = Context::default();
        let mesh = &pieces.mesh;
        if pieces.faces.is_empty() {
            bail!("there are no pieces to bond");
        }
        let tolerance = TOUCH * mesh.bounds().size();
        let chunks = pieces.faces.map(|_, faces| mesh.subset(faces.to_vec()));
        let asset = fracture::Asset::of_meshes(&chunks, &context)?.bonded(None, &context)?;
        let asset = asset.with_more_bonds(&bonds_between_parts(&asset, tolerance, &context)?);
        let asset = asset.with_anchors(anchors.found_in(&asset, tolerance)?);

        let true_scale = mesh.true_scale.unwrap_or(1.0);
        let substance_of = |chunk: ChunkId| {
            let density = chunks[chunk.index()].density_of(0).unwrap_or(flinders_mesh::Mesh::USUAL_DENSITY);
            Substance::of(asset.chunk(chunk).matter().unwrap_or(&Matter::CONCRETE), density, true_scale)
        };
        let mut structure =
            Structure::new(&asset, asset.chunk_ids().map(substance_of).collect(), CLUSTER_STRENGTH);
        let at_rest = under_weight(&structure, &fracture::State::new(&asset), GRAVITY / true_scale)?;
        at_rest.reinforce(&mut structure);
        Ok(Self { structure: Arc::new(structure), true_scale })
    }

    /// Every bond, whether a state has broken it or not.
    pub fn bonds(&self) -> impl ExactSizeIterator<Item = Bond> {
        self.structure.asset().bonds().map(|(_, bond)| Bond {
            pieces: bond.chunks.map(ChunkId::index),
            area: bond.section.area as f32,
            centre: bond.section.centre.as_vec3().into(),
        })
    }
}

impl Anchors {
    fn found_in(&self, asset: &fracture::Asset, tolerance: f64) -> Result<Vec<Anchor>> {
        Ok(match self {
            Self::Floor => on_plane(asset, DVec3::NEG_Y, reach_along(asset, DVec3::NEG_Y), tolerance),
            Self::Frame => on_rim(asset),
            Self::Pieces(pieces) => {
                if let Some(piece) = pieces.iter().find(|&&piece| piece >= asset.chunk_count()) {
                    bail!("there is no piece {piece} to anchor, but only {}", asset.chunk_count());
                }
                pieces
                    .iter()
                    .map(|&piece| Anchor { chunk: ChunkId::from_index(piece), section: None })
                    .collect()
            }
            Self::None => Vec::new(),
        })
    }
}

/// The stresses in what is still attached, under `gravity` straight down.
fn under_weight(structure: &Structure, state: &fracture::State, gravity: f64) -> Result<Stresses> {
    let context = Context::default();
    let network = Network::new(structure, state, Island::Main, &context)?;
    Stresses::new(structure, &network, DVec3::NEG_Y * gravity, &[], &context)
}

/// A blow, in the coordinates of the unbroken mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Where it lands. The nearest piece takes it.
    pub point: [f32; 3],
    /// That of the thing which hits, in metres a second.
    pub velocity: [f32; 3],
    /// Likewise, in kilograms.
    pub mass: f32,
}

/// What has become of one copy of an asset. A clone is a checkpoint.
///
/// Each change returns the islands that have just come loose: the numbers of some pieces that still hold each other,
/// and nothing else. Take those from the body that had them, and make them a new one.
///
/// ```
/// use flinders::{Anchors, Asset, Hit, Mesh, Shatter, State};
/// # let corners: Vec<[f32; 3]> = (0..8).map(|k| [k & 1, k >> 1 & 1, k >> 2].map(|bit| bit as f32)).collect();
/// # let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
/// # let triangles: Vec<[u32; 3]> = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
/// let pieces = flinders::shatter(&Mesh::new(&corners, &triangles), &Shatter::default())?;
/// let asset = Asset::new(&pieces, &Anchors::Floor)?;
/// let mut block = State::new(&asset);
/// assert!(block.settle(1.0)?.is_empty());
///
/// let tap = Hit { point: [0.5, 1.0, 0.5], velocity: [0.0, -1.0, 0.0], mass: 0.1 };
/// assert!(block.hit(&tap)?.is_empty());
/// let islands = block.hit(&Hit { velocity: [0.0, -30.0, 0.0], mass: 200.0, ..tap })?;
/// assert!(!block.is_attached(islands[0][0]));
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone)]
pub struct State {
    asset: Asset,
    state: fracture::State,
}

fn finite(name: &str, vector: [f32; 3]) -> Result<DVec3> {
    if !Vec3::from(vector).is_finite() {
        bail!("`{name}` must be three finite numbers");
    }
    Ok(Vec3::from(vector).as_dvec3())
}

fn amount(name: &str, value: f32) -> Result<f64> {
    if !(value.is_finite() && value >= 0.0) {
        bail!("`{name}` must be a finite number, and not below 0");
    }
    Ok(value.into())
}

impl State {
    /// The unbroken asset.
    pub fn new(asset: &Asset) -> Self {
        Self { asset: asset.clone(), state: fracture::State::new(asset.structure.asset()) }
    }

    /// Whether a piece still has a way to an anchor.
    pub fn is_attached(&self, piece: usize) -> bool {
        piece < self.asset.structure.asset().chunk_count()
            && self.state.is_attached(ChunkId::from_index(piece))
    }

    /// Breaks what the stresses of a blow overload. They follow from its energy and the substance.
    pub fn hit(&mut self, hit: &Hit) -> Result<Vec<Vec<usize>>> {
        const MOST_PUSHES: usize = 8;
        let point = finite("point", hit.point)?;
        let velocity = finite("velocity", hit.velocity)?;
        let energy = 0.5 * amount("mass", hit.mass)? * velocity.length_squared();
        let Asset { structure, true_scale } = &self.asset;
        let asset = structure.asset();
        let distance = |chunk: ChunkId| asset.centre_of(chunk).distance_squared(point);
        let nearest = asset.chunk_ids().min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let Some(chunk) = nearest.filter(|_| energy > 0.0) else { return Ok(Vec::new()) };

        let context = Context::default();
        // A mass goes with the cube of the scale, and a squared speed with its square.
        let mut blow = Blow {
            energy: energy / true_scale.powi(5),
            speed: velocity.length() / true_scale,
            falling_speed: (GRAVITY / true_scale * structure.size).sqrt(),
        };
        // As in a simulation, it pushes on with what energy it has left, until what it pushes against gives way.
        let structure = structure.clone();
        let island = self.state.island_of(chunk).unwrap_or(Island::Main);
        let mut loose = Vec::new();
        for _ in 0..MOST_PUSHES {
            let network = Network::new(&structure, &self.state, island, &context)?;
            let load = Load { chunk, point, force: velocity };
            let outcome = Response::new(&structure, &network, &[load], &context)?.outcome(blow);
            loose.extend(self.apply(&outcome.damage));
            let has_given_way = self.state.island_of(chunk).unwrap_or(Island::Main) != island;
            if outcome.damage.is_empty() || has_given_way || outcome.spent_share >= 1.0 {
                break;
            }
            blow.energy *= 1.0 - outcome.spent_share;
            blow.speed *= (1.0 - outcome.spent_share).sqrt();
        }
        Ok(loose)
    }

    /// Breaks every bond within `radius` of `centre`, however strong it is.
    pub fn damage(&mut self, centre: [f32; 3], radius: f32) -> Result<Vec<Vec<usize>>> {
        let centre = finite("centre", centre)?;
        let radius = amount("radius", radius)?;
        let asset = self.asset.structure.asset();
        let is_near = |point: DVec3| point.distance(centre) <= radius;
        let bonds = asset.bonds().filter(|(_, bond)| is_near(bond.section.centre)).map(|(id, _)| id);
        let held = asset.anchors().iter().zip((0..).map(fracture::AnchorId));
        let anchors = held
            .filter(|(anchor, _)| anchor.section.is_some_and(|own| is_near(own.centre)))
            .map(|(_, id)| id);
        let damage = Damage { bonds: bonds.collect(), anchors: anchors.collect(), ..Damage::default() };
        Ok(self.apply(&damage))
    }

    /// Breaks what can't bear its weight, until the rest stands. `gravity` is 1 on Earth; more brings it down sooner.
    pub fn settle(&mut self, gravity: f32) -> Result<Vec<Vec<usize>>> {
        let mut islands = Vec::new();
        while self.state.attached_count() > 0 {
            let damage = self.under_weight(gravity)?.damage(&self.asset.structure);
            if damage.is_empty() {
                break;
            }
            islands.extend(self.apply(&damage));
        }
        Ok(islands)
    }

    /// For each piece, its stress under that `gravity` as a share of its strength. It is 0 for one that is loose.
    pub fn stresses(&self, gravity: f32) -> Result<Vec<f32>> {
        let structure = &self.asset.structure;
        let mut shares = vec![0.0_f32; structure.asset().chunk_count()];
        if self.state.attached_count() > 0 {
            for (chunk, share) in self.under_weight(gravity)?.shares(structure) {
                shares[chunk.index()] = shares[chunk.index()].max(share as f32);
            }
        }
        Ok(shares)
    }

    fn under_weight(&self, gravity: f32) -> Result<Stresses> {
        under_weight(
            &self.asset.structure,
            &self.state,
            amount("gravity", gravity)? * GRAVITY / self.asset.true_scale,
        )
    }

    fn apply(&mut self, damage: &Damage) -> Vec<Vec<usize>> {
        let asset = self.asset.structure.asset();
        self.state.apply(asset, damage);
        let pieces_of = |event: Event| match event {
            Event::IslandSplit { chunks, .. } => Some(chunks.into_iter().map(ChunkId::index).collect()),
            Event::BondBroke(_) => None,
        };
        self.state.split(asset).into_iter().filter_map(pieces_of).collect()
    }
}
