//! Parses the lines of an OBJ, a chunk of them on each thread.
//!
//! It takes two passes. An index may count back from the last vertex before its face, so the first pass counts each
//! chunk's vertices. Their prefix sums then let the second pass resolve every index without the other chunks.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use flinders_job::{Context, Error, Result, bail};
use flinders_mesh::NONE;
use glam::{DVec3, Vec3};

use crate::parallel::parse_in_parallel;
use crate::scan::{self, Words};

/// The kinds of vertex data, each with a list and indices of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Position,
    Uv,
    Normal,
}

impl Kind {
    /// In the order of a corner's fields, as in `f 1/2/3`.
    const ALL: [Self; 3] = [Self::Position, Self::Uv, Self::Normal];

    #[inline]
    fn of_keyword(keyword: &[u8]) -> Option<Self> {
        match keyword {
            [b'v' | b'V'] => Some(Self::Position),
            [b'v' | b'V', b't' | b'T'] => Some(Self::Uv),
            [b'v' | b'V', b'n' | b'N'] => Some(Self::Normal),
            _ => None,
        }
    }

    fn keyword(self) -> &'static str {
        match self {
            Self::Position => "v",
            Self::Uv => "vt",
            Self::Normal => "vn",
        }
    }
}

/// A value for each [`Kind`].
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ByKind<T>([T; 3]);

impl<T> Index<Kind> for ByKind<T> {
    type Output = T;

    #[inline]
    fn index(&self, kind: Kind) -> &T {
        &self.0[kind as usize]
    }
}

impl<T> IndexMut<Kind> for ByKind<T> {
    #[inline]
    fn index_mut(&mut self, kind: Kind) -> &mut T {
        &mut self.0[kind as usize]
    }
}

/// A statement that holds for the faces after it.
pub(super) enum Statement {
    Object(String),
    Group(String),
    Material(String),
    /// A smoothing group, or 0 for none.
    Smoothing(u32),
    /// The name of an MTL file.
    Library(String),
}

pub(super) struct PlacedStatement {
    /// How many of the chunk's faces stand before it.
    pub faces_before: usize,
    pub statement: Statement,
}

/// A colour that follows the numbers of a position, in sRGB from 0 to 1 or to 255.
#[derive(Clone, Copy)]
pub(super) struct PointColor {
    /// The position's index in the whole file.
    pub point: usize,
    pub color: Vec3,
}

/// What a run of lines holds.
#[derive(Default)]
pub(super) struct Chunk {
    pub positions: Vec<DVec3>,
    pub colors: Vec<PointColor>,
    /// ZBrush's Polypaint colours, which stand in comments, in the order of the positions.
    pub polypaint: Vec<Vec3>,
    pub uvs: Vec<f32>,
    pub normals: Vec<f32>,
    pub face_sizes: Vec<u32>,
    /// For each corner, an index into the whole file's list, or `NONE`. Empty for a kind that the file has none of.
    pub indices: ByKind<Vec<u32>>,
    pub statements: Vec<PlacedStatement>,
    /// How many lines, points and curves it has.
    pub other_elements: usize,
    pub unknown_statements: usize,
    /// How many vertices stand before the current line in the whole file.
    seen: ByKind<usize>,
    /// How many the whole file has.
    totals: ByKind<usize>,
}

pub(super) fn parse(original: &[u8], context: &Context) -> Result<Vec<Chunk>> {
    let text = join_continued_lines(original);
    let chunks = scan::chunks(&text);
    let counts = parse_in_parallel(&chunks, context, |lines| Ok(Counts::of(lines)))?;
    let mut totals = ByKind::default();
    let mut work = Vec::with_capacity(chunks.len());
    for (lines, count) in chunks.into_iter().zip(counts) {
        work.push((lines, count, totals));
        for kind in Kind::ALL {
            totals[kind] += count.vertices[kind];
        }
    }
    parse_in_parallel(&work, context, |&(lines, count, seen)| {
        let mut chunk = Chunk { seen, totals, ..Chunk::default() };
        chunk.reserve(count);
        for line in scan::lines(lines) {
            let start = scan::offset(&text, line);
            let is_unterminated = start + line.len() == text.len();
            chunk.parse_line(line, is_unterminated).map_err(|error| error.at_line(original, start))?;
        }
        Ok(chunk)
    })
}

