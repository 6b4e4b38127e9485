//! Writes USD: a Mesh prim for each object or actor. The binary forms are made from the text.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write as _;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use flinders_job::{Error, Result, guarded};
use flinders_mesh::{Assembly, Clip, Image, Material, Meaning, Mesh, Space, Up};
use glam::DVec3;
use rayon::prelude::*;

use super::binary::{Fault, binary};
use super::text::{self, identifier, list, tuple};
use crate::extras::Extras;
use crate::objects::{object_name, objects, pivots_of};
use crate::precision::keep_points_apart;
use crate::track::{Track, bake};
use crate::{Exporter, Format, images};

/// A mesh, the point of it that is its prim's origin, and the prim's own lines.
struct Prim {
    name: String,
    mesh: Mesh,
    pivot: DVec3,
    lines: String,
}

fn doubles(vector: DVec3) -> String {
    format!("({:?}, {:?}, {:?})", vector.x, vector.y, vector.z)
}

fn extras_lines(extras: &Extras) -> String {
    let mut lines: String = extras
        .numbers()
        .map(|(name, value)| format!("custom double flinders:{name} = {value:?}\n"))
        .collect();
    if !extras.neighbours.is_empty() {
        let (ids, areas) = (
            list(extras.neighbours.iter().map(|one| one.0)),
            list(extras.neighbours.iter().map(|one| tuple(&[one.1]))),
        );
        _ = writeln!(
            lines,
            "custom int[] flinders:neighbours = {ids}\ncustom float[] flinders:sharedAreas = {areas}"
        );
    }
    lines
}

impl Prim {
    fn text(
        &self,
        name: &str,
        extras: Option<&Extras>,
        path_of: impl Fn(&Arc<Material>) -> String,
    ) -> String {
        let mut mesh = self.mesh.clone();
        keep_points_apart(&mut mesh, |_| (0, self.pivot));
        let head =
            |name: &str| format!("def Mesh \"{name}\" (\nprepend apiSchemas = [\"MaterialBindingAPI\"]\n)");
        let (own, shape) = (
            self.lines.clone() + &extras.map(extras_lines).unwrap_or_default(),
            text::faces(&mesh, self.pivot) + &text::looks(&mesh, path_of),
        );
        let Some(colliders) = extras.map(|extras| &extras.colliders).filter(|all| !all.is_empty()) else {
            return format!("{}\n{{\n{own}{shape}}}\n", head(name));
        };
        // One mesh must not hold another.
        let collider = |(at, hull): (usize, &Mesh)| {
            let head = format!(
                "def Mesh \"collider_{at}\" (\nprepend apiSchemas = [\"PhysicsCollisionAPI\", \"PhysicsMeshCollisionAPI\"]\n)"
            );
            format!(
                "{head}\n{{\nuniform token purpose = \"guide\"\nuniform token physics:approximation = \"convexHull\"\n{}}}\n",
                text::faces(hull, DVec3::ZERO)
            )
        };
        format!(
            "def Xform \"{name}\"\n{{\n{own}{}\n{{\n{shape}}}\n{}}}\n",
            head(name),
            colliders.iter().enumerate().map(collider).collect::<String>()
        )
    }
}

fn package(layer: &[u8], pictures: &[(String, Arc<Image>)]) -> std::result::Result<Vec<u8>, Fault> {
    let mut archive = openusd::usdz::ArchiveWriter::new(Cursor::new(Vec::new()));
    archive.add_layer("model.usdc", layer)?;
    pictures.iter().try_for_each(|(name, picture)| archive.add_layer(name, &picture.bytes))?;
    Ok(archive.finish()?.into_inner())
}

/// `about` are further lines for the stage, and `root` for the prim that holds all.
fn write(
    prims: &[Prim],
    [about, root]: [&str; 2],
    space: Space,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    if space.up == Up::X {
        return Err(Error::new("USD has only y or z for up").usage().in_file(path));
    }
    let (mut materials, mut looks, mut taken, mut pictures) =
        (HashMap::new(), String::new(), BTreeSet::new(), Vec::<(String, Arc<Image>)>::new());
    for mesh in
        prims.chunk_by(|a, b| Arc::ptr_eq(&a.mesh.materials, &b.mesh.materials)).map(|run| &run[0].mesh)
    {
        exporter.lose_attributes(mesh, |attribute| attribute.meaning != Meaning::Tangent);
        for material in mesh.materials.iter() {
            let std::collections::hash_map::Entry::Vacant(unknown) =
                materials.entry(Arc::as_ptr(material).addr())
            else {
                continue;
            };
            let file_of = |image: &Arc<Image>| {
                if format != Format::Usdz {
                    return exporter.texture(path, image);
                }
                let Some(image) = images::portable(image) else { return Ok(None) };
                let at =
                    pictures.iter().position(|known| known.1.bytes == image.bytes).unwrap_or_else(|| {
                        pictures.push((
                            format!("textures/{}.{}", pictures.len(), images::extension(image.format)),
                            image,
                        ));
                        pictures.len() - 1
                    });
                Ok(Some(pictures[at].0.clone()))
            };
            looks += &text::material(
                material,
                unknown.insert(format!("/World/Materials/{}", identifier(&material.name, &mut taken))),
                file_of,
            )?;
        }
    }
    let mut taken = BTreeSet::from(["Materials".to_owned()]);
    let (names, extras): (Vec<String>, _) =
        (prims.iter().map(|prim| identifier(&prim.name, &mut taken)).collect(), &exporter.extras);
    let path_of = |material: &Arc<Material>| materials[&Arc::as_ptr(material).addr()].clone();
    let meshes: Vec<String> = prims
        .par_iter()
        .zip(&names)
        .map(|(prim, name)| prim.text(name, extras.get(&prim.name), path_of))
        .collect();
    let head = format!(
        "#usda 1.0\n(\ndefaultPrim = \"World\"\nmetersPerUnit = {:?}\nupAxis = \"{:?}\"\n{about})\n",
        space.unit, space.up
    );
    let text = format!(
        "{head}def Xform \"World\"\n{{\n{root}def Scope \"Materials\"\n{{\n{looks}}}\n{}}}\n",
        meshes.concat()
    );
    let encode = || match format {
        Format::Usda => Ok(text.into_bytes()),
        Format::Usdz => package(&binary(&text)?, &pictures),
        _ => binary(&text),
    };
    let bytes = guarded("the USD writer", encode)?
        .map_err(|error| Error::new(format!("can't write it: {error}")).in_file(path))?;
    exporter.staging.write(path, |out| out.write_all(&bytes))
}

