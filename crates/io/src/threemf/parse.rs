//! Reads one model file of a 3MF archive, as it is unpacked.

use std::collections::BTreeMap;
use std::io::{BufReader, Read};

use flinders_job::{Error, Limits, Result, bail};
use flinders_mesh::{NONE, Wrap};
use glam::{DAffine3, DVec3};
use quick_xml::events::{BytesStart, Event};

/// An object of this file or of the one at `path`, and where it goes.
pub(super) struct Use {
    pub id: u32,
    pub path: Option<String>,
    pub matrix: DAffine3,
}

#[derive(Default)]
pub(super) struct Object {
    pub name: Option<String>,
    pub points: Vec<DVec3>,
    pub corners: Vec<u32>,
    /// For each triangle: its group of properties or `NONE`, and each corner's place in that.
    pub properties: Vec<[u32; 4]>,
    pub components: Vec<Use>,
    default: [u32; 2],
}

/// Colours are sRGB, with alpha.
pub(super) enum Resource {
    Materials(Vec<(String, [f64; 4])>),
    Colors(Vec<[f64; 4]>),
    Texture(String, [Wrap; 2]),
    /// With the ID of their texture.
    Uvs(u32, Vec<[f32; 2]>),
    /// A mix of other groups.
    Mixed,
}

#[derive(Default)]
pub(super) struct Model {
    pub unit: Option<f64>,
    pub objects: BTreeMap<u32, Object>,
    pub resources: BTreeMap<u32, Resource>,
    pub items: Vec<Use>,
    pub has_beams: bool,
    /// The ID of the object or the resource that is being read, and the triangles so far.
    open: u32,
    triangles: usize,
}

/// The attributes of an element, without their prefixes.
struct Tag(Vec<(String, String)>);

impl Tag {
    fn fill(&mut self, start: &BytesStart) -> Result<()> {
        let mut count = 0;
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| Error::new(error.to_string()))?;
            self.0.resize(self.0.len().max(count + 1), Default::default());
            self.0[count].0.replace_range(.., attribute.key.local_name().as_ref());
            self.0[count].1.replace_range(
                ..,
                &quick_xml::escape::unescape(&attribute.value).unwrap_or(attribute.value.clone()),
            );
            count += 1;
        }
        self.0[count..].iter_mut().for_each(|stale| stale.0.clear());
        Ok(())
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|attribute| attribute.0 == name).map(|attribute| attribute.1.trim())
    }

    fn optional<T: std::str::FromStr>(&self, name: &str) -> Result<Option<T>> {
        let cause = |text: &str| {
            Error::new(format!(
                "`{name}` is `{text}`, which is not such a number{}",
                if text.contains(',') { "; it has a decimal comma" } else { "" }
            ))
        };
        self.text(name).map(|text| text.parse().map_err(|_| cause(text))).transpose()
    }

    fn number<T: std::str::FromStr>(&self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| Error::new(format!("`{name}` is missing")))
    }

    fn color(&self, name: &str) -> [f64; 4] {
        let digits = self.text(name).unwrap_or_default().trim_start_matches('#');
        [0, 2, 4, 6].map(|at| {
            digits
                .get(at..at + 2)
                .and_then(|pair| u8::from_str_radix(pair, 16).ok())
                .map_or(1.0, |level| f64::from(level) / 255.0)
        })
    }

    fn placement(&self) -> Result<Use> {
        let text = self.text("transform").unwrap_or("1 0 0 0 1 0 0 0 1 0 0 0");
        let numbers: Option<Vec<f64>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
        let Some(Ok(numbers)) = numbers.map(<[f64; 12]>::try_from) else {
            bail!("the transform `{text}` is not twelve numbers")
        };
        Ok(Use {
            id: self.number("objectid")?,
            path: self.text("path").map(str::to_owned),
            matrix: DAffine3::from_cols_array(&numbers),
        })
    }
}

impl Model {
    fn take(&mut self, name: &str, tag: &Tag, limits: &Limits) -> Result<()> {
        let wrap = |name| match tag.text(name) {
            Some("mirror") => Wrap::Mirror,
            Some("clamp" | "none") => Wrap::Clamp,
            _ => Wrap::Repeat,
        };
        let begun = match name {
            "basematerials" => Resource::Materials(Vec::new()),
            "colorgroup" => Resource::Colors(Vec::new()),
            "texture2d" => Resource::Texture(
                tag.text("path").unwrap_or_default().to_owned(),
                ["tilestyleu", "tilestylev"].map(wrap),
            ),
            "texture2dgroup" => Resource::Uvs(tag.number("texid")?, Vec::new()),
            "multiproperties" | "compositematerials" => Resource::Mixed,
            _ => return self.fill_in(name, tag, limits),
        };
        self.open = tag.number("id")?;
        self.resources.insert(self.open, begun);
        Ok(())
    }

