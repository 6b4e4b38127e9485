//! Finds where wires come from, and checks that what they carry fits.

use std::collections::BTreeMap;

use flinders_job::text::suggestion;
use flinders_job::{Error, Result, bail};
use flinders_sim::Stream;
use flinders_value::expr::{self, Measure};
use toml_edit::{Item, Table, Value as Toml};

use crate::file::Place;
use crate::order::after_inputs;
use crate::plan::Checker;
use crate::setting::End;
use crate::{Kind, Output, Param, Params, Type};

/// What a rule's readers need to know of it.
pub(crate) struct Offer {
    /// The type of its outputs of any unit.
    open: expr::Type,
    /// At most how many values are worked out when one of its outputs is read.
    cost: usize,
}

/// The ends of the wires in a value: `id` or `id.output`.
pub(crate) fn ends(value: &Toml) -> Vec<&str> {
    let items = value.as_array().map_or(vec![value], |items| items.iter().collect());
    items.into_iter().filter_map(|item| item.as_inline_table()?.get("from")?.as_str()).collect()
}

/// The same for all of a node's or a rule's values.
fn ends_in(table: &Table) -> impl Iterator<Item = &str> {
    fn of_table(table: &Table) -> Option<&str> {
        table.get("from")?.as_str()
    }
    table.iter().flat_map(|(_, item)| match item {
        Item::Value(value) => ends(value),
        Item::Table(table) => of_table(table).into_iter().collect(),
        item => item.as_array_of_tables().into_iter().flatten().filter_map(of_table).collect(),
    })
}

