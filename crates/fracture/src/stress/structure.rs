//! An asset as a load-bearing structure: the mass of each chunk, and the stiffness and strength of each link.

use flinders_geom::{Groups, Section};
use flinders_mesh::Matter;
use flinders_mesh::math::outer;
use glam::{DMat3, DVec3};

use crate::asset::{AnchorId, Asset, BondId, ChunkId};
use crate::damage::Damage;
use crate::state::State;

/// A substance is brittle if its characteristic length is less than this share of a chunk's size.
const BRITTLE: f64 = 0.1;

/// The stresses at which a bond breaks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strength {
    pub tensile: f64,
    pub compressive: f64,
    pub shear: f64,
}

impl Strength {
    fn weaker(self, other: Self) -> Self {
        /// It keeps a stress over a strength finite.
        const LEAST: f64 = 1e-30;
        Self {
            tensile: self.tensile.min(other.tensile).max(LEAST),
            compressive: self.compressive.min(other.compressive).max(LEAST),
            shear: self.shear.min(other.shear).max(LEAST),
        }
    }
}

/// What one chunk is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Substance {
    pub density: f64,
    /// Young's modulus.
    pub stiffness: f64,
    pub strength: Strength,
    /// For each unit of a crack's area.
    pub fracture_energy: f64,
    /// Hillerborg's length. A smaller piece stores too little energy at its strength to crack, so it bears more. In a
    /// larger one, a crack that a hit has started runs on under less.
    pub characteristic_length: f64,
}

