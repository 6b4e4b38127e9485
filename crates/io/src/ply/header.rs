//! Parses a PLY header.

use flinders_job::{Error, Result, bail};

use crate::scan::{self, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

impl Scalar {
    fn parse(name: &str) -> Result<Self> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => bail!("`{name}` is not a type of PLY"),
        })
    }

    #[inline]
    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 4, 4, 8][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Ascii,
    Little,
    Big,
}

pub(super) struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// The type of its length, if it is a list.
    pub list: Option<Scalar>,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

#[derive(Default)]
pub(super) struct Header {
    pub encoding: Option<Encoding>,
    pub elements: Vec<Element>,
    pub textures: Vec<String>,
    /// Where the body starts.
    pub length: usize,
}

impl Header {
    pub fn parse(text: &[u8]) -> Result<Self> {
        let mut header = Self::default();
        let mut lines = scan::lines(text).filter(|line| Words::new(line).next().is_some());
        let first = lines.next().filter(|line| Words::new(line).rest().eq_ignore_ascii_case(b"ply"));
        let first = first.ok_or_else(|| {
            Error::new("this is not a PLY file: it does not begin with `ply`").at_line(text, 0)
        })?;
        // A binary body may begin with the byte of a line feed, so only the header's own ending is skipped.
        let has_crlf = text[scan::offset(text, first) + first.len()..].starts_with(b"\r\n");
        for line in lines {
            if Words::new(line).uncommented().rest().eq_ignore_ascii_case(b"end_header") {
                let end = scan::offset(text, line) + line.len();
                header.length =
                    text.len().min(end + if has_crlf && text[end..].starts_with(b"\r\n") { 2 } else { 1 });
                return match header.encoding {
                    Some(_) => Ok(header),
                    None => Err(scan::blame(Error::new("the header has no `format`"), text, line)),
                };
            }
            if scan::offset(text, line) + line.len() < text.len() {
                header.parse_line(line).map_err(|error| scan::blame(error, text, line))?;
            }
        }
        Err(Error::new("the file is truncated: it has no `end_header`").at_line(text, text.len()))
    }

    fn parse_line(&mut self, line: &[u8]) -> Result<()> {
        let spelled: Vec<String> = Words::new(line).uncommented().map(scan::decode_name).collect();
        let lower: Vec<String> = spelled.iter().map(|word| word.to_lowercase()).collect();
        let mut property = |scalar: &str, list: Option<&str>| {
            let Some(element) = self.elements.last_mut() else { bail!("this property is in no element") };
            let (scalar, list) = (Scalar::parse(scalar)?, list.map(Scalar::parse).transpose()?);
            element.properties.push(Property { name: spelled[spelled.len() - 1].clone(), scalar, list });
            Ok(())
        };
        match lower.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["property", "list", length, scalar, _] => property(scalar, Some(length))?,
            ["property", scalar, _] => property(scalar, None)?,
            ["format", "ascii", ..] => self.encoding = Some(Encoding::Ascii),
            ["format", "binary_little_endian", ..] => self.encoding = Some(Encoding::Little),
            ["format", "binary_big_endian", ..] => self.encoding = Some(Encoding::Big),
            ["element", name, count] => {
                let Ok(count) = count.parse() else { bail!("`{count}` is not a count") };
                self.elements.push(Element { name: name.to_owned(), count, properties: Vec::new() });
            }
            ["comment", "texturefile", _, ..] => {
                let mut words = Words::new(line);
                words.nth(1);
                self.textures.push(words.name());
            }
            ["format" | "element" | "property", ..] => bail!("this line of the header is malformed"),
            // Comments, and the bare remarks that some exporters write.
            _ => {}
        }
        Ok(())
    }
}
