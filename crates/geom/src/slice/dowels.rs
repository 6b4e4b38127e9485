//! Drills matching holes into the two sides of each cut, and makes the pins for them.
//!
//! Places are drawn at random on a cut face and pushed away from its rim. Of those that have room on both sides, the ones
//! furthest apart are taken. A hole lies wholly inside its lump, so it needs no Boolean: its rim is added to the outline
//! of the cut face, and its wall and floor are new caps.

use std::f64::consts::TAU;

use flinders_job::text::counted;
use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_value::Random;
use glam::DVec3;
use rayon::prelude::*;

use crate::Rays;
use crate::nearest::segment_to_edge;
use crate::pieces::Contact;
use crate::solid::assemble::BodyLump;
use crate::solid::cycle::{Cap, Plane, Solid};
use crate::solid::lumps::{Lump, lumps_of};
use crate::solid::merge::{lump_contacts, solid_of};

/// The sides of a hole, and of a pin.
const SIDES: u32 = 24;

/// In metres.
#[derive(Clone, Copy)]
pub struct Dowels {
    /// That of the holes.
    pub diameter: f64,
    /// How much thinner and shorter the pins are.
    pub clearance: f64,
}

/// The place of one dowel.
#[derive(Clone, Copy)]
struct Place {
    centre: DVec3,
    /// The cut, facing out of the first of its two lumps.
    plane: Plane,
    /// That of each hole.
    depth: f64,
}

impl Place {
    fn axis(&self) -> [DVec3; 2] {
        [-self.depth, self.depth].map(|along| self.centre + self.plane.normal * along)
    }
}

/// Drills the `lumps`, and appends the pins. `tolerances` has the one with which each body was cut.
pub(super) fn add_dowels(
    lumps: &mut Vec<BodyLump>,
    dowels: Dowels,
    tolerances: &[f64],
    context: &Context,
) -> Result<()> {
    let mut holes = vec![Vec::<Place>::new(); lumps.len()];
    let mut pins = Vec::new();
    let mut cuts_without = 0;
    for Contact { pieces, section } in lump_contacts(lumps, context)? {
        let area = section.area;
        let [first, second] = pieces.map(|piece| piece as usize);
        let taken = [&holes[first][..], &holes[second]].concat();
        let joint = Joint::new(&lumps[first].lump, &lumps[second].lump, dowels.diameter);
        let places = match joint {
            Some(joint) => joint.choose(area, &taken, context)?,
            None => Vec::new(),
        };
        cuts_without += usize::from(places.is_empty());
        for place in places {
            holes[first].push(place);
            holes[second].push(Place { plane: place.plane.reversed(), ..place });
            let body = lumps[first].body;
            pins.extend(
                lumps_of(&pin(&place, dowels), tolerances[body], None, context)?
                    .into_iter()
                    .map(|lump| BodyLump { lump, body }),
            );
        }
    }
    if cuts_without > 0 {
        let text = format!(
            "left {} without a dowel: a hole needs its own diameter of wall all round",
            counted(cuts_without, "cut")
        );
        context.note("no_room_for_dowels", text);
    }

    let drill_lump = |(one, holes): (&BodyLump, &Vec<Place>)| {
        let tolerance = tolerances[one.body];
        let mut solid = solid_of(&[&one.lump], tolerance, context)?;
        for place in holes {
            drill(&mut solid, place, dowels.diameter / 2.0);
        }
        Ok(lumps_of(&solid, tolerance, None, context)?
            .into_iter()
            .map(|lump| BodyLump { lump, body: one.body })
            .collect())
    };
    *lumps = lumps.par_iter().zip(&holes).map(drill_lump).collect::<Result<Vec<Vec<BodyLump>>>>()?.concat();
    lumps.extend(pins);
    Ok(())
}

