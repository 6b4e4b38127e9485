//! Parses one model file of a 3MF archive. It streams the XML as that is unpacked, and builds no tree.

use std::io::{BufReader, Read};

use flinders_job::{Context, Error, Limits, Result, bail};
use glam::DVec3;
use quick_xml::events::{BytesStart, Event};

use super::attributes::Attributes;
use super::model::{BaseMaterial, Model, Object, Resource, ResourceId, TriangleProperties};
use super::package::SCHEMAS_3MF;
use super::{paint, units};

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
    /// That of the `model` element. Extensions have elements with the same names under other prefixes.
    core_prefix: String,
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
            core_prefix: String::new(),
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
        let whole_name = tag.name();
        let whole_name: &str = whole_name.as_ref();
        let prefix = &whole_name[..whole_name.len() - name.len()];
        match name {
            "vertex" | "triangle" | "component" | "item" | "object" if prefix != self.core_prefix => {}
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
                self.core_prefix = prefix.to_owned();
                self.check_required_extensions()?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The `model` element lists their prefixes, and declares the namespace of each.
    fn check_required_extensions(&self) -> Result<()> {
        const KNOWN: [&str; 4] = ["core", "material", "production", "trianglesets"];
        for prefix in self.attributes.text("requiredextensions").unwrap_or_default().split_whitespace() {
            let namespace = self.attributes.text(prefix).unwrap_or_default();
            let extension = namespace.strip_prefix(SCHEMAS_3MF).and_then(|rest| rest.split('/').nth(1));
            if !extension.is_some_and(|extension| KNOWN.contains(&extension)) {
                bail!("it requires the extension `{prefix}` ({namespace}), which flinders does not read");
            }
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
        let paint = paint::ATTRIBUTES.iter().find_map(|name| attributes.text(name)).unwrap_or_default();
        self.model.has_split_paint |= paint::is_split(paint);
        object.triangle_properties.push(match paint::main_filament(paint) {
            Some(filament) => TriangleProperties { group: ResourceId::PAINT, indices: [filament; 3] },
            None => TriangleProperties { group, indices: [first, second, third] },
        });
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
