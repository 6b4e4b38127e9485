//! How a window breaks: rays run out from the hit, fork and bend, and short chords join them near a crushed centre.
//!
//! The pattern is drawn in the plane, on a polar grid. Each of its points then becomes an arc about the hit, from in
//! front of the pane to behind it. So rays are planes through the axis of the hit, and chords lie on spheres around it.
//! Both pass squarely through a curved wall as well as a flat one.

use std::f64::consts::TAU;

use flinders_job::Result;
use flinders_mesh::math::{double_area, outer};
use flinders_value::Random;
use glam::{DMat3, DVec3};

use super::partition::{Partition, Subject};
use crate::walls::complex::{Label, Walls};

/// The latitudes of the points of each arc, in degrees. A flat pane lies between the middle two.
const LATITUDES: [f64; 8] = [-84.0, -60.0, -35.0, -12.0, 12.0, 35.0, 60.0, 84.0];
/// That of the crushed centre, and of the cones in front of it and behind.
const CENTRE: Label = Label(0);
const SAMPLE_COUNT: u64 = 4000;

/// Where the glass is hit.
struct Hit {
    /// In the middle of the wall.
    centre: DVec3,
    /// Two unit vectors in the wall, and its normal.
    axes: DMat3,
    thickness: f64,
}

impl Hit {
    fn new(subject: &Subject, at: DVec3, samples: &[(DVec3, DVec3)]) -> Self {
        const ITERATIONS: usize = 30;
        let size = subject.surface.bounds.size();
        let on_surface = subject.rays.nearest(at, f64::INFINITY).unwrap_or(at);
        // The wall's normal is the dominant one nearby, by power iteration. That of the nearest face may be a rim's.
        let weight = |position: DVec3| (0.05 + position.distance(on_surface) / size).powi(-4);
        let moments: DMat3 =
            samples.iter().map(|&(position, normal)| outer(normal, normal) * weight(position)).sum();
        let normal = (0..ITERATIONS)
            .fold(crate::Rays::SKEW, |normal, _| (moments * normal).normalize_or(normal))
            .normalize();

        // The wall there is the stretch of solid on the axis that is nearest to the hit.
        let mut depths = Vec::new();
        let start = on_surface - normal * size + crate::Rays::SKEW * (1e-6 * size);
        subject.rays.cast(start, normal, 2.0 * size, |hit| depths.push(hit.distance - size));
        depths.sort_by(f64::total_cmp);
        let (stretches, _) = depths.as_chunks::<2>();
        let distance = |[near, far]: [f64; 2]| near.abs().min(far.abs());
        let nearest = stretches.iter().copied().min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let mean_thickness = 2.0 * subject.volume / subject.area;
        let [near, far] = nearest.unwrap_or([-mean_thickness, mean_thickness]);
        let across = normal.any_orthonormal_vector();
        let centre = at + (on_surface - at).project_onto_normalized(normal) + normal * (near + far) / 2.0;
        Self { centre, axes: DMat3::from_cols(across, normal.cross(across), normal), thickness: far - near }
    }

    fn angle_of(&self, point: DVec3) -> f64 {
        let local = self.axes.transpose() * (point - self.centre);
        libm::atan2(local.y, local.x).rem_euclid(TAU)
    }

    fn position(&self, radius: f64, angle: f64, latitude: f64) -> DVec3 {
        let (sine, cosine) = libm::sincos(angle);
        let (rise, spread) = libm::sincos(latitude.to_radians());
        let height = (radius + 3.0 * self.thickness) * rise;
        self.centre + self.axes * DVec3::new(radius * spread * cosine, radius * spread * sine, height)
    }
}

/// Rays, and the levels at which they have points. Sector `i` lies between ray `i` and the next.
struct PolarGrid {
    radii: Vec<f64>,
    /// The level at which each ray leaves the one before it. A ray from the centre has 0.
    forks: Vec<usize>,
    /// From 0 for a pane to 1 for a bottle. Cracks lose their way round a curve, so that has fewer rays and more chords.
    roundness: f64,
    random: Random,
}