/// Two lumps that lie against each other in one plane.
struct Joint<'a> {
    plane: Plane,
    /// The first lump's triangles in that plane.
    face: Vec<[DVec3; 3]>,
    /// For each lump: all its triangles, and those that are not in the plane.
    wholes: [Rays<'a>; 2],
    walls: [Rays<'a>; 2],
    diameter: f64,
}

impl<'a> Joint<'a> {
    fn new(first: &'a Lump, second: &'a Lump, diameter: f64) -> Option<Self> {
        let is_shared = |plane: &&Plane| {
            second
                .planes
                .iter()
                .any(|other| other.key() == plane.key() && other.is_forward() != plane.is_forward())
        };
        let plane = *first.planes.iter().find(is_shared)?;
        let is_in_plane =
            |lump: &Lump, triangle| lump.plane_of(triangle).is_some_and(|own| own.key() == plane.key());
        let rays = |lump: &'a Lump, with_face: bool| {
            let triangles =
                lump.triangles.iter().filter(|triangle| with_face || !is_in_plane(lump, triangle));
            Rays::new(&lump.points[..], triangles.map(|triangle| triangle.points).collect::<Vec<_>>())
        };
        let face = first.triangles.iter().filter(|triangle| is_in_plane(first, triangle));
        Some(Self {
            plane,
            face: face.map(|triangle| first.corners(triangle)).collect(),
            wholes: [first, second].map(|lump| rays(lump, true)),
            walls: [first, second].map(|lump| rays(lump, false)),
            diameter,
        })
    }

    /// The places of the dowels in a joint of this `area`, clear of those that are `taken`.
    fn choose(&self, area: f64, taken: &[Place], context: &Context) -> Result<Vec<Place>> {
        /// A hole's depth, and how far its axis stays from the outside, in diameters. Each is tried in turn.
        const TRIES: [[f64; 2]; 4] = [[2.0, 2.5], [2.0, 1.5], [1.25, 1.5], [0.75, 1.5]];
        let wanted = if area.sqrt() > 20.0 * self.diameter { 4 } else { 2 };
        let mut best = Vec::new();
        for shares in TRIES {
            context.check()?;
            let [depth, margin] = shares.map(|share| share * self.diameter);
            let candidates = self.candidates(depth, margin);
            let places = self.spread(candidates, taken, wanted);
            if places.len() > best.len() {
                best = places;
            }
            if best.len() >= 2 {
                break;
            }
        }
        Ok(best)
    }

    /// Places at which holes of `depth` have their axes at least `margin` from all other faces.
    fn candidates(&self, depth: f64, margin: f64) -> Vec<Place> {
        const COUNT: usize = 256;
        let mut total_area = 0.0;
        let cumulative_area = |&corners: &[DVec3; 3]| {
            total_area += double_area(corners).length();
            total_area
        };
        let areas: Vec<f64> = self.face.iter().map(cumulative_area).collect();
        let candidate = |index: usize| {
            let random = Random::new(index as u64);
            let drawn = total_area * (index as f64 + 0.5) / COUNT as f64;
            let [a, b, c] = *self.face.get(areas.partition_point(|&area| area < drawn))?;
            let start = a.lerp(b.lerp(c, random.with(0).unit()), random.with(1).unit().sqrt());
            let place = Place { centre: self.pushed_inward(start, depth, margin), plane: self.plane, depth };
            self.has_room(&place, margin).then_some(place)
        };
        (0..COUNT).into_par_iter().filter_map(candidate).collect()
    }

    /// `point`, moved within the plane away from walls that are nearer than `margin` to the ends or middle of a dowel.
    fn pushed_inward(&self, mut point: DVec3, depth: f64, margin: f64) -> DVec3 {
        const ROUNDS: usize = 3;
        let [first, second] = &self.walls;
        for _ in 0..ROUNDS {
            for (walls, along) in [(first, 0.0), (second, 0.0), (first, -depth), (second, depth)] {
                let probe = point + self.plane.normal * along;
                if let Some(nearest) = walls.nearest(probe, margin) {
                    let away =
                        (probe - nearest).reject_from_normalized(self.plane.normal).normalize_or_zero();
                    point += away * (1.01 * margin - probe.distance(nearest));
                }
            }
        }
        point
    }

    fn has_room(&self, place: &Place, margin: f64) -> bool {
        place.axis().into_iter().enumerate().all(|(side, end)| {
            let mut is_clear = self.wholes[side].encloses(end);
            if is_clear {
                self.walls[side].along([place.centre, end], margin, |_| true, |_| is_clear = false);
            }
            is_clear
        })
    }

    /// Up to `wanted` of the `candidates`, by farthest-point sampling. A diameter of wall stays between any two holes.
    fn spread(&self, mut candidates: Vec<Place>, taken: &[Place], wanted: usize) -> Vec<Place> {
        let are_apart = |a: &Place, b: &Place| {
            let [from, to] = a.axis();
            let are_parallel = a.plane.normal.cross(b.plane.normal).length() < 1e-6;
            let at_ends = || {
                b.axis()
                    .map(|end| segment_to_edge(from, to, [end, end]))
                    .into_iter()
                    .fold(f64::INFINITY, f64::min)
            };
            let distance =
                if are_parallel { at_ends() } else { segment_to_edge(from, to, b.axis()).min(at_ends()) };
            distance >= 2.0 * self.diameter
        };
        candidates.retain(|candidate| taken.iter().all(|other| are_apart(candidate, other)));
        let middle = candidates.iter().map(|place| place.centre).sum::<DVec3>() / candidates.len() as f64;
        let mut chosen: Vec<Place> = Vec::new();
        while chosen.len() < wanted {
            let distance = |place: &Place| {
                let to_chosen =
                    chosen.iter().map(|other| other.centre.distance(place.centre)).reduce(f64::min);
                to_chosen.unwrap_or(middle.distance(place.centre))
            };
            let Some(&furthest) = candidates.iter().max_by(|a, b| distance(a).total_cmp(&distance(b))) else {
                break;
            };
            candidates.retain(|candidate| are_apart(candidate, &furthest));
            chosen.push(furthest);
        }
        chosen
    }
}

