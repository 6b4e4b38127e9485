//! The subcommands, a file each. `pieces` is the end that `separate`, `shatter` and `slice` share, and
//! `motion` that of `fragment` and `smash`.

mod batch;
mod convert;
mod edit;
pub mod fragment;
mod generate;
mod info;
mod motion;
mod nodes;
mod pieces;
mod render;
mod run;
pub mod separate;
pub mod shatter;
pub mod slice;
pub mod smash;

use crate::subcommand::Subcommand;

/// In the order of the help.
pub const ALL: [Subcommand; 13] = [
    info::COMMAND,
    separate::COMMAND,
    fragment::COMMAND,
    shatter::COMMAND,
    slice::COMMAND,
    smash::COMMAND,
    convert::COMMAND,
    run::COMMAND,
    batch::COMMAND,
    render::COMMAND,
    edit::COMMAND,
    nodes::COMMAND,
    generate::COMMAND,
];