impl Checker<'_> {
    /// The order in which to read the `found` nodes and rules: as they are listed, but each after its inputs.
    pub fn order(&self, found: &[(Place, &Table, (&str, &Kind))]) -> Result<Vec<usize>> {
        let index: BTreeMap<Place, usize> = found.iter().enumerate().map(|(at, one)| (one.0, at)).collect();
        let of_end = |end: &str| self.ids.get(end.split('.').next()?).map(|known| index[&known.0]);
        // No rule takes a clip, so a wire from its own simulation is left to be refused for its type.
        let is_owner = |place: Place, input: usize| match place {
            Place::Rule(node, _) => found[input].0 == Place::Node(node),
            _ => false,
        };
        let inputs_of = |place, table| {
            ends_in(table).filter_map(of_end).filter(|&input| !is_owner(place, input)).collect()
        };
        let mut inputs: Vec<Vec<usize>> = found.iter().map(|one| inputs_of(one.0, one.1)).collect();
        for (at, one) in found.iter().enumerate() {
            if let Place::Rule(node, _) = one.0 {
                inputs[index[&Place::Node(node)]].push(at);
            }
        }
        after_inputs(&inputs).map_err(|cycle| {
            let ((place, _, (id, _)), shown) = (found[cycle[0]], cycle.iter().rev().take(8));
            let path: String = shown.map(|&at| format!(" → `{}`", found[at].2.0)).collect();
            let rest = if cycle.len() > 8 { " → …" } else { "" };
            self.graph.blame(
                Error::new(format!("`{id}` is part of a cycle of wires: `{id}`{path}{rest}")),
                place,
                "id",
            )
        })
    }

    /// Notes what the rule at `place` offers, now that its values have been read.
    pub fn offer(&mut self, place: Place, kind: &Kind, params: &Params) -> Result<()> {
        /// It bounds the time that one value can take, and the depth of the stack.
        const MOST_COST: usize = 1 << 20;
        let Place::Rule(node, _) = place else { return Ok(()) };
        let mut open = None::<(&str, expr::Type)>;
        for param in
            kind.params.iter().filter(|param| matches!(param.ty, Type::Open(_)) && !param.is_variable)
        {
            let Some(own) = params.optional_input(param.key).map(|input| input.given) else { continue };
            let (key, earlier) = open.unwrap_or((param.key, own));
            // A number may stand for all of a vector's parts, or for its length.
            let common = match (earlier, own) {
                (expr::Type::Vector(a), expr::Type::Number(b))
                | (expr::Type::Number(a), expr::Type::Vector(b)) => {
                    expr::Type::Vector(a).common(expr::Type::Vector(b))
                }
                _ => earlier.common(own),
            };
            let Some(common) = common else {
                bail!("`{key}` is {}, but `{}` is {}", earlier.describe(), param.key, own.describe())
            };
            open = Some((key, common));
        }
        // A helper works out its inputs anew whenever it is read, some twice. Other rules have theirs ready.
        let inputs =
            params.all_streams().filter_map(|stream| self.offers.get(&Place::Rule(node, stream.rule)));
        let is_helper =
            !kind.outputs.is_empty() && kind.outputs.iter().all(|output| output.ty != Type::Particles);
        let cost = if is_helper { 1 + 2 * inputs.map(|offer| offer.cost).sum::<usize>() } else { 0 };
        if cost > MOST_COST {
            bail!(
                "too many helpers lead into it, one after another; an expression can do the work of several"
            );
        }
        self.offers.insert(place, Offer { open: open.map_or(expr::Type::PLAIN, |open| open.1), cost });
        Ok(())
    }

    /// `written` without its wires from bypassed helpers, or nothing if it is one.
    pub fn without_bypassed(&self, mut written: Toml) -> Option<Toml> {
        let is_cut = |item: &Toml| {
            let source = item.is_inline_table().then(|| ends(item).pop()?.split('.').next()).flatten();
            source.is_some_and(|id| self.bypassed_helpers.contains(id))
        };
        written.as_array_mut().into_iter().for_each(|items| items.retain(|item| !is_cut(item)));
        (!is_cut(&written)).then_some(written)
    }

    /// Where the wire to `end` comes from, for `param` at `place`.
    pub fn wire(&self, place: Place, end: &str, param: &Param) -> Result<End> {
        let (id, name) = end.split_once('.').map_or((end, None), |(id, output)| (id, Some(output)));
        let Some(&(from, kind)) = self.ids.get(id) else {
            bail!("there is no node or rule `{id}`{}", suggestion(id, self.ids.keys()))
        };
        let numbers = |output: &Output| match output.ty {
            Type::Open(_) => self.offers.get(&from).map(|offer| offer.open),
            ty => ty.in_expressions(),
        };
        let mut named =
            kind.outputs.iter().enumerate().filter(|(_, known)| name.is_none_or(|name| name == known.name));
        let Some((_, first)) = named.clone().next() else {
            let hint = suggestion(name.unwrap_or_default(), kind.outputs.iter().map(|known| known.name));
            bail!("`{id}` has no output{}{hint}", name.map(|name| format!(" `{name}`")).unwrap_or_default());
        };
        let Some((at, output)) = named.find(|(_, output)| fits(param, output.ty, numbers(output))) else {
            let given = match (numbers(first), first.ty) {
                (Some(expr::Type::Vector(Measure::Of(dim))), _) => {
                    format!("vector (each part {})", dim.describe())
                }
                (Some(expr::Type::Vector(_)), _) => "vector".to_owned(),
                (Some(expr::Type::Bool), _) => "switch".to_owned(),
                (Some(expr::Type::PLAIN), _) => "number".to_owned(),
                (Some(numbers), _) => format!("number ({})", numbers.describe()),
                (_, Type::Scene) => "clip".to_owned(),
                (_, ty) => ty.name().to_owned(),
            };
            bail!("the wire from `{end}` carries the type {given}, but this takes {}", param.wanted());
        };
        match (from, place) {
            (Place::Node(node), _) => Ok(End::Node(node)),
            (Place::Rule(node, rule), Place::Rule(own, _)) if node == own => {
                Ok(End::Stream(Stream { rule, output: at }, numbers(output)))
            }
            _ => bail!("`{id}` is a rule, and only the rules of its own simulation can read it"),
        }
    }
}

/// Whether `param` can be wired to an output of the type `given`, which may be of `numbers`.
fn fits(param: &Param, given: Type, numbers: Option<expr::Type>) -> bool {
    match (param.ty, numbers) {
        (_, Some(numbers)) if param.takes(numbers) => true,
        // On a wire, a switch is 0 or 1 and a percentage is a fraction.
        (Type::Switch, Some(numbers)) => {
            matches!(numbers, expr::Type::Number(Measure::Bare | Measure::Share))
        }
        (_, Some(expr::Type::Bool | expr::Type::Number(Measure::Share))) => param.takes(expr::Type::PLAIN),
        (_, Some(_)) => false,
        (Type::Meshes, _) => given == Type::Mesh,
        (Type::Scene, _) => matches!(given, Type::Mesh | Type::Scene),
        (Type::Footage, _) => matches!(given, Type::Mesh | Type::Scene | Type::Footage),
        (wanted, _) => given == wanted,
    }
}
