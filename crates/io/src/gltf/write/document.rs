//! A glTF document as it is being written: JSON text for each list, and bytes for each buffer view.
//!
//! A file can hold hundreds of thousands of nodes, so the JSON is never a tree in memory.

use std::collections::BTreeSet;
use std::fmt::{Arguments, Write as _};
use std::io::Write;
use std::path::Path;

use flinders_job::{Error, Result};
use rayon::prelude::*;

use super::compress;
use crate::gltf::{BIN_CHUNK, JSON_CHUNK};
use crate::{Format, Staging};

/// A JSON array.
#[derive(Default)]
pub(super) struct List {
    text: String,
    count: usize,
}

impl List {
    /// Appends an item, and returns its index.
    pub fn push(&mut self, item: Arguments) -> usize {
        if self.count > 0 {
            self.text.push(',');
        }
        _ = self.text.write_fmt(item);
        self.count += 1;
        self.count - 1
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Floats as the items of a JSON array.
pub(super) struct Numbers<'a, T>(pub &'a [T]);

impl<T: ryu::Float> std::fmt::Display for Numbers<'_, T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (at, number) in self.0.iter().enumerate() {
            out.write_str(if at == 0 { "" } else { "," })?;
            out.write_str(ryu::Buffer::new().format(*number))?;
        }
        Ok(())
    }
}

pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// What a buffer view holds. All accessors of one kind share a view.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    /// With this many floats for each vertex.
    Vertices(usize),
    Indices,
    /// With this many floats for each key.
    Keys(usize),
    Image,
}

#[derive(Default)]
pub(super) struct Document {
    pub nodes: List,
    pub roots: List,
    pub meshes: List,
    pub materials: List,
    pub textures: List,
    pub samplers: List,
    pub images: List,
    pub animations: List,
    pub skins: List,
    pub used: BTreeSet<String>,
    pub required: BTreeSet<String>,
    accessors: List,
    views: Vec<(Usage, Vec<u8>)>,
    pub compresses: bool,
}

impl Document {
    pub fn new(compresses: bool) -> Self {
        Self { compresses, ..Self::default() }
    }

    /// Appends bytes to the view for `usage`. Returns the view and their offset in it.
    pub fn append(&mut self, usage: Usage, fill: impl FnOnce(&mut Vec<u8>)) -> (usize, usize) {
        let shared = self.views.iter().position(|view| view.0 == usage && usage != Usage::Image);
        let view = shared.unwrap_or_else(|| {
            self.views.push((usage, Vec::new()));
            self.views.len() - 1
        });
        let bytes = &mut self.views[view].1;
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        let offset = bytes.len();
        fill(bytes);
        (view, offset)
    }

