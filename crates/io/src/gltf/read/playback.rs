//! Plays an animated glTF file as footage. Rigid meshes are read once; skinned and morphed ones for each frame.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flinders_mesh::{Footage, Instance, Shape, Shapes, Viewer};
use flinders_value::{Notes, Result, Timeline};
use glam::DMat3;

use super::container::File;
use super::scene::{self, Trees};
use super::{Reader, animation, check_size, placed_meshes};
use crate::import::Reading;
use crate::{Format, ImportOptions};

pub struct Playback {
    path: PathBuf,
    bytes: Vec<u8>,
    format: Format,
    options: ImportOptions,
    timeline: Timeline,
    pub notes: Notes,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

impl Playback {
    /// The file's animation, if it has one. An open-ended `timeline` runs to the animation's end.
    pub fn open(path: &Path, options: &ImportOptions, mut timeline: Timeline) -> Result<Option<Self>> {
        let mut reading = Reading::new(path, options);
        let mut open = || -> Result<_> {
            let bytes = reading.read(path)?;
            let Some(format) = Format::detect(path, &bytes).ok().filter(|format| format.is_gltf()) else {
                return Ok(None);
            };
            let tracks = animation::tracks(&File::open(&bytes, format, &mut reading)?)?;
            let Some(end) = tracks.iter().map(animation::Track::end).reduce(f64::max) else {
                return Ok(None);
            };
            if timeline.is_open_ended {
                timeline.last = timeline.first.max((end * timeline.fps).round() as u32);
            }
            options.limits.check_frames(timeline.frame_count())?;
            let playback = Self {
                path: path.to_owned(),
                bytes,
                format,
                options: options.clone(),
                timeline,
                notes: Notes::default(),
                files: Vec::new(),
            };
            // One frame reads every mesh, and so finds each fault and each note.
            playback.play(timeline.first..=timeline.first, &mut reading, &mut |_, _| Ok(()))?;
            Ok(Some(playback))
        };
        let playback = open().map_err(|error| error.in_file(path))?;
        Ok(playback.map(|playback| Self { notes: reading.notes, files: reading.files, ..playback }))
    }

    fn play(&self, frames: std::ops::RangeInclusive<u32>, reading: &mut Reading, view: Viewer) -> Result<()> {
        let mut file = File::open(&self.bytes, self.format, reading)?;
        let (tracks, inward) = (animation::tracks(&file)?, self.options.space().inward());
        let (mut reader, mut rigid, mut starts) = (Reader::default(), BTreeMap::<usize, Shape>::new(), None);
        for frame in frames {
            tracks.iter().for_each(|track| {
                track.pose(&mut file.document.nodes[track.node], self.timeline.seconds(frame))
            });
            let trees = Trees::of(&file.document, reading.limits)?;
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
                        crate::import::mend_directions(&mut read, &mut reading.notes);
                        read.check_positions()?;
                        Shapes::whole(read.clone(), read.bounds().centre())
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

impl Footage for Playback {
    fn timeline(&self) -> Option<Timeline> {
        Some(self.timeline)
    }

    fn roll(&self, view: Viewer) -> Result<()> {
        self.play(self.timeline.frames(), &mut Reading::new(&self.path, &self.options), view)
    }
}
