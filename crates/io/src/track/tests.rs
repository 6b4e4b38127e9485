//! Writes a made-up clip in each form of animation, to show that the job can be cancelled and keeps to its limits.
//! The files are then read back, to show the same of the readers.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use flinders_geom::primitives;
use flinders_job::testing::assert_cancellable;
use flinders_job::{Context, Limits, Result};
use flinders_mesh::{Actor, Assembly, Clip, Frame, Mesh, Pose, Shapes, Summary};
use flinders_value::Timeline;
use glam::DVec3;

use super::{Target, bake};
use crate::{Colliders, ExportOptions, Exporter, ImportOptions, Layout, Playback, Staging, import};

thread_local! {
    /// How many frames this thread's test has played.
    static FRAMES_PLAYED: Cell<usize> = const { Cell::new(0) };
}

/// Cubes that fall, each with a shape of its own. It never checks for cancellation itself.
struct FallingCubes {
    cubes: Vec<Actor>,
    last_frame: u32,
}

impl FallingCubes {
    fn new(count: u64, last_frame: u32) -> Self {
        let mesh = primitives::cuboid(DVec3::ONE, 1);
        let cube = |id| Actor {
            deformation: None,
            own_name: None,
            kind: Actor::FRAGMENT,
            id,
            shape: Shapes::centred(mesh.clone()),
            pose: Pose::at(DVec3::X * id as f64),
            shown: true,
            exact_matrix: None,
            attachment: Default::default(),
            sensor: None,
            stress: None,
            puff: None,
        };
        Self { cubes: (0..count).map(cube).collect(), last_frame }
    }
}

struct Snapshot {
    number: u32,
    actors: Vec<Actor>,
}

impl Frame for Snapshot {
    fn number(&self) -> u32 {
        self.number
    }

    fn actors(&self) -> &[Actor] {
        &self.actors
    }

    fn still(&self) -> Result<Assembly> {
        Ok(Assembly::of(&self.actors))
    }
}

impl Clip for FallingCubes {
    fn timeline(&self) -> Timeline {
        Timeline { last: self.last_frame, ..Timeline::default() }
    }

    fn play(&self, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        for number in self.timeline().frames() {
            self.scrub(number, visit)?;
        }
        Ok(())
    }

    fn scrub(&self, number: u32, visit: &mut dyn FnMut(&dyn Frame) -> Result<()>) -> Result<()> {
        FRAMES_PLAYED.set(FRAMES_PLAYED.get() + 1);
        let mut actors = self.cubes.clone();
        for actor in &mut actors {
            actor.pose.position.y = -f64::from(number);
        }
        visit(&Snapshot { number, actors })
    }

    fn summary(&self) -> Result<Arc<Summary>> {
        Ok(Arc::default())
    }
}

fn stage_clip(clip: &dyn Clip, path: &Path, options: ExportOptions, context: &Context) -> Result<Staging> {
    let mut staging = Staging::default();
    Exporter::new(path, options, &mut staging, context).clip(clip)?;
    Ok(staging)
}

fn with_layout(layout: Layout) -> ExportOptions {
    ExportOptions { layout, ..ExportOptions::default() }
}

#[test]
fn baking_can_be_cancelled_in_any_frame() {
    let clip = FallingCubes::new(2, 99);
    assert_cancellable(100, |context| {
        let mut staging = Staging::default();
        let mut exporter = Exporter::new(Path::new("a.glb"), ExportOptions::default(), &mut staging, context);
        bake(&clip, Target::GltfNodes, &mut exporter, &mut |_| {})
    });
}

#[test]
fn writing_can_be_cancelled_at_any_object() {
    let folder = tempfile::tempdir().unwrap();
    let clip = FallingCubes::new(60, 1);
    for name in ["a.glb", "a.gltf", "a.usda", "a.usdz"] {
        let path = folder.path().join(name);
        assert_cancellable(120, |context| stage_clip(&clip, &path, ExportOptions::default(), context));
    }
}

#[test]
fn writing_textures_can_be_cancelled_in_either_play() {
    let folder = tempfile::tempdir().unwrap();
    let clip = FallingCubes::new(2, 99);
    let path = folder.path().join("a.glb");
    assert_cancellable(200, |context| stage_clip(&clip, &path, with_layout(Layout::Textures), context));
}

#[test]
fn making_colliders_can_be_cancelled_at_any_object() {
    let clip = FallingCubes::new(50, 0);
    let colliders =
        Colliders { make: Arc::new(|mesh: &Mesh, _: &Context| Ok(vec![mesh.clone()])), engine: None };
    assert_cancellable(50, |context| {
        crate::extras::of_fragments(clip.cubes.iter(), &[], Some(&colliders), true, context)
    });
    assert_cancellable(50, |context| {
        crate::extras::add_colliders(
            &mut Assembly::of(&clip.cubes),
            &colliders,
            &mut Default::default(),
            context,
        )
    });
}

#[test]
fn reading_can_be_cancelled_at_any_object() {
    let folder = tempfile::tempdir().unwrap();
    let clip = FallingCubes::new(40, 1);
    for name in ["a.glb", "a.usda", "a.usdc"] {
        let path = folder.path().join(name);
        stage_clip(&clip, &path, ExportOptions::default(), &Context::default()).unwrap().commit().unwrap();
        let options = ImportOptions::default();
        assert_cancellable(120, |context| import(&path, &options, context));
        assert_cancellable(120, |context| Playback::open(&path, &options, Timeline::default(), context));
    }
}

#[test]
fn too_many_actors_are_refused_in_the_first_frame() {
    let folder = tempfile::tempdir().unwrap();
    let clip = FallingCubes::new(1500, 3);
    let limited =
        |particles| Context { limits: Limits { particles, ..Limits::default() }, ..Context::default() };
    let refusal = |name: &str, layout: Layout, particles: usize| {
        FRAMES_PLAYED.set(0);
        let staged = stage_clip(&clip, &folder.path().join(name), with_layout(layout), &limited(particles));
        assert_eq!(FRAMES_PLAYED.get(), 1);
        staged.err().unwrap().to_string()
    };
    for layout in [Layout::Nodes, Layout::Skin, Layout::Textures] {
        let message = refusal("a.glb", layout, 2000);
        assert!(message.contains("1,500 moving objects") && message.contains("--max-particles"), "{message}");
    }
    for name in ["a.usda", "a.usdc", "a.usdz"] {
        let message = refusal(name, Layout::Nodes, 10_000);
        assert!(message.contains("write .glb"), "{message}");
    }
    assert!(
        stage_clip(&clip, &folder.path().join("a.glb"), ExportOptions::default(), &limited(10_000)).is_ok()
    );
}

#[test]
fn copies_of_a_shape_count_against_the_limit_on_faces() {
    let folder = tempfile::tempdir().unwrap();
    let clip = FallingCubes::new(20, 1);
    let context = Context { limits: Limits { faces: 100, ..Limits::default() }, ..Context::default() };
    for (name, layout) in [("a.glb", Layout::Skin), ("a.glb", Layout::Textures), ("a.usda", Layout::Nodes)] {
        let error =
            stage_clip(&clip, &folder.path().join(name), with_layout(layout), &context).err().unwrap();
        assert!(error.to_string().contains("--max-faces"), "{error}");
    }
}
