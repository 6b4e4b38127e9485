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

    /// In bytes.
    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

pub(super) struct Property {
    pub name: String,
    /// The type of its value, or of each item if it is a list.
    pub scalar: Scalar,
    /// The type of the length that precedes the items, if it is a list.
    pub list_length: Option<Scalar>,
}

/// The place of a property among those of its element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PropertyId(pub usize);

impl PropertyId {
    #[inline]
    pub fn index(self) -> usize {
        self.0
    }
}

pub(super) struct Element {
    /// In lower case.
    pub name: String,
    /// The number of its records.
    pub count: usize,
    pub properties: Vec<Property>,
}

impl Element {
    #[inline]
    pub fn property(&self, id: PropertyId) -> &Property {
        &self.properties[id.index()]
    }

    pub fn property_ids(&self) -> impl Iterator<Item = PropertyId> + use<> {
        (0..self.properties.len()).map(PropertyId)
    }
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The names in `comment TextureFile` lines, as MeshLab writes them.
    pub textures: Vec<String>,
    /// The offset of the body in the file.
    pub body_start: usize,
}

impl Header {
    pub fn parse(file: &[u8]) -> Result<Self> {
        let end_of = |line: &[u8]| scan::offset(file, line) + line.len();
        let mut lines = scan::lines(file).filter(|line| Words::new(line).next().is_some());
        let first_line = lines.next().unwrap_or_default();
        if !Words::new(first_line).rest().eq_ignore_ascii_case(b"ply") {
            return Err(Error::new("this is not a PLY file: it does not begin with `ply`").at_line(file, 0));
        }
        let mut declarations = Declarations::default();
        for line in lines {
            if Words::new(line).uncommented().rest().eq_ignore_ascii_case(b"end_header") {
                let Declarations { encoding: Some(encoding), elements, textures } = declarations else {
                    return Err(scan::locate(Error::new("the header has no `format`"), file, line));
                };
                // A binary body may begin with the byte of a line feed. So a CRLF is only taken for one ending if the
                // first line has one too.
                let ends_in_crlf = |line| file[end_of(line)..].starts_with(b"\r\n");
                let ending_length = if ends_in_crlf(first_line) && ends_in_crlf(line) { 2 } else { 1 };
                let body_start = file.len().min(end_of(line) + ending_length);
                return Ok(Self { encoding, elements, textures, body_start });
            }
            // A line in which the file ends is cut short, and the error below says so.
            if end_of(line) < file.len() {
                declarations.parse_line(line).map_err(|error| scan::locate(error, file, line))?;
            }
        }
        Err(Error::new("the file is truncated: it has no `end_header`").at_line(file, file.len()))
    }
}

/// What the header's lines have said so far.
#[derive(Default)]
struct Declarations {
    encoding: Option<Encoding>,
    elements: Vec<Element>,
    textures: Vec<String>,
}

impl Declarations {
    fn parse_line(&mut self, line: &[u8]) -> Result<()> {
        let words: Vec<String> = Words::new(line).uncommented().map(scan::decode_name).collect();
        let lower_case: Vec<String> = words.iter().map(|word| word.to_lowercase()).collect();
        let last_word = words.last().map_or("", String::as_str);
        match lower_case.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["property", "list", length, scalar, _] => self.add_property(last_word, scalar, Some(length))?,
            ["property", scalar, _] => self.add_property(last_word, scalar, None)?,
            ["format", "ascii", ..] => self.encoding = Some(Encoding::Ascii),
            ["format", "binary_little_endian", ..] => self.encoding = Some(Encoding::LittleEndian),
            ["format", "binary_big_endian", ..] => self.encoding = Some(Encoding::BigEndian),
            ["element", name, count] => {
                let Ok(count) = count.parse() else { bail!("`{count}` is not a count") };
                self.elements.push(Element { name: name.to_owned(), count, properties: Vec::new() });
            }
            ["comment", "texturefile", _, ..] => {
                // The name is all that follows those two words.
                let mut rest = Words::new(line);
                rest.nth(1);
                self.textures.push(rest.name());
            }
            ["format" | "element" | "property", ..] => bail!("this line of the header is malformed"),
            // Comments, and the bare remarks that some exporters write.
            _ => {}
        }
        Ok(())
    }

    fn add_property(&mut self, name: &str, scalar: &str, list_length: Option<&str>) -> Result<()> {
        let Some(element) = self.elements.last_mut() else { bail!("this property is in no element") };
        let scalar = Scalar::parse(scalar)?;
        let list_length = list_length.map(Scalar::parse).transpose()?;
        element.properties.push(Property { name: name.to_owned(), scalar, list_length });
        Ok(())
    }
}
