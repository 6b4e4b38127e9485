//! Makes an oriented, manifold surface of any mesh: flipped faces are turned, pinches and non-manifold edges are
//! split, and faces that coincide count once.

use std::collections::BTreeSet;
use std::sync::Arc;

use flinders_mesh::{Bounds, Mesh, NONE, by_chunks, names, tabulate};
use flinders_value::Notes;
use flinders_value::text::counted;
use glam::DVec3;

use super::faces::{Sorted, Triangle, sort};
use super::surface::{Surface, fans, is_empty, next};
use crate::Groups;
use crate::edges::edges;
use crate::pieces::cavity::{self, Shell};

/// The oriented surface before any subdivision, and what ties it to the source.
pub(crate) struct Base {
    /// The source's triangle for each of `triangles`, with its corners in the same order.
    pub sources: Vec<Triangle>,
    pub triangles: Vec<[u32; 3]>,
    /// The source's point for each point.
    pub source_points: Vec<u32>,
    /// The shell of each triangle.
    pub shell_of: Vec<u32>,
    pub shells: Vec<Shell>,
    /// The body of each shell: itself with its cavities.
    pub bodies: Vec<u32>,
    /// Source triangles that lie on one of `triangles`, sorted by its index, with their corners in its order.
    pub copies: Vec<(u32, Triangle)>,
    /// Source triangles without area that are no part of the surface.
    pub empty: Vec<Triangle>,
    pub split_edges: usize,
    /// The area of each shell.
    pub areas: Vec<f64>,
    /// Each pair of points that were one in the source.
    pub parted: Vec<[u32; 2]>,
    /// For each face of the source, a label that is equal across hidden edges.
    pub polygons: Option<Arc<Vec<i32>>>,
}

impl Base {
    pub fn turned(&self) -> usize {
        self.sources.iter().filter(|source| source.turned).count()
    }

    /// Says what was mended to make closed `solids` of the source.
    pub fn note_repairs(&self, solids: &str, notes: &mut Notes) {
        let repairs = [
            (self.turned(), "flipped triangle", "turned"),
            (self.split_edges, "non-manifold edge", "split"),
            (self.copies.len(), "triangle", "lying on another counted once"),
            (self.empty.len(), "triangle", "without area left out"),
        ];
        let made: Vec<_> = repairs
            .iter()
            .filter(|repair| repair.0 > 0)
            .map(|(count, noun, done)| format!("{} {done}", counted(*count, noun)))
            .collect();
        if !made.is_empty() {
            notes.add("surface_mended", format!("to close the {solids}: {}", made.join(", ")));
        }
    }

    /// The source triangle in which a triangle of the subdivided `surface` lies.
    pub fn source_of(&self, surface: &Surface, triangle: usize) -> &Triangle {
        &self.sources[surface.origins[triangle] as usize]
    }
}

