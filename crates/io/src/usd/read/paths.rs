//! Walks the table of paths in a binary layer before `openusd` does.
//!
//! The library follows each jump wherever it leads and spells every path out, so a small table could keep it busy
//! for ever, or take all memory.
//!
//! The table is a tree in preorder. Each entry has a name among the tokens, and a jump: −2 if neither a child nor a
//! sibling follows, −1 if only a child does, 0 if only a sibling does, and otherwise the distance to the sibling that
//! comes after its children.

use crate::usd::crate_format::little_endian;

/// An LZ4 block, with the count of what it holds: bytes for the tokens, and integers for the rest.
#[derive(Clone, Copy, Default)]
pub(super) struct Block<'a> {
    pub count: usize,
    pub bytes: &'a [u8],
}

impl Block<'_> {
    fn decompress(self, max_length: usize) -> Option<Vec<u8>> {
        // The first byte counts chunks, which only a block of over 2 GB has.
        let data = self.bytes.strip_prefix(&[0])?;
        lz4_flex::decompress(data, max_length).ok()
    }

    /// Decodes USD's delta coding: the most common delta, a code of two bits for each integer that gives the size of
    /// its delta, and then the deltas that are not the common one.
    fn integers(self) -> Option<Vec<i32>> {
        let code_bytes = self.count.div_ceil(4);
        let bytes = self.decompress(4 + code_bytes + 4 * self.count)?;
        let (common_delta, rest) = bytes.split_first_chunk()?;
        let (codes, mut deltas) = rest.split_at_checked(code_bytes)?;
        let mut integers = Vec::with_capacity(self.count);
        let mut sum = 0i32;
        for index in 0..self.count {
            let code = (codes[index / 4] >> (index % 4 * 2)) & 0b11;
            let delta = match code {
                0 => i32::from_le_bytes(*common_delta),
                1 => i32::from(little_endian(deltas.split_off(..1)?) as i8),
                2 => i32::from(little_endian(deltas.split_off(..2)?) as i16),
                _ => little_endian(deltas.split_off(..4)?) as i32,
            };
            sum = sum.wrapping_add(delta);
            integers.push(sum);
        }
        Some(integers)
    }
}

/// The length in bytes of all paths together, or `None` unless the table is a tree.
pub(super) fn total_path_length(tokens: Block, names: Block, jumps: Block) -> Option<usize> {
    struct Pending {
        entry: usize,
        parent_length: usize,
    }

    if jumps.count == 0 {
        return Some(0);
    }
    let token_text = tokens.decompress(tokens.count)?;
    let token_lengths: Vec<usize> = token_text.split(|&byte| byte == 0).map(<[u8]>::len).collect();
    let names = names.integers()?;
    let jumps = jumps.integers()?;

    let mut is_reached = vec![false; jumps.len()];
    let mut total = 0usize;
    let mut stack = vec![Pending { entry: 0, parent_length: 0 }];
    while let Some(Pending { entry, parent_length }) = stack.pop() {
        if *is_reached.get(entry)? {
            return None;
        }
        is_reached[entry] = true;
        // The root has no name. The token of a property's name is stored negated.
        let name_length =
            if entry == 0 { 0 } else { *token_lengths.get(names.get(entry)?.unsigned_abs() as usize)? };
        let length = parent_length.saturating_add(1 + name_length);
        total = total.saturating_add(length);

        let jump = jumps[entry];
        let has_sibling = jump >= 0;
        let has_child = jump > 0 || jump == -1;
        if has_sibling {
            stack.push(Pending { entry: entry + jump.max(1) as usize, parent_length });
        }
        if has_child {
            stack.push(Pending { entry: entry + 1, parent_length: length });
        }
    }
    Some(total)
}
