//! Lets the parsing of a large document be cancelled.
//!
//! serde's derived parsers can't be given an argument, so the job's context reaches the long arrays through a
//! thread-local that is set only during [`parse`].

use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;

use flinders_job::Context;
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error as _, SeqAccess, Visitor};

thread_local! {
    static PARSING_FOR: RefCell<Option<Context>> = const { RefCell::new(None) };
}

/// Parses `text`. If the job is cancelled meanwhile, this fails as if the JSON were invalid.
pub(super) fn parse<T: DeserializeOwned>(text: &str, context: &Context) -> serde_json::Result<T> {
    PARSING_FOR.set(Some(context.clone()));
    let parsed = serde_json::from_str(text);
    PARSING_FOR.set(None);
    parsed
}

/// Deserializes an array that may have millions of items, with checks for cancellation.
pub(super) fn long_array<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    source: D,
) -> Result<Vec<T>, D::Error> {
    source.deserialize_seq(LongArray(PhantomData))
}

struct LongArray<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for LongArray<T> {
    type Value = Vec<T>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Vec<T>, A::Error> {
        let context = PARSING_FOR.with_borrow(Option::clone);
        let mut items = Vec::new();
        while let Some(item) = array.next_element()? {
            items.push(item);
            if let Some(context) = &context {
                context.check_at(items.len()).map_err(A::Error::custom)?;
            }
        }
        Ok(items)
    }
}
