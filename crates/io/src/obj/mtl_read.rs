//! Reads MTL files, with the PBR statements that Blender and others write.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flinders_job::{Result, bail};
use flinders_mesh::{Alpha, Image, Map, Material, Slot, Wrap};
use glam::{DAffine2, DVec2};

use crate::reading::Reading;
use crate::scan::{self, Words};
use crate::{images, textures};

/// A material whose textures have not been looked for yet.
struct Entry {
    material: Material,
    folder: PathBuf,
    maps: Vec<(Slot, MapLine)>,
    /// The keywords met so far, since some statements outrank others.
    given: Vec<String>,
}

#[derive(Default)]
pub(super) struct Library {
    entries: HashMap<String, Entry>,
    images: HashMap<(PathBuf, String), Option<Arc<Image>>>,
    is_complete: bool,
}

impl Library {
    /// Reads the files that `mtllib` lines name. A line is one name with blanks in it, or else several names.
    pub fn load(lines: &[String], reading: &mut Reading) -> Result<Self> {
        let (mut library, folder) =
            (Self { is_complete: true, ..Self::default() }, reading.folder().to_owned());
        for line in lines {
            let mut paths: Vec<PathBuf> = match textures::find(&folder, line) {
                Some(path) => vec![path],
                None => line.split_whitespace().filter_map(|name| textures::find(&folder, name)).collect(),
            };
            if paths.is_empty() {
                // The pair is often renamed, and the line is not.
                paths.extend(textures::find(&folder, &format!("{}.mtl", reading.stem())));
            }
            if paths.is_empty() {
                reading.context.note(
                    "missing_mtl",
                    format!("the material file `{line}` was not found; its materials are plain"),
                );
                library.is_complete = false;
            }
            for path in paths {
                if !reading.files.iter().any(|file| file.path == path) {
                    let bytes = reading.read(&path)?;
                    library.parse(&scan::decode_text(&bytes), &path).map_err(|error| error.in_file(&path))?;
                }
            }
        }
        Ok(library)
    }

    fn parse(&mut self, text: &[u8], path: &Path) -> Result<()> {
        let mut current = None;
        for line in scan::lines(text) {
            let mut words = Words::new(line);
            let keyword = scan::decode_name(words.next().unwrap_or_default()).to_lowercase();
            if keyword == "newmtl" {
                let (material, folder) =
                    (Material::plain(words.name()), path.parent().unwrap_or(Path::new(".")).to_owned());
                let entry = Entry { material, folder, maps: Vec::new(), given: Vec::new() };
                current = Some(self.entries.entry(words.name()).insert_entry(entry).into_mut());
            } else if let Some(entry) = &mut current {
                entry.statement(keyword, words).map_err(|error| scan::blame(error, text, line))?;
            }
        }
        Ok(())
    }

    pub fn material(&mut self, name: &str, reading: &mut Reading) -> Result<Arc<Material>> {
        let in_any_case =
            || self.entries.keys().filter(|known| known.to_lowercase() == name.to_lowercase()).min();
        let key =
            if self.entries.contains_key(name) { Some(name.to_owned()) } else { in_any_case().cloned() };
        let Some(entry) = key.and_then(|key| self.entries.get(&key)) else {
            if self.is_complete {
                reading
                    .context
                    .note("missing_mtl", "some materials are defined in no material file, and are plain");
            }
            return Ok(Arc::new(Material::plain(name)));
        };
        let mut material = entry.material.clone();
        for (slot, line) in &entry.maps {
            let key = (entry.folder.clone(), line.file.clone());
            if !self.images.contains_key(&key) {
                self.images.insert(key.clone(), reading.texture(&entry.folder, &line.file)?);
            }
            if let Some(image) = self.images[&key].clone() {
                let channel = (*slot == Slot::Opacity && images::has_alpha(&image)).then_some(3);
                material.maps.push((
                    *slot,
                    Map { channel, transform: line.transform, wrap: [line.wrap; 2], ..Map::new(image) },
                ));
                entry.make_way_for_map(*slot, &mut material);
            }
        }
        if material.opacity < 1.0 || material.map(Slot::Opacity).is_some() {
            material.alpha = Alpha::Blend;
        }
        Ok(Arc::new(material))
    }
}

impl Entry {
    fn has(&self, keyword: &str) -> bool {
        self.given.iter().any(|given| given == keyword)
    }

