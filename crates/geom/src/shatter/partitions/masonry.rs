//! How masonry breaks: at the mortar, into lumps of whole bricks with stepped edges.
//!
//! Seen from above, half bricks are laid along the outline of each wall, and their Voronoi cells are columns through the
//! whole model. Courses cut those into half bricks, and each course pairs them up the other way, which is running bond.
//! Each brick then goes to the nearest of some scattered sites.

use std::collections::BTreeMap;

use flinders_job::Result;
use flinders_job::text::rounded;
use glam::{DVec2, DVec3, Vec3Swizzles};
use rstar::RTree;
use spade::{DelaunayTriangulation, HasPosition, Point2, Triangulation};

use super::blocks::{cell_count, gather_blocks, site_tree};
use super::partition::{Partition, Subject};
use crate::Sets;
use crate::cancel::try_tabulate;
use crate::shatter::settings::Brick;
use crate::solid::clip::clip;
use crate::solid::cycle::{Plane, Solid};
use crate::walls::complex::{Label, Walls};

/// A stack of half bricks.
#[derive(Clone, Copy)]
struct Column {
    /// Its x and z.
    centre: DVec2,
    /// How many come before it along its wall. The one just before it in the list is then its neighbour.
    rank: usize,
}

impl HasPosition for Column {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(self.centre.x, self.centre.y)
    }
}

pub(crate) fn masonry(subject: &Subject, solid: &Solid, brick: Brick) -> Result<Partition> {
    let Subject { settings, context, surface, .. } = *subject;
    let size = fitted_size(subject, brick);
    let extent = surface.bounds.extent();
    let course_count = (extent.y / size.y - 0.3).ceil().max(1.0);
    let half_bricks = course_count * (2.0 * extent.x / size.x + 1.0) * (extent.z / size.z + 1.0);
    context
        .limits
        .check_faces((4.0 * half_bricks) as usize)
        .map_err(|error| error.about("`brick_size` is too small"))?;
    let course_count = course_count as usize;
    let columns = lay_columns(subject, solid, size)?;
    // The joints keep just off the levels at which a model is likely to have ledges.
    let level = |course: f64| surface.bounds.min.y + (course + 0.0137) * size.y;
    let centre =
        |course: usize, column: usize| columns[column].centre.extend(level(course as f64 + 0.5)).xzy();

    let lump_count = subject.count - subject.chip_count();
    let sites = subject.scatter(cell_count(lump_count, settings.size_spread), settings.focus)?;
    let random = subject.random.named("masonry");
    let blocks =
        gather_blocks(&sites, lump_count, settings.focus.map(|focus| focus.centre), random, context)?;
    let tree = site_tree(&sites);
    // Half bricks are listed course by course. A brick is known by the first of its two.
    let brick_of = |half: usize| {
        let rank = columns[half % columns.len()].rank;
        if rank > 0 && (rank + half / columns.len()) % 2 == 1 { half - 1 } else { half }
    };
    let centre_of = |half: usize| centre(half / columns.len(), half % columns.len());
    let mut labels = try_tabulate(course_count * columns.len(), context, |half| {
        let brick = brick_of(half);
        // Without the jitter, the steps of a crack would be as even as a staircase.
        let place = centre_of(brick) + random.with(brick as u64).direction().with_y(0.0) * 0.3 * size.x;
        tree.nearest_neighbor(place.to_array()).map_or(Label(0), |nearest| blocks[nearest.data])
    })?;

    // Chips are bricks that come out of the face of a wall, beside a crack. Some of them snap in two.
    let first_chip = Label(sites.len() as u32);
    let mut at_cracks: Vec<usize> =
        (columns.len()..labels.len()).filter(|&half| labels[half] != labels[half - columns.len()]).collect();
    at_cracks.sort_by_cached_key(|&half| random.named("chip").with(half as u64).bits());
    let is_in_face = |&half: &usize| {
        subject.rays.nearest(centre_of(half), 0.6 * size.z).is_some()
            && subject.rays.encloses(centre_of(half))
    };
    for (half, chip) in at_cracks.into_iter().filter(is_in_face).zip(0..subject.chip_count() as u32) {
        let snaps = chip % 3 == 0;
        for other in half - 1..labels.len().min(half + 2) {
            if other == half || (brick_of(other) == brick_of(half) && !snaps) {
                labels[other] = Label(first_chip.0 + chip);
            }
        }
    }

    let margin = 0.1 * surface.bounds.size() + size.x;
    let mut levels: Vec<f64> = (0..=course_count).map(|course| level(course as f64)).collect();
    levels[0] -= margin;
    levels[course_count] += margin;
    Ok(Partition { walls: build_walls(columns, &levels, &labels, subject)?, first_chip })
}