impl PolarGrid {
    fn new(count: usize, furthest: f64, roundness: f64, random: Random) -> Self {
        let rays_per_root = 3.7 * (1.0 - 0.55 * roundness);
        let ray_count =
            (0.75 * count as f64).min(rays_per_root * (count as f64).sqrt()).round().max(3.0) as usize;
        let level_count = (6 * count / ray_count).clamp(20, 200);
        let innermost = furthest * (0.4 / ray_count as f64).max(0.008);
        let radius = |level: usize| {
            innermost * libm::pow(furthest / innermost, level as f64 / (level_count - 1) as f64)
        };
        // The last level is far enough out for its polygon to hold the model.
        let radii = (0..level_count).map(radius).chain([4.0 * furthest]).collect();
        let fork = |ray: usize| {
            let random = random.named("fork").with(ray as u64);
            let forks = ray_count > 8 && ray % 2 == 1 && random.unit() < 0.85;
            if forks { (level_count as f64 * (0.3 + 0.42 * random.with(1).unit())) as usize } else { 0 }
        };
        Self { radii, forks: (0..ray_count).map(fork).collect(), roundness, random }
    }

    fn ray_count(&self) -> usize {
        self.forks.len()
    }

    /// The ray that has the points of `ray` at `level`.
    fn carrier(&self, ray: usize, level: usize) -> usize {
        let ray = ray % self.ray_count();
        if self.forks[ray] > 0 && level <= self.forks[ray] { ray - 1 } else { ray }
    }

    /// Whether a sector has any width just outside `level`.
    fn is_open(&self, sector: usize, level: usize) -> bool {
        level >= self.forks[(sector + 1) % self.ray_count()]
    }

    fn angle(&self, ray: usize, level: usize) -> f64 {
        let own = |ray: usize| {
            let random = self.random.with(ray as u64);
            let sway = libm::sin(0.45 * level as f64 + TAU * random.with(1).unit());
            let kink = random.with(2).with(level as u64).signed();
            TAU * (ray as f64 + 0.26 * random.signed() + 0.16 * sway + 0.05 * kink) / self.ray_count() as f64
        };
        match self.forks[ray] {
            0 => own(ray),
            // A straight line that leaves a ray comes to its own direction in this way.
            fork => own(ray) + (own(ray - 1) - own(ray)) * (self.radii[fork] / self.radii[level]).min(1.0),
        }
    }

    /// A ray's points lie a little in or out of their levels, so that chords are slanted.
    fn radius(&self, ray: usize, level: usize) -> f64 {
        let stem = if self.forks[ray] > 0 { ray - 1 } else { ray };
        let shift = 0.3 * self.random.named("radius").with(stem as u64).with(level as u64).signed();
        self.radii[level] * libm::pow(self.radii[1] / self.radii[0], shift)
    }

    /// For each level and sector: whether a chord crosses it there. `reaches` says how far the glass goes in each.
    fn choose_chords(&self, count: usize, reaches: &[f64]) -> Vec<Vec<bool>> {
        let ray_count = self.ray_count();
        let mut slots = Vec::new();
        for (level, &radius) in self.radii.iter().enumerate().skip(1) {
            for (sector, &reach) in reaches.iter().enumerate() {
                if self.is_open(sector, level.saturating_sub(2)) && radius < 0.85 * reach {
                    // Weighted sampling without replacement (Efraimidis and Spirakis).
                    let share = radius / reach;
                    // In a pane, chords are densest about a fifth of the way out.
                    let in_pane = libm::exp(-share / 0.22) * libm::pow(share, 0.8) + 0.004;
                    let weight = in_pane + self.roundness * share * share;
                    let draw = self.random.named("chord").with(level as u64).with(sector as u64).unit();
                    slots.push((-libm::log(1.0 - draw) / weight, level, sector));
                }
            }
        }
        slots.sort_by(|(a, ..), (b, ..)| a.total_cmp(b));

        let mut has_chord = vec![vec![false; ray_count]; self.radii.len()];
        let mut chosen = 0;
        // No chord lines up with one in the next sector, unless there is no other place left.
        for may_line_up in [false, true] {
            for &(_, level, sector) in &slots {
                let next_open = |step: usize| {
                    let mut others = (1..=2).map(|distance| (sector + distance * step) % ray_count);
                    others.find(|&other| self.is_open(other, level)).unwrap_or(sector)
                };
                let lines_up = has_chord[level][next_open(1)] || has_chord[level][next_open(ray_count - 1)];
                if chosen < count && !has_chord[level][sector] && (may_line_up || !lines_up) {
                    has_chord[level][sector] = true;
                    chosen += 1;
                }
            }
        }
        has_chord
    }
}

