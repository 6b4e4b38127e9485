//! Finds where wires come from, and checks that what they carry fits.
//!
//! Members are read in the order of their wires. So by the time that a wire is resolved, the rule that it comes from
//! has been recorded here, with the unit that its outputs turned out to have.

use std::collections::{BTreeMap, BTreeSet};

use flinders_job::text::suggestion;
use flinders_job::{Result, bail};
use flinders_sim::Stream;
use flinders_value::expr::{self, Measure};
use toml_edit::Value as Toml;

use super::listing::Listing;
use crate::declare::kind::{Kind, Output};
use crate::declare::param::Param;
use crate::declare::params::Params;
use crate::declare::types::Type;
use crate::file::graph::MemberTable;
use crate::place::Place;
use crate::read::syntax::{source_id, wire_source};
use crate::read::value::Source;

/// What the readers of a rule need to know of its outputs.
struct RuleOutputs {
    /// The type of those whose unit is open.
    open_type: expr::Type,
    /// At most how many values are computed when one of them is read.
    cost: usize,
}

pub(super) struct Wiring<'a> {
    listing: &'a Listing<'a>,
    rule_outputs: BTreeMap<Place, RuleOutputs>,
    bypassed_helpers: BTreeSet<&'a str>,
}

impl<'a> Wiring<'a> {
    pub fn new(listing: &'a Listing<'a>) -> Self {
        Self { listing, rule_outputs: BTreeMap::new(), bypassed_helpers: BTreeSet::new() }
    }

    /// Records the outputs of the rule at `place`, whose values have just been read.
    pub fn record_rule(&mut self, place: Place, kind: &Kind, params: &Params) -> Result<()> {
        /// It bounds the time that one value can take, and the depth of the stack.
        const MOST_COST: usize = 1 << 20;
        let Place::Rule { node, .. } = place else { return Ok(()) };
        let open_type = common_open_type(kind, params)?;

        // A rule that gives only values computes its inputs anew whenever it is read, some of them twice. Other
        // rules have their outputs ready.
        let gives_only_values =
            !kind.outputs.is_empty() && kind.outputs.iter().all(|output| output.ty != Type::Particles);
        let mut cost = 0;
        if gives_only_values {
            let sources = params.all_streams().map(|stream| Place::Rule { node, rule: stream.rule });
            let outputs = sources.filter_map(|source| self.rule_outputs.get(&source));
            cost = 1 + 2 * outputs.map(|outputs| outputs.cost).sum::<usize>();
        }
        if cost > MOST_COST {
            bail!(
                "too many helpers lead into it, one after another; an expression can do the work of several"
            );
        }
        self.rule_outputs.insert(place, RuleOutputs { open_type, cost });
        Ok(())
    }

    /// Records that wires from the helper `id` count as not written.
    pub fn bypass_helper(&mut self, id: &'a str) {
        self.bypassed_helpers.insert(id);
    }

    /// `written` without its wires from bypassed helpers, or nothing if it is such a wire itself.
    pub fn without_bypassed(&self, mut written: Toml) -> Option<Toml> {
        if self.is_from_bypassed(&written) {
            return None;
        }
        if let Some(items) = written.as_array_mut() {
            items.retain(|item| !self.is_from_bypassed(item));
        }
        Some(written)
    }

    fn is_from_bypassed(&self, value: &Toml) -> bool {
        wire_source(value).is_some_and(|source| self.bypassed_helpers.contains(source_id(source)))
    }

    /// Resolves `source`, which is `id` or `id.output`, for the parameter `param` of the member at `reader`.
    pub fn find_source(&self, reader: Place, source: &str, param: &Param) -> Result<Source> {
        let id = source_id(source);
        let Some(member) = self.listing.get(id) else {
            bail!("there is no node or rule `{id}`{}", suggestion(id, self.listing.ids()))
        };
        let output = self.choose_output(member, source, param)?;
        if let Place::Node(node) = member.place {
            return Ok(Source::Node(node));
        }
        if let Place::Rule { node, rule } = member.place
            && let Place::Rule { node: readers_node, .. } = reader
            && node == readers_node
        {
            let numbers = self.number_type(member, &member.kind.outputs[output]);
            return Ok(Source::Rule { stream: Stream { rule, output }, numbers });
        }
        bail!("`{id}` is a rule, and only the rules of its own simulation can read it")
    }