/// Blanks out each `\` that ends a line, and that ending. Every other byte keeps its offset, for errors to point at.
fn join_continued_lines(text: &[u8]) -> Cow<'_, [u8]> {
    let mut joined = Cow::Borrowed(text);
    for slash in memchr::memchr_iter(b'\\', text) {
        let blanks = text[slash + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let line_end = slash + 1 + blanks;
        let ending_length = match text[line_end..] {
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => continue,
        };
        // A comment may end in a Windows folder, and does not go on.
        let line_start = memchr::memrchr2(b'\n', b'\r', &text[..slash]).map_or(0, |before| before + 1);
        if !text[line_start..slash].contains(&b'#') {
            joined.to_mut()[slash..line_end + ending_length].fill(b' ');
        }
    }
    joined
}

/// How many lines of each kind a chunk has.
#[derive(Clone, Copy, Default)]
struct Counts {
    vertices: ByKind<usize>,
    faces: usize,
}

impl Counts {
    fn of(text: &[u8]) -> Self {
        let mut counts = Self::default();
        for keyword in scan::lines(text).filter_map(|line| Words::new(line).next()) {
            match Kind::of_keyword(keyword) {
                Some(kind) => counts.vertices[kind] += 1,
                None => counts.faces += usize::from(matches!(keyword, b"f" | b"F")),
            }
        }
        counts
    }
}

impl Chunk {
    /// Makes just enough room, if the faces are triangles.
    fn reserve(&mut self, Counts { vertices, faces }: Counts) {
        self.positions.reserve_exact(vertices[Kind::Position]);
        self.uvs.reserve_exact(2 * vertices[Kind::Uv]);
        self.normals.reserve_exact(3 * vertices[Kind::Normal]);
        self.face_sizes.reserve_exact(faces);
        for kind in Kind::ALL {
            if self.totals[kind] > 0 {
                self.indices[kind].reserve_exact(3 * faces);
            }
        }
    }

    /// `is_unterminated` says that the file ends in this line with no line ending, so the line may be cut short.
    fn parse_line(&mut self, line: &[u8], is_unterminated: bool) -> Result<()> {
        let mut words = Words::new(line);
        let Some(keyword) = words.next() else { return Ok(()) };
        if let Some(kind) = Kind::of_keyword(keyword) {
            return self.parse_vertex(kind, words);
        }
        if !matches!(keyword, b"f" | b"F") {
            self.parse_statement(&keyword.to_ascii_lowercase(), words);
            return Ok(());
        }
        let lengths = ByKind(Kind::ALL.map(|kind| self.indices[kind].len()));
        if !is_unterminated && self.parse_plain_face(words.rest()) {
            return Ok(());
        }
        for kind in Kind::ALL {
            self.indices[kind].truncate(lengths[kind]);
        }
        self.parse_face(words.uncommented(), is_unterminated)
    }

    /// Takes any line that is neither a vertex nor a face.
    fn parse_statement(&mut self, keyword: &[u8], mut words: Words) {
        match keyword {
            b"o" => self.push(Statement::Object(words.name())),
            b"g" => self.push(Statement::Group(words.name())),
            b"usemtl" => self.push(Statement::Material(words.name())),
            b"mtllib" => self.push(Statement::Library(words.name())),
            b"s" => self.push(Statement::Smoothing(smoothing_group(words.next().unwrap_or_default()))),
            b"#mrgb" => self.polypaint.extend(words.rest().chunks_exact(8).filter_map(polypaint_color)),
            b"l" | b"p" | b"curv" | b"curv2" | b"surf" => self.other_elements += 1,
            [b'#', ..] => {}
            _ => self.unknown_statements += 1,
        }
    }

    fn push(&mut self, statement: Statement) {
        self.statements.push(PlacedStatement { faces_before: self.face_sizes.len(), statement });
    }

    fn parse_vertex(&mut self, kind: Kind, words: Words) -> Result<()> {
        // The longest form is a position with a colour and its alpha.
        let mut numbers = [0.0; 7];
        let mut count = 0;
        for (number, word) in numbers.iter_mut().zip(words.take_while(|word| !word.starts_with(b"#"))) {
            // A normal that is NaN is mended later.
            *number = if kind == Kind::Normal { scan::number(word)? } else { scan::finite_number(word)? };
            count += 1;
        }
        let least_count = if kind == Kind::Uv { 1 } else { 3 };
        if count < least_count {
            bail!("this line has too few numbers; is the file truncated?");
        }
        let [x, y, z, red, green, blue, _alpha] = numbers;
        match kind {
            Kind::Position => {
                self.positions.push(DVec3::new(x, y, z));
                if count >= 6 {
                    let color = DVec3::new(red, green, blue).as_vec3();
                    self.colors.push(PointColor { point: self.seen[kind], color });
                }
            }
            // V runs up in OBJ, and down here.
            Kind::Uv => self.uvs.extend([x as f32, (1.0 - y) as f32]),
            Kind::Normal => self.normals.extend([x as f32, y as f32, z as f32]),
        }
        self.seen[kind] += 1;
        Ok(())
    }

