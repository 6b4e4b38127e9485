//! The CSV tables of pieces and of fragments. They are in metres, seconds and kilograms, with Y up.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};
use std::path::Path;

use flinders_geom::measure::Measures;
use flinders_geom::pieces::contacts;
use flinders_job::text::printable;
use flinders_job::{Context, Result};
use flinders_mesh::{Birth, Mesh, names};

use crate::extras::piece_mass;
use crate::objects::Pieces;
use crate::staging::Staging;

/// Writes a row for each piece of `mesh`.
pub fn write_piece_table(mesh: &Mesh, out: &mut dyn Write) -> io::Result<()> {
    let pieces = Pieces::of(mesh);
    let has_mass = mesh.attribute(names::PIECE_DENSITY).is_some();
    let mut table =
        Table::new(out, &format!("piece,faces,area,volume,x,y,z{}", if has_mass { ",mass" } else { "" }))?;
    for (index, measures) in Measures::of_groups(mesh, &pieces.faces).into_iter().enumerate() {
        let number = pieces.numbers[index];
        if number < 0 {
            continue;
        }
        table.cell(number)?;
        table.cell(measures.faces)?;
        table.float(measures.area)?;
        table.float(measures.volume)?;
        table.vector(measures.bounds.centre())?;
        if has_mass {
            table.float(piece_mass(mesh, pieces.faces.get(index)[0], measures.volume))?;
        }
        table.end_row()?;
    }
    table.finish()
}

/// Stages a table with a row for each piece of `mesh` and each of its neighbours.
pub fn write_neighbour_table(
    mesh: &Mesh,
    path: &Path,
    staging: &mut Staging,
    context: &Context,
) -> Result<()> {
    struct Row {
        piece: i32,
        neighbour: i32,
        area: f64,
    }
    let pieces = Pieces::of(mesh);
    let mut rows = Vec::new();
    for contact in contacts(mesh, &pieces.faces.labels(mesh.face_count()), None, context)? {
        let [first, second] = contact.pieces.map(|index| pieces.numbers[index as usize]);
        if first != -1 && second != -1 {
            rows.push(Row { piece: first, neighbour: second, area: contact.section.area });
            rows.push(Row { piece: second, neighbour: first, area: contact.section.area });
        }
    }
    rows.sort_by_key(|row| (row.piece, row.neighbour));
    staging.write(path, |out| {
        let mut table = Table::new(out, "piece,neighbour,area")?;
        for row in rows {
            table.cell(row.piece)?;
            table.cell(row.neighbour)?;
            table.float(row.area)?;
            table.end_row()?;
        }
        table.finish()
    })
}

/// Writes a row for each fragment born, in the order of their IDs.
pub fn write_birth_table(births: &[Birth], out: &mut dyn Write) -> io::Result<()> {
    let mut births: Vec<&Birth> = births.iter().collect();
    births.sort_by_key(|birth| birth.id);
    let mut table =
        Table::new(out, "id,parent,generation,group,birth,life,faces,area,volume,mass,x,y,z,vx,vy,vz")?;
    for birth in births {
        table.cell(birth.id)?;
        table.cell(birth.parent)?;
        table.cell(birth.generation)?;
        table.text(&birth.group)?;
        table.float(birth.time)?;
        match birth.life {
            Some(life) => table.float(life)?,
            None => table.cell("")?,
        }
        table.cell(birth.faces)?;
        table.float(birth.area)?;
        table.float(birth.volume)?;
        table.float(birth.mass)?;
        table.vector(birth.centre)?;
        table.vector(birth.velocity)?;
        table.end_row()?;
    }
    table.finish()
}

/// A CSV file that is being written, cell by cell.
struct Table<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
    /// The text of the current cell. It is kept to save an allocation for each.
    cell: String,
}

impl<'a> Table<'a> {
    /// `heading` is the names of the columns, between commas.
    fn new(out: &'a mut dyn Write, heading: &str) -> io::Result<Self> {
        // Some spreadsheets split at semicolons too. The writer quotes any cell that holds its comment character.
        let mut writer = csv::WriterBuilder::new().comment(Some(b';')).from_writer(out);
        writer.write_record(heading.split(','))?;
        Ok(Self { writer, cell: String::new() })
    }

    fn cell(&mut self, value: impl Display) -> io::Result<()> {
        self.cell.clear();
        _ = write!(self.cell, "{value}");
        Ok(self.writer.write_field(&self.cell)?)
    }

    /// In the fewest digits that read back exactly, and always with a point or an exponent.
    fn float(&mut self, value: f64) -> io::Result<()> {
        self.cell(format_args!("{value:?}"))
    }

    fn vector(&mut self, vector: glam::DVec3) -> io::Result<()> {
        self.float(vector.x)?;
        self.float(vector.y)?;
        self.float(vector.z)
    }

    /// Text from the user. An apostrophe keeps a spreadsheet from taking it for a formula.
    fn text(&mut self, text: &str) -> io::Result<()> {
        let text = printable(text);
        let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
        self.cell(format_args!("{guard}{text}"))
    }

    fn end_row(&mut self) -> io::Result<()> {
        Ok(self.writer.write_record(None::<&[u8]>)?)
    }

    fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_one_cell_and_never_a_formula_and_floats_keep_their_point() {
        let mut bytes = Vec::new();
        let mut table = Table::new(&mut bytes, "text,number,empty").unwrap();
        for (text, number) in [("a b", 1.0), ("a;b", 1e-7), ("a,\"b\"", -0.25), ("=1\n+2", 1e16)] {
            table.text(text).unwrap();
            table.float(number).unwrap();
            table.cell("").unwrap();
            table.end_row().unwrap();
        }
        table.finish().unwrap();
        let expected = "text,number,empty\na b,1.0,\n\"a;b\",1e-7,\n\"a,\"\"b\"\"\",-0.25,\n'=1 +2,1e16,\n";
        assert_eq!(String::from_utf8(bytes).unwrap(), expected);
    }
}
