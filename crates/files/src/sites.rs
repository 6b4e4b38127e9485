//! Reads the sites of Voronoi cells from a CSV file, as a script or a spreadsheet writes it.
//!
//! A row is x, y and z. Under a heading that names those three, it may have other columns too; a title may then stand
//! above the heading, and a row of units below it. The separator is found for each row by itself, because a heading
//! is often typed above numbers that were pasted from elsewhere.

use std::io::{Cursor, SeekFrom};
use std::path::Path;

use flinders_job::{Context, Error, Result, bail};
use glam::DVec3;

use crate::disk::read_file_with;
use crate::scan::{decode_name, decode_text, lines};

/// In the order in which they are tried. The comma is last, since beside the others it is a decimal point.
const SEPARATORS: [u8; 3] = *b";\t,";
const LARGEST_COORDINATE: f64 = 1e15;

/// [`read_sites_with`], for a caller that can't be cancelled.
pub fn read_sites(path: &Path) -> Result<Vec<DVec3>> {
    read_sites_with(path, &Context::default())
}

/// The sites, in the file's own numbers. There is at least one.
pub fn read_sites_with(path: &Path, context: &Context) -> Result<Vec<DVec3>> {
    if !cfg!(feature = "decoders") {
        bail!("this build reads no file of sites; give `points` instead");
    }
    let bytes = read_file_with(path, context)?;
    parse(&decode_text(&bytes), context).map_err(|error| error.in_file(path))
}

fn parse(text: &[u8], context: &Context) -> Result<Vec<DVec3>> {
    let mut splitter = Splitter::new(text);
    let mut sites = Vec::new();
    let mut heading = None;
    // The fault of the first row that is no site. It is a title, and no fault, if a heading follows before any site.
    let mut title_fault = None;
    let mut start = 0;
    while start < text.len() {
        context.check()?;
        let row = splitter.row_at(start, heading);
        let at_row = move |error: Error| error.at_line(text, start);
        start = row.end;
        if row.cells.is_empty() {
            continue;
        }
        if sites.is_empty() && row.as_heading().is_some() {
            heading = row.as_heading();
            title_fault = None;
            continue;
        }
        match row.as_site(heading) {
            Ok(_) if title_fault.is_some() => break,
            Ok(site) => sites.push(site),
            Err(error) if !sites.is_empty() => return Err(at_row(error)),
            Err(_) if heading.is_some_and(|columns| row.holds_units(columns)) => {}
            Err(error) => _ = title_fault.get_or_insert_with(|| at_row(error)),
        }
    }
    if let Some(fault) = title_fault {
        return Err(fault);
    }
    if sites.is_empty() {
        bail!("it has no sites; give a row of x, y and z for each");
    }
    Ok(sites)
}

/// The columns of x, y and z.
type Columns = [usize; 3];

struct Row {
    /// In lower case, without quotes, with points for commas, and without empty cells at the end.
    cells: Vec<String>,
    /// Where the next row starts in the text.
    end: usize,
}

impl Row {
    fn new(cells: impl Iterator<Item = impl AsRef<str>>, end: usize) -> Self {
        let clean = |cell: &str| trimmed(trimmed(cell).trim_matches('"')).replace(',', ".").to_lowercase();
        let mut cells: Vec<String> = cells.map(|cell| clean(cell.as_ref())).collect();
        while cells.last().is_some_and(String::is_empty) {
            cells.pop();
        }
        Self { cells, end }
    }

    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn as_heading(&self) -> Option<Columns> {
        let column = |name: &str| self.cells.iter().position(|cell| cell == name);
        Some([column("x")?, column("y")?, column("z")?])
    }

    fn as_site(&self, heading: Option<Columns>) -> Result<DVec3> {
        if heading.is_none() && self.cells.len() != 3 {
            bail!("a site is three numbers, x, y and z, but this row has {} cells", self.cells.len());
        }
        let [x, y, z] = heading.unwrap_or([0, 1, 2]).map(|column| self.coordinate(column));
        Ok(DVec3::new(x?, y?, z?))
    }

    fn coordinate(&self, column: usize) -> Result<f64> {
        let cell = self.cell(column);
        match cell.parse::<f64>() {
            Ok(number) if number.abs() <= LARGEST_COORDINATE => Ok(number),
            _ => bail!("`{cell}` is not a coordinate"),
        }
    }

    /// Whether x, y and z name one unit of length. It converts nothing: sites are in the model file's own unit.
    fn holds_units(&self, columns: Columns) -> bool {
        const UNITS: [&str; 17] = [
            "um", "µm", "mm", "cm", "m", "km", "in", "ft", "yd", "metre", "metres", "meter", "meters",
            "inch", "inches", "foot", "feet",
        ];
        let [x, y, z] = columns.map(|column| self.cell(column).trim_matches(['(', ')', '[', ']']));
        x == y && y == z && UNITS.contains(&x)
    }
}

/// Splits the text into rows, with a CSV reader for each separator.
struct Splitter<'a> {
    text: &'a [u8],
    readers: [csv::Reader<Cursor<&'a [u8]>>; SEPARATORS.len()],
}

impl<'a> Splitter<'a> {
    fn new(text: &'a [u8]) -> Self {
        // A reader fills its buffer anew for each row.
        const BUFFER_SIZE: usize = 256;
        let readers = SEPARATORS.map(|separator| {
            let mut builder = csv::ReaderBuilder::new();
            builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(BUFFER_SIZE);
            builder.from_reader(Cursor::new(text))
        });
        Self { text, readers }
    }

