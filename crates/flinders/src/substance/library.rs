//! The built-in substances, and the reading of those that a node names.

use flinders_files::read_text;
use flinders_graph::{Param, Params, Type, read_preset};
use flinders_job::text::suggestion;
use flinders_job::{Context, Result, bail};
use flinders_mesh::Matter;
use flinders_value::Color;
use serde_json::{Value, json};

use super::keys::{KEYS, PHYSICAL};

const NAMES: [&str; 9] =
    ["concrete", "stone", "brick", "plaster", "ceramic", "glass", "tempered_glass", "wood", "ice"];
/// In the order of [`NAMES`].
const FILES: [&str; 9] = [
    include_str!("data/concrete.toml"),
    include_str!("data/stone.toml"),
    include_str!("data/brick.toml"),
    include_str!("data/plaster.toml"),
    include_str!("data/ceramic.toml"),
    include_str!("data/glass.toml"),
    include_str!("data/tempered_glass.toml"),
    include_str!("data/wood.toml"),
    include_str!("data/ice.toml"),
];

pub(crate) const SUBSTANCE: Param = Param::new(
    "substance",
    "Substance",
    Type::Names,
    "",
    "What it is made of, or a .toml file. brick,Window=glass gives a material or a selection its own. It implies fuse",
)
.or_words(&NAMES)
.or_files(".toml");

pub(crate) struct Substance {
    pub name: String,
    /// Those of [`KEYS`].
    pub values: Params,
}

impl Substance {
    pub fn matter(&self) -> Result<Matter> {
        let number = |key: &str| self.values.number(key);
        Ok(Matter {
            stiffness: number("stiffness"),
            tensile_strength: number("tensile_strength"),
            compressive_strength: number("compressive_strength"),
            shear_strength: number("shear_strength"),
            fracture_energy: number("fracture_energy"),
            friction: number("friction"),
            bounce: number("bounce"),
            dust: number("dust"),
            color: Color::parse(self.values.text("inside_color"))?.0,
        })
    }

    /// Its name and its physical values.
    pub fn facts(&self) -> Value {
        let mut facts = json!({ "name": self.name });
        for key in PHYSICAL {
            facts[key] = self.values.number(key).into();
        }
        facts
    }
}

/// What a model is made of.
#[derive(Default)]
pub(crate) struct Substances {
    pub main: Option<Substance>,
    /// Each with the name of the material, selection or part that it is for.
    pub others: Vec<(String, Substance)>,
}

impl Substances {
    /// Reads [`SUBSTANCE`].
    pub fn read(params: &Params, context: &Context) -> Result<Self> {
        let mut paths = params.files("substance");
        let mut substances = Self::default();
        for entry in params.names("substance") {
            let (place, name) =
                entry.rsplit_once('=').map_or((None, entry.as_str()), |(place, name)| (Some(place), name));
            let substance = match SUBSTANCE.file_in(entry).and_then(|_| paths.next()) {
                Some(path) => {
                    context.paths.check_read(path)?;
                    let values = read_preset(&read_text(path)?, KEYS).map_err(|error| error.in_file(path))?;
                    Substance {
                        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
                        values,
                    }
                }
                None => built_in(name)?,
            };
            match (place, &substances.main) {
                (Some(place), _) => substances.others.push((place.trim().to_owned(), substance)),
                (None, None) => substances.main = Some(substance),
                (None, Some(main)) => {
                    bail!(
                        "all of the model is `{}` already; say what is of the other, as in Window={name}",
                        main.name
                    )
                }
            }
        }
        Ok(substances)
    }

    pub fn all(&self) -> impl Iterator<Item = &Substance> {
        self.main.iter().chain(self.others.iter().map(|(_, substance)| substance))
    }
}

fn built_in(typed: &str) -> Result<Substance> {
    let name = typed.trim().to_lowercase().replace(['-', ' '], "_");
    let Some(index) = NAMES.iter().position(|&known| known == name) else {
        bail!("there is no substance `{typed}`, and a file of one ends in .toml{}", suggestion(&name, NAMES))
    };
    Ok(Substance { name, values: read_preset(FILES[index], KEYS)? })
}
