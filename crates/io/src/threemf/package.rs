//! The container of a 3MF file: a ZIP archive by the Open Packaging Conventions, in which `.rels` files say which of
//! its files is the model and which are textures.

use std::fmt::Write as _;
use std::io::{self, Cursor, Write};
use std::sync::Arc;

use flinders_job::{Context, Result, bail};
use flinders_mesh::Image;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::archive::Archive;
use crate::images;

pub(super) const XML_DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
pub(super) const SCHEMAS_3MF: &str = "http://schemas.microsoft.com/3dmanufacturing";
const SCHEMAS_PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const ROOT_RELATIONSHIPS: &str = "_rels/.rels";
const MODEL_PATH: &str = "3D/3dmodel.model";

/// The path of the model that the archive's relationships name, or else of its first.
pub(super) fn root_model_path(archive: &mut Archive, context: &Context) -> Result<String> {
    let relationships = archive.read_with(ROOT_RELATIONSHIPS, context).unwrap_or_default();
    // The read may have failed because the job was cancelled.
    context.check()?;
    if let Some(path) = model_target(&String::from_utf8_lossy(&relationships)) {
        return Ok(path.to_owned());
    }
    match archive.names().into_iter().find(|name| name.to_lowercase().ends_with(".model")) {
        Some(path) => Ok(path),
        None => bail!("this ZIP archive is neither 3MF nor USDZ; unpack it, and give the model in it"),
    }
}

/// The `Target` of the relationship whose type ends in `/3dmodel`.
fn model_target(relationships: &str) -> Option<&str> {
    let tag = relationships.split('<').find(|tag| tag.contains("/3dmodel\"") || tag.contains("/3dmodel'"))?;
    let (_, quoted_value) = tag.split_once("Target=")?;
    quoted_value.split(['"', '\'']).nth(1)
}

/// Where [`pack`] puts the texture at `index`.
pub(super) fn texture_path(index: usize, image: &Image) -> String {
    format!("3D/Textures/{index}.{}", images::extension(image.format))
}

/// The archive of a model's XML and its textures. A cancellation comes back as an I/O error, for a staged write to
/// recognise.
pub(super) fn pack(model: &str, textures: &[Arc<Image>], context: &Context) -> io::Result<Vec<u8>> {
    let texture_paths: Vec<String> =
        textures.iter().enumerate().map(|(index, image)| texture_path(index, image)).collect();
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, bytes: &[u8]| add_file(&mut zip, name, bytes, context);
    add("[Content_Types].xml", content_types().as_bytes())?;
    add(ROOT_RELATIONSHIPS, relationships("3dmodel", &[MODEL_PATH.to_owned()]).as_bytes())?;
    add("3D/_rels/3dmodel.model.rels", relationships("3dtexture", &texture_paths).as_bytes())?;
    add(MODEL_PATH, model.as_bytes())?;
    for (path, image) in texture_paths.iter().zip(textures) {
        add(path, &image.bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn add_file(
    zip: &mut ZipWriter<Cursor<Vec<u8>>>,
    name: &str,
    mut bytes: &[u8],
    context: &Context,
) -> io::Result<()> {
    // A fixed time keeps the output the same from run to run.
    let options = SimpleFileOptions::default()
        .compression_level(Some(2))
        .last_modified_time(zip::DateTime::DEFAULT)
        .large_file(bytes.len() >= u32::MAX as usize);
    zip.start_file(name, options)?;
    // This is `write_all` with checks. The compressor takes only as much at a time as fills its buffer.
    while !bytes.is_empty() {
        context.check().map_err(io::Error::other)?;
        match zip.write(bytes)? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            taken => bytes = &bytes[taken..],
        }
    }
    Ok(())
}

fn content_types() -> String {
    let types = [
        ("rels", "application/vnd.openxmlformats-package.relationships+xml"),
        ("model", "application/vnd.ms-package.3dmanufacturing-3dmodel+xml"),
        ("png", "image/png"),
        ("jpg", "image/jpeg"),
    ];
    let mut xml = format!(r#"{XML_DECLARATION}<Types xmlns="{SCHEMAS_PACKAGE}/content-types">"#);
    for (extension, content_type) in types {
        _ = write!(xml, r#"<Default Extension="{extension}" ContentType="{content_type}"/>"#);
    }
    xml + "</Types>"
}

/// A `.rels` file that links to each of `targets` as a `kind` of file.
fn relationships(kind: &str, targets: &[String]) -> String {
    let mut xml = format!(r#"{XML_DECLARATION}<Relationships xmlns="{SCHEMAS_PACKAGE}/relationships">"#);
    for (index, target) in targets.iter().enumerate() {
        _ = write!(
            xml,
            r#"<Relationship Id="link{index}" Target="/{target}" Type="{SCHEMAS_3MF}/2013/01/{kind}"/>"#
        );
    }
    xml + "</Relationships>"
}
