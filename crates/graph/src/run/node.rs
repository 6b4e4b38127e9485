//! Cooks one node whose inputs have their results, or finds its result in the cache.

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders_files::{Staging, Stamp};
use flinders_job::{Context, Key, Notes, Result, bail};
use flinders_mesh::Mesh;
use flinders_value::Timeline;

use super::key::member_key;
use super::rules::build_rules;
use crate::declare::cook::Cook;
use crate::declare::data::{Data, Facts, NodeResult, Results};
use crate::declare::kind::Work;
use crate::declare::types::Type;
use crate::plan::member::Member;

/// Meshes from memory that take the place of nodes, by ID. Each has a key that stands for its content.
pub(super) type GivenMeshes = BTreeMap<String, (Mesh, Key)>;

/// All that cooking a node leaves. This is what the cache holds.
#[derive(Default)]
pub(super) struct Products {
    /// An end of the graph has none.
    data: Option<Data>,
    pub notes: Notes,
    pub facts: Facts,
    /// The files that it read.
    pub files: Vec<Stamp>,
}

impl Products {
    fn of(data: Option<Data>, cook: Cook) -> Self {
        Self { data, notes: cook.context.notes(), facts: cook.facts, files: cook.files }
    }

    fn bytes(&self) -> usize {
        self.data.as_ref().and_then(Data::as_mesh).map_or(0, Mesh::bytes)
    }
}

/// A cooked node.
pub(super) struct Cooked {
    pub products: Arc<Products>,
    key: Key,
}

impl Cooked {
    /// A result that took no work, and so has no notes, facts or files.
    fn ready_made(data: Data, key: Key) -> Self {
        Self { products: Arc::new(Products { data: Some(data), ..Products::default() }), key }
    }

    /// What its wires carry.
    pub fn result(&self) -> Option<NodeResult> {
        Some(NodeResult { data: self.products.data.clone()?, key: self.key })
    }
}

/// Fails if a node, or a rule in it, gets a clip where it needs a mesh. An Explode node can give either.
fn check_mesh_inputs(node: &Member, results: &Results) -> Result<()> {
    for member in std::iter::once(node).chain(&node.rules) {
        for param in member.kind.params.iter().filter(|param| matches!(param.ty, Type::Mesh | Type::Meshes)) {
            let mut wired =
                member.params.get(param.key).wires().iter().filter_map(|&input| results[input].as_ref());
            if wired.any(|input| input.data.as_mesh().is_none()) {
                bail!(
                    "`{}` takes a mesh, but gets an animation, which only Export and Render take",
                    param.key
                );
            }
        }
    }
    Ok(())
}

/// What all the nodes of one run share.
pub(super) struct NodeCooker<'a> {
    pub context: &'a Context,
    pub given: &'a GivenMeshes,
    pub timeline: Timeline,
}

impl NodeCooker<'_> {
    /// Fails if the node names a file that the job may not touch.
    pub fn check_paths(&self, node: &Member) -> Result<()> {
        for path in node.files_read() {
            self.context.paths.check_read(path)?;
        }
        for path in node.files_written() {
            self.context.paths.check_write(path)?;
        }
        Ok(())
    }

    pub fn cook(&self, node: &Member, results: &Results, staging: &mut Staging) -> Result<Cooked> {
        self.context.check()?;
        if let Some((mesh, key)) = self.given.get(&node.id) {
            return Ok(Cooked::ready_made(Data::Mesh(mesh.clone()), *key));
        }
        self.check_paths(node)?;
        let key = member_key(node, results, &self.context.limits);
        if node.is_bypassed {
            return Ok(match node.params.wires().next().and_then(|input| results[input].clone()) {
                Some(input) => Cooked::ready_made(input.data, input.key),
                None => Cooked::ready_made(Data::Mesh(Mesh::default()), key),
            });
        }
        check_mesh_inputs(node, results)?;
        match node.kind.work {
            Work::Node(work) => self.through_cache(key, || self.make(node, results, work)),
            Work::Timed(work) => Ok(self.uncached(key, self.make(node, results, work)?)),
            // A simulation is only its rules until it is played, and it caches its own costly steps.
            Work::Simulation(work) => {
                let products = self.make(node, results, |cook| {
                    let paths = node.rules.iter().flat_map(|rule| rule.params.paths());
                    cook.files.extend(paths.map(|path| Stamp::of(path)));
                    let rules = build_rules(node, results, self.timeline, &cook.context)?;
                    work(cook, rules)
                })?;
                Ok(self.uncached(key, products))
            }
            Work::Sink(work) => {
                let mut cook = self.start(node, results);
                work(&mut cook, staging)?;
                Ok(Cooked { products: Arc::new(Products::of(None, cook)), key })
            }
            Work::Rule(_) => bail!("a rule runs only inside a simulation"),
        }
    }

    /// The node's result if it takes no work: if it is given, passed on, or in the cache.
    pub fn recall(&self, node: &Member, results: &Results) -> Option<Cooked> {
        if node.is_bypassed || self.given.contains_key(&node.id) {
            return self.cook(node, results, &mut Staging::default()).ok();
        }
        self.check_paths(node).ok()?;
        let key = member_key(node, results, &self.context.limits);
        self.through_cache(key, || bail!("it is not in the cache")).ok()
    }

    fn start<'a>(&self, node: &'a Member, results: &'a Results) -> Cook<'a> {
        // The node's notes are kept with its result, so that a result from the cache raises them again.
        let mut cook = Cook::new(&node.params, results, self.timeline, self.context.with_own_notes());
        cook.is_simulated = node.is_simulated;
        cook
    }

    /// Does the work of a node that gives data, and checks that data.
    fn make(
        &self,
        node: &Member,
        results: &Results,
        work: impl FnOnce(&mut Cook) -> Result<Data>,
    ) -> Result<Products> {
        self.context.report(node.kind.label, 0, 0);
        let mut cook = self.start(node, results);
        let data = work(&mut cook)?;
        if let Data::Mesh(mesh) = &data {
            mesh.check_positions()?;
            debug_assert!(mesh.validate().is_ok(), "{}: {:?}", node.kind.name, mesh.validate());
        }
        Ok(Products::of(Some(data), cook))
    }

    /// The result under `key`, which `make` gives if the cache has none.
    ///
    /// Which files a node reads is known only from its result. So a cached result counts only if its files still have
    /// their stamps. If not, their new stamps lead to the next key to try.
    fn through_cache(&self, mut key: Key, make: impl Fn() -> Result<Products>) -> Result<Cooked> {
        loop {
            let mut is_fresh = false;
            let products = self.context.cached(key, Products::bytes, || {
                is_fresh = true;
                make()
            })?;
            let stamps: Vec<Stamp> = if is_fresh {
                products.files.clone()
            } else {
                products.files.iter().map(Stamp::renewed).collect()
            };
            key = key.with(&stamps);
            if stamps == products.files {
                return Ok(Cooked { products, key });
            }
        }
    }

    /// A result that depends on the timeline. It is not cached, but later nodes and the editor go by its key.
    fn uncached(&self, key: Key, products: Products) -> Cooked {
        Cooked { key: key.with((self.timeline, &products.files)), products: Arc::new(products) }
    }
}
