//! Reads points from a CSV file, as a script or a spreadsheet writes it.

use std::path::Path;

use flinders_job::{Error, Result};
use glam::DVec3;

use crate::read_file;
use crate::scan::{blame, decode_name, decode_text, lines};

/// With semicolons or tabs between the cells, a comma is a decimal point.
fn cells(line: &str) -> Vec<String> {
    let cell = |text: &str| text.trim().trim_matches('"').trim().replace(',', ".").to_lowercase();
    let mut cells: Vec<String> = match [";", "\t", "\",\"", ","].into_iter().find(|mark| line.contains(mark))
    {
        Some(mark) => line.split(mark).map(cell).collect(),
        None => line.split_whitespace().map(cell).collect(),
    };
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    cells
}

/// A row is x, y and z. Under a heading that names those, it may have other columns too.
pub fn read_sites(path: &Path) -> Result<Vec<DVec3>> {
    let bytes = read_file(path)?;
    let (text, mut sites, mut columns) = (decode_text(&bytes), Vec::new(), None);
    for line in lines(&text) {
        let fault = |cause: String| blame(Error::new(cause), &text, line).in_file(path);
        let words = decode_name(line);
        let words = words.trim_matches(|mark: char| {
            mark.is_control() && mark != '\t' || mark == ' ' || mark == '\u{feff}'
        });
        let cells = cells(words);
        // A spreadsheet's errors, such as #N/A and #DIV/0!, start as comments do.
        let is_error = |cell: &str| cell == "#N/A" || (cell.ends_with(['!', '?']) && !cell.contains(' '));
        let is_comment =
            words.starts_with('#') && !words.split([',', ';', '\t']).next().is_some_and(is_error);
        if cells.is_empty() || is_comment || words.starts_with("sep=") {
            continue;
        }
        if let ([Some(x), Some(y), Some(z)], true) =
            (["x", "y", "z"].map(|name| cells.iter().position(|cell| cell == name)), sites.is_empty())
        {
            columns = Some([x, y, z]);
            continue;
        }
        if columns.is_none() && cells.len() != 3 {
            return Err(fault(format!(
                "a site is three numbers, x, y and z, but this row has {} cells",
                cells.len()
            )));
        }
        let [x, y, z] = columns.unwrap_or([0, 1, 2]).map(|column| {
            let cell = cells.get(column).map_or("", String::as_str);
            let number = cell.parse::<f64>().ok().filter(|number| number.abs() <= 1e15);
            number.ok_or_else(|| fault(format!("`{cell}` is not a coordinate")))
        });
        sites.push(DVec3::new(x?, y?, z?));
    }
    if sites.is_empty() {
        Err(Error::new("it has no sites; give a row of x, y and z for each").in_file(path))
    } else {
        Ok(sites)
    }
}
