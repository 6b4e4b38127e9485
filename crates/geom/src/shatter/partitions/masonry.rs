//! How masonry breaks: at the mortar, into lumps of whole bricks with stepped edges.
//!
//! Seen from above, the Voronoi cells of the half bricks of the [`Brickwork`] are columns through the whole model.
//! Courses cut those into half bricks, and each course pairs them up the other way, which is running bond.
//! Each brick then goes to the nearest of some scattered sites.

use flinders_job::Result;
use flinders_job::text::rounded;
use glam::{DVec2, DVec3, Vec3Swizzles};
use spade::{DelaunayTriangulation, Triangulation};

use super::blocks::{cell_count, gather_blocks, site_tree};
use super::brickwork::{Brickwork, Column, lay_columns};
use super::partition::{Partition, Subject};
use crate::Sets;
use crate::cancel::try_tabulate;
use crate::shatter::settings::Brick;
use crate::solid::cycle::Solid;
use crate::walls::complex::{Label, Walls};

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
    let columns = lay_columns(solid, subject.rays, size, context)?;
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
    let walls = build_walls(columns.clone(), &levels, &labels, subject)?;
    Ok(Partition { walls, first_chip, brickwork: Some(Brickwork { columns, size, base: level(0.0) }) })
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
    columns.extend(far.map(|centre| Column { centre, rank: 0, step: DVec2::X }));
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
