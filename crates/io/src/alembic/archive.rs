//! An Alembic archive: a tree of objects, each with a tree of properties, which have a sample for each frame.
//!
//! Objects are built in memory, where that can be done in parallel, and are then written and dropped.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::Path;

use flinders_job::text::printable;
use flinders_job::{Error, Key, Result};
use flinders_value::Timeline;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ogawa::{Child, Ogawa};
use crate::Exporter;

/// A type of number, with Alembic's code for it.
pub(super) trait Plain: bytemuck::Pod {
    const CODE: u32;
}

macro_rules! plain {
    ($($type:ty = $code:literal),*) => { $(impl Plain for $type { const CODE: u32 = $code; })* };
}
plain!(u8 = 1, i8 = 2, u32 = 5, i32 = 6, u64 = 7, f32 = 10, f64 = 11);

/// A value in one frame. Readers take two samples with one digest for the same.
struct Sample {
    digest: u128,
    bytes: Vec<u8>,
}

/// The samples of a property. Repeats at the start and at the end are not stored.
struct Samples {
    is_array: bool,
    /// All have one length.
    is_homogeneous: bool,
    type_code: u32,
    /// How many numbers one element has.
    extent: u32,
    count: u32,
    /// The first and the last sample that differ from the one before, or 0 for both.
    changed: [u32; 2],
    /// Sample 0, and those from the first change to the last.
    stored: Vec<Sample>,
}

enum Contents {
    Properties(Vec<Property>),
    Samples(Samples),
}

pub(super) struct Property {
    name: String,
    metadata: &'static str,
    contents: Contents,
}

impl Property {
    pub fn compound(name: &str, metadata: &'static str, properties: Vec<Self>) -> Self {
        Self { name: name.to_owned(), metadata, contents: Contents::Properties(properties) }
    }

    /// A property with one element of `EXTENT` numbers in each frame.
    pub fn scalar<T: Plain, const EXTENT: usize>(
        name: &str,
        metadata: &'static str,
        samples: impl IntoIterator<Item = [T; EXTENT]>,
    ) -> Self {
        let mut property = Self::array(name, metadata, samples.into_iter().map(|element| [element]));
        if let Contents::Samples(samples) = &mut property.contents {
            samples.is_array = false;
        }
        property
    }

    /// A property with a list of such elements in each frame.
    pub fn array<T: Plain, const EXTENT: usize, L: AsRef<[[T; EXTENT]]>>(
        name: &str,
        metadata: &'static str,
        lists: impl IntoIterator<Item = L>,
    ) -> Self {
        let mut samples = Samples {
            is_array: true,
            is_homogeneous: true,
            type_code: T::CODE,
            extent: EXTENT as u32,
            count: 0,
            changed: [0; 2],
            stored: Vec::new(),
        };
        for list in lists {
            samples.push(bytemuck::cast_slice(list.as_ref().as_flattened()));
        }
        Self { name: name.to_owned(), metadata, contents: Contents::Samples(samples) }
    }

    /// A switch that is on in each of `count` frames.
    pub fn always_true(name: &str, count: usize) -> Self {
        const BOOL_CODE: u32 = 0;
        let mut property = Self::scalar(name, "", [[1u8]]).repeated(count);
        if let Contents::Samples(samples) = &mut property.contents {
            samples.type_code = BOOL_CODE;
        }
        property
    }

    /// Repeats its last sample until it has `count`.
    pub fn repeated(mut self, count: usize) -> Self {
        if let Contents::Samples(samples) = &mut self.contents {
            samples.count = count as u32;
        }
        self
    }
}

impl Samples {
    fn push(&mut self, bytes: &[u8]) {
        let index = self.count;
        self.count += 1;
        let digest = Key::of_bytes(bytes).bits();
        if let Some(last) = self.stored.last().map(|last| last.digest) {
            if last == digest {
                return;
            }
            self.is_homogeneous &= bytes.len() == self.stored[0].bytes.len();
            let [first_change, last_change] = &mut self.changed;
            if *first_change == 0 {
                *first_change = index;
            } else {
                // Repeats between two changes are stored. The writer knows their bytes by their digest.
                self.stored
                    .extend((*last_change + 1..index).map(|_| Sample { digest: last, bytes: Vec::new() }));
            }
            *last_change = index;
        }
        self.stored.push(Sample { digest, bytes: bytes.to_vec() });
    }
}

