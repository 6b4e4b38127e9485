//! Pieces of JSON text.

use std::fmt::{self, Arguments, Display, Write as _};
use std::io::{self, Read, Seek, Write};

use flinders_job::Context;
use tempfile::SpooledTempFile;

use crate::cancellable::write_all;

/// The items of a JSON array, without its brackets.
#[derive(Default)]
pub(super) struct JsonArray {
    text: String,
    count: usize,
}

impl JsonArray {
    /// Appends an item, and returns its index.
    pub fn push(&mut self, item: Arguments) -> usize {
        if self.count > 0 {
            self.text.push(',');
        }
        _ = self.text.write_fmt(item);
        self.count += 1;
        self.count - 1
    }

    pub fn append(&mut self, others: Self) {
        if self.count > 0 && others.count > 0 {
            self.text.push(',');
        }
        self.text += &others.text;
        self.count += others.count;
    }

    pub fn of_strings<'a>(strings: impl IntoIterator<Item = &'a String>) -> Self {
        let mut array = Self::default();
        for string in strings {
            array.push(format_args!("{}", quoted(string)));
        }
        array
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// The items of an array that has some for each object. A GLB begins with the length of its JSON, so none can be
/// written until all are known; those of very many objects wait in a temporary file.
pub(super) struct LongArray {
    /// The items that are not yet in `spool`.
    latest: String,
    spool: SpooledTempFile,
    count: usize,
    byte_count: usize,
    /// The first failure of the temporary file, which is reported when the array is written.
    error: Option<io::Error>,
}

impl Default for LongArray {
    fn default() -> Self {
        const MOST_IN_MEMORY: usize = 16 << 20;
        Self::with_memory(MOST_IN_MEMORY)
    }
}

impl LongArray {
    const BLOCK: usize = 1 << 20;

    fn with_memory(bytes: usize) -> Self {
        Self {
            latest: String::new(),
            spool: SpooledTempFile::new(bytes),
            count: 0,
            byte_count: 0,
            error: None,
        }
    }

    /// Appends an item, and returns its index.
    pub fn push(&mut self, item: Arguments) -> usize {
        let length_before = self.latest.len();
        if self.count > 0 {
            self.latest.push(',');
        }
        _ = self.latest.write_fmt(item);
        self.byte_count += self.latest.len() - length_before;
        if self.latest.len() > Self::BLOCK {
            if self.error.is_none() {
                self.error = self.spool.write_all(self.latest.as_bytes()).err();
            }
            self.latest.clear();
        }
        self.count += 1;
        self.count - 1
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn byte_count(&self) -> usize {
        self.byte_count
    }

    pub fn write_to(&mut self, out: &mut dyn Write, context: &Context) -> io::Result<()> {
        if let Some(error) = self.error.take() {
            let text = format!("its JSON needs room in the folder for temporary files: {error}");
            return Err(io::Error::other(text));
        }
        self.spool.rewind()?;
        let mut block = vec![0; Self::BLOCK.min(self.byte_count)];
        loop {
            let length = self.spool.read(&mut block)?;
            if length == 0 {
                return out.write_all(self.latest.as_bytes());
            }
            write_all(out, &block[..length], context)?;
        }
    }
}

/// Displays floats with commas between them, each in its shortest exact form.
pub(super) struct Floats<'a, T>(pub &'a [T]);

impl<T: ryu::Float> Display for Floats<'_, T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(floats) = self;
        for (index, &float) in floats.iter().enumerate() {
            if index > 0 {
                out.write_str(",")?;
            }
            out.write_str(ryu::Buffer::new().format(float))?;
        }
        Ok(())
    }
}

/// `text` as a JSON string.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_that_has_gone_to_disk_comes_back_whole() {
        let numbers: Vec<usize> = (0..500_000).collect();
        let mut array = LongArray::with_memory(LongArray::BLOCK * 3 / 2);
        for &number in &numbers {
            assert_eq!(array.push(format_args!("{number}")), number);
        }
        assert!(array.spool.is_rolled());
        let mut text = b"[".to_vec();
        array.write_to(&mut text, &Context::default()).unwrap();
        text.push(b']');
        assert_eq!(text.len(), array.byte_count() + 2);
        assert_eq!(serde_json::from_slice::<Vec<usize>>(&text).unwrap(), numbers);
    }
}
