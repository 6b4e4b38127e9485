//! What a reader ignored or a writer could not hold, gathered into one note.

use flinders_job::Context;
use flinders_job::text::counted;

/// A list without repeats, in the order in which its items were first met.
#[derive(Default)]
pub(crate) struct Leftovers {
    items: Vec<Item>,
}

struct Item {
    name: String,
    /// 0 for something that is not counted.
    count: usize,
}

impl Leftovers {
    /// Adds something that is not counted, such as `vertex colours`.
    pub fn add(&mut self, what: impl Into<String>) {
        self.item(what.into());
    }

    /// Adds `count` more of `noun`, which is singular.
    pub fn count(&mut self, count: usize, noun: &str) {
        if count > 0 {
            self.item(noun.to_owned()).count += count;
        }
    }

    /// Raises the note `lead: this, that`, unless the list is empty.
    pub fn note(&self, context: &Context, code: &'static str, lead: &str) {
        if self.items.is_empty() {
            return;
        }
        let texts: Vec<String> = self.items.iter().map(Item::text).collect();
        context.note(code, format!("{lead}: {}", texts.join(", ")));
    }

    fn item(&mut self, name: String) -> &mut Item {
        let index = self.items.iter().position(|item| item.name == name).unwrap_or(self.items.len());
        if index == self.items.len() {
            self.items.push(Item { name, count: 0 });
        }
        &mut self.items[index]
    }
}

impl Item {
    fn text(&self) -> String {
        if self.count == 0 { self.name.clone() } else { counted(self.count, &self.name) }
    }
}
