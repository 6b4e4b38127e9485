//! Named sets of faces.

use std::collections::BTreeSet;
use std::sync::Arc;

use flinders_job::text::suggestion;
use flinders_job::{Result, bail};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

/// A bit for each face.
pub type FaceSet = fixedbitset::FixedBitSet;

/// One selection, or a family of them that shares one column of labels. So 200,000 pieces cost no more than two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Selection {
    One {
        name: String,
        faces: Arc<FaceSet>,
    },
    /// `{prefix}{label}` for each label from 0 up that some face has.
    Numbered {
        prefix: String,
        labels: Arc<Vec<i32>>,
    },
    /// Each of `names`, for the faces labelled with its index.
    Listed {
        names: Arc<Vec<String>>,
        labels: Arc<Vec<i32>>,
    },
}

impl Selection {
    /// The label and the name of each member.
    fn members(&self) -> Vec<(i32, String)> {
        match self {
            Self::One { name, .. } => vec![(0, name.clone())],
            Self::Numbered { prefix, labels } => {
                let runs = labels.chunk_by(|a, b| a == b).map(|run| run[0]);
                let present: BTreeSet<i32> = runs.filter(|label| *label >= 0).collect();
                present.into_iter().map(|label| (label, format!("{prefix}{label}"))).collect()
            }
            Self::Listed { names, .. } => (0..).zip(names.iter().cloned()).collect(),
        }
    }

    /// The label of `face`: −1 where it is in no member.
    pub fn label(&self, face: usize) -> i32 {
        match self {
            Self::One { faces, .. } => i32::from(faces.contains(face)) - 1,
            Self::Numbered { labels, .. } | Self::Listed { labels, .. } => labels[face],
        }
    }

    /// The name of the member that holds `face`.
    pub fn name_at(&self, face: usize) -> Option<String> {
        let label = usize::try_from(self.label(face)).ok()?;
        Some(match self {
            Self::One { name, .. } => name.clone(),
            Self::Numbered { prefix, .. } => format!("{prefix}{label}"),
            Self::Listed { names, .. } => names[label].clone(),
        })
    }

    /// It without the members whose name is `unwanted`, or nothing if none is left.
    fn without(&self, unwanted: &dyn Fn(&str) -> bool) -> Option<Self> {
        let (gone, kept): (Vec<_>, Vec<_>) = self.members().into_iter().partition(|(_, name)| unwanted(name));
        if gone.is_empty() || kept.is_empty() {
            return gone.is_empty().then(|| self.clone());
        }
        let rank = |label: &i32| kept.binary_search_by_key(label, |member| member.0).ok();
        Some(match self {
            Self::One { .. } => return None,
            Self::Numbered { prefix, labels } => Self::Numbered {
                prefix: prefix.clone(),
                labels: Arc::new(labels.iter().map(|label| rank(label).map_or(-1, |_| *label)).collect()),
            },
            Self::Listed { labels, .. } => Self::Listed {
                labels: Arc::new(labels.iter().map(|label| rank(label).map_or(-1, |at| at as i32)).collect()),
                names: Arc::new(kept.iter().map(|member| member.1.clone()).collect()),
            },
        })
    }
}

/// The selections of a mesh. A name that stands in several entries means their union.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selections(pub Vec<Selection>);

impl Selections {
    /// Every name, once.
    pub fn names(&self) -> BTreeSet<String> {
        self.0.iter().flat_map(Selection::members).map(|member| member.1).collect()
    }

    /// Adds a selection, in place of any of that name.
    pub fn set(&mut self, name: &str, faces: FaceSet) {
        self.remove(&|other| other == name);
        self.0.push(Selection::One { name: name.to_owned(), faces: Arc::new(faces) });
    }

    /// Adds the family `{prefix}N`, in place of every selection whose name is `prefix` and digits.
    pub fn set_numbered(&mut self, prefix: &str, labels: Arc<Vec<i32>>) {
        self.0.retain(|entry| !matches!(entry, Selection::Numbered { prefix: other, .. } if other == prefix));
        let is_number = |rest: &str| !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit());
        self.remove(&|name| name.strip_prefix(prefix).is_some_and(is_number));
        self.0.push(Selection::Numbered { prefix: prefix.to_owned(), labels });
    }

    fn remove(&mut self, unwanted: &dyn Fn(&str) -> bool) {
        self.0 = self.0.iter().filter_map(|entry| entry.without(unwanted)).collect();
    }

    /// The faces of the named selections. A name may hold `*` and `?`. No names at all mean every face.
    pub fn resolve(&self, patterns: &[String], face_count: usize) -> Result<FaceSet> {
        let mut faces = FaceSet::with_capacity(face_count);
        if patterns.is_empty() {
            faces.insert_range(..);
            return Ok(faces);
        }
        let matchers: Vec<_> = patterns.iter().map(|pattern| WildMatch::new(pattern)).collect();
        let mut matched = vec![false; patterns.len()];
        for entry in &self.0 {
            let mut wanted = Vec::new();
            for (label, name) in entry.members() {
                for (index, _) in matchers.iter().enumerate().filter(|(_, matcher)| matcher.matches(&name)) {
                    matched[index] = true;
                    wanted.push(label);
                }
            }
            if !wanted.is_empty() {
                faces
                    .extend((0..face_count).filter(|&face| wanted.binary_search(&entry.label(face)).is_ok()));
            }
        }
        match matched.iter().position(|matched| !matched).map(|index| &patterns[index]) {
            None => Ok(faces),
            Some(name) if self.0.is_empty() => bail!("there is no selection `{name}`: this mesh has none"),
            Some(name) => bail!("there is no selection `{name}`{}", suggestion(name, self.names())),
        }
    }
}
