//! Opens a glTF or GLB file: parses its JSON, loads its buffers, and decompresses them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use flinders_job::text::grouped;
use flinders_job::{Context, Error, Result, bail};

use super::compressed::decompress;
use super::file::File;
use super::glb::Chunks;
use super::schema::{Buffer, Document};
use super::{json, uri};
use crate::gltf::codes::MESHOPT;
use crate::reading::Reading;
use crate::{Format, decode_name, decode_text};

pub(super) fn open<'a, 'job: 'a>(
    bytes: &'a [u8],
    format: Format,
    reading: &mut Reading<'job>,
) -> Result<File<'a>> {
    let chunks =
        if format == Format::Glb { Chunks::of(bytes)? } else { Chunks { json: bytes, binary: None } };
    let document = parse_document(chunks.json, reading.context)?;
    if !document.asset.version.starts_with("2.") {
        bail!("this is not glTF 2: its `asset.version` is `{}`", document.asset.version);
    }
    for name in &document.extensions_required {
        check_extension(name)?;
    }

    let fallbacks = fallback_buffers(&document);
    let mut buffers = Vec::new();
    for (index, buffer) in document.buffers.iter().enumerate() {
        reading.context.check()?;
        // Only the first buffer can be the binary chunk.
        let chunk = if index == 0 { chunks.binary } else { None };
        let bytes = if fallbacks.contains(&index) {
            Ok(Cow::Borrowed(&[][..]))
        } else {
            load_buffer(buffer, chunk, reading)
        };
        buffers.push(bytes.map_err(|error| error.about(format_args!("buffer {index}")))?);
    }
    let mut file = File { document, buffers, bytes, context: reading.context };
    decompress(&mut file)?;
    Ok(file)
}

fn parse_document(bytes: &[u8], context: &Context) -> Result<Document> {
    let text = decode_name(&decode_text(bytes));
    // Some exporters pad the text with zeros, or end it with the end-of-file character of DOS.
    let parsed = json::parse(text.trim_end_matches(['\0', '\x1a']), context);
    context.check()?;
    let error = match parsed {
        Ok(document) => return Ok(document),
        Err(error) => error,
    };
    if error.is_eof() {
        bail!("the file is truncated: {error} of its JSON");
    }
    // Version 1 had objects where version 2 has arrays.
    if serde_json::from_str::<serde_json::Value>(&text).is_ok_and(|json| json["meshes"].is_object()) {
        bail!("this is glTF version 1; flinders reads version 2");
    }
    Err(Error::new(format!("this is not valid glTF: {error} of its JSON")))
}

fn check_extension(name: &str) -> Result<()> {
    const KNOWN: [&str; 11] = [
        MESHOPT,
        "KHR_meshopt_compression",
        "KHR_node_visibility",
        "KHR_draco_mesh_compression",
        "KHR_mesh_quantization",
        "KHR_texture_transform",
        "KHR_texture_basisu",
        "KHR_lights_punctual",
        "EXT_texture_webp",
        "EXT_texture_avif",
        "EXT_mesh_gpu_instancing",
    ];
    // Materials are passed through whole, so their extensions need not be understood.
    if !KNOWN.contains(&name) && !name.starts_with("KHR_materials_") {
        bail!("it requires the extension {name}, which flinders does not know");
    }
    Ok(())
}

/// The buffers that only stand for what compressed views decode to. They need not exist, nor be tagged as such.
fn fallback_buffers(document: &Document) -> BTreeSet<usize> {
    let views = &document.buffer_views;
    let mut fallbacks: BTreeSet<usize> =
        views.iter().filter(|view| view.extensions.meshopt.is_some()).map(|view| view.buffer).collect();
    for view in views {
        fallbacks.remove(&view.extensions.meshopt.as_ref().map_or(view.buffer, |meshopt| meshopt.buffer));
    }
    fallbacks
}

fn load_buffer<'a>(buffer: &Buffer, chunk: Option<&'a [u8]>, reading: &mut Reading) -> Result<Cow<'a, [u8]>> {
    let bytes = match &buffer.uri {
        None => Cow::Borrowed(chunk.unwrap_or_default()),
        Some(uri) => Cow::Owned(uri::read_buffer(uri, reading)?),
    };
    if bytes.len() < buffer.byte_length {
        bail!(
            "it is truncated: it has {} of the {} bytes that it declares",
            grouped(bytes.len()),
            grouped(buffer.byte_length)
        );
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use flinders_job::testing::assert_cancellable;

    use super::*;

    #[test]
    fn parsing_a_long_list_of_nodes_can_be_cancelled() {
        let json = format!(r#"{{"nodes":[{}]}}"#, vec!["{}"; 20_000].join(","));
        assert_cancellable(15, |context| parse_document(json.as_bytes(), context));
    }
}
