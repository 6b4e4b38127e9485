//! Parses the lines of an OBJ, a run of them on each thread.

use std::borrow::Cow;

use flinders_job::{Error, Result, bail};
use flinders_mesh::NONE;
use glam::{DVec3, Vec3};

use crate::scan::{self, Words};

/// A statement that holds for the faces after it.
pub(super) enum Statement {
    Object(String),
    Group(String),
    Material(String),
    Smoothing(u32),
    Library(String),
}

/// How many positions, UVs and normals there are.
type Counts = [usize; 3];

#[derive(Default)]
pub(super) struct Chunk {
    pub positions: Vec<DVec3>,
    /// Each with its position's number in the file.
    pub colors: Vec<(usize, Vec3)>,
    /// ZBrush's colours, which stand in comments, in the order of the positions.
    pub painted: Vec<Vec3>,
    pub uvs: Vec<f32>,
    pub normals: Vec<f32>,
    pub sizes: Vec<u32>,
    /// The position, the UV and the normal of each corner. A list is empty if the file has none of that kind.
    pub indices: [Vec<u32>; 3],
    /// Each with the number of the chunk's faces before it.
    pub statements: Vec<(usize, Statement)>,
    /// Lines, points and curves.
    pub not_faces: usize,
    pub unknown: usize,
    seen: Counts,
}

pub(super) fn parse(original: &[u8]) -> Result<Vec<Chunk>> {
    let text = join_continued(original);
    let chunks = scan::chunks(&text);
    // Indices can count back from the end, so each chunk must know how much stands before it.
    let counts = scan::in_parallel(&chunks, |chunk| Ok(count(chunk)))?;
    let mut totals = [0; 3];
    let before = counts.iter().map(|own| {
        let after = [0, 1, 2].map(|kind| totals[kind] + own[kind]);
        std::mem::replace(&mut totals, after)
    });
    let work: Vec<_> = chunks.into_iter().zip(before).collect();
    scan::in_parallel(&work, |&(lines, seen)| {
        let mut chunk = Chunk { seen, ..Chunk::default() };
        for line in scan::lines(lines) {
            let start = scan::offset(&text, line);
            chunk
                .line(line, &totals, start + line.len() == text.len())
                .map_err(|error| error.at_line(original, start))?;
        }
        Ok(chunk)
    })
}

/// Blanks out each `\` that ends a line, and that ending. Every other byte keeps its offset.
fn join_continued(text: &[u8]) -> Cow<'_, [u8]> {
    let mut joined = Cow::Borrowed(text);
    for slash in memchr::memchr_iter(b'\\', text) {
        let end =
            slash + 1 + text[slash + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let ending = [&b"\r\n"[..], b"\n", b"\r"].into_iter().find(|ending| text[end..].starts_with(ending));
        let line =
            || &text[memchr::memrchr2(b'\n', b'\r', &text[..slash]).map_or(0, |before| before + 1)..slash];
        if let Some(ending) = ending.filter(|_| !line().contains(&b'#')) {
            joined.to_mut()[slash..end + ending.len()].fill(b' ');
        }
    }
    joined
}

/// 0, 1 or 2 for `v`, `vt` or `vn`.
#[inline]
fn vertex_kind(keyword: &[u8]) -> Option<usize> {
    match keyword {
        [b'v' | b'V'] => Some(0),
        [b'v' | b'V', b't' | b'T'] => Some(1),
        [b'v' | b'V', b'n' | b'N'] => Some(2),
        _ => None,
    }
}

fn count(text: &[u8]) -> Counts {
    let mut counts = [0; 3];
    scan::lines(text)
        .filter_map(|line| vertex_kind(Words::new(line).next()?))
        .for_each(|kind| counts[kind] += 1);
    counts
}

impl Chunk {
    /// `is_cut` says that the file ends in this line, with no line ending.
    fn line(&mut self, line: &[u8], totals: &Counts, is_cut: bool) -> Result<()> {
        let mut words = Words::new(line);
        let Some(keyword) = words.next() else { return Ok(()) };
        if let Some(kind) = vertex_kind(keyword) {
            return self.vertex(kind, words);
        }
        if matches!(keyword, b"f" | b"F") {
            let before = self.indices.each_ref().map(Vec::len);
            if !is_cut && self.plain_face(words.rest(), totals).is_some() {
                return Ok(());
            }
            self.indices.iter_mut().zip(before).for_each(|(list, length)| list.truncate(length));
            return self.face(words.uncommented(), totals, is_cut);
        }
        let statement = match &keyword.to_ascii_lowercase()[..] {
            b"o" => Statement::Object(words.name()),
            b"g" => Statement::Group(words.name()),
            b"usemtl" => Statement::Material(words.name()),
            b"mtllib" => Statement::Library(words.name()),
            b"s" => Statement::Smoothing(match words.next().unwrap_or_default() {
                word if word.eq_ignore_ascii_case(b"on") => 1,
                word => scan::number(word).unwrap_or(0.0) as u32,
            }),
            other => {
                match other {
                    b"#mrgb" => self.painted.extend(words.rest().chunks_exact(8).filter_map(painted_color)),
                    b"l" | b"p" | b"curv" | b"curv2" | b"surf" => self.not_faces += 1,
                    [b'#', ..] => {}
                    _ => self.unknown += 1,
                }
                return Ok(());
            }
        };
        self.statements.push((self.sizes.len(), statement));
        Ok(())
    }

