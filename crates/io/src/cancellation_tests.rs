//! Shows that reading and writing stop when the job is cancelled, leave nothing behind, and blame nothing else.

use std::fmt::Write as _;
use std::path::Path;
use std::sync::Arc;

use flinders_job::testing::{CancelAfter, assert_cancellable};
use flinders_job::{Context, Result};
use flinders_mesh::{Mesh, Topology};
use glam::DVec3;

use crate::files::BLOCK_SIZE;
use crate::reading::Reading;
use crate::{
    ExportOptions, Exporter, ImportOptions, Staging, images, import, obj, ply, read_file_with, stl, threemf,
};

/// A strip of triangles, whose coordinates have many digits.
fn strip(face_count: u32) -> Mesh {
    let position = |point: u32| DVec3::new(f64::from(point) / 7.0, f64::from(point % 2) / 3.0, 1.0 / 9.0);
    let corners = (0..face_count).flat_map(|face| [face, face + 1, face + 2]).collect();
    Mesh::new((0..face_count + 2).map(position).collect::<Vec<_>>(), Topology::triangles(corners))
}

fn export(mesh: &Mesh, path: &Path, context: &Context) -> Result<()> {
    let mut staging = Staging::default();
    Exporter::new(path, ExportOptions::default(), &mut staging, context).mesh(mesh)?;
    staging.commit()?;
    Ok(())
}

fn exported(mesh: &Mesh, name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    export(mesh, &folder.path().join(name), &Context::default()).unwrap();
    std::fs::read(folder.path().join(name)).unwrap()
}

fn assert_reader_cancellable<T>(
    least_checks: usize,
    bytes: &[u8],
    read: fn(&[u8], &mut Reading) -> Result<T>,
) {
    let options = ImportOptions::default();
    assert_cancellable(least_checks, |context| {
        read(bytes, &mut Reading::new(Path::new("a"), &options, context))
    });
}

/// Cancels `step` at each of its checks in turn, and gives `inspect` the context after each. Each error must be the
/// bare cancellation. Returns how many checks there are.
fn cancel_at_each_check<T>(step: impl Fn(&Context) -> Result<T>, inspect: impl Fn(&Context)) -> usize {
    let mut allowed = 0;
    loop {
        let context = Context { progress: Arc::new(CancelAfter::new(allowed)), ..Context::default() };
        let Err(error) = step(&context) else { return allowed };
        assert_eq!(error.to_string(), "it was cancelled");
        inspect(&context);
        allowed += 1;
    }
}

#[test]
fn a_file_is_read_and_written_in_blocks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large");
    let bytes: Vec<u8> = (0..4 * BLOCK_SIZE).map(|index| (index % 251) as u8).collect();
    assert_cancellable(4, |context| {
        let mut staging = Staging::default();
        staging.cancel_with(context);
        staging.write(&path, |out| out.write_all(&bytes))?;
        staging.commit()
    });
    assert_cancellable(4, |context| read_file_with(&path, context));
    assert!(read_file_with(&path, &Context::default()).unwrap() == bytes);
}

#[test]
fn the_parsers_of_text_check_in_each_chunk() {
    // Each text is at least 8 MiB, which is over 30 chunks.
    let repeated = |line: &str| line.repeat((8 << 20) / line.len() + 1);
    let obj = repeated("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_reader_cancellable(2 * 30, obj.as_bytes(), |bytes, reading| obj::read(bytes.to_vec(), reading));

    let facets = repeated("facet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n");
    assert_reader_cancellable(2 * 30, format!("solid\n{facets}endsolid\n").as_bytes(), stl::read);

    let vertices = repeated(&format!("0 0 0 {:200}\n", ""));
    let mut ply = format!("ply\nformat ascii 1.0\nelement vertex {}\n", vertices.lines().count());
    _ = write!(ply, "property float x\nproperty float y\nproperty float z\nend_header\n{vertices}");
    assert_reader_cancellable(2 * 30, ply.as_bytes(), ply::read);
}

#[test]
fn the_binary_readers_and_3mf_can_be_cancelled() {
    let mesh = strip(50_000);
    assert_reader_cancellable(20, &exported(&mesh, "a.ply"), ply::read);
    assert_reader_cancellable(2, &exported(&mesh, "a.stl"), stl::read);
    assert_reader_cancellable(200, &exported(&mesh, "a.3mf"), threemf::read);
}

#[test]
fn each_writer_checks_as_it_goes() {
    let mesh = strip(100_000);
    let folder = tempfile::tempdir().unwrap();
    for (name, least_checks) in [("a.obj", 130), ("a.ply", 25), ("a.stl", 25), ("a.3mf", 120)] {
        assert_cancellable(least_checks, |context| export(&mesh, &folder.path().join(name), context));
    }
}

#[test]
fn a_cancelled_export_leaves_no_file_and_is_no_io_fault() {
    let mesh = strip(10);
    for name in ["a.obj", "a.ply", "a.stl", "a.3mf"] {
        let folder = tempfile::tempdir().unwrap();
        let checks = cancel_at_each_check(
            |context| export(&mesh, &folder.path().join(name), context),
            |_| assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0),
        );
        assert!(checks >= 4, "{name}");
    }
}

#[test]
fn a_cancelled_import_is_no_missing_texture_or_library() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    let obj = "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
    std::fs::write(file("a.obj"), obj).unwrap();
    std::fs::write(file("a.mtl"), "newmtl m\nmap_Kd a.png\n").unwrap();
    std::fs::write(file("a.png"), images::png("a", &image::GrayImage::new(2, 2).into()).bytes).unwrap();
    let read = |name: &str, context: &Context| import(&file(name), &ImportOptions::default(), context);
    let mesh = read("a.obj", &Context::default()).unwrap().mesh;
    export(&mesh, &file("b.3mf"), &Context::default()).unwrap();
    export(&mesh, &file("b.ply"), &Context::default()).unwrap();

    for name in ["a.obj", "b.3mf", "b.ply"] {
        assert_eq!(read(name, &Context::default()).unwrap().mesh.materials[0].maps.len(), 1);
        let checks = cancel_at_each_check(
            |context| read(name, context),
            |context| assert!(context.notes().as_slice().is_empty(), "{name}: {:?}", context.notes()),
        );
        assert!(checks >= 8, "{name}");
    }
}
