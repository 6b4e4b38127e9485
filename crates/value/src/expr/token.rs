//! Splits an expression into tokens.

use super::Measure;
use crate::units::number_length;
use flinders_job::{Error, Result};

use crate::Unit;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Number(f64, Measure),
    Name,
    Text,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub column: usize,
}

impl Token<'_> {
    pub fn blame(&self, error: Error) -> Error {
        error.about(format_args!("column {}", self.column))
    }
}

const SYMBOLS: [&str; 19] =
    ["<=", ">=", "==", "!=", "&&", "||", "<", ">", "=", "+", "-", "*", "/", "^", "(", ")", ",", ".", "!"];

/// The tokens of `text`. The last is always `End`.
pub(super) fn tokens(text: &str, fps: f64) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut rest, mut column) = (Vec::new(), text, 1);
    loop {
        let trimmed = rest.trim_start();
        column += rest[..rest.len() - trimmed.len()].chars().count();
        let end = Token { kind: Kind::End, text: "", column };
        let (kind, length) = next(trimmed, fps).map_err(|error| end.blame(error))?;
        let text;
        (text, rest) = trimmed.split_at(length);
        tokens.push(Token { kind, text, column });
        column += text.chars().count();
        if kind == Kind::End {
            return Ok(tokens);
        }
    }
}

fn next(text: &str, fps: f64) -> Result<(Kind, usize)> {
    let Some(first) = text.chars().next() else { return Ok((Kind::End, 0)) };
    if text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit()) {
        number(text, fps)
    } else if first.is_alphabetic() || first == '_' {
        Ok((Kind::Name, word_length(text)))
    } else if first == '"' || first == '\'' {
        let inside = text[1..].find(first).ok_or_else(|| Error::new("this quote is never closed"))?;
        Ok((Kind::Text, inside + 2))
    } else {
        let symbol = SYMBOLS.iter().find(|symbol| text.starts_with(**symbol));
        symbol
            .map(|symbol| (Kind::Symbol, symbol.len()))
            .ok_or_else(|| Error::new(format!("unexpected `{first}`")))
    }
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '°')).unwrap_or(text.len())
}

fn number(text: &str, fps: f64) -> Result<(Kind, usize)> {
    let (digits, rest) = text.split_at(number_length(text));
    let number: f64 = digits.parse().map_err(|_| Error::new(format!("`{digits}` is not a number")))?;
    if rest.starts_with('%') {
        return Ok((Kind::Number(number / 100.0, Measure::Share), digits.len() + 1));
    }
    let short = word_length(rest);
    if short == 0 {
        return Ok((Kind::Number(number, Measure::Bare), digits.len()));
    }
    // In `3m/s` the slash is part of the unit; in `3m/2` it divides.
    let long = rest[short..].strip_prefix('/').map(|below| short + 1 + word_length(below));
    let unit = long.into_iter().chain([short]).find_map(|end| Some((Unit::lookup(&rest[..end], fps)?, end)));
    let ((size, dim), length) =
        unit.ok_or_else(|| Error::new(format!("unknown unit `{}`", &rest[..short])))?;
    Ok((Kind::Number(number * size, Measure::Of(dim)), digits.len() + length))
}
