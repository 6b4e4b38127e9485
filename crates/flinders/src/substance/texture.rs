//! Procedural textures that tile: sums of value noise, and Worley's cellular noise, each on a lattice that wraps round.
//!
//! A figure gives each texel a colour, a height and a roughness. The normals are the slopes of the heights.

use flinders_job::{Context, Result};
use flinders_value::{Random, choice};
use glam::{DVec2, DVec3, IVec2, dvec2};
use rayon::prelude::*;

/// In pixels. The roughness has a quarter of it.
const SIDE: usize = 512;

/// How many bricks lie along the figure `bricks`, and how many courses it has.
pub(super) const BRICKS: IVec2 = IVec2::new(6, 18);

choice! {
    pub enum Figure {
        /// No texture.
        Plain = ("plain", "Plain"),
        /// Mottled and sandy, with a few pits.
        Grit = ("grit", "Grit"),
        /// Stones of many sizes in cement.
        Aggregate = ("aggregate", "Aggregate"),
        /// Small grains of two minerals.
        Crystals = ("crystals", "Crystals"),
        /// Growth rings and torn fibres, along U.
        Fibres = ("fibres", "Fibres"),
        /// The arcs of a conchoidal fracture.
        Ripples = ("ripples", "Ripples"),
        /// Bricks in running bond. The mortar has the accent's colour.
        Bricks = ("bricks", "Bricks"),
    }
}

/// A figure in two sRGB colours.
pub(super) struct Paint {
    pub figure: Figure,
    pub color: [f64; 3],
    pub accent: [f64; 3],
    /// From 0 to 1.
    pub relief: f64,
}

/// Square images, row by row.
pub(super) struct Pixels {
    pub color: Vec<[u8; 3]>,
    pub normal: Vec<[u8; 3]>,
    pub roughness: Vec<[u8; 3]>,
}

struct Texel {
    /// How far the colour goes towards the accent.
    accent: f64,
    /// It multiplies that colour.
    tint: DVec3,
    /// In texels, at full relief.
    height: f64,
    /// It multiplies the material's.
    roughness: f64,
}

impl Paint {
    pub fn pixels(&self, context: &Context) -> Result<Pixels> {
        let row = |y: usize| {
            context.check()?;
            Ok((0..SIDE).map(|x| self.figure.texel(dvec2(x as f64, y as f64) / SIDE as f64)).collect())
        };
        let rows: Vec<Vec<Texel>> = (0..SIDE).into_par_iter().map(row).collect::<Result<_>>()?;
        let texel = |x: usize, y: usize| &rows[y % SIDE][x % SIDE];
        let color = |x, y| {
            DVec3::from(self.color).lerp(self.accent.into(), texel(x, y).accent.clamp(0.0, 1.0))
                * texel(x, y).tint
        };
        let normal = |x, y| {
            let rightward = texel(x + 1, y).height - texel(x + SIDE - 1, y).height;
            let downward = texel(x, y + 1).height - texel(x, y + SIDE - 1).height;
            // Green points up the image, as in glTF.
            (dvec2(-rightward, downward) * self.relief / 2.0).extend(1.0).normalize() / 2.0 + 0.5
        };
        Ok(Pixels {
            color: image(SIDE, color),
            normal: image(SIDE, normal),
            roughness: image(SIDE / 4, |x, y| DVec3::splat(texel(4 * x, 4 * y).roughness)),
        })
    }
}

fn image(side: usize, levels: impl Fn(usize, usize) -> DVec3) -> Vec<[u8; 3]> {
    (0..side * side)
        .map(|index| levels(index % side, index / side).to_array().map(|level| (255.0 * level + 0.5) as u8))
        .collect()
}

impl Figure {
    /// `place` is in the unit square.
    fn texel(self, place: DVec2) -> Texel {
        match self {
            Self::Plain => Texel { accent: 0.0, tint: DVec3::ONE, height: 0.0, roughness: 1.0 },
            Self::Grit => grit(place),
            Self::Aggregate => aggregate(place),
            Self::Crystals => crystals(place),
            Self::Fibres => fibres(place),
            Self::Ripples => ripples(place),
            Self::Bricks => bricks(place),
        }
    }
}

