//! Checks every count in a binary layer against the file's size, before `openusd` reads it.
//!
//! The library takes memory for whatever a count says, and a failed allocation ends the process. So this follows the
//! same offsets as the library will, without building any value, and adds up what the values would take.

use std::collections::HashMap;
use std::io::Cursor;

use flinders_job::{Context, Error, Result, bail};
use openusd::usdc::CrateFile;

use super::error::invalid;
use super::paths::{Block, total_path_length};
use crate::usd::crate_format::{
    MINOR_VERSION_OFFSET, SECTION_NAME_BYTES, SECTION_TABLE_OFFSET, ValueRep, little_endian, types,
};

/// How many items one compressed byte can stand for. An integer takes at least two bits, and LZ4 then shrinks the
/// bytes to a 255th at best.
const MAX_ITEMS_PER_BYTE: usize = 1024;
/// How deep values may be nested. The library recurses into dictionaries, with large stack frames.
const MAX_DEPTH: usize = 16;
/// About how many bytes an item of an array takes in memory.
const ITEM_BYTES: usize = 4;
/// Any value takes about as much memory as this many items.
const ITEMS_PER_VALUE: usize = 64;

/// Fails if the library could not read `bytes` within the job's limits.
pub(super) fn audit(bytes: &[u8], context: &Context) -> Result<()> {
    let minor_version = bytes.get(MINOR_VERSION_OFFSET).copied().unwrap_or(0);
    if minor_version < 4 {
        bail!(
            "this is a very early form of binary USD, or it is damaged; save it again with a newer program"
        );
    }
    let mut audit = Audit { bytes, position: 0, minor_version, unpacked: 0, context };
    audit.sections()?;
    let file = CrateFile::open(Cursor::new(bytes)).map_err(invalid)?;
    for field in &file.fields {
        audit.value(ValueRep { bits: field.value_rep.0 }, 0)?;
    }
    Ok(())
}

/// A cursor over the file. A `width` in its methods is the size of an integer in bytes.
struct Audit<'a> {
    bytes: &'a [u8],
    position: usize,
    minor_version: u8,
    /// About how many bytes the values so far would take in memory.
    unpacked: usize,
    context: &'a Context,
}

impl<'a> Audit<'a> {
    fn damaged(&self) -> Error {
        invalid("it is damaged or truncated, and counts more than it holds").at_offset(self.position)
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = self.bytes.get(self.position..).and_then(|rest| rest.get(..length));
        let taken = taken.ok_or_else(|| self.damaged())?;
        self.position += length;
        Ok(taken)
    }

    fn integer(&mut self, width: usize) -> Result<usize> {
        self.take(width).map(little_endian)
    }

    /// Counts the memory for `items` against the limit.
    fn charge(&mut self, items: usize) -> Result<()> {
        self.unpacked = self.unpacked.saturating_add(items.saturating_mul(ITEM_BYTES));
        self.context.limits.check_unpacked(self.unpacked)
    }

    /// Reads a count of items that each take at least one of the bytes that follow.
    fn count(&mut self, width: usize) -> Result<usize> {
        let count = self.integer(width)?;
        if count > self.bytes.len() - self.position {
            return Err(self.damaged());
        }
        self.charge(count)?;
        Ok(count)
    }

