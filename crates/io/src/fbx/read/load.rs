//! Has `ufbx` parse a file, within the job's limits, and convert it to metres with Y up.

use std::borrow::Cow;

use flinders_job::{Result, bail};
use ufbx::CoordinateAxis::{PositiveX, PositiveY, PositiveZ};

use super::animation::playing_takes;
use super::convert::invalid;
use crate::decode_text;
use crate::reading::Reading;

/// The scene at rest, or at the time of the `pose` option.
pub(super) fn load(bytes: &[u8], reading: &Reading) -> Result<ufbx::SceneRoot> {
    let context = reading.context;
    let allocator = || ufbx::AllocatorOpts { memory_limit: context.limits.unpacked, ..Default::default() };
    let mut on_progress = |_: &ufbx::Progress| match context.check() {
        Ok(()) => ufbx::ProgressResult::Continue,
        Err(_) => ufbx::ProgressResult::Cancel,
    };
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        progress_cb: ufbx::ProgressCb::Mut(&mut on_progress),
        file_format: ufbx::FileFormat::Fbx,
        evaluate_skinning: !reading.options.reads_rig(),
        use_blender_pbr_material: true,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        node_depth_limit: u32::try_from(context.limits.nesting).unwrap_or(u32::MAX),
        target_axes: ufbx::CoordinateAxes { right: PositiveX, up: PositiveY, front: PositiveZ },
        target_unit_meters: 1.0,
        ..Default::default()
    };
    let bytes = normalized(bytes);
    let loaded = ufbx::load_memory(&bytes, options);
    // A load that was cancelled has failed, but that is no fault of the file.
    context.check()?;
    if is_cut_short(&bytes)
        && loaded.as_ref().map_or(true, |scene| scene.metadata.version >= FIRST_WITH_CONNECTIONS)
    {
        bail!("this is not valid FBX: it is truncated");
    }
    let mut scene = loaded.map_err(invalid)?;

    let Some(time) = reading.options.readers_pose() else { return Ok(scene) };
    for take in playing_takes(&scene) {
        context.check()?;
        let options = ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() };
        scene =
            ufbx::evaluate_scene(&scene, &scene.anim_stacks[take].anim, time, options).map_err(invalid)?;
    }
    Ok(scene)
}

const BINARY_MAGIC: &[u8] = b"Kaydara";
const FIRST_WITH_CONNECTIONS: u32 = 6000;

/// Whether a text file ends within a block, or before its connections. The library would read what there is.
fn is_cut_short(bytes: &[u8]) -> bool {
    if bytes.starts_with(BINARY_MAGIC) {
        return false;
    }
    let mut depth = 0i64;
    for line in bytes.split(|&byte| byte == b'\n') {
        // Every second part of a line lies within quotes, and a semicolon outside those starts a comment.
        let unquoted = line.split(|&byte| byte == b'"').step_by(2).flatten();
        for &byte in unquoted.take_while(|&&byte| byte != b';') {
            depth += i64::from(byte == b'{') - i64::from(byte == b'}');
        }
    }
    depth > 0 || memchr::memmem::find(bytes, b"Connections").is_none()
}

/// A binary file as it is, or a text file as the library expects it: only a line feed ends a comment there, and a
/// zero byte ends the file.
fn normalized(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.starts_with(BINARY_MAGIC) {
        return Cow::Borrowed(bytes);
    }
    let replace = |&byte: &u8| match byte {
        b'\r' => b'\n',
        0 => b' ',
        other => other,
    };
    Cow::Owned(decode_text(bytes).iter().map(replace).collect())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use flinders_job::testing::assert_cancellable;

    use super::*;
    use crate::ImportOptions;

    #[test]
    fn the_library_is_stopped_while_it_parses() {
        let count = 300_000;
        let vertices = vec!["0.5"; count].join(",");
        let text = format!(
            "; FBX 7.4.0 project file\nObjects: {{\nGeometry: 1, \"Geometry::a\", \"Mesh\" {{\n\
             Vertices: *{count} {{\na: {vertices}\n}}\n}}\n}}\nConnections: {{\n}}\n"
        );
        let options = ImportOptions::default();
        assert_cancellable(20, |context| {
            load(text.as_bytes(), &Reading::new(Path::new("a.fbx"), &options, context))
        });
    }
}
