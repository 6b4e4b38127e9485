//! The job `stress`: the stresses in a block of unit cubes that stands on the ground, from its bonds to its solution.

use flinders_fracture::anchors::on_plane;
use flinders_fracture::stress::{Network, Strength, Stresses, Structure, Substance};
use flinders_fracture::{Asset, Island, State};
use flinders_geom::primitives::cuboid;
use flinders_job::{Context, Error, Result};
use glam::{DAffine3, DVec3};

const DENSITY: f64 = 2400.0;
const GRAVITY: f64 = 9.81;

pub struct Block {
    structure: Structure,
    height: usize,
}

impl Block {
    /// `counts` is how many cubes it has along X, Y and Z, such as `10,10,10`.
    pub fn new(counts: &str) -> Result<Self> {
        let counts: Vec<usize> = counts.split(',').filter_map(|count| count.parse().ok()).collect();
        let [width, height, depth] = counts[..] else { return Err(Error::new("give three counts")) };
        let cube = |index: usize| {
            let cell =
                [index % width, index / (width * depth), index / width % depth].map(|step| step as f64 + 0.5);
            cuboid(DVec3::ONE, 1).transformed(&DAffine3::from_translation(cell.into()))
        };
        let context = Context::default();
        let cubes: Vec<_> = (0..width * height * depth).map(cube).collect();
        let asset = Asset::of_meshes(&cubes, &context)?.bonded(None, &context)?;
        let asset = asset.with_anchors(on_plane(&asset, DVec3::NEG_Y, 0.0, 1e-3));
        // With a strength of 1, a share of it is the stress itself.
        let strength = Strength { tensile: f64::MAX, compressive: 1.0, shear: f64::MAX };
        let substance = Substance {
            density: DENSITY,
            stiffness: 30e9,
            strength,
            fracture_energy: 0.0,
            characteristic_length: 0.0,
        };
        Ok(Self { structure: Structure::new(&asset, vec![substance; cubes.len()], 1.0), height })
    }

    /// The greatest pressure, over the ρgh that it should be.
    pub fn solve(&self) -> Result<f64> {
        let context = Context::default();
        let state = State::new(self.structure.asset());
        let network = Network::new(&self.structure, &state, Island::Main, &context)?;
        let stresses = Stresses::new(&self.structure, &network, DVec3::NEG_Y * GRAVITY, &[], &context)?;
        Ok(stresses.largest_share() / (DENSITY * GRAVITY * self.height as f64))
    }
}