pub(crate) fn write_still(
    assembly: Assembly,
    space: Space,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    let (groups, parts) = objects(&assembly.mesh);
    let pivots = pivots_of(&assembly, &groups, &parts);
    let prims = groups.map(|at, faces| Prim {
        name: object_name(&assembly.mesh, parts[at]).to_owned(),
        mesh: assembly.mesh.subset(faces.to_vec()),
        pivot: pivots[at],
        lines: format!(
            "double3 xformOp:translate = {}\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n",
            doubles(pivots[at])
        ),
    });
    write(&prims, ["", ""], space, path, format, exporter)
}

fn samples<T>(name: &str, keys: &[(impl std::fmt::Display, T)], spell: impl Fn(&T) -> String) -> String {
    match keys {
        [(_, only)] => format!("{name} = {}\n", spell(only)),
        _ => format!(
            "{name}.timeSamples = {{\n{}}}\n",
            keys.iter().map(|(frame, value)| format!("{frame}: {},\n", spell(value))).collect::<String>()
        ),
    }
}

fn motion(track: &Track, first: u32) -> String {
    let mut lines = samples("double3 xformOp:translate", &track.positions.keys, |&place| doubles(place));
    lines += &samples("quatf xformOp:orient", &track.rotations.keys, |turn| {
        tuple(&[turn.w, turn.x, turn.y, turn.z])
    });
    lines += &samples("float3 xformOp:scale", &track.scales.keys, |scale| tuple(&scale.to_array()));
    let mut order = String::from(r#""xformOp:translate", "xformOp:orient", "xformOp:scale""#);
    if track.switches != [first] {
        // It switches half way between frames, outside any shutter.
        let switch = |(at, &frame): (usize, &u32)| ((f64::from(frame) - 0.5).max(first.into()), at % 2 == 0);
        let before = (track.switches[0] > first).then_some((first.into(), false));
        let shows: Vec<(f64, bool)> =
            before.into_iter().chain(track.switches.iter().enumerate().map(switch)).collect();
        lines += &samples("token visibility", &shows, |&shows| {
            if shows { "\"inherited\"" } else { "\"invisible\"" }.into()
        });
        // Blender does not play visibility, so what is hidden also has no size.
        let steps = shows.windows(2).flat_map(|pair| [(pair[1].0 - 0.125, pair[0].1), pair[1]]);
        lines += &samples("float3 xformOp:scale:shown", &steps.collect::<Vec<_>>(), |&shows| {
            tuple(&[shows.into(); 3])
        });
        order += r#", "xformOp:scale:shown""#;
    }
    format!("{lines}uniform token[] xformOpOrder = [{order}]\n")
}

pub(crate) fn write_clip(
    clip: &dyn Clip,
    space: Space,
    path: &Path,
    format: Format,
    exporter: &mut Exporter,
) -> Result<()> {
    let (tracks, flinders_value::Timeline { fps, first, last, .. }) =
        (bake(clip, exporter)?, clip.timeline());
    let prim = |track: &Track| Prim {
        name: track.actor.name(),
        mesh: track.actor.shape.mesh(),
        pivot: track.actor.shape.pivot(),
        lines: motion(track, first),
    };
    let about = format!(
        "startTimeCode = {first}\nendTimeCode = {last}\ntimeCodesPerSecond = {fps:?}\nframesPerSecond = {fps:?}\n"
    );
    let rows = glam::DMat4::from(space.outward())
        .to_cols_array_2d()
        .map(|[x, y, z, w]| format!("({x:?}, {y:?}, {z:?}, {w:?})"))
        .join(", ");
    let root = format!(
        "matrix4d xformOp:transform = ({rows})\nuniform token[] xformOpOrder = [\"xformOp:transform\"]\n"
    );
    write(&tracks.par_iter().map(prim).collect::<Vec<_>>(), [&about, &root], space, path, format, exporter)
}
