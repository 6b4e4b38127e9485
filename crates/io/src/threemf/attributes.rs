//! The attributes of an XML element, as the numbers, colours and placements of 3MF.

use std::str::FromStr;

use flinders_job::{Error, Result, bail};
use flinders_mesh::Wrap;
use glam::DAffine3;
use quick_xml::events::BytesStart;

use super::model::{Placement, ResourceId, Srgba};

/// The XML attributes of an element. Their strings are used again for the next, which saves millions of allocations.
#[derive(Default)]
pub(super) struct Attributes {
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
    pub fn read(&mut self, tag: &BytesStart) -> Result<()> {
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

    pub fn text(&self, name: &str) -> Option<&str> {
        let attribute = self.slots[..self.count].iter().find(|attribute| attribute.name == name)?;
        Some(attribute.value.trim())
    }

    pub fn optional_number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let Some(text) = self.text(name) else { return Ok(None) };
        let Ok(number) = text.parse() else {
            let hint = if text.contains(',') { "; it has a decimal comma" } else { "" };
            bail!("`{name}` is `{text}`, which is not such a number{hint}");
        };
        Ok(Some(number))
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<T> {
        self.optional_number(name)?.ok_or_else(|| Error::new(format!("`{name}` is missing")))
    }

    /// `#RRGGBB` or `#RRGGBBAA`. A channel that is missing or malformed is 1.
    pub fn color(&self, name: &str) -> Srgba {
        let digits = self.text(name).unwrap_or_default().trim_start_matches('#');
        let byte = |channel: usize| u8::from_str_radix(digits.get(2 * channel..2 * channel + 2)?, 16).ok();
        std::array::from_fn(|channel| byte(channel).map_or(1.0, |level| f64::from(level) / 255.0))
    }

    pub fn wrap(&self, name: &str) -> Wrap {
        match self.text(name) {
            Some("mirror") => Wrap::Mirror,
            Some("clamp" | "none") => Wrap::Clamp,
            _ => Wrap::Repeat,
        }
    }

    pub fn placement(&self) -> Result<Placement> {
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
