//! The command as a script sees it.

mod basics;
mod desk;
mod directing;
mod limits;
mod outputs;