    /// Takes an element that starts no group of properties.
    fn fill_in(&mut self, name: &str, tag: &Tag, limits: &Limits) -> Result<()> {
        match (name, self.objects.get_mut(&self.open), self.resources.get_mut(&self.open)) {
            ("vertex", Some(object), _) => {
                object.points.push(DVec3::new(tag.number("x")?, tag.number("y")?, tag.number("z")?));
                limits.check_faces(object.points.len() / 3)?;
            }
            ("triangle", Some(object), _) => {
                for index in [tag.number("v1")?, tag.number("v2")?, tag.number::<u32>("v3")?] {
                    if index as usize >= object.points.len() {
                        bail!(
                            "the index {index} is out of range: there are {} vertices",
                            object.points.len()
                        );
                    }
                    object.corners.push(index);
                }
                let (group, first) = (
                    tag.optional("pid")?.unwrap_or(object.default[0]),
                    tag.optional("p1")?.unwrap_or(object.default[1]),
                );
                object.properties.push([
                    group,
                    first,
                    tag.optional("p2")?.unwrap_or(first),
                    tag.optional("p3")?.unwrap_or(first),
                ]);
                self.triangles += 1;
                limits.check_faces(self.triangles)?;
            }
            ("component", Some(object), _) => object.components.push(tag.placement()?),
            ("base", _, Some(Resource::Materials(all))) => {
                all.push((tag.text("name").unwrap_or("material").to_owned(), tag.color("displaycolor")))
            }
            ("color", _, Some(Resource::Colors(all))) => all.push(tag.color("color")),
            ("tex2coord", _, Some(Resource::Uvs(_, all))) => {
                all.push([tag.number("u")?, 1.0 - tag.number::<f32>("v")?])
            }
            ("item", ..) => self.items.push(tag.placement()?),
            ("beamlattice", ..) => self.has_beams = true,
            ("object", ..) => {
                let (name, default) = (
                    tag.text("name").map(str::to_owned),
                    [tag.optional("pid")?.unwrap_or(NONE), tag.optional("pindex")?.unwrap_or(0)],
                );
                self.open = tag.number("id")?;
                self.objects.insert(self.open, Object { name, default, ..Object::default() });
            }
            ("model", ..) => {
                let unit = tag.text("unit").unwrap_or("millimeter");
                let known = super::UNITS.iter().find(|known| known.0.eq_ignore_ascii_case(unit));
                self.unit =
                    Some(known.ok_or_else(|| Error::new(format!("`{unit}` is not a unit of 3MF")))?.1);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn parse(source: impl Read, limits: &Limits) -> Result<Self> {
        /// No element or text is longer, so none takes memory without end.
        const LONGEST: u64 = 64 << 20;
        let mut xml = quick_xml::Reader::from_reader(BufReader::with_capacity(1 << 16, source).take(LONGEST));
        let (mut model, mut tag, mut buffer, mut depth) =
            (Self::default(), Tag(Vec::new()), Vec::new(), 0usize);
        loop {
            buffer.clear();
            xml.get_mut().set_limit(LONGEST);
            let offset = xml.buffer_position() as usize;
            let mut step = || {
                let event = xml
                    .read_event_into(&mut buffer)
                    .map_err(|error| Error::new(format!("this is not valid XML: {error}")))?;
                depth = (depth + usize::from(matches!(event, Event::Start(_))))
                    .saturating_sub(matches!(event, Event::End(_)).into());
                match event {
                    Event::Start(start) | Event::Empty(start) => tag
                        .fill(&start)
                        .and_then(|()| model.take(start.local_name().as_ref(), &tag, limits))?,
                    Event::Eof if depth > 0 || model.unit.is_none() => bail!("the model is truncated"),
                    Event::Eof => return Ok(true),
                    _ if xml.get_ref().limit() == 0 => bail!("it has a text of over 64 MB"),
                    _ => {}
                }
                limits.check_nesting(depth).map(|()| false)
            };
            if step().map_err(|error| error.about(format_args!("at byte {offset}")))? {
                return Ok(model);
            }
        }
    }
}
