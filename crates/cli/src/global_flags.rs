//! The flags that every subcommand takes: those for reading a model, the general ones, and the limits.

use clap::{Arg, ArgMatches, value_parser};
use flinders_job::Limits;

use crate::flags::{self, Flag};

/// A flag that sets one of the [`Limits`].
struct LimitFlag {
    name: &'static str,
    /// What it limits, for the help.
    counts: &'static str,
    field: fn(&mut Limits) -> &mut usize,
}

const LIMIT_FLAGS: [LimitFlag; 7] = [
    LimitFlag {
        name: "max-faces",
        counts: "faces, after instancing and subdivision",
        field: |limits| &mut limits.faces,
    },
    LimitFlag { name: "max-particles", counts: "particles", field: |limits| &mut limits.particles },
    LimitFlag { name: "max-frames", counts: "frames", field: |limits| &mut limits.frames },
    LimitFlag {
        name: "max-image-size",
        counts: "pixels along an image's side",
        field: |limits| &mut limits.image_size,
    },
    LimitFlag {
        name: "max-nesting",
        counts: "levels of nodes in a file",
        field: |limits| &mut limits.nesting,
    },
    LimitFlag {
        name: "max-unpacked",
        counts: "bytes that an archive or compressed data unpacks to",
        field: |limits| &mut limits.unpacked,
    },
    LimitFlag {
        name: "max-expression-depth",
        counts: "levels in an expression",
        field: |limits| &mut limits.expression_depth,
    },
];

impl LimitFlag {
    fn arg(&self) -> Arg {
        let default = *(self.field)(&mut Limits::default());
        Arg::new(self.name)
            .long(self.name)
            .value_name("N")
            .value_parser(value_parser!(usize))
            .help(format!("The most {} [default: {default}]", self.counts))
            .help_heading("Limits")
    }
}

pub fn args() -> Vec<Arg> {
    /// In the help, these come after each subcommand's own flags.
    const FIRST_PLACE: usize = 1000;
    let general = [
        flags::switch("json", "Print the result as one JSON object"),
        flags::switch("quiet", "Print no notes, progress or summary").short('q'),
        flags::switch("timings", "Print where the time and the memory went, node by node"),
        Arg::new("threads")
            .long("threads")
            .value_name("N")
            .value_parser(value_parser!(u16).range(0..=1024))
            .help("How many threads to use. The result is the same [default: 0, one for each core]"),
    ];
    let mut args = flags::args(&Flag::reading(), "Reading");
    args.extend(general.map(|arg| arg.help_heading("General")));
    args.extend(LIMIT_FLAGS.iter().map(LimitFlag::arg));
    args.into_iter()
        .enumerate()
        .map(|(index, arg)| {
            let is_common = ["unit", "up", "clip"].contains(&arg.get_id().as_str());
            arg.hide_short_help(!is_common).global(true).display_order(FIRST_PLACE + index)
        })
        .collect()
}

/// The count of threads, or 0 for one for each core.
pub fn threads(matches: &ArgMatches) -> usize {
    matches.get_one::<u16>("threads").map_or(0, |&threads| threads.into())
}

pub fn limits(matches: &ArgMatches) -> Limits {
    let mut limits = Limits::default();
    for flag in LIMIT_FLAGS {
        if let Some(&limit) = matches.get_one::<usize>(flag.name) {
            *(flag.field)(&mut limits) = limit;
        }
    }
    limits
}

/// The limits that were given, as flags to pass on to another command.
pub fn given_limits(matches: &ArgMatches) -> Vec<String> {
    let mut given = Vec::new();
    for flag in LIMIT_FLAGS {
        if let Some(limit) = matches.get_one::<usize>(flag.name) {
            given.push(format!("--{}={limit}", flag.name));
        }
    }
    given
}