impl Substance {
    /// `matter` in an asset whose unit of length is `true_scale` metres. If times and densities are true, stresses are
    /// then less by the square of that (Cauchy's and Froude's similitude).
    pub fn of(matter: &Matter, density: f64, true_scale: f64) -> Self {
        let pascal = (true_scale * true_scale).recip();
        let squared_strength = (matter.tensile_strength * matter.tensile_strength).max(1.0);
        Self {
            density,
            stiffness: matter.stiffness * pascal,
            strength: Strength {
                tensile: matter.tensile_strength * pascal,
                compressive: matter.compressive_strength * pascal,
                shear: matter.shear_strength * pascal,
            },
            fracture_energy: matter.fracture_energy * pascal / true_scale,
            characteristic_length: 2.0 * matter.stiffness * matter.fracture_energy
                / squared_strength
                / true_scale,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum LinkId {
    Bond(BondId),
    Anchor(AnchorId),
}

/// A bond or an anchor, as a bed of springs.
#[derive(Clone)]
pub(super) struct Link {
    pub id: LinkId,
    pub first: ChunkId,
    /// None for the world.
    pub second: Option<ChunkId>,
    pub centre: DVec3,
    /// From the first to the second.
    pub normal: DVec3,
    /// Seen along the normal.
    pub area: f64,
    /// The covariance of the section's points, in its plane.
    pub spread: DMat3,
    /// The stress for each unit of relative displacement.
    pub modulus: f64,
    pub strength: Strength,
    pub fracture_energy: f64,
    /// How many times as strong it is for being within a cluster.
    pub cluster_factor: f64,
    /// How many times as strong it has been made, for the model to stand.
    pub reinforcement: f64,
    /// How many times as strong it is against a load at a point, by Griffith's criterion.
    pub size_factor: f64,
    /// How much its own stress counts, from 0 to 1, beside that of the chunks around it.
    pub own_share: f64,
    /// The same for its force alone. Springs that lie askew to the way between their chunks scatter that.
    pub alignment: f64,
}

impl Link {
    pub fn chunks(&self) -> impl Iterator<Item = ChunkId> + use<> {
        std::iter::once(self.first).chain(self.second)
    }

    pub fn add_to(&self, damage: &mut Damage) {
        match self.id {
            LinkId::Bond(bond) => damage.bonds.push(bond),
            LinkId::Anchor(anchor) => damage.anchors.push(anchor),
        }
    }
}

#[derive(Clone)]
pub struct Structure {
    pub(super) asset: Asset,
    pub(super) substances: Vec<Substance>,
    /// The bonds in the order of their IDs, and then the anchors.
    pub(super) links: Vec<Link>,
    /// For each chunk, the links of which it is the first.
    links_from: Groups,
    pub(super) volume: f64,
    /// The diagonal of its box.
    pub size: f64,
    /// Most of it is like glass, in which a crack runs on far beyond a chunk's size once it has started.
    pub is_brittle: bool,
    /// From 0 for thin walls, to 1 for a solid whose cracks have at least the area of its surface.
    pub bulkiness: f64,
}

impl Structure {
    /// There is one of the `substances` for each chunk. Bonds within a cluster are `cluster_strength` times as strong.
    pub fn new(asset: &Asset, substances: Vec<Substance>, cluster_strength: f64) -> Self {
        let mut links = Vec::new();
        for (id, bond) in asset.bonds() {
            let [first, second] = bond.chunks;
            let link = new_link(asset, &substances, LinkId::Bond(id), first, Some(second), &bond.section);
            let cluster_factor = if bond.is_in_cluster { cluster_strength.max(1e-9) } else { 1.0 };
            links.push(Link { cluster_factor, ..link });
        }
        for (anchor, index) in asset.anchors().iter().zip(0..) {
            let chunk = anchor.chunk;
            let across_chunk = Section::square(asset.centre_of(chunk), DVec3::NEG_Y, side_of(asset, chunk));
            let section = anchor.section.unwrap_or(across_chunk);
            let link = new_link(asset, &substances, LinkId::Anchor(AnchorId(index)), chunk, None, &section);
            let reinforcement = if anchor.section.is_some() { 1.0 } else { f64::INFINITY };
            links.push(Link { reinforcement, ..link });
        }
        share_with_neighbourhoods(&mut links, asset.chunk_count());
        let is_brittle = |own: &&Substance| own.characteristic_length < BRITTLE * asset.mean_chunk_size();
        let crack_area: f64 = asset.bonds().map(|(_, bond)| bond.section.area).sum();
        let area_of_chunks: f64 = asset.chunks().properties.iter().map(|chunk| chunk.outside.area).sum();
        let flat_crack_area: f64 = asset.bonds().map(|(_, bond)| bond.section.area_vector.length()).sum();
        let surface_area = (area_of_chunks - 2.0 * crack_area).max(f64::MIN_POSITIVE);
        Self {
            bulkiness: (flat_crack_area / surface_area).min(1.0).powi(2),
            is_brittle: 2 * substances.iter().filter(is_brittle).count() > substances.len(),
            links_from: Groups::new(asset.chunk_count(), links.len(), |link| links[link].first.0),
            volume: asset.chunk_ids().map(|chunk| asset.volume_of(chunk)).sum(),
            size: asset.chunks().shapes.mesh.bounds().size(),
            asset: asset.clone(),
            substances,
            links,
        }
    }

    pub fn asset(&self) -> &Asset {
        &self.asset
    }

    pub fn mass_of(&self, chunk: ChunkId) -> f64 {
        self.substances[chunk.index()].density * self.asset.volume_of(chunk)
    }

    /// The indices of the links from `chunk` that hold.
    pub(super) fn intact_links_from(&self, chunk: ChunkId, state: &State) -> impl Iterator<Item = usize> {
        let is_intact = move |&link: &usize| match self.links[link].id {
            LinkId::Bond(bond) => state.is_intact(bond),
            LinkId::Anchor(anchor) => state.holds(&self.asset, anchor),
        };
        self.links_from.get(chunk.index()).iter().map(|&link| link as usize).filter(is_intact)
    }
}

/// The side of a cube with the volume of `chunk`.
pub(super) fn side_of(asset: &Asset, chunk: ChunkId) -> f64 {
    libm::cbrt(asset.volume_of(chunk)).max(1e-6 * asset.mean_chunk_size())
}

/// Griffith's stress over the strength, for chunks of which the characteristic length is this `share`. It is below 1 only
/// in what is brittle, and only so far, since it takes a hit of some strength to start a crack.
fn size_factor(share: f64) -> f64 {
    const LEAST: f64 = 0.17;
    if share > 1.0 { share.sqrt() } else { (share / BRITTLE).clamp(LEAST, 1.0) }
}

/// It is 1 where the `way` from one end of a link to the other is along its `normal`, as between regular blocks.
fn alignment(way: DVec3, normal: DVec3) -> f64 {
    /// From this sine of the angle between them, it is the least.
    const ASKEW: f64 = 0.1;
    const LEAST: f64 = 0.3;
    let sine = way.normalize_or_zero().cross(normal).length();
    1.0 - (1.0 - LEAST) * (sine / ASKEW).min(1.0)
}

fn new_link(
    asset: &Asset,
    substances: &[Substance],
    id: LinkId,
    first: ChunkId,
    second: Option<ChunkId>,
    section: &Section,
) -> Link {
    let normal = section.area_vector.normalize_or(DVec3::Y);
    // A section that wraps around a chunk has a short area vector, but holds no less for that.
    let area = section.area_vector.length().max(0.5 * section.area);
    let onto_plane = DMat3::IDENTITY - outer(normal, normal);
    // The springs of each chunk are as long as the way from its centre to the section, and the two are in series.
    let compliance_of = |chunk: ChunkId| {
        let arm = section.centre - asset.centre_of(chunk);
        let length = arm.dot(normal).abs().max(0.5 * arm.length()).max(0.1 * side_of(asset, chunk));
        length / substances[chunk.index()].stiffness
    };
    let [own, other] = [first, second.unwrap_or(first)].map(|chunk| &substances[chunk.index()]);
    let length = own.characteristic_length.min(other.characteristic_length);
    Link {
        id,
        first,
        second,
        centre: section.centre,
        normal,
        area,
        spread: onto_plane * section.second_moment * onto_plane / section.area,
        modulus: (compliance_of(first) + second.map_or(0.0, compliance_of)).recip(),
        strength: own.strength.weaker(other.strength),
        fracture_energy: own.fracture_energy.min(other.fracture_energy),
        cluster_factor: 1.0,
        reinforcement: 1.0,
        size_factor: size_factor(length / asset.mean_chunk_size()),
        own_share: 1.0,
        alignment: alignment(
            second.map_or(section.centre, |own| asset.centre_of(own)) - asset.centre_of(first),
            normal,
        ),
    }
}

/// Lowers the `own_share` of each link that is small beside the others of its chunks.
fn share_with_neighbourhoods(links: &mut [Link], chunk_count: usize) {
    /// A link is small below this share of the usual area.
    const SMALL: f64 = 0.7;
    let mut areas = vec![0.0; chunk_count];
    let mut squared_areas = vec![0.0; chunk_count];
    for link in links.iter() {
        for chunk in link.chunks() {
            areas[chunk.index()] += link.area;
            squared_areas[chunk.index()] += link.area * link.area;
        }
    }
    for link in links {
        // The mean is weighted by area, so that slivers hardly count in it.
        let usual_areas = link.chunks().map(|chunk| squared_areas[chunk.index()] / areas[chunk.index()]);
        link.own_share = (link.area / (SMALL * usual_areas.fold(f64::INFINITY, f64::min))).min(1.0);
    }
}
