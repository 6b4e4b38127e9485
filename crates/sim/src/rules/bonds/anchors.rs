//! Gives a source's asset its bonds, and finds where it is anchored.

use flinders_fracture::anchors::{on_faces, on_plane, on_rim, reach_along};
use flinders_fracture::{Anchor, Asset};
use flinders_job::{Result, bail};
use glam::DVec3;

use super::settings::Bonds;
use crate::Placement;
use crate::island_frame::IslandFrame;
use crate::step::Scope;

/// A chunk touches a plane or another part if it comes within this share of the source's size.
pub(super) const TOUCH: f64 = 1e-3;

/// The sides of a model's box, and the way that each faces.
const SIDES: [(&str, DVec3); 5] = [
    ("left", DVec3::NEG_X),
    ("right", DVec3::X),
    ("front", DVec3::Z),
    ("back", DVec3::NEG_Z),
    ("top", DVec3::Y),
];

/// `asset` as `rule` bonds and anchors it, where the source in `row` stands now.
pub(super) fn bonded_asset(rule: &Bonds, asset: &Asset, row: usize, scope: &Scope) -> Result<Asset> {
    if scope.world.deformers.contains_key(&scope.world.particles.info[row].id) {
        bail!("bonds can't hold a source that deforms; give its Import a `pose`, or turn `follow` off");
    }
    let frame = IslandFrame::of_row(row, &scope.world.particles);
    let scale = frame.pose.scale;
    let size = scope.world.particles.info[row].body.properties().size;
    let reach = scope.optional(&rule.reach, |scope, input| scope.length(input, size * scale))?;
    let asset = asset.bonded(reach.map(|reach| reach / scale), scope.step.context)?;

    let mesh = &asset.chunks().shapes.mesh;
    let mut anchors = Vec::new();
    for name in rule.anchors.iter().filter(|name| *name != "none") {
        // Fragment makes a selection `back`, which for solid pieces is empty.
        let selected = mesh.select(std::slice::from_ref(name));
        let is_selection = selected.as_ref().is_ok_and(|faces| !faces.is_clear());
        let side = SIDES.iter().find(|(side, _)| side == name && !is_selection);
        anchors.extend(match (name.as_str(), scope.world.floor, side) {
            ("floor", Some(floor), _) => {
                let down = frame.direction_in_asset(DVec3::NEG_Y);
                let level = frame.in_asset(frame.pose.position.with_y(floor)).dot(down);
                on_plane(&asset, down, level, TOUCH * size)
            }
            // Without a Floor rule, the floor is where the source stands.
            ("floor", None, _) => on_side(&asset, frame.direction_in_asset(DVec3::NEG_Y), size),
            (_, _, Some(&(_, outward))) => on_side(&asset, frame.direction_in_asset(outward), size),
            ("frame", ..) if !is_selection => on_rim(&asset),
            _ => on_faces(&asset, &mesh.select_or_parts(std::slice::from_ref(name))?),
        });
    }

    let mut volumes = Vec::new();
    for props in &rule.anchor_volumes {
        volumes.extend(props.volumes(&Placement::default(), scope)?);
    }
    for chunk in asset.chunk_ids() {
        let centre = frame.in_world(asset.centre_of(chunk));
        if volumes.iter().any(|(prop, prop_pose)| prop.rays().encloses(prop.local(prop_pose, centre))) {
            anchors.push(Anchor { chunk, section: None });
        }
    }
    Ok(asset.with_anchors(anchors))
}

/// The anchors on the side of `asset`, which has this `size`, that faces along the unit vector `outward`.
pub(super) fn on_side(asset: &Asset, outward: DVec3, size: f64) -> Vec<Anchor> {
    on_plane(asset, outward, reach_along(asset, outward), TOUCH * size)
}
