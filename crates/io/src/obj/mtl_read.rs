//! Reads MTL files, with the PBR statements that Blender and others write.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flinders_job::{Context, Result, bail};
use flinders_mesh::{Alpha, Image, Map, Material, Slot, Wrap};
use glam::{DAffine2, DVec2};

use crate::reading::Reading;
use crate::scan::{self, Words};
use crate::{images, textures};

/// The materials of all the MTL files of a model. Textures are only read for those that it uses.
#[derive(Default)]
pub(super) struct Library {
    definitions: HashMap<String, Definition>,
    /// The textures that were looked for so far, by folder and name.
    images: HashMap<(PathBuf, String), Option<Arc<Image>>>,
    has_missing_file: bool,
}

impl Library {
    /// Reads the files that the `mtllib` lines name.
    pub fn load(lines: &[String], reading: &mut Reading) -> Result<Self> {
        let mut library = Self::default();
        for line in lines {
            reading.context.check()?;
            let paths = find_files(line, reading);
            if paths.is_empty() {
                reading.await_file(reading.folder(), line);
                let text = format!("the material file `{line}` was not found; its materials are plain");
                reading.context.note("missing_mtl", text);
                library.has_missing_file = true;
            }
            for path in paths {
                if reading.files.iter().any(|file| file.path == path) {
                    continue;
                }
                let bytes = reading.read(&path)?;
                let text = scan::decode_text(&bytes);
                library.parse(&text, &path, reading.context).map_err(|error| error.in_file(&path))?;
            }
        }
        Ok(library)
    }

    fn parse(&mut self, text: &[u8], path: &Path, context: &Context) -> Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut current = None;
        for (index, line) in scan::lines(text).enumerate() {
            context.check_at(index)?;
            let mut words = Words::new(line);
            let keyword = scan::decode_name(words.next().unwrap_or_default()).to_lowercase();
            if keyword == "newmtl" {
                let definition = Definition::new(words.name(), folder);
                current = Some(self.definitions.entry(words.name()).insert_entry(definition).into_mut());
            } else if let Some(definition) = &mut current {
                definition.apply(&keyword, words).map_err(|error| scan::locate(error, text, line))?;
            }
        }
        Ok(())
    }

    /// The material called `name`, with its textures. One that no file defines is plain.
    pub fn material(&mut self, name: &str, reading: &mut Reading) -> Result<Arc<Material>> {
        reading.context.check()?;
        let Some(definition) = find_definition(&self.definitions, name) else {
            // A missing file has had its own note.
            if !self.has_missing_file {
                let text = "some materials are defined in no material file, and are plain";
                reading.context.note("missing_mtl", text);
            }
            return Ok(Arc::new(Material::plain(name)));
        };
        let mut material = definition.material.clone();
        for keyword in &definition.other_maps {
            reading.ignored.add(format!("the texture of `{keyword}`"));
        }
        for line in &definition.maps {
            let key = (definition.folder.clone(), line.file.clone());
            if !self.images.contains_key(&key) {
                self.images.insert(key.clone(), reading.texture(&definition.folder, &line.file)?);
            }
            let Some(image) = self.images[&key].clone() else { continue };
            if line.may_be_heights && images::is_grey(&image) {
                reading.ignored.add("bump maps, which hold heights and not normals");
                continue;
            }
            let is_in_alpha = line.slot == Slot::Opacity && images::has_alpha(&image);
            let channel = is_in_alpha.then_some(images::ALPHA_CHANNEL);
            let map = Map { channel, transform: line.transform, wrap: [line.wrap; 2], ..Map::new(image) };
            material.maps.push((line.slot, map));
            definition.reset_factor(line.slot, &mut material);
        }
        if material.opacity < 1.0 || material.map(Slot::Opacity).is_some() {
            material.alpha = Alpha::Blend;
        }
        Ok(Arc::new(material))
    }
}