pub(super) struct Object {
    pub name: String,
    pub metadata: &'static str,
    pub properties: Vec<Property>,
    pub children: Vec<Object>,
}

/// An object that has been written, as its parent lists it.
pub(super) struct Written {
    name: String,
    metadata: u8,
    group: Child,
    digest: Key,
}

pub(super) struct Archive<'a> {
    ogawa: Ogawa,
    path: &'a Path,
    /// The texts that headers refer to by their indices. The first is empty.
    metadata: Vec<&'static str>,
    /// Equal samples are stored once.
    samples: FxHashMap<u128, Child>,
}

impl<'a> Archive<'a> {
    pub fn create(path: &'a Path, exporter: &mut Exporter) -> Result<Self> {
        let ogawa = File::create(exporter.staging.reserve(path)?).and_then(Ogawa::new);
        let ogawa = ogawa.map_err(|error| Error::io("write", path, &error))?;
        Ok(Self { ogawa, path, metadata: vec![""], samples: FxHashMap::default() })
    }

    /// Builds `count` objects in parallel, a few at a time, and writes them.
    pub fn add_each(
        &mut self,
        count: usize,
        exporter: &Exporter,
        build: impl Fn(usize) -> Object + Sync,
    ) -> Result<Vec<Written>> {
        const BATCH: usize = 64;
        let build_batch = |start: usize| -> Vec<Object> {
            (start..count.min(start + BATCH)).into_par_iter().map(&build).collect()
        };
        let mut written = Vec::with_capacity(count);
        let mut ready = build_batch(0);
        for start in (0..count).step_by(BATCH) {
            exporter.context.check()?;
            // The next batch is built while this one is written.
            let write_ready =
                || ready.into_iter().map(|object| self.add(object, Vec::new())).collect::<Result<Vec<_>>>();
            let (added, next) = rayon::join(write_ready, || build_batch(start + BATCH));
            written.extend(added?);
            ready = next;
        }
        Ok(written)
    }

    /// Writes `object`, with the children that it has and those that are `written` already.
    pub fn add(&mut self, object: Object, written: Vec<Written>) -> Result<Written> {
        self.write_object(object, written).map_err(|error| Error::io("write", self.path, &error))
    }

    /// Ends the file. Properties with several samples have one for each frame of `timeline`.
    pub fn finish(mut self, objects: Vec<Written>, timeline: Timeline) -> Result<()> {
        let top = self.add(
            Object { name: String::new(), metadata: "", properties: Vec::new(), children: Vec::new() },
            objects,
        )?;
        let path = self.path;
        self.write_root(top.group, timeline).map_err(|error| Error::io("write", path, &error))
    }

    fn write_root(mut self, top: Child, timeline: Timeline) -> io::Result<()> {
        const FILE_VERSION: i32 = 0;
        /// Alembic 1.7.0, which every program in use can read.
        const LIBRARY_VERSION: i32 = 10_700;
        let about = format!("FramesPerTimeUnit={};_ai_Application=flinders", timeline.fps);
        // Each sampling is its count of samples, its period, and one time in that period. The first is the default one.
        let mut samplings = Vec::new();
        for (count, period, start) in [
            (1, 1.0, 0.0),
            (timeline.frame_count() as u32, 1.0 / timeline.fps, timeline.seconds(timeline.first)),
        ] {
            samplings.extend(
                [
                    &count.to_le_bytes()[..],
                    &f64::to_le_bytes(period),
                    &1u32.to_le_bytes(),
                    &f64::to_le_bytes(start),
                ]
                .concat(),
            );
        }
        let mut texts = Vec::new();
        for text in &self.metadata[1..] {
            texts.push(text.len() as u8);
            texts.extend(text.as_bytes());
        }
        let children = [
            self.ogawa.data(&[&FILE_VERSION.to_le_bytes()])?,
            self.ogawa.data(&[&LIBRARY_VERSION.to_le_bytes()])?,
            top,
            self.ogawa.data(&[about.as_bytes()])?,
            self.ogawa.data(&[&samplings])?,
            self.ogawa.data(&[&texts])?,
        ];
        let root = self.ogawa.group(&children)?;
        self.ogawa.finish(root)
    }

    fn metadata_index(&mut self, text: &'static str) -> u8 {
        let index = self.metadata.iter().position(|known| *known == text).unwrap_or(self.metadata.len());
        if index == self.metadata.len() {
            self.metadata.push(text);
        }
        index as u8
    }

