//! Parses one model file of a 3MF archive. It streams the XML as that is unpacked, and builds no tree.

use std::io::{BufReader, Read};
use std::str::FromStr;

use flinders_job::{Context, Error, Limits, Result, bail};
use flinders_mesh::Wrap;
use glam::{DAffine3, DVec3};
use quick_xml::events::{BytesStart, Event};

use super::model::{BaseMaterial, Model, Object, Placement, Resource, ResourceId, Srgba, TriangleProperties};
use super::units;

/// The most bytes of one tag or text, so that none takes memory without end.
const LONGEST_EVENT: u64 = 64 << 20;

pub(super) fn parse(source: impl Read, context: &Context) -> Result<Model> {
    const BUFFER_SIZE: usize = 64 << 10;
    let source = BufReader::with_capacity(BUFFER_SIZE, source).take(LONGEST_EVENT);
    let mut xml = quick_xml::Reader::from_reader(source);
    let mut parser = Parser::new(&context.limits);
    let mut buffer = Vec::new();
    let mut event_count = 0;
    while !parser.is_finished {
        context.check_at(event_count)?;
        event_count += 1;
        buffer.clear();
        xml.get_mut().set_limit(LONGEST_EVENT);
        let offset = xml.buffer_position();
        let outcome = match xml.read_event_into(&mut buffer) {
            Ok(event) => parser.take_event(event, xml.get_ref().limit()),
            Err(error) => Err(Error::new(format!("this is not valid XML: {error}"))),
        };
        outcome.map_err(|error| error.about(format_args!("at byte {offset}")))?;
    }
    Ok(parser.model)
}

struct Parser<'a> {
    limits: &'a Limits,
    model: Model,
    /// Those of the current element.
    attributes: Attributes,
    /// The object or the resource that began last, to which the following elements belong.
    current: ResourceId,
    /// The property group of the current object's triangles that name none, and their index in it.
    default_group: ResourceId,
    default_index: u32,
    triangle_count: usize,
    depth: usize,
    is_finished: bool,
}

impl<'a> Parser<'a> {
    fn new(limits: &'a Limits) -> Self {
        Self {
            limits,
            model: Model::default(),
            attributes: Attributes::default(),
            current: ResourceId::default(),
            default_group: ResourceId::NONE,
            default_index: 0,
            triangle_count: 0,
            depth: 0,
            is_finished: false,
        }
    }

