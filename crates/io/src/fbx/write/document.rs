//! The objects of an FBX file and their connections, and the header that Autodesk's reader needs around them.

use std::collections::BTreeMap;
use std::path::Path;

use flinders_job::text::printable;
use flinders_job::{Context, Error, Result};
use flinders_mesh::rig::Trs;
use flinders_mesh::{Space, Up};
use flinders_value::Timeline;
use glam::DVec3;
use rayon::prelude::*;

use super::record::Value::{Bool, Bytes, Double, Int, Long, Text};
use super::record::{File, Records, VERSION};
use super::units::{euler_degrees, ticks};
use crate::Exporter;
use crate::extras::Extras;
use crate::fbx::conventions::CREATOR;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Id(pub i64);

impl Id {
    pub const ROOT: Self = Self(0);
}

/// What a node of the hierarchy is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NodeKind {
    Mesh,
    Empty,
    Joint,
}

pub(super) struct Node<'a> {
    pub name: &'a str,
    pub kind: NodeKind,
    pub parent: Id,
    pub transform: Trs,
    pub extras: Option<&'a Extras>,
}

impl<'a> Node<'a> {
    pub fn new(name: &'a str, kind: NodeKind, parent: Id) -> Self {
        Self { name, kind, parent, transform: Trs::of(&Default::default()), extras: None }
    }

    pub fn at(mut self, translation: DVec3) -> Self {
        self.transform.translation = translation;
        self
    }
}

/// Some of a file's objects. Each section has a range of IDs to itself, so sections can be filled in parallel.
pub(super) struct Section {
    objects: Records,
    connections: Records,
    counts: BTreeMap<&'static str, i32>,
    next_id: i64,
}

impl Section {
    fn new(index: usize) -> Self {
        let next_id = (index as i64 + 1) << 32;
        Self {
            objects: Records::default(),
            connections: Records::default(),
            counts: BTreeMap::new(),
            next_id,
        }
    }

    /// Adds an object. `kinds` are the name of its record, the class that goes into its name, and its subclass.
    pub fn add(&mut self, kinds: [&'static str; 3], name: &str, fill: impl FnOnce(&mut Records)) -> Id {
        let [record, class, subclass] = kinds;
        self.next_id += 1;
        *self.counts.entry(record).or_default() += 1;
        let name = format!("{}\0\x01{class}", printable(name));
        self.objects.nest(record, &[Long(self.next_id), Text(&name), Text(subclass)], fill);
        Id(self.next_id)
    }

    pub fn connect(&mut self, child: Id, parent: Id) {
        self.connections.add("C", &[Text("OO"), Long(child.0), Long(parent.0)]);
    }

    pub fn connect_to_property(&mut self, child: Id, parent: Id, property: &str) {
        self.connections.add("C", &[Text("OP"), Long(child.0), Long(parent.0), Text(property)]);
    }

    pub fn add_node(&mut self, node: &Node) -> Id {
        let subclass = match node.kind {
            NodeKind::Mesh => "Mesh",
            NodeKind::Empty => "Null",
            NodeKind::Joint => "LimbNode",
        };
        let id = self.add(["Model", "Model", subclass], node.name, |model| {
            model.add("Version", &[Int(232)]);
            model.properties(|properties| add_node_properties(node, properties));
            model.add("Shading", &[Bool(true)]);
            model.add("Culling", &[Text("CullingOff")]);
        });
        self.connect(id, node.parent);
        if node.kind != NodeKind::Mesh {
            let flags = if node.kind == NodeKind::Joint { "Skeleton" } else { "Null" };
            let fill = |attribute: &mut Records| attribute.add("TypeFlags", &[Text(flags)]);
            let attribute = self.add(["NodeAttribute", "NodeAttribute", subclass], "", fill);
            self.connect(attribute, id);
        }
        id
    }
}

fn add_node_properties(node: &Node, properties: &mut Records) {
    /// A child takes its parent's whole matrix, as in every other format.
    const INHERIT_RSRS: i32 = 1;
    let Trs { translation, rotation, scale } = node.transform;
    properties.property(["InheritType", "enum", "", ""], &[Int(INHERIT_RSRS)]);
    properties.property(["DefaultAttributeIndex", "int", "Integer", ""], &[Int(0)]);
    // Blender hides a node for good if this is 0, so only its curve ever is.
    properties.property(["Visibility", "Visibility", "", "A"], &[Double(1.0)]);
    let angles = euler_degrees(rotation, DVec3::ZERO);
    for (name, value) in [("Lcl Translation", translation), ("Lcl Rotation", angles), ("Lcl Scaling", scale)]
    {
        properties.property([name, name, "", "A"], &value.to_array().map(Double));
    }
    let Some(extras) = node.extras else { return };
    for (name, value) in extras.numbers() {
        properties.property([name, "double", "Number", "U"], &[Double(value)]);
    }
    // A property can't be a list, so these are texts with commas.
    if !extras.neighbours.is_empty() {
        let ids: Vec<String> = extras.neighbours.iter().map(|own| own.id.to_string()).collect();
        let areas: Vec<String> =
            extras.neighbours.iter().map(|own| (own.shared_area as f32).to_string()).collect();
        properties.property(["neighbours", "KString", "", "U"], &[Text(&ids.join(","))]);
        properties.property(["shared_areas", "KString", "", "U"], &[Text(&areas.join(","))]);
    }
}

pub(super) struct Document {
    /// For what is not added in parallel.
    pub main: Section,
    others: Vec<Section>,
    /// The name of each take, and its start and its end in seconds.
    takes: Vec<(String, [f64; 2])>,
    pub fps: f64,
}

impl Document {
    pub fn new() -> Self {
        Self { main: Section::new(0), others: Vec::new(), takes: Vec::new(), fps: Timeline::default().fps }
    }

