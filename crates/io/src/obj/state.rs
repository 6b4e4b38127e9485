//! Replays an OBJ's statements in order, to find the object, group, material and smoothing group of each face.

use std::collections::HashMap;

use flinders_job::{Context, Result};

use super::parse::{Chunk, Statement};

/// A name, or none, for each face.
#[derive(Default)]
pub(super) struct FaceNames {
    /// Only those that some face has, in the order of their first faces.
    pub names: Vec<String>,
    /// For each face, the index of its name, or −1.
    pub labels: Vec<i32>,
}

/// Builds [`FaceNames`] run by run.
#[derive(Default)]
pub(super) struct Labeller {
    pub result: FaceNames,
    label_of_name: HashMap<String, i32>,
    /// The name that the next faces get.
    current: Option<String>,
}

impl Labeller {
    /// The label of `name`, which is added if it is new.
    pub fn label(&mut self, name: &str) -> i32 {
        if let Some(&label) = self.label_of_name.get(name) {
            return label;
        }
        let label = self.result.names.len() as i32;
        self.result.names.push(name.to_owned());
        self.label_of_name.insert(name.to_owned(), label);
        label
    }

    /// Gives the current name to each face below `end` that has no label yet.
    fn label_faces(&mut self, end: usize) {
        let label = self.current.clone().map_or(-1, |name| self.label(&name));
        self.result.labels.resize(end, label);
    }
}

/// What the statements say of each face.
pub(super) struct FaceStates {
    pub objects: FaceNames,
    /// A name here is the whole of a `g` line, which may list several groups.
    pub groups: FaceNames,
    pub materials: FaceNames,
    pub smoothing_groups: Vec<u32>,
    /// The text of each `mtllib` line.
    pub libraries: Vec<String>,
}

impl FaceStates {
    pub fn of(chunks: &[Chunk], context: &Context) -> Result<Self> {
        let mut replay = Replay::default();
        let mut first_face = 0;
        for chunk in chunks {
            context.check()?;
            for placed in &chunk.statements {
                replay.label_faces(first_face + placed.faces_before);
                replay.apply(&placed.statement);
            }
            first_face += chunk.face_sizes.len();
        }
        replay.label_faces(first_face);
        Ok(Self {
            objects: replay.objects.result,
            groups: replay.groups.result,
            materials: replay.materials.result,
            smoothing_groups: replay.smoothing_groups,
            libraries: replay.libraries,
        })
    }
}

#[derive(Default)]
struct Replay {
    objects: Labeller,
    groups: Labeller,
    materials: Labeller,
    smoothing_groups: Vec<u32>,
    current_smoothing_group: u32,
    libraries: Vec<String>,
}

impl Replay {
    fn apply(&mut self, statement: &Statement) {
        match statement {
            Statement::Object(name) => {
                // Each `o` starts a new object, even if an earlier one has its name.
                self.objects.label_of_name.remove(name);
                self.objects.current = Some(name.clone());
            }
            Statement::Group(name) if name.is_empty() => self.groups.current = None,
            Statement::Group(name) => self.groups.current = Some(name.clone()),
            // Blender writes `(null)` for no material.
            Statement::Material(name) if name.is_empty() || name == "(null)" => self.materials.current = None,
            Statement::Material(name) => self.materials.current = Some(name.clone()),
            Statement::Smoothing(group) => self.current_smoothing_group = *group,
            Statement::Library(name) => self.libraries.push(name.clone()),
        }
    }

    /// Gives the current state to each face below `end` that has none yet.
    fn label_faces(&mut self, end: usize) {
        if end > self.smoothing_groups.len() {
            self.objects.label_faces(end);
            self.groups.label_faces(end);
            self.materials.label_faces(end);
            self.smoothing_groups.resize(end, self.current_smoothing_group);
        }
    }
}
