//! Ogawa, the container of Alembic: a tree of groups whose leaves are data. It is written from the leaves up, and the
//! header then gets the offset of the root.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};

/// The offset of a group or of data, with the top bit set for data.
#[derive(Clone, Copy)]
pub(super) struct Child(u64);

const IS_DATA: u64 = 1 << 63;

impl Child {
    pub const NO_DATA: Self = Self(IS_DATA);
    const NO_GROUP: Self = Self(0);
}

pub(super) struct Ogawa {
    out: BufWriter<File>,
    position: u64,
}

impl Ogawa {
    pub fn new(file: File) -> io::Result<Self> {
        const BUFFER_SIZE: usize = 1 << 20;
        let mut ogawa = Self { out: BufWriter::with_capacity(BUFFER_SIZE, file), position: 0 };
        ogawa.put(&[0; 16])?;
        Ok(ogawa)
    }

    /// Adds `parts`, one after the other, as one leaf.
    pub fn data(&mut self, parts: &[&[u8]]) -> io::Result<Child> {
        let size: usize = parts.iter().map(|part| part.len()).sum();
        if size == 0 {
            return Ok(Child::NO_DATA);
        }
        let child = Child(self.position | IS_DATA);
        self.put(&(size as u64).to_le_bytes())?;
        parts.iter().try_for_each(|part| self.put(part))?;
        Ok(child)
    }

    pub fn group(&mut self, children: &[Child]) -> io::Result<Child> {
        if children.is_empty() {
            return Ok(Child::NO_GROUP);
        }
        let group = Child(self.position);
        self.put(&(children.len() as u64).to_le_bytes())?;
        children.iter().try_for_each(|Child(offset)| self.put(&offset.to_le_bytes()))?;
        Ok(group)
    }

    pub fn finish(mut self, Child(root): Child) -> io::Result<()> {
        self.out.seek(SeekFrom::Start(0))?;
        // The signature, the mark of a finished file, and version 1.
        self.put(b"Ogawa\xff\0\x01")?;
        self.put(&root.to_le_bytes())?;
        self.out.flush()
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.position += bytes.len() as u64;
        self.out.write_all(bytes)
    }
}
