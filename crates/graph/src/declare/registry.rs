//! The list of all kinds, which the crate that declares them hands to this one.

use std::ops::Deref;

use super::forecast::Forecast;
use super::kind::Kind;

/// The kinds of nodes and rules that a graph may use. It dereferences to the list of them.
pub struct Registry {
    pub kinds: &'static [&'static Kind],
    /// The kinds that can say what they will make at least. Nothing is assumed of the others.
    pub forecasts: &'static [(&'static Kind, Forecast)],
}

impl Registry {
    pub fn named(&self, name: &str) -> Option<&'static Kind> {
        self.kinds.iter().copied().find(|kind| kind.name == name)
    }

    pub(crate) fn forecast(&self, wanted: &Kind) -> Option<Forecast> {
        let (_, forecast) = self.forecasts.iter().find(|(kind, _)| kind.name == wanted.name)?;
        Some(*forecast)
    }
}

impl Deref for Registry {
    type Target = [&'static Kind];

    fn deref(&self) -> &Self::Target {
        self.kinds
    }
}

impl<'a> IntoIterator for &'a Registry {
    type Item = &'a &'static Kind;
    type IntoIter = std::slice::Iter<'a, &'static Kind>;

    fn into_iter(self) -> Self::IntoIter {
        self.kinds.iter()
    }
}