fn grit(place: DVec2) -> Texel {
    let clouds = fractal(1, place, [5, 5], 4);
    let sand = fractal(2, place, [96, 96], 2);
    let pore = cell(3, place, 36);
    let pit = if pore.random.unit() < 0.12 {
        smoothstep(0.05 + 0.22 * pore.random.with(1).unit(), 0.0, pore.distance)
    } else {
        0.0
    };
    Texel {
        accent: 0.3 + 0.4 * clouds + 0.25 * sand + 0.8 * pit,
        tint: DVec3::splat(1.0 + 0.03 * sand - 0.25 * pit),
        height: 7.0 * clouds + 1.2 * sand - 3.0 * pit,
        roughness: 0.93 + 0.07 * sand,
    }
}

fn aggregate(place: DVec2) -> Texel {
    /// For each grade of stone: how many cells lie along a side, and the share of them that have one.
    const GRADES: [(i32, f64); 3] = [(17, 0.42), (37, 0.4), (79, 0.35)];
    let cement = grit(place);
    let bent = place + 0.005 * dvec2(noise(4, place, [40, 40]), noise(5, place, [40, 40]));
    for (seed, (count, share)) in (6..).zip(GRADES) {
        let Cell { random, distance, margin } = cell(seed, bent, count);
        // A stone is its cell, drawn in from the border and rounded.
        let depth = (margin - 0.1).min(0.45 + 0.25 * random.with(1).unit() - distance);
        if random.unit() < share && depth > 0.0 {
            let warmth = 0.035 * random.with(2).signed() + 0.01;
            let brightness = 1.0 + 0.2 * random.with(3).signed() + 0.05 * noise(9, place, [160, 160]);
            // Some stones stand out of the face, and some have been pulled from it.
            let rise = if random.with(4).unit() < 0.7 { 1.0 } else { -0.7 };
            return Texel {
                accent: 1.3 * random.with(5).unit() - 0.1,
                tint: DVec3::new(1.0 + warmth, 1.0, 1.0 - 1.5 * warmth) * brightness,
                height: cement.height + rise * smoothstep(0.0, 0.4, depth) * 110.0 / f64::from(count),
                roughness: 0.78,
            };
        }
    }
    Texel { accent: 0.45 * cement.accent, ..cement }
}

fn crystals(place: DVec2) -> Texel {
    let clouds = fractal(1, place, [4, 4], 5);
    let Cell { random, .. } = cell(2, place, 130);
    let is_dark = random.unit() < 0.13 + 0.1 * clouds;
    Texel {
        accent: if is_dark { 0.85 } else { 0.22 + 0.35 * clouds },
        tint: DVec3::splat(1.0 + 0.07 * random.with(1).signed()),
        height: 14.0 * clouds + 0.9 * random.with(2).signed(),
        roughness: 0.8 + 0.2 * random.with(3).unit(),
    }
}

fn fibres(place: DVec2) -> Texel {
    const RINGS: f64 = 22.0;
    let ring = (RINGS * place.y + 1.3 * fractal(1, place, [1, 5], 3)).rem_euclid(1.0);
    // A year's wood darkens slowly, and ends at once.
    let late_wood = smoothstep(0.35, 0.9, ring) * smoothstep(1.0, 0.9, ring);
    let bundles = fractal(2, place, [3, 48], 2);
    let strands = noise(3, place, [9, 224]);
    Texel {
        accent: 0.12 + 0.5 * late_wood + 0.25 * bundles + 0.15 * strands,
        tint: DVec3::splat(1.0 + 0.04 * strands + 0.04 * noise(4, place, [2, 7])),
        height: 3.5 * bundles + 1.3 * strands + late_wood,
        roughness: 0.95 - 0.12 * late_wood,
    }
}

fn ripples(place: DVec2) -> Texel {
    let Cell { random, distance, margin } = cell(1, place, 7);
    let arcs = libm::sin((12.0 + 14.0 * random.unit()) * distance + 2.0 * noise(2, place, [12, 12]));
    let clouds = fractal(3, place, [6, 6], 3);
    Texel {
        accent: 0.4 + 0.4 * clouds,
        tint: DVec3::ONE,
        height: 0.45 * arcs * smoothstep(0.0, 0.3, margin) + 8.0 * clouds,
        roughness: 0.8 + 0.2 * clouds,
    }
}

