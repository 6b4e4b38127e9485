//! `flinders._native`: meshes and graphs for the Python package, which gives them their public form.

mod job;
mod motion;
mod shape;
mod work;

use std::ffi::OsString;

use pyo3::prelude::*;

/// The same as the command has, so that a job is as quick here.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the command. Returns its exit code.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| flinders_cli::main(arguments))
}

/// The JSON of a subcommand, which holds its error if it failed.
#[pyfunction]
fn answer(py: Python, arguments: Vec<String>) -> String {
    py.detach(|| flinders_cli::answer(&arguments).to_string())
}

/// The name and the help of each flag that the function of the command `name` takes as a keyword.
#[pyfunction]
fn effect_flags(name: &str) -> Vec<(String, String)> {
    flinders_cli::effect_flags(name)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    // The module has its own copy of the standard library, so the hook is no other program's.
    flinders_job::silence_guarded_panics();
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<shape::Shape>()?;
    module.add_class::<job::Job>()?;
    module.add_class::<work::Stop>()?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(answer, module)?)?;
    module.add_function(wrap_pyfunction!(effect_flags, module)?)
}
