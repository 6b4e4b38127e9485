//! Plays an animated glTF file as footage. Rigid meshes are read once; skinned and morphed ones for each frame.

use std::collections::BTreeMap;
use std::path::PathBuf;

use flinders_job::{Context, Result};
use flinders_mesh::{Footage, Instance, Shape, Shapes, Viewer};
use flinders_value::Timeline;
use glam::DMat3;

use super::container::File;
use super::scene::{self, Trees};
use super::{Reader, animation, check_size, placed_meshes};
use crate::reading::Reading;
use crate::{Format, ImportOptions};

pub(crate) struct Animated {
    path: PathBuf,
    bytes: Vec<u8>,
    format: Format,
    options: ImportOptions,
    context: Context,
    timeline: Timeline,
}

impl Animated {
    /// The file's animation, if it has one.
    pub fn open(
        bytes: Vec<u8>,
        format: Format,
        timeline: Timeline,
        reading: &mut Reading,
    ) -> Result<Option<Self>> {
        let tracks = animation::tracks(&File::open(&bytes, format, reading)?)?;
        let Some(end) = tracks.iter().map(animation::Track::end).reduce(f64::max) else { return Ok(None) };
        let timeline = crate::playback::fitted(timeline, end, &reading.context.limits)?;
        let animated = Self {
            path: reading.path.to_owned(),
            bytes,
            format,
            options: reading.options.clone(),
            context: reading.context.with_own_notes(),
            timeline,
        };
        // One frame reads every mesh, and so finds each fault and each note.
        animated.play(timeline.first..=timeline.first, reading, &mut |_, _| Ok(()))?;
        Ok(Some(animated))
    }

    fn play(&self, frames: std::ops::RangeInclusive<u32>, reading: &mut Reading, view: Viewer) -> Result<()> {
        let mut file = File::open(&self.bytes, self.format, reading)?;
        let (tracks, inward) = (animation::tracks(&file)?, reading.space().inward());
        let (mut reader, mut rigid, mut starts) = (Reader::default(), BTreeMap::<usize, Shape>::new(), None);
        for frame in frames {
            tracks.iter().for_each(|track| {
                track.pose(&mut file.document.nodes[track.node], self.timeline.seconds(frame))
            });
            let trees = Trees::of(&file.document, &reading.context.limits)?;
            let (placed, mut instances) = (placed_meshes(&file, &trees), Vec::new());
            if starts.is_none() {
                check_size(&file, &placed, reading)?;
            }
            let starts = starts.get_or_insert_with(|| trees.matrices.clone());
            for (index, mesh) in placed {
                let node = &file.document.nodes[index];
                let shape = match rigid.get(&mesh).filter(|_| node.is_rigid()) {
                    Some(known) => known.clone(),
                    None => {
                        let mut read = reader.mesh(&file, &trees, node, mesh, reading)?;
                        crate::reading::mend_directions(&mut read, reading.context);
                        read.check_positions()?;
                        Shapes::centred(read)
                    }
                };
                if node.is_rigid() {
                    rigid.insert(mesh, shape.clone());
                }
                let matrix = trees.placement(node, index);
                if matrix.matrix3 != DMat3::ZERO && !shape.faces().is_empty() {
                    // A file does not say what is attached, but that is what has not moved.
                    let is_attached = trees.matrices[index]
                        .translation
                        .abs_diff_eq(starts[index].translation, 1e-6 * starts[index].translation.length());
                    let copies = scene::instances(&file, node)?.into_iter();
                    instances.extend(copies.map(|copy| {
                        Instance::new(shape.clone(), inward * matrix * copy, index as u64, is_attached)
                    }));
                }
            }
            view(frame, &instances)?;
        }
        Ok(())
    }
}

impl Footage for Animated {
    fn timeline(&self) -> Option<Timeline> {
        Some(self.timeline)
    }

    fn roll(&self, view: Viewer) -> Result<()> {
        self.play(self.timeline.frames(), &mut Reading::new(&self.path, &self.options, &self.context), view)
    }
}
