//! Finishes a document: lays its views out in one buffer, and writes it as a GLB or as JSON with a `.bin` beside it.

use std::io::Write;
use std::path::Path;

use flinders_job::{Context, Error, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;

use super::buffer::{ALIGNMENT, View};
use super::compress::{Compressed, compress};
use super::document::Document;
use super::json::{JsonArray, LongArray};
use super::usage::Usage;
use crate::cancellable::write_all;
use crate::gltf::codes::{
    ARRAY_BUFFER, BIN_CHUNK, CHUNK_HEADER_BYTES, ELEMENT_ARRAY_BUFFER, GLB_HEADER_BYTES, GLB_MAGIC,
    GLB_VERSION, JSON_CHUNK, MESHOPT,
};
use crate::{Format, Staging};

/// The buffer views, once each has its place.
#[derive(Default)]
struct BufferLayout {
    views: JsonArray,
    /// The length of buffer 0, which is in the file.
    stored_length: usize,
    /// The length of buffer 1, which has no data and stands for what the compressed views decode to.
    decoded_length: usize,
}

pub(super) fn stage(
    mut document: Document,
    path: &Path,
    format: Format,
    staging: &mut Staging,
    context: &Context,
) -> Result<()> {
    let binary_path = (format == Format::Gltf).then(|| path.with_extension("bin"));
    let layout = lay_out_views(&mut document, context)?;
    if layout.decoded_length > 0 {
        document.extensions_used.insert(MESHOPT.into());
        document.extensions_required.insert(MESHOPT.into());
    }
    let used = JsonArray::of_strings(&document.extensions_used);
    let required = JsonArray::of_strings(&document.extensions_required);
    let scenes = scenes(&document.roots);
    let buffers = buffers(&layout, binary_path.as_deref());
    let arrays = [
        ("extensionsUsed", Json::Text(used.text())),
        ("extensionsRequired", Json::Text(required.text())),
        ("scenes", Json::Text(scenes.text())),
        ("nodes", Json::Long(&mut document.nodes)),
        ("meshes", Json::Long(&mut document.meshes)),
        ("materials", Json::Text(document.materials.text())),
        ("textures", Json::Text(document.textures.text())),
        ("samplers", Json::Text(document.samplers.text())),
        ("images", Json::Text(document.images.text())),
        ("animations", Json::Text(document.animations.text())),
        ("skins", Json::Text(document.skins.text())),
        ("accessors", Json::Long(&mut document.buffer.accessors)),
        ("bufferViews", Json::Text(layout.views.text())),
        ("buffers", Json::Text(buffers.text())),
    ];
    let mut json = vec![Json::Text(r#"{"asset":{"version":"2.0","generator":"flinders"},"scene":0"#)];
    for (key, items) in arrays {
        // The format forbids empty arrays.
        if items.byte_count() > 0 {
            json.extend([Json::Text(",\""), Json::Text(key), Json::Text("\":["), items, Json::Text("]")]);
        }
    }
    json.push(Json::Text("}"));

    let mut contents =
        Contents { json, views: &document.buffer.views, binary_length: layout.stored_length, context };
    let Some(binary_path) = binary_path else { return contents.stage_glb(path, staging) };
    staging.write(path, |out| contents.write_json(out))?;
    if layout.stored_length > 0 {
        staging.write(&binary_path, |out| contents.write_binary(out))?;
    }
    Ok(())
}

/// Puts the views end to end. If the document is to be compressed, their bytes are replaced by the compressed ones.
fn lay_out_views(document: &mut Document, context: &Context) -> Result<BufferLayout> {
    let buffer = &mut document.buffer;
    let compress_view = |view: &View| {
        context.check()?;
        Ok(if buffer.is_compressed { compress(view.usage, &view.bytes) } else { None })
    };
    let compressed: Vec<Option<Compressed>> =
        buffer.views.par_iter().map(compress_view).collect::<Result<_>>()?;

    let mut layout = BufferLayout::default();
    for (view, compressed) in buffer.views.iter_mut().zip(compressed) {
        let target = target_members(view.usage);
        let length = view.bytes.len();
        let offset = layout.stored_length;
        let stored = |length: usize| format!(r#""buffer":0,"byteOffset":{offset},"byteLength":{length}"#);
        if let Some(Compressed { bytes, stride, mode }) = compressed {
            let decoded =
                format!(r#""buffer":1,"byteOffset":{},"byteLength":{length}"#, layout.decoded_length);
            let count = length / stride;
            let encoding =
                format!(r#"{},"byteStride":{stride},"count":{count},"mode":"{mode}""#, stored(bytes.len()));
            layout
                .views
                .push(format_args!(r#"{{{decoded}{target},"extensions":{{"{MESHOPT}":{{{encoding}}}}}}}"#));
            layout.decoded_length += length;
            view.bytes = bytes;
        } else {
            layout.views.push(format_args!("{{{}{target}}}", stored(length)));
        }
        layout.stored_length += view.bytes.len().next_multiple_of(ALIGNMENT);
    }
    Ok(layout)
}

fn target_members(usage: Usage) -> String {
    match usage {
        Usage::Vertices { width } => format!(r#","byteStride":{},"target":{ARRAY_BUFFER}"#, 4 * width),
        Usage::Indices => format!(r#","target":{ELEMENT_ARRAY_BUFFER}"#),
        Usage::Keys { .. } | Usage::Image => String::new(),
    }
}

/// The array `buffers`. Without a `binary_path`, the data is the binary chunk of a GLB.
fn buffers(layout: &BufferLayout, binary_path: Option<&Path>) -> JsonArray {
    let mut buffers = JsonArray::default();
    if layout.stored_length > 0 {
        let uri = binary_path.map(uri_member).unwrap_or_default();
        buffers.push(format_args!(r#"{{"byteLength":{}{uri}}}"#, layout.stored_length));
    }
    if layout.decoded_length > 0 {
        buffers.push(format_args!(
            r#"{{"byteLength":{},"extensions":{{"{MESHOPT}":{{"fallback":true}}}}}}"#,
            layout.decoded_length
        ));
    }
    buffers
}

fn uri_member(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'_').remove(b'-');
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!(r#","uri":"{}""#, utf8_percent_encode(&name, ESCAPED))
}

fn scenes(roots: &JsonArray) -> JsonArray {
    let mut scenes = JsonArray::default();
    if roots.is_empty() {
        scenes.push(format_args!("{{}}"));
    } else {
        scenes.push(format_args!(r#"{{"nodes":[{}]}}"#, roots.text()));
    }
    scenes
}

/// A piece of the JSON.
enum Json<'a> {
    Text(&'a str),
    Long(&'a mut LongArray),
}

impl Json<'_> {
    fn byte_count(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Long(array) => array.byte_count(),
        }
    }
}

/// Everything that goes into the file or files.
struct Contents<'a> {
    /// The JSON, in pieces that are never joined in memory.
    json: Vec<Json<'a>>,
    views: &'a [View],
    binary_length: usize,
    context: &'a Context,
}

impl Contents<'_> {
    fn write_json(&mut self, out: &mut dyn Write) -> std::io::Result<()> {
        for piece in &mut self.json {
            match piece {
                Json::Text(text) => write_all(out, text.as_bytes(), self.context)?,
                Json::Long(array) => array.write_to(out, self.context)?,
            }
        }
        Ok(())
    }

    fn write_binary(&self, out: &mut dyn Write) -> std::io::Result<()> {
        for view in self.views {
            write_all(out, &view.bytes, self.context)?;
            out.write_all(&[0; ALIGNMENT][..padding(view.bytes.len())])?;
        }
        Ok(())
    }

    fn stage_glb(&mut self, path: &Path, staging: &mut Staging) -> Result<()> {
        let json_length: usize = self.json.iter().map(Json::byte_count).sum();
        let json_chunk_length = json_length + padding(json_length);
        let file_length =
            glb_length(json_chunk_length, self.binary_length).map_err(|error| error.in_file(path))?;
        staging.write(path, |out| {
            out.write_all(GLB_MAGIC)?;
            out.write_all(&GLB_VERSION.to_le_bytes())?;
            out.write_all(&file_length.to_le_bytes())?;

            out.write_all(&(json_chunk_length as u32).to_le_bytes())?;
            out.write_all(JSON_CHUNK)?;
            self.write_json(out)?;
            out.write_all(&[b' '; ALIGNMENT][..padding(json_length)])?;

            if self.binary_length > 0 {
                out.write_all(&(self.binary_length as u32).to_le_bytes())?;
                out.write_all(BIN_CHUNK)?;
            }
            self.write_binary(out)
        })
    }
}

/// How many bytes must follow `length` bytes to align what comes next.
fn padding(length: usize) -> usize {
    length.next_multiple_of(ALIGNMENT) - length
}

fn glb_length(json_length: usize, binary_length: usize) -> Result<u32> {
    let mut length = GLB_HEADER_BYTES + CHUNK_HEADER_BYTES + json_length;
    if binary_length > 0 {
        length += CHUNK_HEADER_BYTES + binary_length;
    }
    u32::try_from(length)
        .map_err(|_| Error::new("a GLB can't pass 4 GiB, and this would; write .gltf instead"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glb_over_four_gibibytes_is_refused_with_a_format_that_can() {
        assert_eq!(glb_length(100, 1000).unwrap(), 1128);
        assert!(glb_length(100, 1 << 32).unwrap_err().to_string().contains("write .gltf"));
    }
}
