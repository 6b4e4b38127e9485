//! The page, the examples and their samples, as the build script has listed them.

use flinders_job::{Result, bail};

pub(crate) struct File {
    pub name: &'static str,
    pub bytes: &'static [u8],
}

pub(crate) struct Example {
    pub name: &'static str,
    /// The text of its graph.
    pub text: &'static str,
}

// This defines `FILES` and `WHY_NO_PAGE`.
include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

pub(crate) fn file(name: &str) -> Option<&'static [u8]> {
    FILES.iter().find(|file| file.name == name).map(|file| file.bytes)
}

/// Each example that has a picture for the page to show.
pub(crate) fn examples() -> impl Iterator<Item = Example> {
    FILES.iter().filter_map(|graph| {
        let name = graph.name.strip_prefix("examples/")?.strip_suffix(".toml")?;
        let _picture = file(&format!("examples/{name}.png"))?;
        Some(Example { name, text: str::from_utf8(graph.bytes).ok()? })
    })
}

/// The files that examples read, by their names within the folder of samples.
pub(crate) fn samples() -> impl Iterator<Item = File> {
    FILES
        .iter()
        .filter_map(|file| Some(File { name: file.name.strip_prefix("samples/")?, bytes: file.bytes }))
}

/// Fails if the page could not be built.
pub fn check_page() -> Result<()> {
    let Some(cause) = WHY_NO_PAGE else { return Ok(()) };
    bail!(
        "this flinders was built without the editor's page, since {cause}. Install Node.js 20 or later with npm, and \
         build it again; in a checkout, run `cargo clean -p flinders-editor` first, with --release for that build"
    )
}