/// Where `pieces` are given, faces of one piece are joined in preference to others.
pub(crate) fn orient(mesh: &Mesh, pieces: Option<&[i32]>) -> (Base, Surface) {
    let mut walk = Walk::new(mesh, pieces, sort(mesh, pieces, |_| false));
    let arealess = walk.arealess_triangles();
    if !arealess.is_empty() {
        walk = Walk::new(mesh, pieces, sort(mesh, pieces, |triangle| arealess.contains(&triangle.corners)));
    }
    let (shells, bodies) = walk.face_outward();
    let Walk {
        sorted: Sorted { distinct: mut sources, mut copies, empty },
        twins,
        shell_of,
        split_edges,
        ..
    } = walk;

    // Of the two sides of a sheet, keep the one that faces the right way.
    copies.sort_by_key(|copy| copy.0);
    for (original, copy) in &mut copies {
        let original = &mut sources[*original as usize];
        *copy = copy.aligned_with(original, mesh);
        if original.turned && !copy.turned {
            std::mem::swap(original, copy);
        }
    }
    let (fan_of, first_corners) = fans(&twins);
    let source_point = |corner: u32| sources[corner as usize / 3].points(mesh)[corner as usize % 3];
    let source_points = tabulate(first_corners.len(), |fan| source_point(first_corners[fan]));
    let triangles = fan_of.as_chunks().0.to_vec();
    let surface = Surface {
        positions: tabulate(source_points.len(), |point| mesh.positions[source_points[point] as usize]),
        blends: Vec::new(),
        origins: (0..triangles.len() as u32).collect(),
        triangles: triangles.clone(),
        twins,
    };
    let mut areas = vec![0.0; shells.len()];
    let own_areas = tabulate(surface.len(), |at| surface.area_vector(at).length());
    shell_of.iter().zip(own_areas).for_each(|(&shell, area)| areas[shell as usize] += area);
    let mut first_at = vec![None; mesh.positions.len()];
    let pairs = source_points
        .iter()
        .zip(0..)
        .map(|(&source, point)| [*first_at[source as usize].get_or_insert(point), point]);
    let parted = pairs.filter(|[first, point]| first != point).collect();
    let base = Base {
        sources,
        triangles,
        source_points,
        shell_of,
        shells,
        bodies,
        copies,
        empty,
        split_edges,
        areas,
        parted,
        polygons: mesh.labels(names::POLYGON).cloned(),
    };
    (base, part_double_edges(surface))
}

/// Where two edges still join the same two points, gives each a point of its own in the middle.
pub(crate) fn part_double_edges(surface: Surface) -> Surface {
    let edges = edges(surface.positions.len(), surface.twins.len(), |half| surface.ends(half));
    let is_double =
        |halves: &[u32]| halves.len() > 1 + usize::from(surface.twins[halves[0] as usize] != NONE);
    let doubles = flinders_mesh::indices_where(edges.len(), |edge| is_double(edges.get(edge)));
    if doubles.is_empty() {
        return surface;
    }
    let mut double = vec![false; surface.twins.len()];
    doubles
        .into_iter()
        .flat_map(|edge| edges.get(edge as usize))
        .for_each(|&half| double[half as usize] = true);
    surface.split(|half| double[half].then_some(0.5), None).unwrap_or(surface)
}

/// The source's distinct triangles, paired along their edges and wound alike within each shell.
struct Walk<'a> {
    mesh: &'a Mesh,
    sorted: Sorted,
    twins: Vec<u32>,
    shell_of: Vec<u32>,
    shell_count: usize,
    split_edges: usize,
}

impl<'a> Walk<'a> {
    fn new(mesh: &'a Mesh, pieces: Option<&[i32]>, sorted: Sorted) -> Self {
        let count = sorted.distinct.len();
        let mut walk = Self {
            mesh,
            sorted,
            twins: vec![NONE; 3 * count],
            shell_of: vec![NONE; count],
            shell_count: 0,
            split_edges: 0,
        };
        let points = tabulate(count, |at| walk.sorted.distinct[at].points(mesh));
        let ends = |half: usize| [points.as_flattened()[half], points.as_flattened()[next(half)]];
        let (edges, mut dangles) = (edges(mesh.positions.len(), 3 * count, ends), vec![false; count]);
        edges
            .iter()
            .filter(|halves| halves.len() == 1)
            .for_each(|halves| dangles[halves[0] as usize / 3] = true);
        let is_folded =
            |edge| matches!(*edges.get(edge), [a, b] if walk.is_folded_flat(a as usize, b as usize));
        for (halves, is_folded) in edges.iter().zip(tabulate(edges.len(), is_folded)) {
            match *halves {
                [_] => {}
                [_, _] if is_folded => {}
                [a, b] => walk.pair(a, b),
                _ => walk.pair_flattest(halves, pieces, &dangles, &ends),
            }
        }
        let flipped = walk.find_shells(&ends);
        walk.turn(|triangle| flipped[triangle]);
        walk
    }

    fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.sorted.distinct[triangle].corners.map(|corner| self.mesh.corner_position(corner as usize))
    }

    fn pair(&mut self, a: u32, b: u32) {
        (self.twins[a as usize], self.twins[b as usize]) = (b, a);
    }

    /// Whether the triangles on two half-edges lie on each other, as the sides of a sheet do. Joined, they would
    /// enclose nothing.
    fn is_folded_flat(&self, a: usize, b: usize) -> bool {
        let (own, other) = (self.corners(a / 3), self.corners(b / 3));
        let (start, along) = (own[a % 3], own[(a + 1) % 3] - own[a % 3]);
        let [u, v] = [own[(a + 2) % 3], other[(b + 2) % 3]].map(|apex| along.cross(apex - start));
        u.dot(v) > 0.0
            && u.cross(v).length_squared() < 1e-9 * u.dot(v) * u.dot(v)
            && !is_empty(own)
            && !is_empty(other)
    }

    /// At a non-manifold edge, pairs the faces that continue each other best. The rest get a border there.
    fn pair_flattest(
        &mut self,
        halves: &[u32],
        pieces: Option<&[i32]>,
        dangles: &[bool],
        ends: &impl Fn(usize) -> [u32; 2],
    ) {
        /// Pairing takes the square of the faces on an edge.
        const MOST_FACES: usize = 32;
        self.split_edges += 1;
        let halves = &halves[..halves.len().min(MOST_FACES)];
        let normal = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).normalize_or_zero();
        let piece = |half: usize| pieces.map(|pieces| pieces[self.sorted.distinct[half / 3].face as usize]);
        let fit = |a: usize, b: usize| {
            let (own, other) = (self.corners(a / 3), self.corners(b / 3));
            // Two solids that touch along an edge each close around their own inside.
            let convex = normal(own).dot(other[(b + 2) % 3] - own[0]) < 0.0;
            let flatness = normal(own).dot(normal(other)) + 0.1 * f64::from(convex);
            // A triangle with a border is likely a fin, which must not take the place of the surface it stands on.
            flatness - 1.5 * f64::from(dangles[a / 3] || dangles[b / 3])
                + 4.0 * f64::from(piece(a) == piece(b))
        };
        let pairs = halves.iter().flat_map(|&a| halves.iter().map(move |&b| (a as usize, b as usize)));
        let mut pairs: Vec<_> = pairs
            .filter(|&(a, b)| ends(a) < ends(b) && !self.is_folded_flat(a, b))
            .map(|(a, b)| (fit(a, b), a, b))
            .collect();
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, a, b) in pairs {
            if self.twins[a] == NONE && self.twins[b] == NONE {
                self.pair(a as u32, b as u32);
            }
        }
    }

    /// Numbers the shells, and says which triangles are wound against their shell's first. Where no winding fits,
    /// as on a Möbius strip, the edge is cut.
    fn find_shells(&mut self, ends: &impl Fn(usize) -> [u32; 2]) -> Vec<bool> {
        let mut flipped = vec![false; self.shell_of.len()];
        let mut queue = std::collections::VecDeque::new();
        for first in 0..flipped.len() {
            if self.shell_of[first] != NONE {
                continue;
            }
            self.shell_of[first] = self.shell_count as u32;
            queue.push_back(first);
            while let Some(triangle) = queue.pop_front() {
                for half in 3 * triangle..3 * triangle + 3 {
                    let twin = self.twins[half] as usize;
                    if twin == NONE as usize {
                        continue;
                    }
                    let must_flip = flipped[triangle] != (ends(half) == ends(twin));
                    if self.shell_of[twin / 3] == NONE {
                        (self.shell_of[twin / 3], flipped[twin / 3]) = (self.shell_count as u32, must_flip);
                        queue.push_back(twin / 3);
                    } else if flipped[twin / 3] != must_flip {
                        (self.twins[half], self.twins[twin]) = (NONE, NONE);
                        self.split_edges += 1;
                    }
                }
            }
            self.shell_count += 1;
        }
        flipped
    }

    fn turn(&mut self, chosen: impl Fn(usize) -> bool + Sync) {
        // Swapping corners 1 and 2 swaps half-edges 0 and 2.
        let moved = |half: usize| if chosen(half / 3) { half - half % 3 + 2 - half % 3 } else { half };
        self.twins = tabulate(self.twins.len(), |half| match self.twins[moved(half)] {
            NONE => NONE,
            twin => moved(twin as usize) as u32,
        });
        self.sorted
            .distinct
            .iter_mut()
            .enumerate()
            .filter(|(at, _)| chosen(*at))
            .for_each(|(_, one)| one.turn());
    }

    /// The corners, in the source's order, of the triangles of shells that have no area at all.
    fn arealess_triangles(&self) -> BTreeSet<[u32; 3]> {
        let mut has_area = vec![false; self.shell_count];
        for (triangle, &shell) in self.shell_of.iter().enumerate() {
            has_area[shell as usize] = has_area[shell as usize] || !is_empty(self.corners(triangle));
        }
        let arealess =
            self.sorted.distinct.iter().zip(&self.shell_of).filter(|(_, shell)| !has_area[**shell as usize]);
        arealess
            .map(
                |(&Triangle { corners: [a, b, c], turned, .. }, _)| {
                    if turned { [a, c, b] } else { [a, b, c] }
                },
            )
            .collect()
    }

    /// Turns whole shells: first to the side that most of their area faced in the source, then outward if they are
    /// closed and no cavity. Returns the shells and the body of each.
    fn face_outward(&mut self) -> (Vec<Shell>, Vec<u32>) {
        let mut two_sided = vec![false; self.shell_of.len()];
        for (original, copy) in &self.sorted.copies {
            let source = &self.sorted.distinct[*original as usize];
            two_sided[*original as usize] |= copy.aligned_with(source, self.mesh).turned != source.turned;
        }
        let members = Groups::new(self.shell_count, self.shell_of.len(), |triangle| self.shell_of[triangle]);
        let (mut shells, mut backward): (Vec<Shell>, Vec<bool>) =
            members.map(|_, triangles| self.survey(triangles, &two_sided)).into_iter().unzip();
        let points = tabulate(self.shell_of.len(), |at| self.sorted.distinct[at].points(self.mesh));
        let hosts = cavity::hosts(&self.mesh.positions, &points, &self.shell_of, &shells);
        for (at, shell) in shells.iter_mut().enumerate() {
            if shell.closed && shell.volume < 0.0 && hosts[at] == NONE {
                (shell.volume, backward[at]) = (-shell.volume, !backward[at]);
            }
        }
        if backward.contains(&true) {
            let shell_of = self.shell_of.clone();
            self.turn(|triangle| backward[shell_of[triangle] as usize]);
        }
        (shells, cavity::bodies(&hosts))
    }

    /// A shell as it faced in the source, and whether it must be turned to face so again.
    fn survey(&self, triangles: &[u32], two_sided: &[bool]) -> (Shell, bool) {
        let run = |range: std::ops::Range<usize>| triangles[range].iter().map(|&triangle| triangle as usize);
        let bounds = Bounds::around(by_chunks(triangles.len(), |range| {
            Bounds::of(run(range).flat_map(|triangle| self.corners(triangle)))
        }));
        let measure = |triangle: usize| {
            let [a, b, c] = self.corners(triangle);
            let normal = (b - a).cross(c - a);
            let (vote, undecided) = match (two_sided[triangle], self.sorted.distinct[triangle].turned) {
                (true, _) => (0.0, normal.length()),
                (_, true) => (-normal.length(), 0.0),
                _ => (normal.length(), 0.0),
            };
            DVec3::new((a - bounds.centre()).dot(normal) / 6.0, vote, undecided)
        };
        let sums = by_chunks(triangles.len(), |range| run(range).map(measure).sum::<DVec3>());
        let [volume, votes, undecided] = sums.into_iter().sum::<DVec3>().to_array();
        let backward = if undecided > f64::abs(votes) { volume < 0.0 } else { votes < 0.0 };
        let closed = run(0..triangles.len()).all(|triangle| !self.twins[3 * triangle..][..3].contains(&NONE));
        (Shell { closed, volume: if backward { -volume } else { volume }, bounds }, backward)
    }
}