    /// An accessor of floats, `width` to an element; `with_range` as positions and times must be.
    pub fn floats(&mut self, usage: Usage, values: &[f32], width: usize, with_range: bool) -> usize {
        let (view, offset) =
            self.append(usage, |bytes| bytes.extend(values.iter().flat_map(|value| value.to_le_bytes())));
        let mut range = String::new();
        if with_range {
            let (mut least, mut most) = ([f32::INFINITY; 4], [f32::NEG_INFINITY; 4]);
            for (lane, &value) in values.chunks_exact(width).flat_map(|row| row.iter().enumerate()) {
                (least[lane], most[lane]) = (least[lane].min(value), most[lane].max(value));
            }
            range = format!(r#","min":[{}],"max":[{}]"#, Numbers(&least[..width]), Numbers(&most[..width]));
        }
        let (count, kind) = (values.len() / width, ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1]);
        self.accessors.push(format_args!(r#"{{"bufferView":{view},"byteOffset":{offset},"componentType":5126,"count":{count},"type":"{kind}"{range}}}"#))
    }

    /// The joints and the weights of vertices that each follow one of `joints`.
    pub fn joints(&mut self, joints: &[f32]) -> [usize; 2] {
        let (view, offset) = self.append(Usage::Vertices(2), |bytes| {
            bytes.extend(joints.iter().flat_map(|&joint| (joint as u64).to_le_bytes()))
        });
        let (weights, at) =
            self.append(Usage::Vertices(1), |bytes| bytes.extend(joints.iter().flat_map(|_| [255, 0, 0, 0])));
        [(view, offset, "5123"), (weights, at, r#"5121,"normalized":true"#)].map(|(view, offset, component)| {
            self.accessors.push(format_args!(r#"{{"bufferView":{view},"byteOffset":{offset},"componentType":{component},"count":{},"type":"VEC4"}}"#, joints.len()))
        })
    }

    pub fn matrices(&mut self, values: &[f32]) -> usize {
        let (view, offset) = self.append(Usage::Keys(16), |bytes| {
            bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()))
        });
        self.accessors.push(format_args!(
            r#"{{"bufferView":{view},"byteOffset":{offset},"componentType":5126,"count":{},"type":"MAT4"}}"#,
            values.len() / 16
        ))
    }

    pub fn indices(&mut self, indices: &[u32], vertex_count: usize) -> usize {
        let is_short = !self.compresses && vertex_count < usize::from(u16::MAX);
        let (view, offset) = self.append(Usage::Indices, |bytes| match is_short {
            true => bytes.extend(indices.iter().flat_map(|&index| (index as u16).to_le_bytes())),
            false => bytes.extend(indices.iter().flat_map(|index| index.to_le_bytes())),
        });
        let (component, count) = (if is_short { 5123 } else { 5125 }, indices.len());
        self.accessors.push(format_args!(r#"{{"bufferView":{view},"byteOffset":{offset},"componentType":{component},"count":{count},"type":"SCALAR"}}"#))
    }

    fn binary_length(&self) -> usize {
        self.views.iter().map(|view| view.1.len().next_multiple_of(4)).sum()
    }

    fn write_binary(&self, out: &mut dyn Write) -> std::io::Result<()> {
        self.views.iter().try_for_each(|(_, bytes)| {
            out.write_all(bytes)?;
            out.write_all(&[0; 3][..bytes.len().next_multiple_of(4) - bytes.len()])
        })
    }

    /// The lists that are known only at the end: buffer views, buffers, scenes, and extensions used and required. It
    /// compresses the views, if that was asked for.
    fn close(&mut self, uri: &str) -> [List; 5] {
        const MESHOPT: &str = "EXT_meshopt_compression";
        let [mut views, mut buffers, mut scenes, mut used, mut required] = [(); 5].map(|()| List::default());
        let packed: Vec<_> = self
            .views
            .par_iter()
            .map(|(usage, bytes)| self.compresses.then(|| compress::pack(*usage, bytes)).flatten())
            .collect();
        let (mut offset, mut unpacked) = (0, 0);
        for ((usage, bytes), packed) in self.views.iter_mut().zip(packed) {
            let target = match usage {
                Usage::Vertices(width) => format!(r#","byteStride":{},"target":34962"#, 4 * *width),
                Usage::Indices => r#","target":34963"#.into(),
                Usage::Keys(_) | Usage::Image => String::new(),
            };
            let (length, place) = (bytes.len(), |length: usize| {
                format!(r#""buffer":0,"byteOffset":{offset},"byteLength":{length}"#)
            });
            match packed {
                None => views.push(format_args!("{{{}{target}}}", place(length))),
                Some(compress::Packed { bytes: own, stride, mode }) => {
                    let how = format!(
                        r#"{},"byteStride":{stride},"count":{},"mode":"{mode}""#,
                        place(own.len()),
                        length / stride
                    );
                    *bytes = own;
                    let start = unpacked;
                    unpacked += length;
                    views.push(format_args!(r#"{{"buffer":1,"byteOffset":{start},"byteLength":{length}{target},"extensions":{{"{MESHOPT}":{{{how}}}}}}}"#))
                }
            };
            offset += bytes.len().next_multiple_of(4);
        }
        if offset > 0 {
            buffers.push(format_args!(r#"{{"byteLength":{offset}{uri}}}"#));
        }
        if unpacked > 0 {
            buffers.push(format_args!(
                r#"{{"byteLength":{unpacked},"extensions":{{"{MESHOPT}":{{"fallback":true}}}}}}"#
            ));
            [&mut self.used, &mut self.required]
                .into_iter()
                .for_each(|names| _ = names.insert(MESHOPT.into()));
        }
        match self.roots.len() {
            0 => scenes.push(format_args!("{{}}")),
            _ => scenes.push(format_args!(r#"{{"nodes":[{}]}}"#, self.roots.text)),
        };
        self.used.iter().for_each(|name| _ = used.push(format_args!("{}", quoted(name))));
        self.required.iter().for_each(|name| _ = required.push(format_args!("{}", quoted(name))));
        [views, buffers, scenes, used, required]
    }

    pub fn stage(mut self, path: &Path, format: Format, staging: &mut Staging) -> Result<()> {
        let beside = path.with_extension("bin");
        let mut uri = String::new();
        if format == Format::Gltf {
            const ESCAPED: &percent_encoding::AsciiSet =
                &percent_encoding::NON_ALPHANUMERIC.remove(b'.').remove(b'_').remove(b'-');
            let name = beside.file_name().unwrap_or_default().to_string_lossy();
            uri = format!(r#","uri":"{}""#, percent_encoding::utf8_percent_encode(&name, ESCAPED));
        }
        let [views, buffers, scenes, used, required] = self.close(&uri);
        let binary_length = self.binary_length();
        let lists = [
            ("extensionsUsed", &used),
            ("extensionsRequired", &required),
            ("scenes", &scenes),
            ("nodes", &self.nodes),
            ("meshes", &self.meshes),
            ("materials", &self.materials),
            ("textures", &self.textures),
            ("samplers", &self.samplers),
            ("images", &self.images),
            ("animations", &self.animations),
            ("skins", &self.skins),
            ("accessors", &self.accessors),
            ("bufferViews", &views),
            ("buffers", &buffers),
        ];
        let members = lists
            .iter()
            .filter(|list| list.1.len() > 0)
            .flat_map(|(key, list)| [",\"", key, "\":[", &list.text, "]"]);
        let head = r#"{"asset":{"version":"2.0","generator":"flinders"},"scene":0"#;
        let json: Vec<&str> = [head].into_iter().chain(members).chain(["}"]).collect();
        let write_json =
            |out: &mut dyn Write| json.iter().try_for_each(|text| out.write_all(text.as_bytes()));
        if format == Format::Gltf {
            staging.write(path, write_json)?;
            return if binary_length > 0 {
                staging.write(&beside, |out| self.write_binary(out))
            } else {
                Ok(())
            };
        }

        let json_length: usize = json.iter().map(|text| text.len()).sum();
        let padded = json_length.next_multiple_of(4);
        let total = glb_length(padded, binary_length).map_err(|error| error.in_file(path))?;
        staging.write(path, |out| {
            out.write_all(
                [
                    *b"glTF",
                    2u32.to_le_bytes(),
                    total.to_le_bytes(),
                    (padded as u32).to_le_bytes(),
                    *JSON_CHUNK,
                ]
                .as_flattened(),
            )?;
            write_json(out)?;
            out.write_all(&b"   "[..padded - json_length])?;
            if binary_length > 0 {
                out.write_all([(binary_length as u32).to_le_bytes(), *BIN_CHUNK].as_flattened())?;
            }
            self.write_binary(out)
        })
    }
}

fn glb_length(json: usize, binary: usize) -> Result<u32> {
    let total = 20 + json + if binary > 0 { 8 + binary } else { 0 };
    u32::try_from(total)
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