/// The size of a brick. One that may be scaled is small enough for each piece to have several, and large enough for the
/// steps of a piece to keep within the detail.
fn fitted_size(subject: &Subject, Brick { size, may_scale }: Brick) -> DVec3 {
    const LEAST_BRICKS: f64 = 2.5;
    const TRIANGLES_PER_STEP: f64 = 2.5;
    if !may_scale {
        return size;
    }
    let count = subject.count as f64;
    let in_bulk = libm::cbrt(subject.volume / (LEAST_BRICKS * count * size.element_product()));
    let in_face = (subject.area / 2.0 / (LEAST_BRICKS * count * size.x * size.y)).sqrt();
    let largest = in_bulk.max(in_face);
    // A piece has about six faces, each the square of its size.
    let cut_area = 6.0 * libm::pow(subject.volume / count, 2.0 / 3.0);
    let by_detail =
        (TRIANGLES_PER_STEP * cut_area / (subject.settings.detail as f64 * size.x / 2.0 * size.y)).sqrt();
    let by_columns =
        libm::cbrt(subject.surface.bounds.extent().element_product() / (500_000.0 * size.element_product()));
    let scale = by_detail.max(1.0).min(largest).max(by_columns);
    if !(0.8..1.25).contains(&scale) {
        let text = format!(
            "to suit `count` and `detail`, the bricks are {} m long; give `brick_size` for others",
            rounded(scale * size.x)
        );
        subject.context.note("bricks_scaled", text);
    }
    size * scale
}

/// Columns along the outlines of the solid at several heights, and then in rows over the rest of its plan.
fn lay_columns(subject: &Subject, solid: &Solid, size: DVec3) -> Result<Vec<Column>> {
    /// The heights, as shares of the model's. Where outlines are close, the first wins, so walls come before roofs.
    const HEIGHTS: [f64; 12] = [0.31, 0.45, 0.19, 0.57, 0.38, 0.69, 0.25, 0.51, 0.11, 0.63, 0.79, 0.91];
    let bounds = subject.surface.bounds;
    let step = size.x / 2.0;
    let least_distance = 0.7 * step.min(size.z);
    let mut columns: Vec<Column> = Vec::new();
    let mut taken = RTree::<[f64; 2]>::new();
    let mut lay_row = |places: &mut dyn Iterator<Item = Option<DVec2>>| {
        let mut rank = 0;
        for place in places {
            let is_free = |place: &DVec2| {
                taken
                    .locate_within_distance(place.to_array(), least_distance * least_distance)
                    .next()
                    .is_none()
            };
            let Some(centre) = place.filter(is_free) else {
                rank = 0;
                continue;
            };
            taken.insert(centre.to_array());
            columns.push(Column { centre, rank });
            rank += 1;
        }
    };

    for height in HEIGHTS {
        let plane = Plane { point: bounds.min + bounds.extent() * height, normal: DVec3::Y };
        for outline in outlines(solid, plane, subject)? {
            lay_row(&mut along_outline(&outline, step, size.z / 2.0).into_iter().map(Some));
        }
    }
    let counts = (bounds.extent().xz() / DVec2::new(step, size.z)).ceil().max(DVec2::ONE);
    for row in 0..counts.y as usize {
        subject.context.check()?;
        let over_solid = |index: usize| {
            let place =
                bounds.min.xz() + (DVec2::new(index as f64, row as f64) + 0.493) * DVec2::new(step, size.z);
            let mut is_hit = false;
            subject
                .rays
                .cast(place.extend(bounds.min.y - step).xzy(), DVec3::Y, f64::INFINITY, |_| is_hit = true);
            is_hit.then_some(place)
        };
        lay_row(&mut (0..counts.x as usize).map(over_solid));
    }
    if columns.is_empty() {
        columns.push(Column { centre: bounds.centre().xz(), rank: 0 });
    }
    Ok(columns)
}

/// The loops in which a level `plane` cuts the solid, as x and z, the longest first.
fn outlines(solid: &Solid, plane: Plane, subject: &Subject) -> Result<Vec<Vec<DVec2>>> {
    let Some(lower) = clip(solid, plane, solid.tolerance(), subject.context)? else { return Ok(Vec::new()) };
    let mut successors: BTreeMap<u32, u32> =
        lower.caps.iter().flat_map(|cap| &cap.edges).map(|&[from, to]| (from, to)).collect();
    let mut outlines = Vec::new();
    while let Some((_, mut point)) = successors.pop_first() {
        let mut outline = vec![lower.points[point as usize].xz()];
        while let Some(next) = successors.remove(&point) {
            outline.push(lower.points[next as usize].xz());
            point = next;
        }
        outlines.push(outline);
    }
    let length =
        |outline: &[DVec2]| outline.array_windows().map(|[from, to]| from.distance(*to)).sum::<f64>();
    outlines.sort_by(|a, b| length(b).total_cmp(&length(a)));
    Ok(outlines)
}

