//! The subcommands, a file each. `pieces` is the end that `separate` and `shatter` share.

mod batch;
mod convert;
mod edit;
pub mod fragment;
mod generate;
mod info;
mod nodes;
mod pieces;
mod render;
mod run;
mod separate;
mod shatter;

use crate::subcommand::Subcommand;

/// In the order of the help.
pub const ALL: [Subcommand; 11] = [
    info::COMMAND,
    separate::COMMAND,
    fragment::COMMAND,
    shatter::COMMAND,
    convert::COMMAND,
    run::COMMAND,
    batch::COMMAND,
    render::COMMAND,
    edit::COMMAND,
    nodes::COMMAND,
    generate::COMMAND,
];
