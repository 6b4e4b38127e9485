//! Shows what remains of a source: its whole shell until something breaks off, and then each attached fragment.

use flinders_fracture::ChunkId;
use flinders_fracture::cut::RemainingShell;
use flinders_job::Result;
use flinders_mesh::{Actor, Attachment};

use super::source::Source;
use crate::ids::ActorId;
use crate::rule::{Posing, View};

/// Puts the actors of `source` where its particle is, and shows those that the frame needs.
pub(super) fn pose_source(source: &Source, actors: &mut [Actor], posing: &Posing) -> Result<()> {
    let Some(breakable) = posing.world.breakables.get(source.id) else { return Ok(()) };
    let Some(own) = source.actors.own else { return Ok(()) };
    if source.cut.fragments.is_empty() {
        return Ok(());
    }
    let remains = breakable.remains();
    let pose = actors[own.index()].pose;
    let pivot = actors[own.index()].shape.pivot();
    // `fragment` is the one that the actor shows, if it shows just one.
    let mut place = |actor: ActorId, attachment: Attachment, fragment: Option<usize>| {
        let actor = &mut actors[actor.index()];
        actor.pose = pose.carry(actor.shape.pivot() - pivot);
        actor.attachment = attachment;
        actor.sensor = fragment.and_then(|fragment| source.trigger.sensors.value(fragment));
        actor.stress = fragment
            .zip(breakable.bearing.as_ref())
            .map(|(fragment, bearing)| bearing.stress_shares[fragment]);
        actor.shown = match attachment {
            Attachment::Whole | Attachment::Attached | Attachment::Object => true,
            Attachment::Free | Attachment::InWhole => false,
        };
    };

    // A still shows the joined shell below instead of any of these.
    let shows_rigidly = breakable.is_shown() && posing.view == View::Rigid;
    let (whole_attachment, part_attachment) = if !shows_rigidly {
        (Attachment::Free, Attachment::Free)
    } else if remains.is_whole() {
        (Attachment::Whole, Attachment::InWhole)
    } else {
        (Attachment::Free, Attachment::Attached)
    };
    for fragment in remains.chunks().map(ChunkId::index) {
        let own_actor = source.actors.first_fragment.map(|first| first.plus(fragment));
        let slab = source.actors.first_slab.map(|first| first.plus(fragment));
        // Where a slab shows for it, the fragment's own actor waits hidden at the place from which it will appear.
        if let Some(actor) = own_actor {
            let has_stand_in = slab.is_some() || source.actors.first_face_group.is_some();
            place(actor, if has_stand_in { Attachment::Free } else { part_attachment }, Some(fragment));
        }
        if let Some(slab) = slab {
            place(slab, part_attachment, Some(fragment));
        }
    }
    if let Some(first) = source.actors.first_face_group
        && let Some(cracks) = source.cut.remaining.as_ref().and_then(RemainingShell::see_through_cracks)
    {
        for (index, group) in
            cracks.groups.iter().enumerate().filter(|(_, group)| remains.contains(group.chunk))
        {
            let is_exposed = group.is_exposed(|other| {
                remains.contains(other) && !breakable.is_cracked_between(group.chunk, other)
            });
            place(
                first.plus(index),
                if is_exposed { part_attachment } else { Attachment::Free },
                Some(group.chunk.index()),
            );
        }
    }
    place(own, Attachment::Free, None);
    place(source.actors.whole.unwrap_or(own), whole_attachment, None);
    if let Some(core) = source.actors.core {
        place(core, Attachment::Object, None);
    }

    if let Some(remaining) = &source.cut.remaining
        && posing.view == View::Still
        && remains.count() > 0
    {
        let actor = &mut actors[own.index()];
        actor.shape = remaining.still(|chunk| remains.contains(chunk), pivot, posing.context)?;
        actor.kind = "remaining";
        actor.shown = true;
    }
    Ok(())
}