/// Adds the points of a circle around the axis of `place`, `along` it from the cut, and returns its edges. They run
/// counter-clockwise about the plane's normal. Both sides of a cut get the same points.
fn add_ring(solid: &mut Solid, place: &Place, along: f64, radius: f64) -> Vec<[u32; 2]> {
    let normal = place.plane.normal;
    let (across, _) = (if place.plane.is_forward() { normal } else { -normal }).any_orthonormal_pair();
    let first = solid.points.len() as u32;
    for side in 0..SIDES {
        let angle = TAU * f64::from(side) / f64::from(SIDES);
        let outward = across * libm::cos(angle) + normal.cross(across) * libm::sin(angle);
        solid.add_point(place.centre + normal * along + outward * radius);
    }
    (0..SIDES).map(|side| [first + side, first + (side + 1) % SIDES]).collect()
}

fn reversed(edges: &[[u32; 2]]) -> Vec<[u32; 2]> {
    edges.iter().map(|&[from, to]| [to, from]).collect()
}

/// Adds a flat face with these edges.
fn add_face(solid: &mut Solid, edges: Vec<[u32; 2]>) {
    let point = solid.points[edges[0][0] as usize];
    let offset = |index: u32| solid.points[index as usize] - point;
    let area: DVec3 = edges.iter().map(|&[from, to]| offset(from).cross(offset(to))).sum();
    solid.caps.push(Cap { plane: Plane { point, normal: area.normalize_or(DVec3::Y) }, edges });
}

/// Adds the wall between two rings. It runs along `start` as that is wound.
fn add_wall(solid: &mut Solid, start: &[[u32; 2]], end: &[[u32; 2]]) {
    for (&[a, b], &[d, c]) in start.iter().zip(end) {
        add_face(solid, vec![[a, b], [b, c], [c, d], [d, a]]);
    }
}

fn drill(solid: &mut Solid, place: &Place, radius: f64) {
    let Some(cut) = solid.caps.iter().position(|cap| cap.plane.key() == place.plane.key()) else { return };
    let rim = add_ring(solid, place, 0.0, radius);
    let floor = add_ring(solid, place, -place.depth, radius);
    solid.caps[cut].edges.extend(reversed(&rim));
    add_wall(solid, &rim, &floor);
    add_face(solid, floor);
}

fn pin(place: &Place, dowels: Dowels) -> Solid {
    let mut solid = Solid::default();
    let radius = (dowels.diameter - dowels.clearance) / 2.0;
    let half_length = place.depth - dowels.clearance / 2.0;
    let [bottom, top] = [-half_length, half_length].map(|along| add_ring(&mut solid, place, along, radius));
    add_wall(&mut solid, &bottom, &top);
    add_face(&mut solid, reversed(&bottom));
    add_face(&mut solid, top);
    solid
}