    /// Reads a length and that many bytes, which are said to hold `items` in compressed form.
    fn compressed(&mut self, items: usize) -> Result<&'a [u8]> {
        let length = self.count(8)?;
        if items > length * MAX_ITEMS_PER_BYTE {
            return Err(self.damaged());
        }
        self.charge(items)?;
        self.take(length)
    }

    /// Follows an offset that is relative to its own position, and may be negative.
    fn jump(&mut self) -> Result<()> {
        let origin = self.position;
        self.position = origin.wrapping_add(self.integer(8)?);
        Ok(())
    }

    fn sections(&mut self) -> Result<()> {
        // This holds the compressed blocks by the name of their section and their index in it.
        let mut blocks = HashMap::new();
        self.position = SECTION_TABLE_OFFSET;
        self.position = self.integer(8)?;
        for entry in 0..self.count(8)? {
            self.context.check_at(entry)?;
            let padded_name = self.take(SECTION_NAME_BYTES)?;
            let name = padded_name.split(|&byte| byte == 0).next().unwrap_or_default();
            let start = self.integer(8)?;
            let _size = self.integer(8)?;

            let next_entry = self.position;
            self.position = start;
            for (index, block) in self.section(name)?.into_iter().enumerate() {
                blocks.entry((name, index)).or_insert(block);
            }
            self.position = next_entry;
        }

        let block = |name: &'a [u8], index: usize| blocks.get(&(name, index)).copied().unwrap_or_default();
        let tokens = block(b"TOKENS", 0);
        let path_names = block(b"PATHS", 1);
        let path_jumps = block(b"PATHS", 2);
        let Some(length) = total_path_length(tokens, path_names, path_jumps) else {
            return Err(invalid("its table of paths is damaged"));
        };
        self.charge(length / ITEM_BYTES)
    }

    /// Checks the section that starts at the cursor, and returns its compressed blocks.
    fn section(&mut self, name: &[u8]) -> Result<Vec<Block<'a>>> {
        let block_count = match name {
            b"TOKENS" | b"FIELDSETS" => 1,
            b"FIELDS" => 2,
            b"SPECS" | b"PATHS" => 3,
            b"STRINGS" => return self.count(8).map(|_| Vec::new()),
            _ => return Ok(Vec::new()),
        };
        // Two sections start with a further count, which must also fit in their blocks.
        let leading_count = if matches!(name, b"TOKENS" | b"PATHS") { self.integer(8)? } else { 0 };
        let count = self.integer(8)?;
        let mut blocks = Vec::new();
        for _ in 0..block_count {
            blocks.push(Block { count, bytes: self.compressed(count.max(leading_count))? });
        }
        Ok(blocks)
    }

    /// Checks a value that is nested `depth` deep. It leaves the cursor anywhere.
    fn value(&mut self, rep: ValueRep, depth: usize) -> Result<()> {
        use types::*;
        self.context.check()?;
        if depth > MAX_DEPTH {
            return Err(invalid(format_args!("a value holds itself, or others over {MAX_DEPTH} deep")));
        }
        self.position = rep.payload();
        self.charge(ITEMS_PER_VALUE)?;
        match rep.value_type() {
            TOKEN_LIST_OP | STRING_LIST_OP | PATH_LIST_OP | INT_LIST_OP | UINT_LIST_OP
            | UNREGISTERED_LIST_OP => self.list_op_of_size(4),
            INT64_LIST_OP | UINT64_LIST_OP => self.list_op_of_size(8),
            // Version 8 gave payloads a layer offset.
            PAYLOAD_LIST_OP => self.list_op_of_size(if self.minor_version < 8 { 8 } else { 24 }),
            REFERENCE_LIST_OP => self.list_op(|audit| audit.reference(depth)),
            DICTIONARY if !rep.is_inline() => self.dictionary(depth),
            TIME_SAMPLES => self.time_samples(depth),
            PATH_VECTOR
            | TOKEN_VECTOR
            | VARIANT_SELECTION_MAP
            | LAYER_OFFSET_VECTOR
            | STRING_VECTOR
            | RELOCATES => self.count(8).map(drop),
            STRING | ASSET_PATH | PATH_EXPRESSION if rep.is_array() => self.count(8).map(drop),
            // An empty array has the offset 0.
            other if (rep.is_array() || other == DOUBLE_VECTOR) && rep.payload() > 0 => self.array(rep),
            _ => Ok(()),
        }
    }

    /// Checks the value that the next eight bytes stand for, and moves past those.
    fn nested_value(&mut self, depth: usize) -> Result<()> {
        let rep = ValueRep { bits: self.integer(8)? as u64 };
        let next = self.position;
        self.value(rep, depth + 1)?;
        self.position = next;
        Ok(())
    }

    fn array(&mut self, rep: ValueRep) -> Result<()> {
        use types::*;
        /// The library reads a shorter array as uncompressed, whatever its flag says.
        const MIN_COMPRESSED: usize = 4;
        if self.minor_version < 5 {
            let _rank = self.take(4)?;
        }
        let count_width = if self.minor_version < 7 { 4 } else { 8 };
        let float_size = match rep.value_type() {
            HALF => Some(2),
            FLOAT => Some(4),
            DOUBLE | DOUBLE_VECTOR | TIME_CODE => Some(8),
            _ => None,
        };
        let is_integer = matches!(rep.value_type(), INT | UINT | INT64 | UINT64);
        let can_be_compressed =
            (is_integer && self.minor_version >= 5) || (float_size.is_some() && self.minor_version >= 6);

        let start = self.position;
        let count = self.integer(count_width)?;
        if !(rep.is_compressed() && can_be_compressed && count >= MIN_COMPRESSED) {
            self.position = start;
            return self.count(count_width).map(drop);
        }
        // Floats are compressed as integers. After the code `t`, those are indices into a table of floats.
        if let Some(float_size) = float_size
            && self.take(1)? == b"t"
        {
            let table_length = self.count(4)?;
            self.take(table_length * float_size)?;
        }
        self.compressed(count).map(drop)
    }

    fn dictionary(&mut self, depth: usize) -> Result<()> {
        for _ in 0..self.count(8)? {
            let _key = self.take(4)?;
            self.jump()?;
            self.nested_value(depth)?;
        }
        Ok(())
    }

    /// The times as one value, and then a value for each time.
    fn time_samples(&mut self, depth: usize) -> Result<()> {
        self.jump()?;
        self.nested_value(depth)?;
        self.jump()?;
        for _ in 0..self.count(8)? {
            self.nested_value(depth)?;
        }
        Ok(())
    }

    /// An asset, a path and a layer offset, and then a dictionary.
    fn reference(&mut self, depth: usize) -> Result<()> {
        self.take(24)?;
        self.dictionary(depth)
    }

    /// A list op holds up to six lists, such as the items to prepend and to delete. `item` checks one item.
    fn list_op(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        /// The bits of the header that say which lists follow.
        const LISTS: usize = 0b111_1110;
        let list_count = (self.integer(1)? & LISTS).count_ones();
        for _ in 0..list_count {
            for _ in 0..self.count(8)? {
                item(self)?;
            }
        }
        Ok(())
    }

    fn list_op_of_size(&mut self, item_bytes: usize) -> Result<()> {
        self.list_op(|audit| audit.take(item_bytes).map(drop))
    }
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
        for index in 0..steps.len() {
            widths[index / 4] |= 3 << (index % 4 * 2);
        }
        let steps = steps.into_iter().flat_map(i32::to_le_bytes).collect();
        block(&[vec![0; 4], widths, steps].concat())
    }

    /// Audits a layer that has only a table of paths, whose entries all have one name.
    fn audit_paths(name: &str, jumps: &[i32]) -> Result<()> {
        let tokens = [long(1), long(name.len() + 1), block(format!("{name}\0").as_bytes())].concat();
        let count = long(jumps.len());
        let zeros = numbers(&vec![0; jumps.len()]);
        let paths = [count.clone(), count, zeros.clone(), zeros, numbers(jumps)].concat();
        let entry = |name: &str, start| [format!("{name:\0<16}").into(), long(start), long(0)].concat();
        let contents = [long(2), entry("TOKENS", 96), entry("PATHS", 96 + tokens.len())].concat();
        let bytes = &[vec![0; 16], long(24), contents, tokens, paths].concat();
        Audit { bytes, position: 0, minor_version: 8, unpacked: 0, context: &Context::default() }.sections()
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
