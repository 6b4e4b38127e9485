//! Lists the files that the editor embeds: its page, and the examples. A release package brings the page built, in
//! `page/dist`. Otherwise npm builds it here; and without npm, the editor has none.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const PAGE_SOURCES: [&str; 5] = ["src", "build.js", "tsconfig.json", "package.json", "package-lock.json"];

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?
        .try_for_each(|entry| entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name()))))
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    let output = output.map_err(|_| io::Error::other("npm was not found"))?;
    let cause =
        String::from_utf8_lossy(&output.stderr).split_whitespace().take(60).collect::<Vec<_>>().join(" ");
    if output.status.success() { Ok(()) } else { Err(io::Error::other(format!("npm failed: {cause}"))) }
}

/// Builds in a copy, since a build script must leave the sources alone.
fn build_page(page: &Path, copied: &Path) -> io::Result<PathBuf> {
    let (lock, installed) = (fs::read(page.join("package-lock.json"))?, copied.join("installed"));
    ["src", "dist"].iter().for_each(|old| _ = fs::remove_dir_all(copied.join(old)));
    fs::create_dir_all(copied)?;
    PAGE_SOURCES.iter().try_for_each(|name| copy(&page.join(name), &copied.join(name)))?;
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(
            copied,
            &["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"],
        )?;
        fs::write(installed, lock)?;
    }
    npm(copied, &["run", "build"]).map(|()| copied.join("dist"))
}

fn list(code: &mut String, prefix: &str, folder: &Path, is_wanted: impl Fn(&str) -> bool) -> io::Result<()> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    paths.sort();
    for path in paths.iter().filter(|path| path.is_file()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if is_wanted(&name) {
            _ = writeln!(code, "({:?}, include_bytes!({path:?})),", format!("{prefix}{name}"));
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let [own, out] =
        ["CARGO_MANIFEST_DIR", "OUT_DIR"].map(|name| PathBuf::from(env::var_os(name).unwrap_or_default()));
    let (page, mut code) = (own.join("page"), String::from("static FILES: &[(&str, &[u8])] = &[\n"));
    PAGE_SOURCES.iter().for_each(|name| println!("cargo::rerun-if-changed=page/{name}"));
    let built = Some(page.join("dist"))
        .filter(|dist| dist.is_dir())
        .map_or_else(|| build_page(&page, &out.join("page")), Ok);
    let lack =
        built.and_then(|dist| list(&mut code, "", &dist, |_| true)).err().map(|error| error.to_string());
    lack.iter().for_each(|cause| println!("cargo::warning=`flinders edit` will have no page: {cause}"));
    for name in ["examples", "samples"] {
        // A package has its own copy.
        let folder = Some(own.join(name))
            .filter(|folder| folder.is_dir())
            .unwrap_or_else(|| own.join("../..").join(name));
        println!("cargo::rerun-if-changed={}", folder.display());
        list(&mut code, &format!("{name}/"), &folder, |name| {
            [".toml", ".png", ".glb"].iter().any(|end| name.ends_with(end))
        })?;
    }
    fs::write(out.join("embedded.rs"), format!("{code}];\nconst WHY_NO_PAGE: Option<&str> = {lack:?};\n"))
}
