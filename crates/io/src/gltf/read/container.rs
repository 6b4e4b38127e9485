//! Opens a glTF or GLB file: its document and its buffers.

use std::borrow::Cow;

use base64::Engine;
use flinders_job::text::grouped;
use flinders_job::{Error, Result, bail};

use super::schema::{Buffer, Document, item};
use crate::gltf::{BIN_CHUNK, JSON_CHUNK};
use crate::reading::Reading;
use crate::{Format, scan, textures};

pub(super) struct File<'a> {
    pub document: Document,
    pub buffers: Vec<Cow<'a, [u8]>>,
    /// The whole file, to find offsets in.
    bytes: &'a [u8],
}

impl<'a> File<'a> {
    pub fn open(bytes: &'a [u8], format: Format, reading: &mut Reading) -> Result<Self> {
        let (json, binary) = if format == Format::Glb { chunks(bytes)? } else { (bytes, None) };
        let text = scan::decode_name(&scan::decode_text(json));
        let document: Document =
            serde_json::from_str(text.trim_end_matches(['\0', '\x1a'])).map_err(|error| {
                // In the first version, the lists were maps.
                let is_old = || {
                    serde_json::from_str(&text).is_ok_and(|all: serde_json::Value| all["meshes"].is_object())
                };
                let lead = match error.is_eof() {
                    true => "the file is truncated",
                    false if is_old() => {
                        return Error::new("this is glTF version 1; flinders reads version 2");
                    }
                    false => "this is not valid glTF",
                };
                Error::new(format!("{lead}: {error} of its JSON"))
            })?;
        if !document.asset.version.starts_with("2.") {
            bail!("this is not glTF 2: its `asset.version` is `{}`", document.asset.version);
        }
        document.extensions_required.iter().try_for_each(|name| check_extension(name))?;
        let load = |(index, buffer)| {
            load(buffer, binary.filter(|_| index == 0), reading)
                .map_err(|error| error.about(format_args!("buffer {index}")))
        };
        let buffers = document.buffers.iter().enumerate().map(load).collect::<Result<_>>()?;
        let mut file = Self { document, buffers, bytes };
        file.unpack(&reading.context.limits).map(|()| file)
    }

    /// The bytes of a buffer view, and its stride.
    pub fn view(&self, index: usize) -> Result<(&[u8], usize)> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let rest = item(&self.buffers, view.buffer, "buffer")?.get(view.byte_offset..);
        match rest.and_then(|rest| rest.get(..view.byte_length)) {
            Some(bytes) => Ok((bytes, view.byte_stride)),
            None => bail!("buffer view {index} runs past the end of its buffer"),
        }
    }

    /// The bytes that the file and its buffers hold.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.buffers.iter().map(|buffer| buffer.len()).sum::<usize>()
    }

    /// Points `error` at `part`, if that lies in the file itself.
    pub fn blame(&self, error: Error, part: &[u8]) -> Error {
        if self.bytes.as_ptr_range().contains(&part.as_ptr()) {
            error.at_offset(scan::offset(self.bytes, part))
        } else {
            error
        }
    }
}

fn check_extension(name: &str) -> Result<()> {
    const KNOWN: [&str; 9] = [
        "EXT_meshopt_compression",
        "KHR_draco_mesh_compression",
        "KHR_mesh_quantization",
        "KHR_texture_transform",
        "KHR_texture_basisu",
        "KHR_lights_punctual",
        "EXT_texture_webp",
        "EXT_texture_avif",
        "EXT_mesh_gpu_instancing",
    ];
    if !KNOWN.contains(&name) && !name.starts_with("KHR_materials_") {
        bail!("it requires the extension {name}, which flinders does not know");
    }
    Ok(())
}

/// The JSON and the binary chunk of a GLB.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut = |what: String| Error::new(format!("the file is truncated: {what}")).at_offset(bytes.len());
    let word = |at: usize| {
        let word = bytes
            .get(at..)
            .and_then(|rest| rest.first_chunk())
            .ok_or_else(|| cut("it ends inside a header".into()))?;
        Result::Ok(u32::from_le_bytes(*word) as usize)
    };
    if !bytes.starts_with(&b"glTF"[..bytes.len().min(4)]) {
        return Err(Error::new("this is not a GLB file: it does not begin with `glTF`").at_offset(0));
    }
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(
            Error::new(format!("this is GLB version {version}; flinders reads version 2")).at_offset(4)
        );
    }
    if length > bytes.len() {
        return Err(cut(format!(
            "it has {} of the {} bytes that it declares",
            grouped(bytes.len()),
            grouped(length)
        )));
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    while at + 8 <= length {
        let end = at + 8 + word(at)?;
        let chunk =
            bytes.get(at + 8..end).ok_or_else(|| cut(format!("the chunk at {at} runs past its end")))?;
        match &bytes[at + 4..at + 8] {
            kind if kind == JSON_CHUNK => json = json.or(Some(chunk)),
            kind if kind == BIN_CHUNK => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at = end;
    }
    Ok((json.ok_or_else(|| Error::new("the file has no JSON chunk").at_offset(12))?, binary))
}

/// The bytes of a `data:` URI, if it is one.
pub(super) fn embedded(uri: &str) -> Option<Result<Vec<u8>>> {
    let (_, data) = uri.strip_prefix("data:")?.split_once(',').unwrap_or_default();
    let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(data.trim_end_matches('='));
    Some(decoded.map_err(|_| Error::new("its embedded data is not valid base64")))
}

fn load<'a>(buffer: &Buffer, binary: Option<&'a [u8]>, reading: &mut Reading) -> Result<Cow<'a, [u8]>> {
    // It stands for the data that compressed views unpack to.
    if buffer.extensions["EXT_meshopt_compression"]["fallback"] == true {
        return Ok(Cow::Borrowed(&[]));
    }
    let bytes = match &buffer.uri {
        None => Cow::Borrowed(binary.unwrap_or_default()),
        Some(uri) => Cow::Owned(embedded(uri).unwrap_or_else(|| beside_the_model(uri, reading))?),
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

/// A buffer can be any bytes, so one from outside the model's folder could carry any file into the output.
fn beside_the_model(uri: &str, reading: &mut Reading) -> Result<Vec<u8>> {
    let Some(path) = textures::find(reading.folder(), uri) else {
        bail!(
            "`{uri}` {}",
            if uri.contains("://") {
                "is a URL, and flinders fetches none"
            } else {
                "was not found in the model's folder"
            }
        );
    };
    match (path.canonicalize(), reading.folder().canonicalize()) {
        (Ok(real), Ok(folder)) if real.starts_with(&folder) => reading.read(&path),
        _ => bail!("`{uri}` lies outside the model's folder, and is not read"),
    }
}
