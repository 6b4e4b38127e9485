//! The one error type: a cause, and where in which file it lies.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::text::printable;

/// The result of anything that a file, a flag or a graph can make fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done. It prints as one message that names the file, the place and the cause.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, Default)]
struct Details {
    message: String,
    usage: bool,
    file: Option<PathBuf>,
    place: Option<Place>,
    member: Option<(String, String)>,
}

#[derive(Clone, Debug)]
enum Place {
    Line { number: usize, text: String },
    Offset(usize),
}

impl Error {
    /// A fault in a file or a graph.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    /// Marks the fault as lying in how flinders was called, not in what it read.
    pub fn usage(mut self) -> Self {
        self.0.usage = true;
        self
    }

    /// Whether the fault lies in how flinders was called.
    pub fn is_usage(&self) -> bool {
        self.0.usage
    }

    /// Whether the error already names the file at fault.
    pub fn has_file(&self) -> bool {
        self.0.file.is_some()
    }

    /// Names the file at fault, unless one is named already.
    pub fn in_file(mut self, file: &Path) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Points at a byte of a binary file.
    pub fn at_offset(mut self, offset: usize) -> Self {
        self.0.place.get_or_insert(Place::Offset(offset));
        self
    }

    /// Points at the line of `text` that holds byte `offset`. Lines end in LF, CRLF or CR.
    pub fn at_line(mut self, text: &[u8], offset: usize) -> Self {
        const QUOTED: usize = 120;
        let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let before = &text[..offset.min(text.len())];
        let ends = before.iter().filter(|byte| is_end(byte)).count();
        let number = 1 + ends - before.windows(2).filter(|pair| pair == b"\r\n").count();
        let start = before.iter().rposition(is_end).map_or(0, |end| end + 1);
        let line = text[start..].split(is_end).next().unwrap_or_default();
        let mut quoted = printable(String::from_utf8_lossy(&line[..line.len().min(QUOTED)]).trim());
        if line.len() > QUOTED {
            quoted.push('…');
        }
        self.0.place.get_or_insert(Place::Line { number, text: quoted });
        self
    }

    /// Puts `subject` in front of the cause: `mesh 3: ...`.
    pub fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// Names the node or rule at fault, and its key if there is one, unless they are named already.
    #[doc(hidden)]
    pub fn of_member(mut self, id: &str, key: &str) -> Self {
        self.0.member.get_or_insert_with(|| (id.to_owned(), key.to_owned()));
        self
    }

    #[doc(hidden)]
    pub fn member(&self) -> Option<(&str, &str)> {
        self.0.member.as_ref().map(|(id, key)| (id.as_str(), key.as_str()))
    }

    /// The message without the file and the place.
    pub fn cause(&self) -> &str {
        &self.0.message
    }

    /// An operating system error, without its number. `action` is a verb, such as `read`.
    pub fn io(action: &str, file: &Path, error: &std::io::Error) -> Self {
        let cause = error.to_string();
        let cause = cause.split(" (os error").next().unwrap_or_default().to_lowercase();
        Self::new(format!("can't {action} it: {cause}")).in_file(file)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, file, place, .. } = &*self.0;
        let mut at: Vec<String> = file.iter().map(|file| file.display().to_string()).collect();
        at.extend(place.iter().map(|place| match place {
            Place::Line { number, .. } => format!("line {number}"),
            Place::Offset(offset) => format!("offset {offset}"),
        }));
        if !at.is_empty() {
            write!(out, "{}: ", printable(&at.join(", ")))?;
        }
        out.write_str(&printable(message))?;
        match place {
            Some(Place::Line { number, text }) if !text.is_empty() => write!(out, "\n  {number} | {text}"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

/// Returns early with an [`Error`] made from a format string.
#[macro_export]
macro_rules! bail {
    ($($format:tt)*) => { return Err($crate::Error::new(format!($($format)*))) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_counted_under_every_line_ending() {
        for text in ["a\nb\nbad one\nd", "a\r\nb\r\nbad one\r\nd", "a\rb\rbad one\rd"] {
            let error = Error::new("no").at_line(text.as_bytes(), text.find("one").unwrap());
            assert_eq!(error.in_file(Path::new("f")).to_string(), "f, line 3: no\n  3 | bad one");
        }
    }

    #[test]
    fn a_name_cannot_send_escapes_to_the_terminal() {
        assert_eq!(Error::new("a\x1b[2Jb").to_string(), "a [2Jb");
    }
}