pub(crate) fn window(subject: &Subject, at: DVec3) -> Result<Partition> {
    let random = subject.random.named("window");
    let sample = |index: u64| {
        let point = subject.surface.sample(random.named("sample").with(index));
        (point.position, double_area(subject.surface.bodies.positions(point.triangle)).normalize_or_zero())
    };
    let samples: Vec<(DVec3, DVec3)> = (0..SAMPLE_COUNT).map(sample).collect();
    let hit = Hit::new(subject, at, &samples);
    let bounds = subject.surface.bounds;
    let furthest = ((hit.centre - bounds.centre()).abs() + bounds.extent() / 2.0).length();
    let facing = samples.iter().filter(|(_, normal)| normal.dot(hit.axes.z_axis).abs() > 0.8).count();
    let roundness = (2.0 * (0.9 - facing as f64 / samples.len() as f64)).clamp(0.0, 1.0);
    let grid = PolarGrid::new(subject.count, furthest, roundness, random);

    let ray_count = grid.ray_count();
    let mut reaches = vec![0.0; ray_count];
    for &(position, _) in &samples {
        let reach: &mut f64 =
            &mut reaches[(hit.angle_of(position) / TAU * ray_count as f64) as usize % ray_count];
        *reach = reach.max(position.distance(hit.centre));
    }
    let daggers = reaches.iter().filter(|&&reach| reach > 0.0).count();
    let has_chord = grid.choose_chords(subject.count.saturating_sub(daggers + 1), &reaches);
    subject.context.check()?;

    // Labels are given from the centre outward and then reversed, so that the crushed centre has those of the chips.
    let mut labels = vec![vec![CENTRE; ray_count]];
    let mut last_label = CENTRE;
    for (level, has_chord) in has_chord[..grid.radii.len() - 1].iter().enumerate() {
        let mut ring = labels[level].clone();
        for sector in (0..ray_count).rev() {
            if !grid.is_open(sector, level) {
                ring[sector] = ring[sector + 1];
            } else if level == grid.forks[(sector + 1) % ray_count] || has_chord[sector] {
                last_label.0 += 1;
                ring[sector] = last_label;
            }
        }
        labels.push(ring);
    }
    for label in labels.iter_mut().flatten() {
        label.0 = last_label.0 - label.0;
    }
    let first_chip = Label((last_label.0 + 1).saturating_sub(subject.chip_count() as u32));
    Ok(Partition { walls: build_walls(&grid, &hit, &labels), first_chip, brickwork: None })
}

/// `labels` has those inside each level, sector by sector.
fn build_walls(grid: &PolarGrid, hit: &Hit, labels: &[Vec<Label>]) -> Walls {
    let ray_count = grid.ray_count();
    let mut walls = Walls::default();
    for level in 0..grid.radii.len() {
        for ray in 0..ray_count {
            let [radius, angle] = [grid.radius(ray, level), grid.angle(ray, level)];
            walls.points.extend(LATITUDES.map(|latitude| hit.position(radius, angle, latitude)));
        }
    }
    let point = |level: usize, ray: usize, band: usize| {
        ((level * ray_count + grid.carrier(ray, level)) * LATITUDES.len() + band) as u32
    };
    let centre = labels[0][0];
    let top = LATITUDES.len() - 1;
    for (level, [inside, outside]) in labels.array_windows().enumerate() {
        for ray in 0..ray_count {
            let before = outside[(ray + ray_count - 1) % ray_count];
            for band in 0..top {
                let along_ray = [
                    point(level, ray, band),
                    point(level, ray, band + 1),
                    point(level + 1, ray, band + 1),
                    point(level + 1, ray, band),
                ];
                walls.add_face(&along_ray, before, outside[ray]);
                let chord = [
                    point(level, ray, band),
                    point(level, ray + 1, band),
                    point(level, ray + 1, band + 1),
                    point(level, ray, band + 1),
                ];
                walls.add_face(&chord, inside[ray], outside[ray]);
            }
            let in_cone = |band: usize| {
                [
                    point(level, ray, band),
                    point(level + 1, ray, band),
                    point(level + 1, ray + 1, band),
                    point(level, ray + 1, band),
                ]
            };
            walls.add_face(&in_cone(top), outside[ray], centre);
            walls.add_face(&in_cone(0), centre, outside[ray]);
        }
    }
    walls
}
