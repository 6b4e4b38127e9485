//! How many actors each form of animation can take, so that a job is refused before it runs out of memory.
//!
//! An object in a file costs more memory than a particle in the simulation. So each actor counts as several
//! particles against the limit on those.

use flinders_job::text::grouped;
use flinders_job::{Limits, Result, bail};

/// Joint indices are written as 16-bit numbers.
pub(crate) const MAX_JOINTS: usize = u16::MAX as usize;

/// The form in which an animation is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    GltfNodes,
    GltfSkin,
    GltfTextures,
    UsdText,
    UsdBinary,
    Fbx,
    Alembic,
}

impl Target {
    /// How many particles one actor counts as.
    ///
    /// A small shape in a short clip takes 2 to 3 kB in any layout of glTF, 5 kB in USD text, FBX or Alembic, and 21 kB in binary
    /// USD. With these weights, each form takes about 5 GB at the default limit, and glTF takes a million
    /// fragments together with their slabs.
    fn weight(self) -> usize {
        match self {
            Self::GltfNodes | Self::GltfSkin | Self::GltfTextures => 4,
            Self::UsdText | Self::Fbx | Self::Alembic => 10,
            Self::UsdBinary => 50,
        }
    }

    fn max_actors(self, limits: &Limits) -> usize {
        /// This many cost next to nothing, however low the limit on particles is.
        const ALWAYS_ALLOWED: usize = 1000;
        (limits.particles / self.weight()).max(ALWAYS_ALLOWED)
    }

    fn description(self) -> &'static str {
        match self {
            Self::GltfNodes => "glTF nodes",
            Self::GltfSkin => "a glTF skin",
            Self::GltfTextures => "vertex-animation textures",
            Self::UsdText => "USD text",
            Self::UsdBinary => "binary USD",
            Self::Fbx => "FBX",
            Self::Alembic => "Alembic",
        }
    }

    /// Fails if there are too many actors, with the ways to write them that would work.
    pub(crate) fn check(self, actors: usize, limits: &Limits) -> Result<()> {
        let limit = self.max_actors(limits);
        if actors <= limit {
            return Ok(());
        }
        let mut remedies = Vec::new();
        remedies.extend(self.cheaper_output(actors, limits));
        remedies.push("make fewer particles");
        // No flag gives a skin more joints.
        if self != Self::GltfSkin || actors <= MAX_JOINTS {
            remedies.push("raise the limit with --max-particles");
        }
        bail!(
            "{} moving objects are over the limit of {} for {}; {}",
            grouped(actors),
            grouped(limit),
            self.description(),
            remedies.join(", or ")
        )
    }

    /// What to write instead, if another form takes that many actors.
    fn cheaper_output(self, actors: usize, limits: &Limits) -> Option<&'static str> {
        match self {
            Self::GltfNodes | Self::GltfSkin | Self::GltfTextures => None,
            Self::UsdText | Self::UsdBinary | Self::Fbx | Self::Alembic => {
                (actors <= Self::GltfNodes.max_actors(limits)).then_some("write .glb")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(target: Target, actors: usize) -> String {
        target.check(actors, &Limits::default()).unwrap_err().to_string()
    }

    #[test]
    fn a_million_fragments_and_their_slabs_fit_in_gltf() {
        for target in [Target::GltfNodes, Target::GltfTextures] {
            assert!(target.check(2_100_000, &Limits::default()).is_ok());
        }
    }

    #[test]
    fn a_refusal_names_only_remedies_that_would_work() {
        assert_eq!(
            refusal(Target::GltfNodes, 5_000_000),
            "5,000,000 moving objects are over the limit of 2,500,000 for glTF nodes; \
             make fewer particles, or raise the limit with --max-particles"
        );
        assert!(refusal(Target::UsdBinary, 500_000).contains("write .glb"));
        assert!(!refusal(Target::UsdBinary, 5_000_000).contains("write .glb"));
        assert!(!refusal(Target::GltfSkin, 5_000_000).contains("--max-particles"));
    }
}