    /// Calls `add` for each of `count` items, in parallel, and returns what it gives.
    pub fn add_each<T: Send>(
        &mut self,
        count: usize,
        context: &Context,
        add: impl Fn(usize, &mut Section) -> T + Sync,
    ) -> Result<Vec<T>> {
        const ITEMS_PER_SECTION: usize = 16;
        let first_index = 1 + self.others.len();
        let fill = |chunk: usize| {
            context.check()?;
            let mut section = Section::new(first_index + chunk);
            let items = chunk * ITEMS_PER_SECTION..count.min((chunk + 1) * ITEMS_PER_SECTION);
            let results: Vec<T> = items.map(|item| add(item, &mut section)).collect();
            Ok((section, results))
        };
        let filled: Vec<_> =
            (0..count.div_ceil(ITEMS_PER_SECTION)).into_par_iter().map(fill).collect::<Result<_>>()?;
        let mut all = Vec::with_capacity(count);
        for (section, results) in filled {
            self.others.push(section);
            all.extend(results);
        }
        Ok(all)
    }

    /// Adds a take that lasts over `range`, in seconds. Returns the layer that holds its curves.
    pub fn add_take(&mut self, name: &str, range: [f64; 2]) -> Id {
        let stack = self.main.add(["AnimationStack", "AnimStack", ""], name, |stack| {
            stack.properties(|properties| {
                let names = ["LocalStart", "LocalStop", "ReferenceStart", "ReferenceStop"];
                for (name, seconds) in names.into_iter().zip(range.into_iter().cycle()) {
                    properties.property([name, "KTime", "Time", ""], &[Long(ticks(seconds))]);
                }
            });
        });
        let layer = self.main.add(["AnimationLayer", "AnimLayer", ""], name, |_| {});
        self.main.connect(layer, stack);
        self.takes.push((printable(name), range));
        layer
    }

    /// `space` is that of its numbers.
    pub fn stage(self, space: Space, path: &Path, exporter: &mut Exporter) -> Result<()> {
        let mut head = Records::default();
        add_header(&mut head);
        self.add_settings(space, &mut head).map_err(|error| error.usage().in_file(path))?;
        self.add_definitions(&mut head);
        let mut takes = Records::default();
        self.add_takes(&mut takes);

        let sections = std::iter::once(self.main).chain(self.others);
        let (objects, connections) = sections.map(|section| (section.objects, section.connections)).unzip();
        let mut file = File::new();
        file.push(head);
        file.push_parent("Objects", objects);
        file.push_parent("Connections", connections);
        file.push(takes);
        file.end();
        if u32::try_from(file.size).is_err() {
            return Err(Error::new("it would pass the 4 GiB that FBX 7.4 can hold; write .abc or .usdc")
                .in_file(path));
        }
        exporter.staging.write(path, |out| file.chunks.iter().try_for_each(|chunk| out.write_all(chunk)))
    }