    /// A value multiplies its map, so one that was left out or left at 0 must not hide the map.
    fn make_way_for_map(&self, slot: Slot, material: &mut Material) {
        match slot {
            Slot::Color if !self.has("kd") || material.color == [0.0; 3] => material.color = [1.0; 3],
            Slot::Emission if material.emission == [0.0; 3] => material.emission = [1.0; 3],
            Slot::Metal if !self.has("pm") => material.metal = 1.0,
            Slot::Roughness if !self.has("pr") => material.roughness = 1.0,
            _ => {}
        }
    }

    fn statement(&mut self, keyword: String, words: Words) -> Result<()> {
        let numbers =
            || words.clone().uncommented().filter(|word| *word != b"-halo").map(scan::finite_number);
        let number = || numbers().next().unwrap_or_else(|| bail!("`{keyword}` needs a number"));
        let color = || match numbers().collect::<Result<Vec<_>>>()?[..] {
            [red, green, blue, ..] => Ok([red, green, blue].map(|level| level.clamp(0.0, 1.0))),
            _ => number().map(|grey| [grey.clamp(0.0, 1.0); 3]),
        };
        let is_spectral = words.clone().next().is_some_and(|word| word == b"spectral" || word == b"xyz");
        let mut map = |slot: Slot| {
            self.maps.retain(|map| map.0 != slot);
            self.maps.push((slot, MapLine::parse(words.clone())));
        };
        match keyword.as_str() {
            "map_kd" => map(Slot::Color),
            "map_d" => map(Slot::Opacity),
            "map_pm" => map(Slot::Metal),
            "map_pr" => map(Slot::Roughness),
            "map_ke" => map(Slot::Emission),
            "norm" | "map_bump" | "bump" => map(Slot::Normal),
            "kd" if !is_spectral => self.material.color = color()?,
            "ke" if !is_spectral => self.material.emission = color()?,
            "d" => self.material.opacity = number()?.clamp(0.0, 1.0),
            // MeshLab writes `Tr 1` for opaque, and nobody means a material to be invisible.
            "tr" if !self.has("d") && number()? < 1.0 => self.material.opacity = (1.0 - number()?).min(1.0),
            "pm" => self.material.metal = number()?.clamp(0.0, 1.0),
            "pr" => self.material.roughness = number()?.clamp(0.0, 1.0),
            // As Blender reads and writes it.
            "ns" if !self.has("pr") => {
                self.material.roughness = 1.0 - (number()? / 1000.0).clamp(0.0, 1.0).sqrt()
            }
            _ => return Ok(()),
        }
        if !self.has(&keyword) {
            self.given.push(keyword);
        }
        Ok(())
    }
}

/// A map's options, and the rest of its line as the file's name.
struct MapLine {
    file: String,
    transform: DAffine2,
    wrap: Wrap,
}

impl MapLine {
    fn parse(mut words: Words) -> Self {
        let (mut scale, mut offset, mut wrap) = (DVec2::ONE, DVec2::ZERO, Wrap::Repeat);
        loop {
            let mut after = words.clone();
            match &after.next().unwrap_or_default().to_ascii_lowercase()[..] {
                option @ (b"-s" | b"-o" | b"-t" | b"-mm") => {
                    let numbers: Vec<f64> =
                        after.clone().take(3).map_while(|word| scan::finite_number(word).ok()).collect();
                    numbers.iter().for_each(|_| _ = after.next());
                    let given = |default: DVec2| {
                        DVec2::from_array(
                            [0, 1].map(|axis| numbers.get(axis).copied().unwrap_or(default[axis])),
                        )
                    };
                    match option {
                        b"-s" => scale = given(scale),
                        b"-o" => offset = given(offset),
                        _ => {}
                    }
                }
                b"-clamp" => wrap = if after.next() == Some(b"on") { Wrap::Clamp } else { Wrap::Repeat },
                b"-bm" | b"-blendu" | b"-blendv" | b"-boost" | b"-cc" | b"-imfchan" | b"-texres"
                | b"-type" => _ = after.next(),
                _ => break,
            }
            words = after;
        }
        // V runs up in MTL, and down here.
        let transform = DAffine2::from_scale_angle_translation(
            scale,
            0.0,
            DVec2::new(offset.x, 1.0 - scale.y - offset.y),
        );
        Self { file: words.name(), transform, wrap }
    }
}
