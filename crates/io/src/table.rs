//! The CSV tables of pieces and of fragments. They are in metres, seconds and kilograms, with Y up.

use std::io::Write;
use std::path::Path;

use flinders_geom::measure::Measures;
use flinders_job::{Context, Result};
use flinders_mesh::{Birth, Mesh};
use glam::DVec3;

use crate::Staging;
use crate::objects::piece_groups;

/// A row for each piece of `mesh`.
pub fn write_piece_table(mesh: &Mesh, out: &mut dyn Write) -> std::io::Result<()> {
    let (groups, numbers) = piece_groups(mesh);
    writeln!(out, "piece,faces,area,volume,x,y,z")?;
    let rows = numbers.iter().zip(Measures::of_groups(mesh, &groups)).filter(|row| *row.0 >= 0);
    for (piece, Measures { faces, bounds, area, volume }) in rows {
        let DVec3 { x, y, z } = bounds.centre();
        writeln!(out, "{piece},{faces},{area:?},{volume:?},{x:?},{y:?},{z:?}")?;
    }
    Ok(())
}

/// A row for each piece of `mesh` and each of its neighbours.
pub fn write_neighbour_table(
    mesh: &Mesh,
    path: &Path,
    staging: &mut Staging,
    context: &Context,
) -> Result<()> {
    let (groups, numbers) = piece_groups(mesh);
    let contacts = flinders_geom::pieces::contacts(mesh, &groups.labels(mesh.face_count()), None, context)?;
    let both_ways = contacts.iter().flat_map(|contact| {
        [[0, 1], [1, 0]].map(|order| (order.map(|k| numbers[contact.pieces[k] as usize]), contact.area))
    });
    let mut rows: Vec<([i32; 2], f64)> = both_ways.filter(|row| !row.0.contains(&-1)).collect();
    rows.sort_by_key(|row| row.0);
    staging.write(path, |out| {
        writeln!(out, "piece,neighbour,area")?;
        rows.iter().try_for_each(|([piece, neighbour], area)| writeln!(out, "{piece},{neighbour},{area:?}"))
    })
}

/// A row for each fragment born, by ID.
pub fn write_birth_table(births: &[Birth], out: &mut dyn Write) -> std::io::Result<()> {
    let mut births: Vec<&Birth> = births.iter().collect();
    births.sort_by_key(|birth| birth.id);
    writeln!(out, "id,parent,generation,group,birth,life,faces,area,volume,mass,x,y,z,vx,vy,vz")?;
    for Birth { id, parent, generation, group, time, life, faces, area, volume, mass, centre, velocity } in
        births
    {
        let (group, life) = (cell(group), life.map(|life| format!("{life:?}")).unwrap_or_default());
        write!(
            out,
            "{id},{parent},{generation},{group},{time:?},{life},{faces},{area:?},{volume:?},{mass:?}"
        )?;
        writeln!(
            out,
            ",{:?},{:?},{:?},{:?},{:?},{:?}",
            centre.x, centre.y, centre.z, velocity.x, velocity.y, velocity.z
        )?;
    }
    Ok(())
}

/// Text that a spreadsheet takes as one cell, and never as a formula.
fn cell(text: &str) -> String {
    let text = flinders_job::text::printable(text);
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if text.contains([',', ';', '"']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}
