//! Finds the material that a prim is bound to, by UsdShade's rules of purpose, strength and collections.

use std::rc::Rc;

use flinders_job::Result;
use openusd::sdf::Path;
use openusd::usd::{Collection, MembershipQuery, is_collection_api_path};

use super::error::invalid;
use super::values::{PrimAtTime, text_of};

/// In the order in which they count. A viewer looks for the first two, and the last is better than none.
const PURPOSES: [&str; 3] = ["preview", "", "full"];

struct Binding {
    purpose: String,
    material: Path,
    /// Without one, it binds the prim and all below it.
    collection: Option<MembershipQuery>,
    is_stronger_than_descendants: bool,
}

/// The bindings on a prim and its ancestors, from the root down. On each prim, those to collections come first.
#[derive(Clone, Default)]
pub(super) struct MaterialBindings(Vec<Rc<Vec<Binding>>>);

impl MaterialBindings {
    /// Those of a child `at`, which has these `properties`.
    pub fn below(&self, at: &PrimAtTime, properties: &[String]) -> Result<Self> {
        let mut own = Vec::new();
        for name in properties {
            own.extend(read_binding(at, name)?);
        }
        own.sort_by_key(|binding| binding.collection.is_none());
        let mut all = self.clone();
        if !own.is_empty() {
            all.0.push(Rc::new(own));
        }
        Ok(all)
    }

    /// The material of the last prim, which has this `path`.
    pub fn material_of(&self, path: &Path) -> Option<&Path> {
        PURPOSES.iter().find_map(|purpose| {
            let applies = |binding: &&Binding| {
                binding.purpose == *purpose
                    && binding.collection.as_ref().is_none_or(|own| own.is_path_included(path))
            };
            let mut from_the_root = self.0.iter().filter_map(|of_prim| of_prim.iter().find(applies));
            let strong = from_the_root.clone().find(|binding| binding.is_stronger_than_descendants);
            strong.or_else(|| from_the_root.next_back()).map(|binding| &binding.material)
        })
    }
}

/// The binding that the property `name` is, if any: `material:binding[:PURPOSE]`, or
/// `material:binding:collection[:PURPOSE]:NAME`, whose targets are a collection and a material.
fn read_binding(at: &PrimAtTime, name: &str) -> Result<Option<Binding>> {
    let Some(rest) = name.strip_prefix("material:binding") else { return Ok(None) };
    let (purpose, has_collection) = match rest.split(':').collect::<Vec<_>>()[..] {
        [""] => ("", false),
        ["", purpose] => (purpose, false),
        ["", "collection", _] => ("", true),
        ["", "collection", purpose, _] => (purpose, true),
        _ => return Ok(None),
    };
    let targets = at.prim.relationship(name).targets().map_err(invalid)?;
    let Some(material) = targets.iter().find(|target| is_collection_api_path(target).is_none()) else {
        return Ok(None);
    };
    let mut collection = None;
    if has_collection {
        let Some((prim, name)) = targets.iter().find_map(is_collection_api_path) else { return Ok(None) };
        collection =
            Some(Collection::new(prim, name).compute_membership_query(at.prim.stage()).map_err(invalid)?);
    }
    let strength = at.metadata(name, "bindMaterialAs")?.and_then(text_of);
    Ok(Some(Binding {
        purpose: purpose.to_owned(),
        material: material.clone(),
        collection,
        is_stronger_than_descendants: strength.as_deref() == Some("strongerThanDescendants"),
    }))
}
