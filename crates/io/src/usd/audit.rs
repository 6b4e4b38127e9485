//! Checks every count in a binary layer against the file's size. `openusd` takes memory for whatever a count says,
//! and a failed allocation ends the process.

use std::collections::HashMap;
use std::io::Cursor;

use flinders_job::{Error, Limits, Result, bail};
use openusd::usdc::CrateFile;

use super::paths::{Packed, spelled_length};
use super::{fault, little_endian};

/// LZ4 packs to a 255th at best, and a whole number takes two bits before that.
const MOST_PACKED: usize = 1024;
/// The library recurses into dictionaries, with large frames.
const DEEPEST: usize = 16;

/// The format's numbers for the types whose values hold a count or other values.
mod kind {
    pub const STRING_ARRAYS: [u64; 3] = [10, 12, 57];
    pub const DICTIONARY: u64 = 31;
    pub const REFERENCES: u64 = 35;
    pub const TIME_SAMPLES: u64 = 46;
    pub const DOUBLES: u64 = 48;
    pub const PAYLOADS: u64 = 55;
    pub const FLOATS: [u64; 5] = [7, 8, 9, DOUBLES, 56];
    pub const INTEGERS: [u64; 4] = [3, 4, 5, 6];
    pub const VECTORS: [u64; 6] = [40, 41, 45, 49, 50, 58];
    /// Lists of edits, with the size of an item.
    pub const EDITS: [(u64, usize); 8] =
        [(32, 4), (33, 4), (34, 4), (36, 4), (37, 8), (38, 4), (39, 8), (54, 4)];
}

struct Audit<'a> {
    bytes: &'a [u8],
    at: usize,
    /// The minor number of the format's version.
    version: u8,
    /// About how many bytes the values come to.
    unpacked: usize,
    limits: &'a Limits,
}

impl<'a> Audit<'a> {
    fn damaged(&self) -> Error {
        Error::new("this is not valid USD: it is damaged or truncated, and counts more than it holds")
            .at_offset(self.at)
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken =
            self.bytes.get(self.at..).and_then(|rest| rest.get(..length)).ok_or_else(|| self.damaged())?;
        self.at += length;
        Ok(taken)
    }

    fn number(&mut self, width: usize) -> Result<usize> {
        self.take(width).map(little_endian)
    }

    fn spend(&mut self, count: usize) -> Result<()> {
        self.unpacked = self.unpacked.saturating_add(count.saturating_mul(4));
        self.limits.check_unpacked(self.unpacked)
    }

    /// A count of things that each take at least a byte of what follows.
    fn count(&mut self, width: usize) -> Result<usize> {
        let count = self.number(width)?;
        if count > self.bytes.len() - self.at {
            return Err(self.damaged());
        }
        self.spend(count).map(|()| count)
    }

    fn packed(&mut self, count: usize) -> Result<&'a [u8]> {
        let length = self.count(8)?;
        if count > length * MOST_PACKED {
            return Err(self.damaged());
        }
        self.spend(count).and_then(|()| self.take(length))
    }

    fn jump(&mut self) -> Result<()> {
        self.at = self.at.wrapping_add(self.number(8)?);
        Ok(())
    }

    fn sections(&mut self) -> Result<()> {
        let mut blocks = HashMap::new();
        self.at = 16;
        self.at = self.number(8)?;
        for _ in 0..self.count(8)? {
            let (name, start, _size) = (self.take(16)?, self.number(8)?, self.number(8)?);
            let name = name.split(|&byte| byte == 0).next().unwrap_or_default();
            let next = std::mem::replace(&mut self.at, start);
            let (skipped, lists) = match name {
                b"TOKENS" => (8, 1),
                b"FIELDSETS" => (0, 1),
                b"FIELDS" => (0, 2),
                b"SPECS" => (0, 3),
                b"PATHS" => (8, 3),
                b"STRINGS" => (self.count(8)?, 0),
                _ => (0, 0),
            };
            if lists > 0 {
                let (first, count) = (self.number(skipped)?, self.number(8)?);
                for list in 0..lists {
                    // The first of two counts is no larger than what the second may be.
                    let bytes = self.packed(count.max(first))?;
                    blocks.entry((name, list)).or_insert(Packed { count, bytes });
                }
            }
            self.at = next;
        }
        let block = |name: &'a [u8], list| blocks.get(&(name, list)).copied().unwrap_or_default();
        match spelled_length(block(b"TOKENS", 0), block(b"PATHS", 1), block(b"PATHS", 2)) {
            Some(length) => self.spend(length / 4),
            None => bail!("this is not valid USD: its table of paths is damaged"),
        }
    }

    fn array(&mut self, kind: u64, is_packed: bool) -> Result<()> {
        self.take(if self.version < 5 { 4 } else { 0 })?;
        let (start, width, is_float) =
            (self.at, if self.version < 7 { 4 } else { 8 }, kind::FLOATS.contains(&kind));
        let can_pack =
            if is_float { self.version >= 6 } else { self.version >= 5 && kind::INTEGERS.contains(&kind) };
        let count = self.number(width)?;
        if !(is_packed && can_pack && count >= 4) {
            self.at = start;
            return self.count(width).map(drop);
        }
        if is_float && self.take(1)? == b"t" {
            let table = self.count(4)?;
            self.take(table * [2, 4, 8][kind.min(9) as usize - 7])?;
        }
        self.packed(count).map(drop)
    }

    /// The value that the next eight bytes stand for.
    fn inner(&mut self, depth: usize) -> Result<()> {
        let (value, next) = (self.number(8)? as u64, self.at);
        self.value(value, depth + 1)?;
        self.at = next;
        Ok(())
    }

    fn dictionary(&mut self, depth: usize) -> Result<()> {
        (0..self.count(8)?)
            .try_for_each(|_| self.take(4).and_then(|_| self.jump()).and_then(|()| self.inner(depth)))
    }

    /// Up to six lists, whose items take `size` bytes, and then a dictionary if they are references.
    fn edits(&mut self, size: usize, are_references: bool, depth: usize) -> Result<()> {
        for _ in 0..(self.number(1)? & 0b111_1110).count_ones() {
            for _ in 0..self.count(8)? {
                self.take(size)?;
                if are_references {
                    self.dictionary(depth)?;
                }
            }
        }
        Ok(())
    }

    /// A value is three flags, a type and an offset.
    fn value(&mut self, value: u64, depth: usize) -> Result<()> {
        if depth > DEEPEST {
            bail!("this is not valid USD: a value holds itself, or others over {DEEPEST} deep");
        }
        let ([is_array, is_inline, is_packed], kind) =
            ([63, 62, 61].map(|bit| value >> bit & 1 == 1), value >> 48 & 255);
        self.at = (value & ((1 << 48) - 1)) as usize;
        self.spend(64)?;
        match (kind, kind::EDITS.iter().find(|edits| edits.0 == kind)) {
            (_, Some(&(_, size))) => self.edits(size, false, depth),
            (kind::REFERENCES, _) => self.edits(24, true, depth),
            (kind::PAYLOADS, _) => self.edits(if self.version < 8 { 8 } else { 24 }, false, depth),
            (kind::DICTIONARY, _) if !is_inline => self.dictionary(depth),
            (kind::TIME_SAMPLES, _) => {
                self.jump().and_then(|()| self.inner(depth)).and_then(|()| self.jump())?;
                (0..self.count(8)?).try_for_each(|_| self.inner(depth))
            }
            _ if kind::VECTORS.contains(&kind) || (is_array && kind::STRING_ARRAYS.contains(&kind)) => {
                self.count(8).map(drop)
            }
            _ if (is_array || kind == kind::DOUBLES) && self.at > 0 => self.array(kind, is_packed),
            _ => Ok(()),
        }
    }
}

