//! The parameters of Fragment.

use super::sensor::Breaking;
use super::shape::ShapeInputs;
use super::spread::Spreading;
use super::touch::Helpers;
use crate::Input;
use crate::rules::launch::Launch;

/// Its outputs are `born`, each new fragment once, and `level`, the share of each source that is still attached.
pub struct Fragment {
    /// The group that receives the fragments.
    pub group: String,
    /// The selections whose fragments can break off. Without any, all can.
    pub apply_to: Vec<String>,
    pub seed: Input,
    pub shape: ShapeInputs,
    pub breaking: Breaking,
    pub helpers: Helpers,
    pub spreading: Spreading,
    /// Fragments vanish instead of getting particles.
    pub no_fragments: Input,
    pub launch: Launch,
    /// Fragments go on sharing their source's motion.
    pub track_inheritance: Input,
    /// Each particle's orientation at birth, as Euler angles.
    pub alignment: Option<Input>,
    /// Its faces stay where they lay, whatever that orientation is.
    pub alignment_correction: Input,
    /// The source dies with its last fragment. Without a value it does so unless it has a core.
    pub die_when_fragged: Option<Input>,
}
