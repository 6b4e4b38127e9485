//! Pieces of JSON text.

use std::fmt::{self, Arguments, Display, Write as _};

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

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn text(&self) -> &str {
        &self.text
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
