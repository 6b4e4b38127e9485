//! Pairs triangles along their edges, finds the shells that they make, and turns each to face outward.

use std::collections::BTreeSet;

use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, Mesh, NONE, by_chunks, tabulate};
use glam::DVec3;

use super::faces::{Sorted, Triangle};
use super::surface::{is_empty, next};
use crate::Groups;
use crate::edges::edges;
use crate::pieces::cavity::{self, Shell};

/// The source's distinct triangles, paired along their edges and wound alike within each shell.
pub(super) struct Walk<'a> {
    mesh: &'a Mesh,
    pub sorted: Sorted,
    pub twins: Vec<u32>,
    pub shell_of: Vec<u32>,
    shell_count: usize,
    pub split_edges: usize,
}

impl<'a> Walk<'a> {
    pub fn new(mesh: &'a Mesh, pieces: Option<&[i32]>, sorted: Sorted) -> Self {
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
        let normal = |corners| double_area(corners).normalize_or_zero();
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
    pub fn arealess_triangles(&self) -> BTreeSet<[u32; 3]> {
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
    pub fn face_outward(&mut self) -> (Vec<Shell>, Vec<u32>) {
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
            let corners = self.corners(triangle);
            let normal = double_area(corners);
            let (vote, undecided) = match (two_sided[triangle], self.sorted.distinct[triangle].turned) {
                (true, _) => (0.0, normal.length()),
                (_, true) => (-normal.length(), 0.0),
                _ => (normal.length(), 0.0),
            };
            DVec3::new((corners[0] - bounds.centre()).dot(normal) / 6.0, vote, undecided)
        };
        let sums = by_chunks(triangles.len(), |range| run(range).map(measure).sum::<DVec3>());
        let [volume, votes, undecided] = sums.into_iter().sum::<DVec3>().to_array();
        let backward = if undecided > f64::abs(votes) { volume < 0.0 } else { votes < 0.0 };
        let closed = run(0..triangles.len()).all(|triangle| !self.twins[3 * triangle..][..3].contains(&NONE));
        (Shell { closed, volume: if backward { -volume } else { volume }, bounds }, backward)
    }
}
