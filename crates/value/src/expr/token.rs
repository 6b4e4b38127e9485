//! Splits an expression into tokens. A number and its unit are one token.

use flinders_job::{Error, Result, bail};

use super::types::Measure;
use crate::amount::number_length;
use crate::units::Unit;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TokenKind {
    /// `value` is in SI units and degrees.
    Number {
        value: f64,
        measure: Measure,
    },
    Name,
    /// Text in quotes, which are part of the token.
    Text,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// It counts characters from 1.
    pub column: usize,
}

/// Points `error` at a column.
pub(super) fn at_column(error: Error, column: usize) -> Error {
    error.about(format_args!("column {column}"))
}

/// The longer ones come first, so that `<=` is not read as `<`.
const SYMBOLS: [&str; 19] =
    ["<=", ">=", "==", "!=", "&&", "||", "<", ">", "=", "+", "-", "*", "/", "^", "(", ")", ",", ".", "!"];

/// The tokens of `text`. The last is always `End`.
pub(super) fn tokenize(text: &str, fps: f64) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = text;
    let mut column = 1;
    loop {
        column += rest.chars().take_while(|c| c.is_whitespace()).count();
        rest = rest.trim_start();
        let (kind, length) = first_token(rest, fps).map_err(|error| at_column(error, column))?;
        let token = Token { kind, text: &rest[..length], column };
        tokens.push(token);
        if kind == TokenKind::End {
            return Ok(tokens);
        }
        column += token.text.chars().count();
        rest = &rest[length..];
    }
}

/// The kind of the token at the start of `text`, and its length in bytes.
fn first_token(text: &str, fps: f64) -> Result<(TokenKind, usize)> {
    let Some(first) = text.chars().next() else { return Ok((TokenKind::End, 0)) };
    let is_number = text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit());
    if is_number {
        number_token(text, fps)
    } else if first.is_alphabetic() || first == '_' {
        Ok((TokenKind::Name, word_length(text)))
    } else if first == '"' || first == '\'' {
        let Some(inner_length) = text[1..].find(first) else { bail!("this quote is never closed") };
        Ok((TokenKind::Text, inner_length + 2))
    } else if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol)) {
        Ok((TokenKind::Symbol, symbol.len()))
    } else {
        bail!("unexpected `{first}`")
    }
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '°')).unwrap_or(text.len())
}

fn number_token(text: &str, fps: f64) -> Result<(TokenKind, usize)> {
    let (digits, rest) = text.split_at(number_length(text));
    let Ok(number) = digits.parse::<f64>() else { bail!("`{digits}` is not a number") };
    if rest.starts_with('%') {
        return Ok((TokenKind::Number { value: number / 100.0, measure: Measure::Share }, digits.len() + 1));
    }
    let word = &rest[..word_length(rest)];
    if word.is_empty() {
        return Ok((TokenKind::Number { value: number, measure: Measure::Bare }, digits.len()));
    }

    // In `3m/s` the slash is part of the unit, and in `3m/2` it divides. So the longer unit is tried first.
    let mut symbol = word;
    if let Some(denominator) = rest[word.len()..].strip_prefix('/') {
        let compound = &rest[..word.len() + 1 + word_length(denominator)];
        if Unit::lookup(compound, fps).is_some() {
            symbol = compound;
        }
    }
    let Some((size, dim)) = Unit::lookup(symbol, fps) else { bail!("unknown unit `{word}`") };
    Ok((TokenKind::Number { value: number * size, measure: Measure::Of(dim) }, digits.len() + symbol.len()))
}