/// The files that an `mtllib` line means. It is one name with blanks in it, or else several names.
fn find_files(line: &str, reading: &Reading) -> Vec<PathBuf> {
    let find = |name: &str| textures::find(reading.folder(), name);
    if let Some(path) = find(line) {
        return vec![path];
    }
    let mut paths: Vec<PathBuf> = line.split_whitespace().filter_map(find).collect();
    if paths.is_empty() {
        // People often rename both files, and not the line.
        paths.extend(find(&format!("{}.mtl", reading.stem())));
    }
    paths
}

/// The definition of exactly `name`, or else of the least name that differs from it only in letter case.
fn find_definition<'a>(definitions: &'a HashMap<String, Definition>, name: &str) -> Option<&'a Definition> {
    definitions.get(name).or_else(|| {
        let lower_case = name.to_lowercase();
        definitions.get(definitions.keys().filter(|known| known.to_lowercase() == lower_case).min()?)
    })
}

/// A material whose textures have not been looked for yet.
struct Definition {
    material: Material,
    /// That of its MTL file.
    folder: PathBuf,
    maps: Vec<MapLine>,
    /// The keywords of its textures that a material has no slot for.
    other_maps: Vec<&'static str>,
    given: Given,
}

/// Which values the file states outright. Those outrank the ones that follow from other statements.
#[derive(Default)]
struct Given {
    color: bool,
    opacity: bool,
    metal: bool,
    roughness: bool,
}

impl Definition {
    fn new(name: String, folder: &Path) -> Self {
        Self {
            material: Material::plain(name),
            folder: folder.to_owned(),
            maps: Vec::new(),
            other_maps: Vec::new(),
            given: Given::default(),
        }
    }

    /// Takes one statement. `keyword` is in lower case.
    fn apply(&mut self, keyword: &str, words: Words) -> Result<()> {
        const OTHER_MAPS: [&str; 11] = [
            "map_Ka", "map_Ks", "map_Ns", "map_Tr", "map_Ps", "map_refl", "map_disp", "disp", "decal",
            "refl", "map_ao",
        ];
        if let Some(slot) = slot_of_keyword(keyword) {
            // `norm` is surely a normal map, so it outranks a bump map.
            let may_be_heights = keyword.ends_with("bump");
            self.maps.retain(|map| map.slot != slot || (may_be_heights && !map.may_be_heights));
            if self.maps.iter().any(|map| map.slot == slot) {
                self.other_maps.push("bump");
            } else {
                self.maps.push(MapLine { may_be_heights, ..MapLine::parse(slot, words) });
            }
            return Ok(());
        }
        self.other_maps.extend(OTHER_MAPS.iter().find(|other| other.eq_ignore_ascii_case(keyword)));
        let is_rgb = !matches!(words.clone().next(), Some(b"spectral" | b"xyz"));
        let material = &mut self.material;
        match keyword {
            "kd" if is_rgb => {
                material.color = color(keyword, words)?;
                self.given.color = true;
            }
            "ke" if is_rgb => material.emission = color(keyword, words)?,
            "d" => {
                material.opacity = first_number(keyword, words)?.clamp(0.0, 1.0);
                self.given.opacity = true;
            }
            "tr" if !self.given.opacity => {
                // MeshLab writes `Tr 1` for opaque, and nobody means a material to be invisible.
                let transparency = first_number(keyword, words)?;
                if transparency < 1.0 {
                    material.opacity = (1.0 - transparency).min(1.0);
                }
            }
            "pm" => {
                material.metal = first_number(keyword, words)?.clamp(0.0, 1.0);
                self.given.metal = true;
            }
            "pr" => {
                material.roughness = first_number(keyword, words)?.clamp(0.0, 1.0);
                self.given.roughness = true;
            }
            "ns" if !self.given.roughness => {
                // This is how Blender converts the specular exponent.
                let exponent = first_number(keyword, words)?;
                material.roughness = 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt();
            }
            _ => {}
        }
        Ok(())
    }

