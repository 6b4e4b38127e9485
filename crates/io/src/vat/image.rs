//! Writes an EXR image of floats as its rows arrive, so that a long animation is never whole in memory.

use std::io::BufWriter;
use std::path::Path;

use exr::block::UncompressedBlock;
use exr::block::writer::ChunksWriter;
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{ChannelDescription, Compression, LineOrder, SampleType};

/// `texels` are red, green, blue and alpha, row by row from the top. It fails if they end too soon.
pub(super) fn write(
    path: &Path,
    size: (usize, usize),
    mut texels: impl Iterator<Item = [f32; 4]>,
) -> exr::error::UnitResult {
    // The format orders channels by their names.
    let channels = ["A", "B", "G", "R"].map(|name| ChannelDescription::named(name, SampleType::F32));
    let mut header = Header::new("motion".into(), size, channels.into_iter().collect());
    header = header.with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing);
    header.own_attributes.layer_name = None;
    let file = BufWriter::new(std::fs::OpenOptions::new().write(true).open(path)?);
    exr::block::write(file, [header].into_iter().collect(), true, |meta, writer| {
        let blocks = meta.enumerate_ordered_header_block_indices().map_while(|(at, index)| {
            let own: Vec<[f32; 4]> = texels.by_ref().take(index.pixel_size.area()).collect();
            let fill = |line: exr::block::lines::LineRefMut| {
                let (row, lane) =
                    (line.location.position.y() - index.pixel_position.y(), 3 - line.location.channel);
                _ = line.write_samples(|column| own[row * size.0 + column][lane]);
            };
            (own.len() == index.pixel_size.area())
                .then(|| (at, UncompressedBlock::from_lines(&meta.headers[0].channels, index, fill)))
        });
        blocks
            .into_iter()
            .try_for_each(|(at, block)| writer.write_chunk(at, block.compress_to_chunk(&meta.headers)?))
    })
}
