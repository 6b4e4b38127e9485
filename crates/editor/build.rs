//! Lists the files that the editor embeds: its page, and the examples. A release package brings the page built, in
//! `page/dist`. Otherwise npm builds it here; and without npm, the editor has none.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const PAGE_SOURCES: [&str; 5] = ["src", "build.js", "tsconfig.json", "package.json", "package-lock.json"];
const EXAMPLE_ENDINGS: [&str; 3] = [".toml", ".png", ".glb"];
/// How much of npm's complaint is quoted.
const MOST_WORDS: usize = 60;

/// Copies a file, or a folder with all that is in it.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        fs::copy(from, to)?;
        return Ok(());
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        copy(&entry.path(), &to.join(entry.file_name()))?;
    }
    Ok(())
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let Ok(output) = Command::new(program).args(arguments).current_dir(folder).output() else {
        return Err(io::Error::other("npm was not found"));
    };
    if output.status.success() {
        return Ok(());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let words: Vec<&str> = complaint.split_whitespace().take(MOST_WORDS).collect();
    Err(io::Error::other(format!("npm failed: {}", words.join(" "))))
}

/// Builds the page in `scratch`, since a build script must leave the sources alone. Returns the folder of the result.
fn build_page(page: &Path, scratch: &Path) -> io::Result<PathBuf> {
    let lock_file = fs::read(page.join("package-lock.json"))?;
    for stale in ["src", "dist"] {
        _ = fs::remove_dir_all(scratch.join(stale));
    }
    fs::create_dir_all(scratch)?;
    for name in PAGE_SOURCES {
        copy(&page.join(name), &scratch.join(name))?;
    }
    // This is a copy of the lock file from which the packages were last installed.
    let installed = scratch.join("installed");
    if !fs::read(&installed).is_ok_and(|bytes| bytes == lock_file) {
        let install = ["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
        npm(scratch, &install)?;
        fs::write(installed, lock_file)?;
    }
    npm(scratch, &["run", "build"])?;
    Ok(scratch.join("dist"))
}

/// Adds an entry to `code` for each wanted file in `folder`, under its name after `prefix`.
fn list(code: &mut String, prefix: &str, folder: &Path, is_wanted: impl Fn(&str) -> bool) -> io::Result<()> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.sort();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_file() && is_wanted(&name) {
            let name = format!("{prefix}{name}");
            _ = writeln!(code, "File {{ name: {name:?}, bytes: include_bytes!({path:?}) }},");
        }
    }
    Ok(())
}

fn list_page(code: &mut String, page: &Path, scratch: &Path) -> io::Result<()> {
    let mut built = page.join("dist");
    if !built.is_dir() {
        built = build_page(page, scratch)?;
    }
    list(code, "", &built, |_| true)
}

fn main() -> io::Result<()> {
    let crate_folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let out_folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let mut code = String::from("static FILES: &[File] = &[\n");

    for name in PAGE_SOURCES {
        println!("cargo::rerun-if-changed=page/{name}");
    }
    let listed = list_page(&mut code, &crate_folder.join("page"), &out_folder.join("page"));
    let why_no_page = listed.err().map(|error| error.to_string());
    if let Some(cause) = &why_no_page {
        println!("cargo::warning=`flinders edit` will have no page: {cause}");
    }

    let is_example_file = |name: &str| EXAMPLE_ENDINGS.iter().any(|ending| name.ends_with(ending));
    for name in ["examples", "samples"] {
        // A package has its own copy.
        let mut folder = crate_folder.join(name);
        if !folder.is_dir() {
            folder = crate_folder.join("../..").join(name);
        }
        println!("cargo::rerun-if-changed={}", folder.display());
        list(&mut code, &format!("{name}/"), &folder, is_example_file)?;
    }
    let code = format!("{code}];\nconst WHY_NO_PAGE: Option<&str> = {why_no_page:?};\n");
    fs::write(out_folder.join("embedded.rs"), code)
}
