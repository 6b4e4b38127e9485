//! Puts a text layer in the only form that the parser takes, and says what is wrong with one that it refuses.

use flinders_job::{Context, Error, Result};
use openusd::usda::parser::Parser;

use super::error::invalid;
use crate::{decode_name, decode_text};

/// The parser takes no list operation on the metadata `inactiveIds`. So each is renamed to a field of its own, such as
/// `append_inactiveIds`.
pub(super) const ID_OPERATIONS: [&str; 4] = ["delete", "add", "prepend", "append"];

/// The layer as UTF-8 with line feeds, and with a header of two words in lower case.
pub(super) fn prepare(bytes: &[u8], context: &Context) -> Result<String> {
    let mut text = decode_name(&decode_text(bytes)).replace("\r\n", "\n").replace('\r', "\n");
    // The parser recurses once for each level of brackets.
    context.limits.check_nesting(Brackets::of(&text).most_depth)?;
    context.check()?;
    if text.contains("inactiveIds") {
        for operation in ID_OPERATIONS {
            text = text.replace(&format!("{operation} inactiveIds"), &format!("{operation}_inactiveIds"));
        }
    }
    let (header, body) = text.trim_start().split_once('\n').unwrap_or((&text, ""));
    let header = header.to_lowercase().split_whitespace().take(2).collect::<Vec<_>>().join(" ");
    let body = body.trim_end_matches(['\0', '\x1a']);
    Ok(format!("{header}\n{body}"))
}

/// Why a prepared layer can't be parsed, if it can't. A stage keeps neither the line nor the cause.
pub(super) fn syntax_error(text: &str) -> Option<Error> {
    let mut parser = Parser::new(text);
    let error = parser.parse().err()?;
    if Brackets::of(text).final_depth > 0 {
        return Some(invalid("it is truncated: it ends within a bracket"));
    }
    let Some(place) = parser.last_error_highlight() else { return Some(invalid(error)) };
    let found: String = place.line_text.chars().skip(place.column.saturating_sub(1)).take(24).collect();
    // The lexer's own error for a character that it does not know is `()`.
    let cause = Some(error.root_cause().to_string()).filter(|cause| cause != "()");
    let cause = cause.unwrap_or_else(|| "an unexpected character".to_owned());
    Some(invalid(format_args!("line {}: {cause}, at `{}`", place.line, found.trim())))
}

/// How deep the brackets of a text go, outside its strings, asset paths and comments.
struct Brackets {
    most_depth: usize,
    final_depth: usize,
}

impl Brackets {
    fn of(text: &str) -> Self {
        let mut depth = 0usize;
        let mut max_depth = 0;
        // Within a string, an asset path or a comment, this is the byte that ends it. So does the end of the line.
        let mut terminator = None;
        for byte in text.bytes() {
            if terminator.is_some() {
                if terminator == Some(byte) || byte == b'\n' {
                    terminator = None;
                }
                continue;
            }
            match byte {
                b'"' | b'@' | b'\'' => terminator = Some(byte),
                b'#' => terminator = Some(b'\n'),
                b'{' | b'[' | b'(' => depth += 1,
                b'}' | b']' | b')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            max_depth = max_depth.max(depth);
        }
        Self { most_depth: max_depth, final_depth: depth }
    }
}