    fn add_settings(&self, space: Space, records: &mut Records) -> Result<()> {
        /// The frame rates that have a code of their own. Any other is custom.
        const TIME_MODES: [(f64, i32); 9] = [
            (120.0, 1),
            (100.0, 2),
            (60.0, 3),
            (50.0, 4),
            (48.0, 5),
            (30.0, 6),
            (25.0, 10),
            (24.0, 11),
            (96.0, 15),
        ];
        const CUSTOM_TIME_MODE: i32 = 14;
        let [up_axis, front_axis, front_sign] = match space.up {
            Up::X => return Err(Error::new("programs that read FBX take only y or z for up")),
            Up::Y => [1, 2, 1],
            Up::Z => [2, 1, -1],
        };
        let axes = [
            ("UpAxis", up_axis),
            ("UpAxisSign", 1),
            ("FrontAxis", front_axis),
            ("FrontAxisSign", front_sign),
            ("CoordAxis", 0),
            ("CoordAxisSign", 1),
            ("OriginalUpAxis", up_axis),
            ("OriginalUpAxisSign", 1),
        ];
        let time_mode =
            TIME_MODES.iter().find(|(fps, _)| *fps == self.fps).map_or(CUSTOM_TIME_MODE, |&(_, mode)| mode);
        let (active_take, [start, end]) = self.takes.first().cloned().unwrap_or_default();
        records.nest("GlobalSettings", &[], |settings| {
            settings.add("Version", &[Int(1000)]);
            settings.properties(|properties| {
                for (name, value) in axes {
                    properties.property([name, "int", "Integer", ""], &[Int(value)]);
                }
                for name in ["UnitScaleFactor", "OriginalUnitScaleFactor"] {
                    properties.property([name, "double", "Number", ""], &[Double(100.0 * space.unit)]);
                }
                properties.property(["TimeMode", "enum", "", ""], &[Int(time_mode)]);
                properties.property(["TimeSpanStart", "KTime", "Time", ""], &[Long(ticks(start))]);
                properties.property(["TimeSpanStop", "KTime", "Time", ""], &[Long(ticks(end))]);
                properties.property(["CustomFrameRate", "double", "Number", ""], &[Double(self.fps)]);
            });
        });
        records.nest("Documents", &[], |documents| {
            documents.add("Count", &[Int(1)]);
            documents.nest("Document", &[Long(1), Text("Scene"), Text("Scene")], |document| {
                document.properties(|properties| {
                    properties.property(["SourceObject", "object", "", ""], &[]);
                    properties.property(["ActiveAnimStackName", "KString", "", ""], &[Text(&active_take)]);
                });
                document.add("RootNode", &[Long(Id::ROOT.0)]);
            });
        });
        records.nest("References", &[], |_| {});
        Ok(())
    }

    /// The count of the objects of each type. Autodesk's reader skips a type that is not listed.
    fn add_definitions(&self, records: &mut Records) {
        let mut counts = BTreeMap::from([("GlobalSettings", 1)]);
        for (&name, &count) in self.others.iter().chain([&self.main]).flat_map(|section| &section.counts) {
            *counts.entry(name).or_default() += count;
        }
        records.nest("Definitions", &[], |definitions| {
            definitions.add("Version", &[Int(100)]);
            definitions.add("Count", &[Int(counts.values().sum())]);
            for (name, &count) in &counts {
                definitions.nest("ObjectType", &[Text(name)], |own| own.add("Count", &[Int(count)]));
            }
        });
    }

    fn add_takes(&self, records: &mut Records) {
        records.nest("Takes", &[], |takes| {
            takes.add("Current", &[Text("")]);
            for (name, range) in &self.takes {
                takes.nest("Take", &[Text(name)], |take| {
                    take.add("FileName", &[Text("")]);
                    for span in ["LocalTime", "ReferenceTime"] {
                        take.add(span, &range.map(|seconds| Long(ticks(seconds))));
                    }
                });
            }
        });
    }
}

fn add_header(records: &mut Records) {
    records.nest("FBXHeaderExtension", &[], |header| {
        header.add("FBXHeaderVersion", &[Int(1003)]);
        header.add("FBXVersion", &[Int(VERSION)]);
        header.add("EncryptionType", &[Int(0)]);
        header.nest("CreationTimeStamp", &[], |stamp| {
            for (name, value) in [("Version", 1000), ("Year", 1970), ("Month", 1), ("Day", 1), ("Hour", 10)] {
                stamp.add(name, &[Int(value)]);
            }
        });
        header.add("Creator", &[Text(CREATOR)]);
    });
    records.add("FileId", &[Bytes(&File::ID)]);
    records.add("CreationTime", &[Text(File::CREATION_TIME)]);
    records.add("Creator", &[Text(CREATOR)]);
}
