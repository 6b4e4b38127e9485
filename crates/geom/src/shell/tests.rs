//! Finding depths and building shells can be cancelled, and ask the limits first.

use flinders_job::testing::assert_cancellable;
use flinders_job::{Context, Limits};
use flinders_value::Random;

use super::{Depths, Settings, Shells};
use crate::cut::{self, Cut, Pattern};
use crate::primitives::torus;

fn cut_ring() -> Cut {
    let pattern = Pattern::Count { count: 500, clean_edges: true };
    let settings = cut::Settings { pattern, visible_edges_only: false, random: Random::new(1) };
    Cut::new(&torus(1.0, 0.4, 32, 32), &settings, &Context::default()).unwrap()
}

fn thick(depths: &Depths) -> Settings<'_> {
    Settings { depths: Some(depths), segments: 1, size_dependence: false, exclude_closed: false }
}

#[test]
fn finding_depths_checks_before_the_ray_of_every_point() {
    let cut = cut_ring();
    assert_cancellable(cut.surface.positions.len(), |context| Depths::new(&cut, 0.05, context));
}

#[test]
fn building_shells_can_be_cancelled() {
    let cut = cut_ring();
    let depths = Depths::new(&cut, 0.05, &Context::default()).unwrap();
    let settings = thick(&depths);
    // A serial loop checks once in 1,024 items. Numbering the triangles takes two passes over them, and numbering their
    // corners three. Weighing and selecting each pass over at least twice as many faces.
    let least_checks = (2 + 3 + 2 * 2) * cut.surface.len() / 1024;
    assert!(least_checks > 100);
    assert_cancellable(least_checks + cut.patches.len(), |context| {
        Shells::of_fragments(&cut, &settings, context)
    });
    assert_cancellable(least_checks, |context| Shells::joined(&cut, |_| true, &settings, context));
}

#[test]
fn shells_are_refused_by_their_exact_number_of_faces() {
    let cut = cut_ring();
    let depths = Depths::new(&cut, 0.05, &Context::default()).unwrap();
    let build = |faces: usize| {
        let context = Context { limits: Limits { faces, ..Limits::default() }, ..Context::default() };
        Shells::of_fragments(&cut, &thick(&depths), &context)
    };
    let faces = build(usize::MAX).unwrap().mesh.face_count();
    assert!(build(faces).is_ok());
    assert!(build(faces - 1).is_err());
}
