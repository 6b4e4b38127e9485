//! Writes an EXR image of floats as its rows arrive, so that a long animation is never whole in memory.

use std::fs::OpenOptions;
use std::io::BufWriter;
use std::path::Path;

use exr::block::UncompressedBlock;
use exr::block::lines::LineRefMut;
use exr::block::writer::ChunksWriter;
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{ChannelDescription, Compression, LineOrder, SampleType};
use flinders_job::Context;

use super::size::TextureSize;

/// Red, green, blue and alpha.
pub(super) type Texel = [f32; 4];

/// Writes `texels`, which run row by row from the top, to the existing file at `path`.
///
/// It fails if they end too soon, or if the job is cancelled.
pub(super) fn write(
    path: &Path,
    size: TextureSize,
    mut texels: impl Iterator<Item = Texel>,
    context: &Context,
) -> exr::error::UnitResult {
    // The format orders channels by their names, which is the reverse of a texel's order.
    let channels = ["A", "B", "G", "R"].map(|name| ChannelDescription::named(name, SampleType::F32));
    let mut header = Header::new("motion".into(), (size.width, size.height), channels.into_iter().collect());
    header = header.with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing);
    header.own_attributes.layer_name = None;

    let file = BufWriter::new(OpenOptions::new().write(true).open(path)?);
    let is_pedantic = true;
    exr::block::write(file, [header].into_iter().collect(), is_pedantic, |meta, writer| {
        for (chunk_index, block) in meta.enumerate_ordered_header_block_indices() {
            let block_texels: Vec<Texel> = texels.by_ref().take(block.pixel_size.area()).collect();
            if block_texels.len() < block.pixel_size.area() || context.check().is_err() {
                // The library reports the missing blocks.
                break;
            }
            let fill_line = |line: LineRefMut| {
                let row = line.location.position.y() - block.pixel_position.y();
                let component = 3 - line.location.channel;
                // The line is in memory and has the right length, so this can't fail.
                _ = line.write_samples(|column| block_texels[row * size.width + column][component]);
            };
            let lines = UncompressedBlock::from_lines(&meta.headers[0].channels, block, fill_line);
            writer.write_chunk(chunk_index, lines.compress_to_chunk(&meta.headers)?)?;
        }
        Ok(())
    })
}