    /// `allowance_left` is how many more bytes the event could have had. At 0 it was cut short.
    fn take_event(&mut self, event: Event, allowance_left: u64) -> Result<()> {
        match event {
            Event::Start(tag) => {
                self.depth += 1;
                self.take_element(&tag)?;
            }
            Event::Empty(tag) => self.take_element(&tag)?,
            Event::Eof if self.depth > 0 || self.model.unit.is_none() => bail!("the model is truncated"),
            Event::Eof => self.is_finished = true,
            _ if allowance_left == 0 => bail!("it has a text of over 64 MB"),
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.limits.check_nesting(self.depth)
    }

    /// Elements that are unknown, or out of their place, are skipped.
    fn take_element(&mut self, tag: &BytesStart) -> Result<()> {
        self.attributes.read(tag)?;
        let name = tag.local_name();
        let name: &str = name.as_ref();
        match name {
            "vertex" => self.add_vertex()?,
            "triangle" => self.add_triangle()?,
            "base" | "color" | "tex2coord" => self.add_property(name)?,
            "component" => {
                if let Some(object) = self.model.objects.get_mut(&self.current) {
                    object.components.push(self.attributes.placement()?);
                }
            }
            "item" => self.model.build_items.push(self.attributes.placement()?),
            "object" => self.begin_object()?,
            "basematerials" => self.begin_resource(Resource::BaseMaterials(Vec::new()))?,
            "colorgroup" => self.begin_resource(Resource::Colors(Vec::new()))?,
            "texture2d" => {
                let path = self.attributes.text("path").unwrap_or_default().to_owned();
                let wrap = ["tilestyleu", "tilestylev"].map(|name| self.attributes.wrap(name));
                self.begin_resource(Resource::Texture { path, wrap })?;
            }
            "texture2dgroup" => {
                let texture = ResourceId(self.attributes.number("texid")?);
                self.begin_resource(Resource::Uvs { texture, uvs: Vec::new() })?;
            }
            "multiproperties" | "compositematerials" => self.begin_resource(Resource::Mixed)?,
            "beamlattice" => self.model.has_beam_lattice = true,
            "model" => {
                let unit = self.attributes.text("unit").unwrap_or("millimeter");
                let Some(length) = units::length_of(unit) else { bail!("`{unit}` is not a unit of 3MF") };
                self.model.unit = Some(length);
            }
            _ => {}
        }
        Ok(())
    }

    fn begin_resource(&mut self, resource: Resource) -> Result<()> {
        self.current = ResourceId(self.attributes.number("id")?);
        self.model.resources.insert(self.current, resource);
        Ok(())
    }

    fn begin_object(&mut self) -> Result<()> {
        let name = self.attributes.text("name").map(str::to_owned);
        self.default_group = self.attributes.optional_number("pid")?.map_or(ResourceId::NONE, ResourceId);
        self.default_index = self.attributes.optional_number("pindex")?.unwrap_or(0);
        self.current = ResourceId(self.attributes.number("id")?);
        self.model.objects.insert(self.current, Object { name, ..Object::default() });
        Ok(())
    }

    fn add_vertex(&mut self) -> Result<()> {
        let Some(object) = self.model.objects.get_mut(&self.current) else { return Ok(()) };
        let attributes = &self.attributes;
        object.points.push(DVec3::new(
            attributes.number("x")?,
            attributes.number("y")?,
            attributes.number("z")?,
        ));
        // No mesh within the limit needs more than three points a face.
        self.limits.check_faces(object.points.len() / 3)
    }

    fn add_triangle(&mut self) -> Result<()> {
        let Some(object) = self.model.objects.get_mut(&self.current) else { return Ok(()) };
        let attributes = &self.attributes;
        let points: [u32; 3] = [attributes.number("v1")?, attributes.number("v2")?, attributes.number("v3")?];
        for point in points {
            if point as usize >= object.points.len() {
                bail!("the index {point} is out of range: there are {} vertices", object.points.len());
            }
            object.corners.push(point);
        }
        let group = attributes.optional_number("pid")?.map_or(self.default_group, ResourceId);
        let first = attributes.optional_number("p1")?.unwrap_or(self.default_index);
        let second = attributes.optional_number("p2")?.unwrap_or(first);
        let third = attributes.optional_number("p3")?.unwrap_or(first);
        object.triangle_properties.push(TriangleProperties { group, indices: [first, second, third] });
        self.triangle_count += 1;
        self.limits.check_faces(self.triangle_count)
    }

    /// Adds the element called `name` to the current property group, if that holds such elements.
    fn add_property(&mut self, name: &str) -> Result<()> {
        let Some(resource) = self.model.resources.get_mut(&self.current) else { return Ok(()) };
        let attributes = &self.attributes;
        match resource {
            Resource::BaseMaterials(materials) if name == "base" => {
                let name = attributes.text("name").unwrap_or("material").to_owned();
                materials.push(BaseMaterial { name, color: attributes.color("displaycolor") });
            }
            Resource::Colors(colors) if name == "color" => colors.push(attributes.color("color")),
            Resource::Uvs { uvs, .. } if name == "tex2coord" => {
                // V runs up in 3MF, and down here.
                uvs.push([attributes.number("u")?, 1.0 - attributes.number::<f32>("v")?]);
            }
            Resource::BaseMaterials(_)
            | Resource::Colors(_)
            | Resource::Uvs { .. }
            | Resource::Texture { .. }
            | Resource::Mixed => {}
        }
        Ok(())
    }
}

/// The XML attributes of an element. Their strings are used again for the next, which saves millions of allocations.
#[derive(Default)]
struct Attributes {
    slots: Vec<XmlAttribute>,
    /// How many slots are the current element's.
    count: usize,
}

#[derive(Default)]
struct XmlAttribute {
    /// Without its namespace prefix.
    name: String,
    value: String,
}

impl Attributes {
    fn read(&mut self, tag: &BytesStart) -> Result<()> {
        self.count = 0;
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| Error::new(error.to_string()))?;
            if self.count == self.slots.len() {
                self.slots.push(XmlAttribute::default());
            }
            let slot = &mut self.slots[self.count];
            slot.name.clear();
            slot.name.push_str(attribute.key.local_name().as_ref());
            slot.value.clear();
            // A bare `&` in a name is common, and is kept as it is.
            let unescaped = quick_xml::escape::unescape(&attribute.value);
            slot.value.push_str(unescaped.as_deref().unwrap_or(&attribute.value));
            self.count += 1;
        }
        Ok(())
    }

    fn text(&self, name: &str) -> Option<&str> {
        let attribute = self.slots[..self.count].iter().find(|attribute| attribute.name == name)?;
        Some(attribute.value.trim())
    }

    fn optional_number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let Some(text) = self.text(name) else { return Ok(None) };
        let Ok(number) = text.parse() else {
            let hint = if text.contains(',') { "; it has a decimal comma" } else { "" };
            bail!("`{name}` is `{text}`, which is not such a number{hint}");
        };
        Ok(Some(number))
    }

    fn number<T: FromStr>(&self, name: &str) -> Result<T> {
        self.optional_number(name)?.ok_or_else(|| Error::new(format!("`{name}` is missing")))
    }

    /// `#RRGGBB` or `#RRGGBBAA`. A channel that is missing or malformed is 1.
    fn color(&self, name: &str) -> Srgba {
        let digits = self.text(name).unwrap_or_default().trim_start_matches('#');
        let byte = |channel: usize| u8::from_str_radix(digits.get(2 * channel..2 * channel + 2)?, 16).ok();
        std::array::from_fn(|channel| byte(channel).map_or(1.0, |level| f64::from(level) / 255.0))
    }

    fn wrap(&self, name: &str) -> Wrap {
        match self.text(name) {
            Some("mirror") => Wrap::Mirror,
            Some("clamp" | "none") => Wrap::Clamp,
            _ => Wrap::Repeat,
        }
    }

    fn placement(&self) -> Result<Placement> {
        const IDENTITY: &str = "1 0 0 0 1 0 0 0 1 0 0 0";
        let text = self.text("transform").unwrap_or(IDENTITY);
        let numbers: Option<Vec<f64>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
        let Some(Ok(columns)) = numbers.map(<[f64; 12]>::try_from) else {
            bail!("the transform `{text}` is not twelve numbers")
        };
        Ok(Placement {
            object: ResourceId(self.number("objectid")?),
            path: self.text("path").map(str::to_owned),
            matrix: DAffine3::from_cols_array(&columns),
        })
    }
}
