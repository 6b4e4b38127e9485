//! Makes a structure of a bonded asset: gives it its substances, finds its stresses at rest, and makes it stand.
//!
//! A structure works in the asset's own lengths. If those are a k-th of the true ones, and times and densities are true,
//! then stresses are a k²-th of the true ones (Cauchy's and Froude's similitude).

use flinders_fracture::stress::{Network, Strength, Stresses, Structure, Substance};
use flinders_fracture::{Asset, ChunkId, Island, State, bonds_between_parts};
use flinders_job::text::{counted, rounded};
use flinders_job::{Notes, Result};
use flinders_mesh::Matter;
use glam::DVec3;

use super::anchors::{TOUCH, on_side};
use super::settings::Bonds;
use crate::bearing::Bearing;
use crate::island_frame::IslandFrame;
use crate::step::Scope;

pub(super) struct Weighed {
    pub bearing: Bearing,
    /// The largest tensile stress at rest, in true pascals.
    pub max_stress: f64,
    pub notes: Notes,
}

/// The structure of the source in `row`, whose asset has its bonds and anchors.
pub(super) fn weigh(rule: &Bonds, asset: &Asset, row: usize, scope: &Scope) -> Result<Weighed> {
    let context = scope.step.context;
    let frame = IslandFrame::of_row(row, &scope.world.particles);
    let source = &scope.world.particles.info[row];
    let size = source.body.properties().size;
    let asset = asset.with_more_bonds(&bonds_between_parts(asset, TOUCH * size, context)?);
    let true_scale = scope.world.true_scale() * frame.pose.scale;
    let substances = substances(rule, &asset, source.mass / frame.mass_scale(), true_scale, scope)?;
    let cluster_strength = scope.number(&rule.cluster_strength)?;
    let mut structure = Structure::new(&asset, substances.clone(), cluster_strength);

    // What has no anchors is at rest when it stands on its base.
    let gravity = frame.vector_in_asset(scope.world.gravity());
    let mut standing = structure.clone();
    if asset.anchors().is_empty() {
        let base = on_side(&asset, gravity.normalize_or(DVec3::NEG_Y), size);
        standing = Structure::new(&asset.with_anchors(base), substances.clone(), cluster_strength);
    }
    let network = Network::new(&standing, &State::new(standing.asset()), Island::Main, context)?;
    let at_rest = Stresses::new(&standing, &network, gravity, &[], context)?;

    let mut notes = Notes::default();
    let stands = scope.switch(&rule.stand)?;
    let factors = if stands { at_rest.reinforce(&mut structure) } else { Vec::new() };
    let has_no_strength =
        |own: &Substance| own.strength.tensile * own.strength.compressive * own.strength.shear == 0.0;
    if substances.iter().any(has_no_strength) {
        let outcome = if stands {
            "only `stand` holds the model up, and any hit brings it down"
        } else {
            "bonds break under any load"
        };
        notes.add("no_strength", format!("a strength is zero, so {outcome}"));
    } else if let Some(most) = factors.iter().copied().reduce(f64::max) {
        let text = format!(
            "to make the model stand, {} of {} are made up to {} times as strong; --stand=false leaves them as they are",
            factors.len(),
            counted(asset.bonds().len() + asset.anchors().len(), "bond"),
            rounded(most),
        );
        notes.add("strengthened", text);
    }

    let mut bearing = Bearing::new(structure);
    let most_share = if stands { Stresses::MARGIN.recip() } else { f64::INFINITY };
    for (chunk, share) in at_rest.shares(&standing) {
        let own = &mut bearing.stress_shares[chunk.index()];
        *own = own.max(share.min(most_share) as f32);
    }
    Ok(Weighed { bearing, max_stress: at_rest.largest_tension() * true_scale * true_scale, notes })
}

/// What each chunk is made of. Together they have this `mass`, and a unit of their length is `true_scale` metres.
fn substances(
    rule: &Bonds,
    asset: &Asset,
    mass: f64,
    true_scale: f64,
    scope: &Scope,
) -> Result<Vec<Substance>> {
    /// A structure without mass would have no speed of sound.
    const LEAST_DENSITY: f64 = 1e-6;
    let shapes = &asset.chunks().shapes;
    let own_density = |chunk: ChunkId| {
        shapes
            .mesh
            .density_of(shapes.faces(chunk.index()).start)
            .unwrap_or(flinders_mesh::Mesh::USUAL_DENSITY)
    };
    let own_mass: f64 = asset.chunk_ids().map(|chunk| own_density(chunk) * asset.volume_of(chunk)).sum();

    let tensile = scope.optional(&rule.tensile_strength, Scope::number)?;
    let compressive = scope.optional(&rule.compressive_strength, Scope::number)?;
    let shear = scope.optional(&rule.shear_strength, Scope::number)?;
    let pascal = (true_scale * true_scale).recip();
    let substance_of = |chunk: ChunkId| {
        let matter = *asset.chunk(chunk).matter().unwrap_or(&Matter::CONCRETE);
        let density = (own_density(chunk) * mass / own_mass).max(LEAST_DENSITY);
        let strength = Strength {
            tensile: tensile.unwrap_or(matter.tensile_strength) * pascal,
            compressive: compressive.unwrap_or(matter.compressive_strength) * pascal,
            shear: shear.unwrap_or(matter.shear_strength) * pascal,
        };
        Substance { strength, ..Substance::of(&matter, density, true_scale) }
    };
    Ok(asset.chunk_ids().map(substance_of).collect())
}
