//! Saves a text as its file was spelled: in the same encoding, and with each line's own ending.

use flinders_io::{decode_name, decode_text};
use similar::{Algorithm, capture_diff_slices};

const UTF_8_MARK: &[u8] = b"\xef\xbb\xbf";
const UTF_16_LE_MARK: &[u8] = b"\xff\xfe";
const UTF_16_BE_MARK: &[u8] = b"\xfe\xff";

/// The bytes of `text`, which has plain line ends, in the manner of the file `old`.
pub(crate) fn spelled_like(text: &str, old: &[u8]) -> Vec<u8> {
    let unmarked = decode_text(old);
    let text = with_line_ends_of(text, &decode_name(&unmarked));
    let utf_16 = |mark: &[u8], bytes_of: fn(u16) -> [u8; 2]| {
        mark.iter().copied().chain(text.encode_utf16().flat_map(bytes_of)).collect()
    };
    if old.starts_with(UTF_16_LE_MARK) {
        utf_16(UTF_16_LE_MARK, u16::to_le_bytes)
    } else if old.starts_with(UTF_16_BE_MARK) {
        utf_16(UTF_16_BE_MARK, u16::to_be_bytes)
    } else if old.starts_with(UTF_8_MARK) {
        [UTF_8_MARK, text.as_bytes()].concat()
    } else if str::from_utf8(&unmarked).is_err() && encoding_rs::mem::is_str_latin1(&text) {
        encoding_rs::mem::encode_latin1_lossy(&text).into_owned()
    } else {
        text.into_bytes()
    }
}

/// Lines are matched by Myers' diff. One that is new ends as the line in its place does.
fn with_line_ends_of(text: &str, old: &str) -> String {
    let mut old_lines = Vec::new();
    let mut ends = Vec::new();
    let mut rest = old;
    while let Some(length) = rest.find(['\r', '\n']) {
        let end_length = if rest[length..].starts_with("\r\n") { 2 } else { 1 };
        old_lines.push(&rest[..length]);
        ends.push(&rest[length..length + end_length]);
        rest = &rest[length + end_length..];
    }
    let lines: Vec<&str> = text.lines().collect();
    let mut spelled = String::new();
    for change in capture_diff_slices(Algorithm::Myers, &old_lines, &lines) {
        for (line, place) in change.new_range().zip(change.old_range().start..) {
            spelled += lines[line];
            spelled += ends.get(place).or(ends.last()).unwrap_or(&"\n");
        }
    }
    if !rest.is_empty() {
        spelled.truncate(spelled.trim_end_matches(['\r', '\n']).len());
    }
    spelled
}
