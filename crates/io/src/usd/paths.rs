//! Walks the table of paths in a binary layer before `openusd` does. That follows each jump wherever it leads and
//! spells every path out, so a small table could take it for ever, or take all memory.

use super::little_endian;

/// An LZ4 block with the count of what it holds: bytes for the tokens, and numbers for the rest.
#[derive(Clone, Copy, Default)]
pub(super) struct Packed<'a> {
    pub count: usize,
    pub bytes: &'a [u8],
}

impl Packed<'_> {
    /// The first byte counts chunks, which only a block of over 2 GB has.
    fn unpacked(self, most: usize) -> Option<Vec<u8>> {
        lz4_flex::decompress(self.bytes.strip_prefix(&[0])?, most).ok()
    }

    /// They are stored as steps: the commonest step, two bits for the width of each, and those that are not common.
    fn numbers(self) -> Option<Vec<i32>> {
        let widths = self.count.div_ceil(4);
        let bytes = self.unpacked(4 + widths + 4 * self.count)?;
        let (common, rest) = bytes.split_first_chunk()?;
        let ((widths, mut steps), mut sum) = (rest.split_at_checked(widths)?, 0i32);
        let next = |at: usize| {
            let step = match widths[at / 4] >> (at % 4 * 2) & 3 {
                0 => i32::from_le_bytes(*common),
                1 => i32::from(little_endian(steps.split_off(..1)?) as i8),
                2 => i32::from(little_endian(steps.split_off(..2)?) as i16),
                _ => little_endian(steps.split_off(..4)?) as i32,
            };
            sum = sum.wrapping_add(step);
            Some(sum)
        };
        (0..self.count).map(next).collect()
    }
}

/// The length of all paths together, or nothing unless the table is a tree. Each entry has a name among the `tokens`,
/// and a jump: -2 for a leaf, -1 if a child follows, 0 if a sibling does, and otherwise the way past its children.
pub(super) fn spelled_length(tokens: Packed, names: Packed, jumps: Packed) -> Option<usize> {
    if jumps.count == 0 {
        return Some(0);
    }
    let tokens: Vec<usize> =
        tokens.unpacked(tokens.count)?.split(|&byte| byte == 0).map(<[u8]>::len).collect();
    let (names, jumps) = (names.numbers()?, jumps.numbers()?);
    let (mut is_reached, mut total, mut pending) = (vec![false; jumps.len()], 0usize, vec![(0, 0usize)]);
    while let Some((at, parent)) = pending.pop() {
        if std::mem::replace(is_reached.get_mut(at)?, true) {
            return None;
        }
        // The root has no name.
        let name = if at == 0 { 0 } else { *tokens.get(names.get(at)?.unsigned_abs() as usize)? };
        let length = parent.saturating_add(1 + name);
        total = total.saturating_add(length);
        if jumps[at] >= 0 {
            pending.push((at + jumps[at].max(1) as usize, parent));
        }
        if jumps[at] > 0 || jumps[at] == -1 {
            pending.push((at + 1, length));
        }
    }
    Some(total)
}
