//! The impulse model: a hit breaks the bonds around it, and nothing else does.

use flinders_fracture::Impact;
use flinders_job::Result;

use super::settings::Bonds;
use crate::breakable::{Breakable, BreakableId};
use crate::island_frame::IslandFrame;
use crate::step::{Scope, Step};
use crate::world::{Hit, World};

/// Breaks the bonds around `hit`, if it is on an island of the breakable `id`.
pub(super) fn apply_hit(
    rule: &Bonds,
    id: BreakableId,
    hit: &Hit,
    world: &mut World,
    step: &Step,
) -> Result<()> {
    let Some(breakable) = world.breakables.get(id) else { return Ok(()) };
    let Some(impact) = impact_of(rule, hit, breakable, &step.scope(world, world.particles.row(id.source)))?
    else {
        return Ok(());
    };
    step.context.check()?;
    let damage = impact.damage(breakable.asset(), breakable.state());
    if damage.bonds.is_empty() {
        return Ok(());
    }
    // The solver took the bonds as unbreakable. Both bodies get back the part of the hit that the bonds did not
    // absorb, and meet again in the next step.
    let absorbed = impact.absorbed_share(breakable.asset(), &damage);
    for particle in [Some(hit.id), hit.other].into_iter().flatten() {
        let Some(row) = world.particles.row(particle) else { continue };
        world.particles.motion[row].keep_share_of_change(world.before_solver[row], absorbed);
    }
    if let Some(breakable) = world.breakables.get_mut(id) {
        breakable.apply(&damage);
    }
    Ok(())
}

/// `hit` in the asset's coordinates, if it is on one of its islands.
fn impact_of(rule: &Bonds, hit: &Hit, breakable: &Breakable, scope: &Scope) -> Result<Option<Impact>> {
    let Some(island) = breakable.island_carried_by(hit.id) else { return Ok(None) };
    let Some(frame) = IslandFrame::of(breakable, island, &scope.world.particles) else { return Ok(None) };
    let scale = frame.pose.scale;
    Ok(Some(Impact {
        island,
        point: frame.in_asset(hit.point),
        impulse: hit.impulse,
        strength: scope.number(&rule.strength)? * scale * scale,
        cluster_strength: scope.number(&rule.cluster_strength)?,
        spread: scope.length(&rule.spread, breakable.asset().mean_chunk_size() * scale)? / scale,
    }))
}
