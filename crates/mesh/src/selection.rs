//! Selections: named sets of faces.

use std::collections::BTreeSet;
use std::sync::Arc;

use flinders_job::text::{rejoined, suggestion};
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

/// One selection of a family. A lone selection is a family whose only member has the label 0.
struct Member {
    label: i32,
    name: String,
}

impl Selection {
    /// In ascending order of their labels.
    fn members(&self) -> Vec<Member> {
        match self {
            Self::One { name, .. } => vec![Member { label: 0, name: name.clone() }],
            Self::Numbered { prefix, labels } => {
                // Neighbouring faces mostly have the same label, so only the first of each run is looked at.
                let of_runs = labels.chunk_by(|a, b| a == b).map(|run| run[0]);
                let present: BTreeSet<i32> = of_runs.filter(|label| *label >= 0).collect();
                present.into_iter().map(|label| Member { label, name: format!("{prefix}{label}") }).collect()
            }
            Self::Listed { names, .. } => {
                names.iter().zip(0..).map(|(name, label)| Member { label, name: name.clone() }).collect()
            }
        }
    }

    /// The label of `face`: −1 where it is in no member.
    pub fn label(&self, face: usize) -> i32 {
        match self {
            Self::One { faces, .. } if faces.contains(face) => 0,
            Self::One { .. } => -1,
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

    /// The family without the members whose name `is_unwanted`, or nothing if it loses them all.
    fn without(&self, is_unwanted: &dyn Fn(&str) -> bool) -> Option<Self> {
        let mut kept = self.members();
        let old_count = kept.len();
        kept.retain(|member| !is_unwanted(&member.name));
        if kept.len() == old_count {
            return Some(self.clone());
        }
        if kept.is_empty() {
            return None;
        }
        let rank_among_kept = |label: i32| kept.binary_search_by_key(&label, |member| member.label).ok();
        match self {
            Self::One { .. } => None,
            Self::Numbered { prefix, labels } => {
                let labels =
                    labels.iter().map(|&label| if rank_among_kept(label).is_some() { label } else { -1 });
                Some(Self::Numbered { prefix: prefix.clone(), labels: Arc::new(labels.collect()) })
            }
            Self::Listed { labels, .. } => {
                let labels =
                    labels.iter().map(|&label| rank_among_kept(label).map_or(-1, |rank| rank as i32));
                let names = kept.iter().map(|member| member.name.clone());
                Some(Self::Listed { names: Arc::new(names.collect()), labels: Arc::new(labels.collect()) })
            }
        }
    }
}

/// The selections of a mesh. A name that stands in several entries means their union.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selections(pub Vec<Selection>);

impl Selections {
    /// Each lone selection and each family.
    pub fn entries(&self) -> &[Selection] {
        &self.0
    }

    /// Every name, once.
    pub fn names(&self) -> BTreeSet<String> {
        self.entries().iter().flat_map(Selection::members).map(|member| member.name).collect()
    }

    /// Adds a selection, in place of any of that name.
    pub fn set(&mut self, name: &str, faces: FaceSet) {
        self.remove(&|other| other == name);
        self.0.push(Selection::One { name: name.to_owned(), faces: Arc::new(faces) });
    }

    /// Adds the family `{prefix}N`, in place of every selection whose name is `prefix` and digits.
    pub fn set_numbered(&mut self, prefix: &str, labels: Arc<Vec<i32>>) {
        // A family with this prefix goes first, so that the names of its many members need not be made.
        self.0.retain(|entry| !matches!(entry, Selection::Numbered { prefix: other, .. } if other == prefix));
        let is_number = |rest: &str| !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit());
        self.remove(&|name| name.strip_prefix(prefix).is_some_and(is_number));
        self.0.push(Selection::Numbered { prefix: prefix.to_owned(), labels });
    }

    fn remove(&mut self, is_unwanted: &dyn Fn(&str) -> bool) {
        *self = Self(self.entries().iter().filter_map(|entry| entry.without(is_unwanted)).collect());
    }

    /// The faces of the named selections. A name may hold `*` and `?`. No names at all mean every face. It fails if
    /// a name matches nothing.
    pub fn resolve(&self, patterns: &[String], face_count: usize) -> Result<FaceSet> {
        let mut faces = FaceSet::with_capacity(face_count);
        if patterns.is_empty() {
            faces.insert_range(..);
            return Ok(faces);
        }
        let patterns =
            &rejoined(patterns, self.entries().iter().flat_map(Selection::members).map(|member| member.name));
        let matchers: Vec<_> = patterns.iter().map(|pattern| WildMatch::new(pattern)).collect();
        let mut has_matched = vec![false; patterns.len()];
        for entry in self.entries() {
            // These come in ascending order, as the members do.
            let mut labels = Vec::new();
            for member in entry.members() {
                for (index, matcher) in matchers.iter().enumerate() {
                    if matcher.matches(&member.name) {
                        has_matched[index] = true;
                        labels.push(member.label);
                    }
                }
            }
            if !labels.is_empty() {
                faces
                    .extend((0..face_count).filter(|&face| labels.binary_search(&entry.label(face)).is_ok()));
            }
        }
        let Some(unmatched) = has_matched.iter().position(|matched| !matched) else { return Ok(faces) };
        let name = &patterns[unmatched];
        if self.entries().is_empty() {
            bail!("there is no selection `{name}`: this mesh has none");
        }
        bail!("there is no selection `{name}`{}", suggestion(name, self.names()))
    }
}
