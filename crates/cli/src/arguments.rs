//! The arguments that name files, which most subcommands share, and the checks of them that come before any work.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches};
use flinders_io::Format;
use flinders_job::{Error, Notes, Result};
use flinders_value::Timeline;

use crate::flags::{self, Flag};

/// The help of `-o` where the result does not move.
pub const MESH_OUTPUT: &str = "A .glb, .gltf, .fbx, .abc, .obj, .ply, .stl, .3mf, .usda, .usdc or .usdz file, or - with --format. \
    {piece} in it writes one for each piece";

pub fn model_arg() -> Arg {
    flags::path("model", "MODEL", "A glTF, OBJ, PLY, STL, FBX, 3MF or USD file, or - for standard input")
        .required(true)
}

pub fn graph_arg() -> Arg {
    flags::path("graph", "GRAPH", "A .toml file, such as --save-graph writes").required(true)
}

/// `-o`, which is required and has this `help`; `--save-graph`; and `--force`.
pub fn writing_args(help: &'static str) -> [Arg; 3] {
    let args = [
        flags::path("out", "OUT", help).short('o').long("out").required(true),
        flags::path("save-graph", "FILE", "Also write the graph of this job, for `flinders run`")
            .long("save-graph"),
        flags::switch("force", "Allow an output to replace an input"),
    ];
    args.map(|arg| arg.help_heading("Writing"))
}

pub fn path_of<'a>(matches: &'a ArgMatches, name: &str) -> Option<&'a Path> {
    matches.get_one::<PathBuf>(name).map(PathBuf::as_path)
}

/// The path of an argument that the parser has made sure of.
pub fn required_path<'a>(matches: &'a ArgMatches, name: &str) -> &'a Path {
    path_of(matches, name).unwrap_or(Path::new(""))
}

/// A path as text, which is all that a graph can hold.
pub fn unicode(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| Error::new("the name is not valid Unicode; rename the file").in_file(path))
}

/// Refuses an output that cannot hold the result. `timeline` is that of a result which is known to move.
pub fn check_output(matches: &ArgMatches, timeline: Option<&Timeline>) -> Result<()> {
    let Some(path) = path_of(matches, "out") else { return Ok(()) };
    if path == Path::new(flinders_io::STANDARD) && matches.get_flag("json") {
        return Err(Error::new("--json and -o - can't both have standard output").usage());
    }
    let format = matches.get_one::<String>("format").and_then(|name| Format::named(name));
    flinders_io::check_output(path, format, timeline).map_err(Error::usage)?;
    Ok(())
}

/// Refuses a path in the argument `name` that is not that of a picture or a movie.
pub fn check_picture(matches: &ArgMatches, name: &str) -> Result<()> {
    if let Some(path) = path_of(matches, name) {
        flinders_render::check_output(path).map_err(Error::usage)?;
    }
    Ok(())
}

/// For a command that reads no model: a note for each flag about reading that it was given.
pub fn reads_no_model(matches: &ArgMatches) -> Notes {
    let mut notes = Notes::default();
    for flag in flags::given(&Flag::reading(), matches) {
        notes.add("no_effect", format!("--{} has no effect: this command reads no model", flag.long()));
    }
    notes
}