pub(super) fn audit(bytes: &[u8], limits: &Limits) -> Result<()> {
    let mut audit = Audit { bytes, at: 0, version: bytes.get(9).copied().unwrap_or(0), unpacked: 0, limits };
    if audit.version < 4 {
        bail!(
            "this is a very early form of binary USD, or it is damaged; save it again with a newer program"
        );
    }
    audit.sections()?;
    let file = CrateFile::open(Cursor::new(bytes)).map_err(fault)?;
    file.fields.iter().try_for_each(|field| audit.value(field.value_rep.0, 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn long(number: usize) -> Vec<u8> {
        (number as u64).to_le_bytes().into()
    }

    fn block(bytes: &[u8]) -> Vec<u8> {
        let packed = lz4_flex::compress(bytes);
        [long(packed.len() + 1), vec![0], packed].concat()
    }

    fn numbers(numbers: &[i32]) -> Vec<u8> {
        let steps: Vec<i32> = [&[0], numbers].concat().windows(2).map(|pair| pair[1] - pair[0]).collect();
        let mut widths = vec![0; numbers.len().div_ceil(4)];
        (0..steps.len()).for_each(|at| widths[at / 4] |= 3 << (at % 4 * 2));
        let steps = steps.into_iter().flat_map(i32::to_le_bytes).collect();
        block(&[vec![0; 4], widths, steps].concat())
    }

    /// Audits a layer that has only a table of paths, whose entries all have one name.
    fn audit_paths(name: &str, jumps: &[i32]) -> Result<()> {
        let tokens = [long(1), long(name.len() + 1), block(format!("{name}\0").as_bytes())].concat();
        let (count, zeros) = (long(jumps.len()), numbers(&vec![0; jumps.len()]));
        let paths = [count.clone(), count, zeros.clone(), zeros, numbers(jumps)].concat();
        let entry = |name: &str, start| [format!("{name:\0<16}").into(), long(start), long(0)].concat();
        let contents = [long(2), entry("TOKENS", 96), entry("PATHS", 96 + tokens.len())].concat();
        let bytes = &[vec![0; 16], long(24), contents, tokens, paths].concat();
        Audit { bytes, at: 0, version: 8, unpacked: 0, limits: &Limits::default() }.sections()
    }

    #[test]
    fn a_table_of_paths_must_be_a_tree() {
        assert!(audit_paths("a", &[-1, 3, 0, -2, -2]).is_ok());
        // Each entry of the first is both child and sibling of the one before, which makes 2^60 ways to the last.
        for jumps in [[vec![1; 60], vec![-2]].concat(), vec![-1, 9, -2], vec![-1, 0]] {
            assert!(
                audit_paths("a", &jumps).unwrap_err().to_string().contains("table of paths"),
                "{jumps:?}"
            );
        }
    }

    #[test]
    fn paths_count_at_their_full_length() {
        // These come to 1,000 × 5,000² / 2 bytes.
        let error = audit_paths(&"a".repeat(999), &[vec![-1; 5000], vec![-2]].concat()).unwrap_err();
        assert!(error.to_string().contains("--max-unpacked"), "{error}");
    }
}