    /// The row that begins at byte `start`, split at the first separator that makes it a heading or a site. If none
    /// does, it is split in the way that is likeliest to explain its fault.
    fn row_at(&mut self, start: usize, heading: Option<Columns>) -> Row {
        let line = lines(&self.text[start..]).next().unwrap_or_default();
        let line_end = start + line.len() + 1;
        let line = decode_name(line);
        let line = trimmed(&line);
        if line.is_empty() || is_comment(line) {
            return Row { cells: Vec::new(), end: line_end };
        }
        let mut likeliest: Option<Row> = None;
        for reader in &mut self.readers {
            let Some(row) = read_row(reader, start) else { continue };
            if row.as_heading().is_some() || row.as_site(heading).is_ok() {
                return row;
            }
            if likeliest.as_ref().is_none_or(|earlier| earlier.cells.len() < 3 && row.cells.len() >= 3) {
                likeliest = Some(row);
            }
        }
        if let Some(row) = likeliest {
            return row;
        }
        // No CSV reader splits it. So it is parted by spaces, or a spreadsheet has quoted the whole row as one cell.
        match SEPARATORS.map(char::from).into_iter().find(|&separator| line.contains(separator)) {
            Some(separator) => Row::new(line.split(separator), line_end),
            None => Row::new(line.split_whitespace(), line_end),
        }
    }
}

/// The CSV record that begins at byte `start`, if it has several cells. A quoted cell may go on over several lines.
fn read_row(reader: &mut csv::Reader<Cursor<&[u8]>>, start: usize) -> Option<Row> {
    let mut position = csv::Position::new();
    position.set_byte(start as u64);
    reader.seek_raw(SeekFrom::Start(start as u64), position).ok()?;
    let mut record = csv::ByteRecord::new();
    reader.read_byte_record(&mut record).ok()?;
    if record.len() < 2 {
        return None;
    }
    Some(Row::new(record.iter().map(decode_name), reader.position().byte() as usize))
}

/// Without blanks, the Ctrl-Z that ends some files, or the byte order mark that joining two files leaves.
fn trimmed(text: &str) -> &str {
    text.trim_matches(|mark: char| mark.is_whitespace() || mark.is_control() || mark == '\u{feff}')
}

/// Whether the line is a comment, or Excel's `sep=` line. A spreadsheet's errors, such as `#N/A` and `#DIV/0!`, begin
/// as comments do, but stand for a site that is missing.
fn is_comment(line: &str) -> bool {
    let first_cell = line.split(SEPARATORS.map(char::from)).next().unwrap_or_default();
    let is_error = first_cell == "#N/A" || (first_cell.ends_with(['!', '?']) && !first_cell.contains(' '));
    (line.starts_with('#') && !is_error) || line.starts_with("sep=")
}

#[cfg(test)]
mod tests {
    use flinders_job::testing::assert_cancellable;

    use super::*;

    fn parsed(text: &str) -> Result<Vec<DVec3>> {
        parse(text.as_bytes(), &Context::default())
    }

    #[track_caller]
    fn assert_two_sites(text: &str) {
        let expected = [DVec3::new(0.5, 2.0, 3.0), DVec3::new(4.0, 5.0, -6.0)];
        assert_eq!(parsed(text).unwrap(), expected, "{text}");
    }

    #[test]
    fn a_quoted_cell_may_hold_separators_quotes_and_line_breaks() {
        assert_two_sites("label,x,y,z\n\"rim, upper\",0.5,2,3\n\"the \"\"foot\"\"\",4,5,-6\n");
        assert_two_sites("label,x,y,z\r\n\"rim\r\n\r\n# 7,8,9\",0.5,2,3\r\nfoot,4,5,-6");
        assert_two_sites("x,y,label,z\n0.5,2,\"a; b; c\td\",3\n4,5,\"one\ntwo\",-6\n");
        assert_two_sites("\"0,5\",\"2\",\"3\"\n\"4\",\"5\",\"-6,0\"\n");
    }

    #[test]
    fn a_title_may_stand_above_the_heading_and_units_below_it() {
        assert_two_sites("Cracks of the vase,,\nsecond try\n\nx,y,z\n0.5,2,3\n4,5,-6\n");
        assert_two_sites("x,y,z\ncm,cm,cm\n0.5,2,3\n4,5,-6\n");
        assert_two_sites("Cracks\nn;X;Y;Z\n;[mm];[mm];[mm]\n1;0,5;2;3\n2;4;5;-6\n");
    }

    #[test]
    fn each_row_may_have_its_own_separator() {
        assert_two_sites("x,y,z\n0,5;2;3\n4\t5\t-6\n");
        assert_two_sites("sep=,\n 0.5  2 3 \n\"4\", \"5\", \"-6\"\n\u{1a}");
        assert_two_sites("\"0.5,2,3\"\n\"4,5,-6\"\n");
        assert_two_sites("name,x,y,z\n5\" bolt,0.5,2,3\n,,,\nnut,4,5,-6,\n");
    }

    #[test]
    fn a_bad_row_is_never_skipped_as_a_title_or_as_units() {
        for (text, cause) in [
            ("1,2\n4,5,6\n", "line 1: a site is three numbers"),
            ("x,y,z\n1,two,3\n4,5,6\n", "line 2: `two` is not a coordinate"),
            ("x,y,z\nn/a,n/a,n/a\n4,5,6\n", "line 2: `n/a`"),
            ("x,y,z\nm,mm,m\n4,5,6\n", "line 2: `m`"),
            ("x,y,z\n1,2,3\nm,m,m\n", "line 3: `m`"),
            ("n,x,y,z\n\"a,\n1\",1,2,3\n\"b, 1\",1,2,oops\n", "line 4: `oops`"),
        ] {
            let error = parsed(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }

    #[test]
    fn reading_sites_can_be_cancelled() {
        let text = "1,2,3\n".repeat(100);
        assert_cancellable(100, |context| parse(text.as_bytes(), context));
    }
}