    /// The fast path for the usual face: valid, positive indices, with one space between corners. For any other it
    /// returns false, and may have pushed some indices.
    #[inline]
    fn parse_plain_face(&mut self, text: &[u8]) -> bool {
        /// An index with more digits could have overflowed.
        const MOST_DIGITS: usize = 10;
        let mut cursor = 0;
        let mut size = 0;
        while cursor < text.len() {
            let mut has_field = true;
            for kind in Kind::ALL {
                let mut number = 0usize;
                if has_field {
                    let start = cursor;
                    while let Some(digit @ 0..10) = text.get(cursor).map(|byte| byte.wrapping_sub(b'0')) {
                        number = number.wrapping_mul(10).wrapping_add(digit.into());
                        cursor += 1;
                    }
                    let separator = *text.get(cursor).unwrap_or(&b' ');
                    has_field = separator == b'/';
                    if cursor - start > MOST_DIGITS || !(has_field || separator == b' ') {
                        return false;
                    }
                    cursor += 1;
                }
                let total = self.totals[kind];
                if total > 0 {
                    if !(1..=total).contains(&number) {
                        return false;
                    }
                    self.indices[kind].push(number as u32 - 1);
                }
            }
            if has_field || self.totals[Kind::Position] == 0 {
                return false;
            }
            size += 1;
        }
        if size < 3 {
            return false;
        }
        self.face_sizes.push(size);
        true
    }

    fn parse_face(&mut self, words: Words, is_unterminated: bool) -> Result<()> {
        let mut size = 0;
        let mut first_form = None;
        for word in words {
            let form = self.parse_corner(word)?;
            if *first_form.get_or_insert(form) != form && is_unterminated {
                bail!("the file is truncated: it ends inside this face");
            }
            size += 1;
        }
        if size < 3 {
            bail!("a face needs three vertices or more; is the file truncated?");
        }
        self.face_sizes.push(size);
        Ok(())
    }

    /// Takes a corner such as `1/2/3` or `-1//3`, and returns which of its fields are given.
    #[inline]
    fn parse_corner(&mut self, word: &[u8]) -> Result<ByKind<bool>> {
        let mut fields = word.split(|&byte| byte == b'/');
        let mut form = ByKind::default();
        for kind in Kind::ALL {
            let field = fields.next().unwrap_or_default();
            let is_required = kind == Kind::Position;
            form[kind] = is_required || !field.is_empty();
            // Some exporters number UVs and normals that they never write.
            if is_required || self.totals[kind] > 0 {
                let index = if form[kind] { self.resolve_index(field, kind)? } else { NONE };
                self.indices[kind].push(index);
            }
        }
        Ok(form)
    }

    /// The index, counted from 0, of a field that counts from 1 at the start or from −1 at the current line.
    #[inline]
    fn resolve_index(&self, field: &[u8], kind: Kind) -> Result<u32> {
        let digits = field.strip_prefix(b"-").or(field.strip_prefix(b"+")).unwrap_or(field);
        let Some(number) = whole_number(digits) else {
            bail!("`{}` is not an index", scan::excerpt(field));
        };
        let index =
            if field.starts_with(b"-") { self.seen[kind].checked_sub(number) } else { number.checked_sub(1) };
        match index {
            Some(index) if number > 0 && index < self.totals[kind] => Ok(index as u32),
            _ => Err(out_of_range(field, kind, self.totals[kind])),
        }
    }
}

#[cold]
fn out_of_range(field: &[u8], kind: Kind, total: usize) -> Error {
    let index = scan::excerpt(field);
    let keyword = kind.keyword();
    Error::new(format!(
        "the index {index} is out of range: the file has {total} `{keyword}` lines, counted from 1"
    ))
}

/// The number that decimal digits spell. It saturates, so that a huge index is reported as out of range.
#[inline]
fn whole_number(digits: &[u8]) -> Option<usize> {
    if digits.is_empty() {
        return None;
    }
    let mut number = 0usize;
    for digit in digits {
        if !digit.is_ascii_digit() {
            return None;
        }
        number = number.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
    }
    Some(number)
}

/// `on` is group 1. `off`, like any other word, is none.
fn smoothing_group(word: &[u8]) -> u32 {
    if word.eq_ignore_ascii_case(b"on") { 1 } else { scan::number(word).unwrap_or(0.0) as u32 }
}

/// `MMRRGGBB` in hexadecimal: a mask, then the colour.
fn polypaint_color(digits: &[u8]) -> Option<Vec3> {
    let packed = u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
    let [_mask, red, green, blue] = packed.to_be_bytes();
    Some(Vec3::from_array([red, green, blue].map(f32::from)) / 255.0)
}
