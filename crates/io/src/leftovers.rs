//! What a reader ignored or a writer could not hold, gathered into one note.

use flinders_job::Context;
use flinders_job::text::counted;

#[derive(Default)]
pub(crate) struct Leftovers(Vec<(String, usize)>);

impl Leftovers {
    /// Something that is not counted, such as `vertex colours`.
    pub fn add(&mut self, what: impl Into<String>) {
        self.entry(what.into());
    }

    /// `count` more of `noun`, which is singular.
    pub fn count(&mut self, count: usize, noun: &str) {
        if count > 0 {
            *self.entry(noun.to_owned()) += count;
        }
    }

    fn entry(&mut self, what: String) -> &mut usize {
        let at = self.0.iter().position(|known| known.0 == what).unwrap_or_else(|| {
            self.0.push((what, 0));
            self.0.len() - 1
        });
        &mut self.0[at].1
    }

    pub fn note(&self, context: &Context, code: &'static str, lead: &str) {
        let items: Vec<_> = self
            .0
            .iter()
            .map(|(what, count)| if *count == 0 { what.clone() } else { counted(*count, what) })
            .collect();
        if !items.is_empty() {
            context.note(code, format!("{lead}: {}", items.join(", ")));
        }
    }
}