fn bricks(place: DVec2) -> Texel {
    /// Half of a joint's width, as a share of a course.
    const JOINT: f64 = 0.075;
    let clay = grit(place);
    let mut scaled = dvec2(place.x, -place.y) * BRICKS.as_dvec2();
    scaled.x += scaled.y.floor() / 2.0;
    let corner = scaled.floor();
    // Each course is half a brick further on than the last.
    let random =
        at_lattice_point(10, dvec2(corner.x - (corner.y / 2.0).floor(), corner.y).as_ivec2(), BRICKS);
    let from_edge = (0.5 - (scaled - corner - 0.5).abs()) * dvec2(3.0, 1.0);
    let in_brick =
        smoothstep(0.6 * JOINT, 1.4 * JOINT, from_edge.min_element() + 0.02 * noise(11, place, [90, 90]));
    let warmth = 0.07 * random.with(1).signed();
    let firing = DVec3::new(1.0, 1.0 + warmth, 1.0 + warmth) * (1.0 + 0.15 * random.signed());
    Texel {
        accent: 1.0 - in_brick + 0.06 * clay.accent,
        tint: clay.tint * DVec3::ONE.lerp(firing, in_brick) * (1.1 - 0.3 * clay.accent),
        height: 0.5 * clay.height + 3.5 * in_brick,
        roughness: clay.roughness,
    }
}

fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The random numbers of a point of a lattice that repeats after `counts`.
fn at_lattice_point(seed: u64, point: IVec2, counts: IVec2) -> Random {
    let IVec2 { x, y } = point.rem_euclid(counts);
    Random::new(seed).with((x + y * counts.x) as u64)
}

/// Value noise from −1 to 1, with `counts` lattice cells along the sides of the unit square.
fn noise(seed: u64, place: DVec2, counts: [i32; 2]) -> f64 {
    let counts = IVec2::from(counts);
    let scaled = place * counts.as_dvec2();
    let corner = scaled.floor();
    let [across, down] = (scaled - corner).to_array().map(|share| smoothstep(0.0, 1.0, share));
    let value =
        |x: i32, y: i32| at_lattice_point(seed, corner.as_ivec2() + IVec2::new(x, y), counts).signed();
    let row = |y: i32| value(0, y) * (1.0 - across) + value(1, y) * across;
    row(0) * (1.0 - down) + row(1) * down
}

/// Octaves of [`noise`], each twice as fine as the last and a little weaker.
fn fractal(seed: u64, place: DVec2, counts: [i32; 2], octaves: u32) -> f64 {
    let mut sum = 0.0;
    let mut weight = 0.55;
    for octave in 0..octaves {
        sum += weight
            * noise(
                100 * seed + u64::from(octave),
                place + 0.31 * f64::from(octave),
                counts.map(|count| count << octave),
            );
        weight *= 0.65;
    }
    sum
}

/// The Voronoi cell that a place lies in. Lengths are in lattice cells.
struct Cell {
    random: Random,
    /// To its site.
    distance: f64,
    /// How much further the next site is.
    margin: f64,
}

fn cell(seed: u64, place: DVec2, count: i32) -> Cell {
    let scaled = place * f64::from(count);
    let mut random = Random::new(0);
    let mut nearest = f64::INFINITY;
    let mut next = f64::INFINITY;
    for neighbour in 0..9 {
        let point = scaled.floor().as_ivec2() + IVec2::new(neighbour % 3 - 1, neighbour / 3 - 1);
        let own = at_lattice_point(seed, point, IVec2::splat(count));
        let bits = own.bits();
        let offset = dvec2(f64::from(bits as u8), f64::from((bits >> 8) as u8)) / 256.0;
        let distance = scaled.distance_squared(point.as_dvec2() + offset);
        next = next.min(distance.max(nearest));
        if distance < nearest {
            nearest = distance;
            random = own;
        }
    }
    Cell { random, distance: nearest.sqrt(), margin: next.sqrt() - nearest.sqrt() }
}

#[cfg(test)]
mod tests {
    use flinders_value::Choice;
    use glam::Vec2Swizzles;

    use super::*;

    #[test]
    fn each_figure_goes_on_across_its_edges() {
        for figure in (0..Figure::OPTIONS.len()).map(Figure::from_index) {
            for step in 0..200 {
                let place = dvec2(0.001, f64::from(step) / 200.0 + 0.0013);
                for place in [place, place.yx()] {
                    let [here, next_tile] = [place, place + 1.0].map(|place| figure.texel(place));
                    assert!(
                        (here.height - next_tile.height).abs() < 1e-6
                            && (here.accent - next_tile.accent).abs() < 1e-6
                    );
                }
            }
        }
    }
}