/// Places about `step` apart along a loop, `inset` into the solid. Each stretch between sharp corners has a whole number.
fn along_outline(outline: &[DVec2], step: f64, inset: f64) -> Vec<DVec2> {
    /// The cosine of the least turn that is a corner.
    const CORNER: f64 = 0.6;
    let mut edges: Vec<[DVec2; 2]> =
        (0..outline.len()).map(|from| [outline[from], outline[(from + 1) % outline.len()]]).collect();
    edges.retain(|[from, to]| from.distance(*to) > 1e-3 * step);
    let runs_on =
        |[a, b]: &[DVec2; 2], [c, d]: &[DVec2; 2]| (b - a).normalize().dot((d - c).normalize()) > CORNER;
    if let Some(corner) = edges.array_windows().position(|[before, after]| !runs_on(before, after)) {
        edges.rotate_left(corner + 1);
    }
    let mut places = Vec::new();
    for stretch in edges.chunk_by(runs_on) {
        let length: f64 = stretch.iter().map(|[from, to]| from.distance(*to)).sum();
        let spacing = length / (length / step).round();
        let mut next = spacing / 2.0;
        for &[from, to] in stretch {
            let (direction, own_length) = (to - from).normalize_and_length();
            while next < own_length {
                // Seen as x and z, a loop that is counter-clockwise from above has the solid on its right.
                places.push(from + direction * next - direction.perp() * inset);
                next += spacing;
            }
            next -= own_length;
        }
    }
    places
}

/// The joints between half bricks that have different `labels`. `levels` are the heights between the courses.
fn build_walls(
    mut columns: Vec<Column>,
    levels: &[f64],
    labels: &[Label],
    subject: &Subject,
) -> Result<Walls> {
    let count = columns.len();
    // Far columns close the outermost cells.
    let bounds = subject.surface.bounds;
    let reach = 4.0 * (levels[levels.len() - 1] - levels[0] + bounds.size());
    let far = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
        .map(|direction| bounds.centre().xz() + direction * reach);
    columns.extend(far.map(|centre| Column { centre, rank: 0 }));
    let Ok(delaunay) = DelaunayTriangulation::<Column>::bulk_load_stable(columns) else {
        return Ok(Walls::default());
    };

    // Each triangle gives a corner of the cells. Those of four columns in a rectangle give the same one.
    let mut corners = vec![DVec2::ZERO; delaunay.num_all_faces()];
    for face in delaunay.inner_faces() {
        corners[face.index()] = DVec2::from_array(face.circumcenter().into());
    }
    let same = Sets::new(corners.len());
    for edge in delaunay.directed_edges().filter(|edge| !edge.is_part_of_convex_hull()) {
        let [left, right] = [edge.face().index(), edge.rev().face().index()];
        if corners[left].distance(corners[right])
            < 1e-3 * edge.length_2().sqrt().min(levels[1] - levels[0]).min(1e-2 * bounds.size())
        {
            same.join(left as u32, right as u32);
        }
    }

    let mut walls = Walls::default();
    let mut points = rustc_hash::FxHashMap::default();
    let mut point = |walls: &mut Walls, face: usize, level: usize| {
        let corner = same.root(face as u32);
        *points.entry((corner, level)).or_insert_with(|| {
            walls.points.push(corners[corner as usize].extend(levels[level]).xzy());
            walls.points.len() as u32 - 1
        })
    };
    for vertex in delaunay.vertices().take(count) {
        subject.context.check()?;
        let own = vertex.index();
        for course in 0..levels.len() - 1 {
            let label = labels[course * count + own];
            for edge in vertex.out_edges().filter(|edge| (own..count).contains(&edge.to().index())) {
                let beside = labels[course * count + edge.to().index()];
                let [left, right] = [edge.face().index(), edge.rev().face().index()];
                if beside != label && same.root(left as u32) != same.root(right as u32) {
                    let quad = [(left, course), (right, course), (right, course + 1), (left, course + 1)];
                    let quad = quad.map(|(face, level)| point(&mut walls, face, level));
                    walls.add_face(&quad, label, beside);
                }
            }
            if course > 0 && labels[(course - 1) * count + own] != label {
                // Counter-clockwise in x and z faces down.
                let ring: Vec<u32> =
                    vertex.out_edges().map(|edge| point(&mut walls, edge.face().index(), course)).collect();
                walls.add_face(&ring, label, labels[(course - 1) * count + own]);
            }
        }
    }
    Ok(walls)
}
