//! The job `stress`: the stresses in the pieces of a model that stands on the ground.

use flinders_fracture::anchors::{on_plane, reach_along};
use flinders_fracture::stress::{Network, Strength, Stresses, Structure, Substance};
use flinders_fracture::{Asset, ChunkId, Island, State};
use flinders_geom::Groups;
use flinders_geom::pieces::piece_labels;
use flinders_job::{Context, Result};
use flinders_mesh::Mesh;
use glam::DVec3;
use serde_json::{Value, json};

const DENSITY: f64 = 2400.0;
const GRAVITY: f64 = 9.81;

pub struct Standing {
    structure: Structure,
}

impl Standing {
    pub fn new(pieces: &Mesh) -> Result<Self> {
        let context = Context::default();
        let (faces_of_pieces, _) = Groups::by_label(&piece_labels(pieces));
        let chunks = faces_of_pieces.map(|_, faces| pieces.subset(faces.to_vec()));
        let asset = Asset::of_meshes(&chunks, &context)?.bonded(None, &context)?;
        let ground = reach_along(&asset, DVec3::NEG_Y);
        let asset = asset.with_anchors(on_plane(&asset, DVec3::NEG_Y, ground, 1e-3));
        // With a strength of 1, a share of it is the stress itself.
        let strength = Strength { tensile: f64::MAX, compressive: 1.0, shear: f64::MAX };
        let substance = Substance {
            density: DENSITY,
            stiffness: 30e9,
            strength,
            fracture_energy: 0.0,
            characteristic_length: 0.0,
        };
        Ok(Self { structure: Structure::new(&asset, vec![substance; chunks.len()], 1.0) })
    }

    /// The equations, which serve for any load until a bond breaks.
    pub fn network(&self) -> Result<Network> {
        let state = State::new(self.structure.asset());
        Network::new(&self.structure, &state, Island::Main, &Context::default())
    }

    /// The greatest pressure, as the height of a column that has it at its foot.
    pub fn solve(&self, network: &Network) -> Result<f64> {
        let gravity = DVec3::NEG_Y * GRAVITY;
        let stresses = Stresses::new(&self.structure, network, gravity, &[], &Context::default())?;
        Ok(stresses.largest_share() / (DENSITY * GRAVITY))
    }

    /// The chunks and the bonds, for another solver. An anchor is a bond without a `second`.
    pub fn json(&self) -> Value {
        let asset = self.structure.asset();
        let chunk = |chunk: ChunkId| {
            let volume = asset.volume_of(chunk);
            json!({ "centre": asset.centre_of(chunk), "volume": volume, "mass": DENSITY * volume })
        };
        let mut bonds = Vec::new();
        for (_, bond) in asset.bonds() {
            let [first, second] = bond.chunks.map(ChunkId::index);
            bonds.push(json!({ "centre": bond.section.centre, "first": first, "second": second }));
        }
        for anchor in asset.anchors() {
            let centre = anchor.section.map(|section| section.centre);
            bonds.push(json!({ "centre": centre, "first": anchor.chunk.index() }));
        }
        json!({ "chunks": Vec::from_iter(asset.chunk_ids().map(chunk)), "bonds": bonds })
    }
}
