//! The page, the examples and their samples, as the build script has listed them.

use flinders_job::{Result, bail};

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

pub(crate) fn file(name: &str) -> Option<&'static [u8]> {
    FILES.iter().find(|file| file.0 == name).map(|file| file.1)
}

/// The name and the text of each example that has a picture.
pub(crate) fn examples() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().filter_map(|(path, bytes)| {
        let name = path.strip_prefix("examples/")?.strip_suffix(".toml")?;
        file(&format!("examples/{name}.png")).and(Some((name, str::from_utf8(bytes).ok()?)))
    })
}

pub(crate) fn samples() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES.iter().filter_map(|(path, bytes)| Some((path.strip_prefix("samples/")?, *bytes)))
}

/// Fails if the page could not be built.
pub fn check_page() -> Result<()> {
    let Some(cause) = WHY_NO_PAGE else { return Ok(()) };
    bail!(
        "this flinders was built without the editor's page, since {cause}. Install Node.js 20 or later with npm, and \
         build it again; in a checkout, run `cargo clean -p flinders-editor` first, with --release for that build"
    )
}
