//! What the slicers keep beside the model in a project: the names of objects, the colours of filaments, and which meshes
//! are only helpers, such as modifiers, negative volumes and support blockers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use flinders_job::{Context, Result};
use flinders_value::Color;
use quick_xml::events::Event;

use super::attributes::Attributes;
use super::model::ResourceId;
use crate::archive::Archive;

/// Those of Bambu Studio and its forks, and those of PrusaSlicer and its forks.
const OBJECT_SETTINGS: [&str; 2] = ["Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config"];
const PRINT_SETTINGS: [&str; 2] = ["Metadata/project_settings.config", "Metadata/Slic3r_PE.config"];

#[derive(Default)]
pub(super) struct Project {
    /// By the IDs of the objects that are built.
    pub objects: BTreeMap<ResourceId, ObjectSettings>,
    filament_colors: Vec<Color>,
}

#[derive(Clone, Default)]
pub(super) struct ObjectSettings {
    pub name: Option<String>,
    /// The names of its components, and those that are helpers, by their IDs.
    pub component_names: BTreeMap<ResourceId, String>,
    pub helper_components: BTreeSet<ResourceId>,
    /// The runs of its own triangles that are helpers.
    pub helper_triangles: Vec<RangeInclusive<usize>>,
}

/// What the `metadata` elements that follow are about.
enum Subject {
    Object,
    Component(ResourceId),
    Triangles(RangeInclusive<usize>),
    Other,
}

impl Project {
    /// A file without such settings, or with damaged ones, is a plain model.
    pub fn read(archive: &mut Archive, context: &Context) -> Result<Self> {
        let mut project = Self::default();
        let mut text_of = |name: &str| {
            String::from_utf8_lossy(&archive.read_with(name, context).unwrap_or_default()).into_owned()
        };
        for name in OBJECT_SETTINGS {
            _ = project.add_objects(&text_of(name));
        }
        project.filament_colors =
            PRINT_SETTINGS.iter().flat_map(|name| filament_colors(&text_of(name))).collect();
        context.check()?;
        Ok(project)
    }

    /// The linear colour of a filament, from 1. One that the project does not give gets a colour of its own.
    pub fn filament_color(&self, filament: u32) -> [f64; 3] {
        self.filament_colors
            .get(filament as usize - 1)
            .copied()
            .unwrap_or(Color::distinct(filament.into()))
            .linear()
    }

    fn add_objects(&mut self, text: &str) -> Result<()> {
        let mut xml = quick_xml::Reader::from_str(text);
        let mut attributes = Attributes::default();
        let mut object = ResourceId::NONE;
        let mut subject = Subject::Other;
        loop {
            let tag = match xml.read_event() {
                Ok(Event::Start(tag) | Event::Empty(tag)) => tag,
                Ok(Event::Eof) | Err(_) => return Ok(()),
                Ok(_) => continue,
            };
            attributes.read(&tag)?;
            let name = tag.local_name();
            let name: &str = name.as_ref();
            if name == "object" {
                object = ResourceId(attributes.number("id")?);
            }
            let settings = self.objects.entry(object).or_default();
            match name {
                "object" => subject = Subject::Object,
                "part" => {
                    let id = ResourceId(attributes.number("id")?);
                    if attributes.text("subtype").is_some_and(|kind| kind != "normal_part") {
                        settings.helper_components.insert(id);
                    }
                    subject = Subject::Component(id);
                }
                "volume" => {
                    subject = Subject::Triangles(attributes.number("firstid")?..=attributes.number("lastid")?)
                }
                "plate" | "assemble" => subject = Subject::Other,
                "metadata" => settings.take(
                    &subject,
                    attributes.text("key"),
                    attributes.text("value").unwrap_or_default(),
                ),
                _ => {}
            }
        }
    }
}

impl ObjectSettings {
    fn take(&mut self, subject: &Subject, key: Option<&str>, value: &str) {
        match (subject, key.unwrap_or_default()) {
            (Subject::Object, "name") => self.name = Some(value.to_owned()),
            (&Subject::Component(id), "name") => _ = self.component_names.insert(id, value.to_owned()),
            (Subject::Triangles(run), "volume_type") if value != "ModelPart" => {
                self.helper_triangles.push(run.clone())
            }
            // Early versions have only this.
            (Subject::Triangles(run), "modifier") if value == "1" => self.helper_triangles.push(run.clone()),
            _ => {}
        }
    }
}

/// Bambu Studio's settings are JSON. PrusaSlicer's are lines such as `; extruder_colour = #FF8000;#DB5182`.
fn filament_colors(settings: &str) -> Vec<Color> {
    let parse = |text: &str| Color::parse(text.trim().trim_matches('"').get(..7)?).ok();
    if let Ok(json) = serde_json::from_str::<serde_json::Value>(settings) {
        let colors = json["filament_colour"].as_array().into_iter().flatten();
        return colors.map_while(|color| parse(color.as_str()?)).collect();
    }
    let listed = |key: &str| -> Vec<Color> {
        let line =
            settings.lines().find_map(|line| line.strip_prefix("; ")?.strip_prefix(key)?.strip_prefix(" = "));
        line.unwrap_or_default().split(';').map_while(parse).collect()
    };
    Some(listed("extruder_colour"))
        .filter(|colors| !colors.is_empty())
        .unwrap_or_else(|| listed("filament_colour"))
}
