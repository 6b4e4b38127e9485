//! Cuts a body, and makes every shape that its breaking will need.

use std::sync::Arc;

use flinders_geom::cut::{self, Cut, Pattern};
use flinders_job::{Context, Notes, Result};
use flinders_mesh::Shape;
use glam::DVec3;

use super::cracks::ClosedCracks;
use super::settings::{CutSettings, ShellSettings};
use super::shells::{KeyedCut, ShellBuilder};
use crate::asset::{Asset, ChunkId};
use crate::body::{Bodies, Body};

/// A body that has been cut: the asset, and the other shapes that show it before, during and after its break.
pub struct CutAsset {
    /// Its chunks are the fragments as they look and collide while they are attached.
    pub asset: Asset,
    pub source: KeyedCut,
    /// The fragments once they have broken off, and the settings that made them.
    pub fragments: Arc<Bodies>,
    pub fragment_settings: ShellSettings,
    /// None if what remains does not show.
    pub remaining: Option<RemainingShell>,
    pub core: Option<Body>,
    pub notes: Notes,
}

/// How the attached fragments show.
pub struct RemainingShell {
    /// Joins any of them into one shell, for a still.
    pub builder: ShellBuilder,
    /// All of them as one shape, unless the body that was cut looks the same.
    pub whole: Option<Shape>,
    /// Each as a slab of the shell, unless the fragments look the same.
    pub slabs: Option<Arc<Bodies>>,
    /// Where the fragments are pieces that lie against each other.
    pub cracks: Option<ClosedCracks>,
}

impl CutAsset {
    /// Makes it, or finds it in the cache.
    pub fn of(body: &Body, settings: &CutSettings, context: &Context) -> Result<Arc<Self>> {
        // Its notes are kept with it, so that they are raised again when it comes from the cache.
        let context = &context.with_own_notes();
        let cut_key =
            body.key().with((settings.cracks, settings.tessellation, settings.refinement, context.limits));
        let make = || {
            context.report("Cutting", 0, 0);
            let cut = context.cached(cut_key, Cut::bytes, || cut_surface(body, settings, context))?;
            context.limits.check_particles(cut.patches.len())?;
            context.report("Thickening", 0, 0);
            Self::thicken(
                KeyedCut { cut, key: cut_key, refinement: settings.refinement },
                body,
                settings,
                context,
            )
        };
        // The slabs and the whole shell are each about as large as the fragments.
        context.cached(cut_key.with(settings), |made: &Self| 3 * made.fragments.bytes(), make)
    }

    fn thicken(source: KeyedCut, body: &Body, settings: &CutSettings, context: &Context) -> Result<Self> {
        context.add_notes(&source.cut.notes);
        let fragment_settings = settings.fragments.clone();
        let fragments =
            ShellBuilder::new(&source, fragment_settings.clone(), context)?.all_fragments(context)?;
        let fragments = Arc::new(fragments);
        let remaining = RemainingShell::new(&source, body, &fragments, settings, context)?;
        let core = core(&source, settings, context)?;
        let slabs = remaining.as_ref().and_then(|remaining| remaining.slabs.as_ref());
        let asset = Asset::new(slabs.unwrap_or(&fragments).clone());
        Ok(Self { asset, source, fragments, fragment_settings, remaining, core, notes: context.notes() })
    }
}

impl RemainingShell {
    fn new(
        source: &KeyedCut,
        body: &Body,
        fragments: &Bodies,
        settings: &CutSettings,
        context: &Context,
    ) -> Result<Option<Self>> {
        let Some(shell_settings) = &settings.remaining else { return Ok(None) };
        let builder = ShellBuilder::new(source, shell_settings.clone(), context)?;
        let slabs = if shell_settings.looks_like(&settings.fragments) {
            None
        } else {
            Some(Arc::new(builder.all_fragments(context)?))
        };
        let mut cracks = None;
        if matches!(settings.cracks.pattern, Pattern::Pieces) {
            cracks = ClosedCracks::find(slabs.as_deref().unwrap_or(fragments).shown(), context)?;
        }
        let is_divided = settings.tessellation.is_some() || settings.refinement.is_some();
        let whole = if let Some(cracks) = &cracks {
            Some(cracks.exposed(|_| true, body.pivot()))
        } else if !builder.looks_like_source() {
            Some(builder.joined(|_| true, body.pivot(), context)?)
        } else if is_divided {
            Some(builder.shown(source.cut.source.clone(), body.pivot(), context)?)
        } else {
            None
        };
        Ok(Some(Self { builder, whole, slabs, cracks }))
    }

    /// What shows of the fragments that are attached, as one shape.
    pub fn still(
        &self,
        is_attached: impl Fn(ChunkId) -> bool + Sync + Send,
        pivot: DVec3,
        context: &Context,
    ) -> Result<Shape> {
        match &self.cracks {
            Some(cracks) => Ok(cracks.exposed(is_attached, pivot)),
            None => {
                self.builder.joined(|fragment| is_attached(ChunkId::from_index(fragment)), pivot, context)
            }
        }
    }

    /// The cracks, if each needs an actor of its own. Those inside opaque fragments may as well show.
    pub fn see_through_cracks(&self) -> Option<&ClosedCracks> {
        self.cracks.as_ref().filter(|cracks| cracks.could_be_seen())
    }
}

fn cut_surface(body: &Body, settings: &CutSettings, context: &Context) -> Result<Cut> {
    let mut mesh = body.shape().mesh();
    if let Some(tessellation) = settings.tessellation {
        mesh = tessellation.apply(&mesh, context)?;
    }
    if let Some(refinement) = settings.refinement {
        mesh = refinement.prepare(&mesh, context)?;
    }
    Cut::new(&mesh, &settings.cracks, context)
}

fn core(source: &KeyedCut, settings: &CutSettings, context: &Context) -> Result<Option<Body>> {
    let Some(shell_settings) = &settings.core else { return Ok(None) };
    // A core has no cracks, so it is made from a cut without the faces that were added for them.
    let no_cracks = cut::Settings { pattern: Pattern::Pieces, ..settings.cracks };
    let key = source.key.with("core");
    let cut = context.cached(key, Cut::bytes, || Cut::new(&source.cut.source, &no_cracks, context))?;
    let uncracked = KeyedCut { cut, key, refinement: source.refinement };
    let bodies = ShellBuilder::new(&uncracked, shell_settings.clone(), context)?.core(context)?;
    Ok(bodies.map(|bodies| Body { set: Arc::new(bodies), index: 0 }))
}