    /// An object is a group of its properties, its children, and the children's headers.
    fn write_object(&mut self, object: Object, mut children: Vec<Written>) -> io::Result<Written> {
        let (properties, own_digest) = self.write_properties(object.properties)?;
        for child in object.children {
            children.push(self.write_object(child, Vec::new())?);
        }
        let mut groups = vec![properties];
        let mut headers = Vec::new();
        let mut children_digest = Key::default();
        let mut taken = BTreeSet::new();
        for (index, child) in children.into_iter().enumerate() {
            // Names are steps of a path, so siblings must differ.
            let mut name = printable(&child.name).replace('/', "_");
            while name.is_empty() || !taken.insert(name.clone()) {
                name = format!("{name}_{index}");
            }
            put_text(&name, &mut headers);
            headers.push(child.metadata);
            groups.push(child.group);
            children_digest = children_digest.with((name, child.digest));
        }
        groups.push(self.ogawa.data(&[
            &headers,
            &own_digest.bits().to_le_bytes(),
            &children_digest.bits().to_le_bytes(),
        ])?);
        Ok(Written {
            name: object.name,
            metadata: self.metadata_index(object.metadata),
            group: self.ogawa.group(&groups)?,
            digest: own_digest.with(children_digest),
        })
    }

    /// A compound is a group of its properties and their headers. Returns it with a digest of all that.
    fn write_properties(&mut self, properties: Vec<Property>) -> io::Result<(Child, Key)> {
        /// The counts in the header have 32 bits.
        const WIDE: u32 = 2 << 2;
        let mut groups = Vec::new();
        let mut headers = Vec::new();
        let mut digests = Vec::new();
        for property in properties {
            let flags = WIDE | u32::from(self.metadata_index(property.metadata)) << 20;
            match property.contents {
                Contents::Properties(own) => {
                    let (group, digest) = self.write_properties(own)?;
                    headers.extend(flags.to_le_bytes());
                    groups.push(group);
                    digests.push(digest.bits());
                }
                Contents::Samples(samples) => {
                    put_sampling(flags, &samples, &mut headers);
                    groups.push(self.write_samples(&samples)?);
                    digests.extend(samples.stored.iter().map(|sample| sample.digest));
                }
            }
            put_text(&property.name, &mut headers);
        }
        if !groups.is_empty() {
            groups.push(self.ogawa.data(&[&headers])?);
        }
        Ok((self.ogawa.group(&groups)?, Key::of_bytes(&headers).with(digests)))
    }

    fn write_samples(&mut self, samples: &Samples) -> io::Result<Child> {
        let mut children = Vec::new();
        for Sample { digest, bytes } in &samples.stored {
            let data = match self.samples.get(digest) {
                Some(&known) => known,
                None => self.ogawa.data(&[&digest.to_le_bytes(), bytes])?,
            };
            self.samples.insert(*digest, data);
            children.push(data);
            if samples.is_array {
                // Its dimensions follow from its size.
                children.push(Child::NO_DATA);
            }
        }
        self.ogawa.group(&children)
    }
}

/// The start of a sampled property's header.
fn put_sampling(flags: u32, samples: &Samples, header: &mut Vec<u8>) {
    const HAS_TIME_SAMPLING: u32 = 0x100;
    const HAS_CHANGES: u32 = 0x200;
    const IS_HOMOGENEOUS: u32 = 0x400;
    const IS_CONSTANT: u32 = 0x800;
    const BY_FRAME: u32 = 1;
    let is_constant = samples.changed == [0; 2];
    let kind = if samples.is_array { 2 } else { 1 };
    let changes = if is_constant { IS_CONSTANT } else { HAS_CHANGES };
    let lengths = if samples.is_homogeneous { IS_HOMOGENEOUS } else { 0 };
    let flags =
        flags | kind | samples.type_code << 4 | HAS_TIME_SAMPLING | lengths | changes | samples.extent << 12;
    let changed = if is_constant { &[][..] } else { &samples.changed };
    for word in [flags, samples.count].iter().chain(changed).chain(&[BY_FRAME]) {
        header.extend(word.to_le_bytes());
    }
}

fn put_text(text: &str, header: &mut Vec<u8>) {
    header.extend((text.len() as u32).to_le_bytes());
    header.extend(text.as_bytes());
}
