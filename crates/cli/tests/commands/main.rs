//! The command as a script sees it.

mod basics;
mod batch;
mod desk;
mod directing;
mod generated;
mod limits;
mod outputs;
mod pins;
mod smash;