    /// The index of the output that `source` names, or else of the first that fits `param`.
    fn choose_output(&self, member: MemberTable, source: &str, param: &Param) -> Result<usize> {
        let outputs = member.kind.outputs;
        let name = source.split_once('.').map(|(_id, name)| name);
        let is_candidate = |output: &Output| name.is_none_or(|name| name == output.name);
        let Some(first_candidate) = outputs.iter().find(|output| is_candidate(output)) else {
            let quoted = name.map(|name| format!(" `{name}`")).unwrap_or_default();
            let hint = suggestion(name.unwrap_or_default(), outputs.iter().map(|output| output.name));
            bail!("`{}` has no output{quoted}{hint}", member.id);
        };
        let fits = |output: &Output| match self.number_type(member, output) {
            Some(numbers) => takes_wired_numbers(param, numbers),
            None => takes_wired_data(param, output.ty),
        };
        if let Some(index) = outputs.iter().position(|output| is_candidate(output) && fits(output)) {
            return Ok(index);
        }
        let given = match self.number_type(member, first_candidate) {
            Some(numbers) => describe_numbers(numbers),
            None if first_candidate.ty == Type::Scene => "clip".to_owned(),
            None => first_candidate.ty.name().to_owned(),
        };
        bail!("the wire from `{source}` carries the type {given}, but this takes {}", param.describe_type())
    }

    /// The type that an output has in expressions, if it carries numbers.
    fn number_type(&self, member: MemberTable, output: &Output) -> Option<expr::Type> {
        if output.ty.is_open() {
            self.rule_outputs.get(&member.place).map(|outputs| outputs.open_type)
        } else {
            output.ty.in_expressions()
        }
    }
}

/// The type on which a rule's values of any unit agree.
fn common_open_type(kind: &Kind, params: &Params) -> Result<expr::Type> {
    let open_params = kind.params.iter().filter(|param| param.ty.is_open() && !param.is_variable);
    let mut inputs = open_params.filter_map(|param| params.optional_input(param.key));
    let Some(first) = inputs.next() else { return Ok(expr::Type::PLAIN) };
    let mut common = first.given;
    for input in inputs {
        let Some(both) = common_type(common, input.given) else {
            bail!(
                "`{}` is {}, but `{}` is {}",
                first.key,
                common.describe(),
                input.key,
                input.given.describe()
            )
        };
        common = both;
    }
    Ok(common)
}

/// Beside a vector, a number may stand for all of its components, or for its length.
fn common_type(first: expr::Type, second: expr::Type) -> Option<expr::Type> {
    use expr::Type::{Number, Vector};
    if let (Vector(a), Number(b)) | (Number(a), Vector(b)) = (first, second) {
        return Vector(a).common(Vector(b));
    }
    first.common(second)
}

/// On a wire, a switch also counts as 0 or 1, and a percentage as a fraction.
fn takes_wired_numbers(param: &Param, numbers: expr::Type) -> bool {
    if param.takes(numbers) {
        return true;
    }
    if param.ty == Type::Switch {
        return matches!(numbers, expr::Type::Number(Measure::Bare | Measure::Share));
    }
    let counts_as_plain = matches!(numbers, expr::Type::Bool | expr::Type::Number(Measure::Share));
    counts_as_plain && param.takes(expr::Type::PLAIN)
}

/// Whether `param` can be wired to an output that does not carry numbers.
fn takes_wired_data(param: &Param, given: Type) -> bool {
    if param.ty == Type::Meshes {
        given == Type::Mesh
    } else if param.ty == Type::Scene {
        matches!(given, Type::Mesh | Type::Scene)
    } else if param.ty == Type::Footage {
        matches!(given, Type::Mesh | Type::Scene | Type::Footage)
    } else {
        given == param.ty
    }
}

fn describe_numbers(numbers: expr::Type) -> String {
    match numbers {
        expr::Type::Vector(Measure::Of(dim)) => format!("vector (each part {})", dim.describe()),
        expr::Type::Vector(_) => "vector".to_owned(),
        expr::Type::Bool => "switch".to_owned(),
        expr::Type::Number(Measure::Bare) => "number".to_owned(),
        expr::Type::Number(_) | expr::Type::Text => format!("number ({})", numbers.describe()),
    }
}