    /// A value multiplies the map in its slot. So one that was left out, or left at 0, becomes 1 to let the map show.
    fn reset_factor(&self, slot: Slot, material: &mut Material) {
        match slot {
            Slot::Color if !self.given.color || material.color == [0.0; 3] => material.color = [1.0; 3],
            Slot::Emission if material.emission == [0.0; 3] => material.emission = [1.0; 3],
            Slot::Metal if !self.given.metal => material.metal = 1.0,
            Slot::Roughness if !self.given.roughness => material.roughness = 1.0,
            Slot::Color | Slot::Emission | Slot::Metal | Slot::Roughness | Slot::Opacity | Slot::Normal => {}
        }
    }
}

fn slot_of_keyword(keyword: &str) -> Option<Slot> {
    match keyword {
        "map_kd" => Some(Slot::Color),
        "map_d" => Some(Slot::Opacity),
        "map_pm" => Some(Slot::Metal),
        "map_pr" => Some(Slot::Roughness),
        "map_ke" => Some(Slot::Emission),
        "norm" | "map_bump" | "bump" => Some(Slot::Normal),
        _ => None,
    }
}

/// The numbers of a statement. `-halo` is an option of `d` that has no counterpart here.
fn numbers(words: Words<'_>) -> impl Iterator<Item = Result<f64>> {
    words.uncommented().filter(|word| *word != b"-halo").map(scan::finite_number)
}

fn first_number(keyword: &str, words: Words) -> Result<f64> {
    numbers(words).next().unwrap_or_else(|| bail!("`{keyword}` needs a number"))
}

/// Three numbers, or one for a grey.
fn color(keyword: &str, words: Words) -> Result<[f64; 3]> {
    let levels = match numbers(words).collect::<Result<Vec<_>>>()?[..] {
        [red, green, blue, ..] => [red, green, blue],
        [grey, ..] => [grey; 3],
        [] => bail!("`{keyword}` needs a number"),
    };
    Ok(levels.map(|level| level.clamp(0.0, 1.0)))
}

/// A statement such as `map_Kd -s 2 2 old wood.png`: options, and then the rest of the line as the file's name.
struct MapLine {
    slot: Slot,
    file: String,
    transform: DAffine2,
    wrap: Wrap,
    /// A bump map is meant to hold heights, but most programs put a normal map there.
    may_be_heights: bool,
}

impl MapLine {
    fn parse(slot: Slot, mut words: Words) -> Self {
        let mut scale = DVec2::ONE;
        let mut offset = DVec2::ZERO;
        let mut wrap = Wrap::Repeat;
        loop {
            let mut ahead = words.clone();
            match &ahead.next().unwrap_or_default().to_ascii_lowercase()[..] {
                b"-s" => scale = take_vector(&mut ahead, scale),
                b"-o" => offset = take_vector(&mut ahead, offset),
                b"-clamp" => wrap = if ahead.next() == Some(b"on") { Wrap::Clamp } else { Wrap::Repeat },
                // The other options are skipped, with their arguments.
                b"-t" | b"-mm" => _ = take_vector(&mut ahead, DVec2::ZERO),
                b"-bm" | b"-blendu" | b"-blendv" | b"-boost" | b"-cc" | b"-imfchan" | b"-texres"
                | b"-type" => _ = ahead.next(),
                _ => break,
            }
            words = ahead;
        }
        // V runs up in MTL, and down here.
        let translation = DVec2::new(offset.x, 1.0 - scale.y - offset.y);
        let transform = DAffine2::from_scale_angle_translation(scale, 0.0, translation);
        Self { slot, file: words.name(), transform, wrap, may_be_heights: false }
    }
}

/// Takes the up to three numbers of an option, and returns the first two. Those that are left out are `default`'s.
fn take_vector(words: &mut Words, default: DVec2) -> DVec2 {
    let mut vector = default.extend(0.0);
    for axis in 0..3 {
        let mut ahead = words.clone();
        let Some(Ok(number)) = ahead.next().map(scan::finite_number) else { break };
        vector[axis] = number;
        *words = ahead;
    }
    vector.truncate()
}