    fn vertex(&mut self, kind: usize, words: Words) -> Result<()> {
        let (mut numbers, mut count) = ([0.0; 7], 0);
        for (number, word) in numbers.iter_mut().zip(words.take_while(|word| !word.starts_with(b"#"))) {
            *number = if kind == 2 { scan::number(word)? } else { scan::finite_number(word)? };
            count += 1;
        }
        match (kind, count) {
            (0, 3..) => self.positions.push(DVec3::from_slice(&numbers)),
            (1, 1..) => self.uvs.extend([numbers[0] as f32, (1.0 - numbers[1]) as f32]),
            (2, 3..) => self.normals.extend(DVec3::from_slice(&numbers).as_vec3().to_array()),
            _ => bail!("this line has too few numbers; is the file truncated?"),
        }
        if kind == 0 && count >= 6 {
            self.colors.push((self.seen[0], DVec3::from_slice(&numbers[3..]).as_vec3()));
        }
        self.seen[kind] += 1;
        Ok(())
    }

    /// The usual face in one pass: sound indices that count from the start, with one blank between corners.
    #[inline]
    fn plain_face(&mut self, text: &[u8], totals: &Counts) -> Option<()> {
        let (mut at, mut size) = (0, 0);
        while at < text.len() {
            let mut has_more = true;
            for (list, &total) in self.indices.iter_mut().zip(totals) {
                let (start, mut number) = (at, 0usize);
                if has_more {
                    while let Some(digit @ 0..10) = text.get(at).map(|byte| byte.wrapping_sub(b'0')) {
                        (number, at) = (number.wrapping_mul(10).wrapping_add(digit.into()), at + 1);
                    }
                    let (end, digits) = (*text.get(at).unwrap_or(&b' '), at - start);
                    (has_more, at) = (end == b'/', at + 1);
                    (digits < 11 && (has_more || end == b' ')).then_some(())?;
                }
                if total > 0 {
                    list.push((1..=total).contains(&number).then(|| number as u32 - 1)?);
                }
            }
            size = (totals[0] > 0 && !has_more).then_some(size + 1)?;
        }
        (size >= 3).then(|| self.sizes.push(size))
    }

    fn face(&mut self, words: Words, totals: &Counts, is_cut: bool) -> Result<()> {
        let (mut size, mut first_form) = (0, None);
        for word in words {
            let (mut fields, mut form) = (word.split(|&byte| byte == b'/'), [false; 3]);
            for kind in 0..3 {
                let field = fields.next().filter(|field| !field.is_empty() || kind == 0);
                form[kind] = field.is_some();
                // Some exporters number UVs and normals that they never write.
                if kind == 0 || totals[kind] > 0 {
                    let index =
                        field.map(|field| resolve(field, kind, self.seen[kind], totals[kind])).transpose()?;
                    self.indices[kind].push(index.unwrap_or(NONE));
                }
            }
            if *first_form.get_or_insert(form) != form && is_cut {
                bail!("the file is truncated: it ends inside this face");
            }
            size += 1;
        }
        if size < 3 {
            bail!("a face needs three vertices or more; is the file truncated?");
        }
        self.sizes.push(size);
        Ok(())
    }
}

/// An index counted from 0, where `seen` of `total` stand before the face.
#[inline]
fn resolve(field: &[u8], kind: usize, seen: usize, total: usize) -> Result<u32> {
    let digits = field.strip_prefix(b"-").or(field.strip_prefix(b"+")).unwrap_or(field);
    let number = digits.iter().try_fold(0usize, |number, digit| {
        digit.is_ascii_digit().then(|| number.saturating_mul(10).saturating_add(usize::from(digit - b'0')))
    });
    let index = number.and_then(|number| {
        if field.starts_with(b"-") {
            seen.checked_sub(number).filter(|_| number > 0)
        } else {
            number.checked_sub(1)
        }
    });
    index.filter(|&index| index < total).map(|index| index as u32).ok_or_else(|| {
        let (field, name) = (scan::decode_name(&field[..field.len().min(40)]), ["v", "vt", "vn"][kind]);
        Error::new(match number.filter(|_| !digits.is_empty()) {
            Some(_) => format!(
                "the index {field} is out of range: the file has {total} `{name}` lines, counted from 1"
            ),
            None => format!("`{field}` is not an index"),
        })
    })
}

/// `MMRRGGBB` in hexadecimal: a mask, then the colour.
fn painted_color(digits: &[u8]) -> Option<Vec3> {
    let [_, red, green, blue] = u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?.to_be_bytes();
    Some(Vec3::from_array([red, green, blue].map(f32::from)) / 255.0)
}
