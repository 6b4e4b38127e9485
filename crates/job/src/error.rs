//! The one error type: a cause, and where in which file it lies.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::text::printable;

/// The result of anything that a file, a flag or a graph can make fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done. It prints as one message that names the file, the place and the cause.
#[derive(Clone, Debug)]
pub struct Error {
    /// They are boxed so that a `Result` stays small.
    details: Box<Details>,
}

#[derive(Clone, Debug, Default)]
struct Details {
    message: String,
    is_usage: bool,
    file: Option<PathBuf>,
    place: Option<Place>,
    member: Option<Member>,
}

/// A place in a file.
#[derive(Clone, Debug)]
enum Place {
    /// `number` counts from 1, and `quote` is the start of the line.
    Line {
        number: usize,
        quote: String,
    },
    Offset(usize),
}

/// A node or a rule of a graph.
#[derive(Clone, Debug)]
struct Member {
    id: String,
    /// The parameter at fault, or empty.
    key: String,
}

impl Error {
    /// A fault in a file or a graph.
    pub fn new(message: impl Into<String>) -> Self {
        Self { details: Box::new(Details { message: message.into(), ..Details::default() }) }
    }

    /// An operating system error, without its number. `action` is a verb, such as `read`.
    pub fn io(action: &str, file: &Path, error: &std::io::Error) -> Self {
        let text = error.to_string();
        let cause = text.split(" (os error").next().unwrap_or_default().to_lowercase();
        Self::new(format!("can't {action} it: {cause}")).in_file(file)
    }

    /// Marks the fault as lying in how flinders was called, not in what it read.
    pub fn usage(mut self) -> Self {
        self.details.is_usage = true;
        self
    }

    /// Whether the fault lies in how flinders was called.
    pub fn is_usage(&self) -> bool {
        self.details.is_usage
    }

    /// Whether the error already names the file at fault.
    pub fn has_file(&self) -> bool {
        self.details.file.is_some()
    }

    /// Names the file at fault, unless one is named already.
    pub fn in_file(mut self, file: &Path) -> Self {
        self.details.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Points at a byte of a binary file, unless the error has a place already.
    pub fn at_offset(mut self, offset: usize) -> Self {
        self.details.place.get_or_insert(Place::Offset(offset));
        self
    }

    /// Points at the line of `text` that holds byte `offset`, unless the error has a place already. Lines end in LF,
    /// CRLF or CR.
    pub fn at_line(mut self, text: &[u8], offset: usize) -> Self {
        self.details.place.get_or_insert_with(|| line_at(text, offset));
        self
    }

    /// Puts `subject` in front of the cause: `mesh 3: ...`.
    pub fn about(mut self, subject: impl fmt::Display) -> Self {
        self.details.message = format!("{subject}: {}", self.details.message);
        self
    }

    /// Names the node or rule at fault, and its key if there is one, unless they are named already.
    #[doc(hidden)]
    pub fn of_member(mut self, id: &str, key: &str) -> Self {
        self.details.member.get_or_insert_with(|| Member { id: id.to_owned(), key: key.to_owned() });
        self
    }

    /// The ID and the key that [`of_member`](Self::of_member) was given.
    #[doc(hidden)]
    pub fn member(&self) -> Option<(&str, &str)> {
        let Member { id, key } = self.details.member.as_ref()?;
        Some((id, key))
    }

    /// The message without the file and the place.
    pub fn cause(&self) -> &str {
        &self.details.message
    }
}

fn line_at(text: &[u8], offset: usize) -> Place {
    const MOST_QUOTED_BYTES: usize = 120;
    let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let before = &text[..offset.min(text.len())];
    let line_end_bytes = before.iter().filter(|byte| is_line_end(byte)).count();
    let crlf_pairs = before.windows(2).filter(|pair| pair == b"\r\n").count();
    let number = 1 + line_end_bytes - crlf_pairs;

    let start = before.iter().rposition(is_line_end).map_or(0, |end| end + 1);
    let line = text[start..].split(is_line_end).next().unwrap_or_default();
    let quoted_bytes = &line[..line.len().min(MOST_QUOTED_BYTES)];
    let mut quote = printable(String::from_utf8_lossy(quoted_bytes).trim());
    if line.len() > MOST_QUOTED_BYTES {
        quote.push('…');
    }
    Place::Line { number, quote }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, file, place, .. } = &*self.details;
        let mut location = Vec::new();
        if let Some(file) = file {
            location.push(file.display().to_string());
        }
        match place {
            Some(Place::Line { number, .. }) => location.push(format!("line {number}")),
            Some(Place::Offset(offset)) => location.push(format!("offset {offset}")),
            None => {}
        }
        if !location.is_empty() {
            write!(out, "{}: ", printable(&location.join(", ")))?;
        }
        out.write_str(&printable(message))?;
        if let Some(Place::Line { number, quote }) = place
            && !quote.is_empty()
        {
            write!(out, "\n  {number} | {quote}")?;
        }
        Ok(())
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
