//! The command as a script sees it.

mod basics;
mod batch;
mod desk;
mod directing;
mod limits;
mod outputs;
