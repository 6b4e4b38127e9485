//! Finds the shells of a surface, which are its connected components, and winds each to face outward.
//!
//! A breadth-first search winds each triangle like the first of its shell. Whole shells are then turned by a vote of
//! their area and by the sign of their volume. Afterwards, twins always run in opposite directions.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use flinders_job::{Context, Result};
use flinders_mesh::math::double_area;
use flinders_mesh::{Bounds, Mesh, NONE};

use super::faces::{Duplicate, SourceTriangles};
use super::pairing::{Pairing, Soup};
use super::surface::{corners_of, is_degenerate, triangle_of};
use crate::cancel::{try_by_chunks, try_repeat, try_tabulate};
use crate::groups::Groups;
use crate::pieces::cavity::{self, Shell};

/// The source's distinct triangles, paired along their edges and wound alike within each shell.
pub(super) struct Winding<'a> {
    mesh: &'a Mesh,
    pub triangles: SourceTriangles,
    pub pairing: Pairing,
    /// The shell of each distinct triangle.
    pub shell_of: Vec<u32>,
    shell_count: usize,
}

/// Shells that face the right way.
pub(super) struct OrientedShells {
    pub shells: Vec<Shell>,
    /// The body of each shell. A body is an outer shell with its cavities.
    pub bodies: Vec<u32>,
}

impl<'a> Winding<'a> {
    /// Where `pieces` are given, faces of one piece are joined in preference to others.
    pub fn new(
        mesh: &'a Mesh,
        pieces: Option<&[i32]>,
        triangles: SourceTriangles,
        context: &Context,
    ) -> Result<Self> {
        let soup = Soup::new(mesh, &triangles.distinct, pieces, context)?;
        let mut pairing = soup.pair_half_edges(context)?;
        let Components { shell_of, shell_count, is_flipped } = find_shells(&soup, &mut pairing, context)?;
        let mut winding = Self { mesh, triangles, pairing, shell_of, shell_count };
        turn(&mut winding.triangles, &mut winding.pairing, |triangle| is_flipped[triangle], context)?;
        Ok(winding)
    }

    /// The corners, in the source's order, of the triangles of shells that have no area at all.
    pub fn triangles_of_degenerate_shells(&self, context: &Context) -> Result<BTreeSet<[u32; 3]>> {
        let mut has_area = vec![false; self.shell_count];
        for (index, &shell) in self.shell_of.iter().enumerate() {
            context.check_at(index)?;
            if !has_area[shell as usize] {
                has_area[shell as usize] =
                    !is_degenerate(self.triangles.distinct[index].positions(self.mesh));
            }
        }
        let mut found = BTreeSet::new();
        for (index, &shell) in self.shell_of.iter().enumerate() {
            context.check_at(index)?;
            if !has_area[shell as usize] {
                let mut triangle = self.triangles.distinct[index];
                if triangle.turned {
                    triangle.turn();
                }
                found.insert(triangle.corners);
            }
        }
        Ok(found)
    }

    /// Turns whole shells: first to the side that most of their area faced in the source, and then outward if they are
    /// closed and are no cavity.
    pub fn face_outward(&mut self, context: &Context) -> Result<OrientedShells> {
        let is_two_sided = self.find_two_sided(context)?;
        let members = Groups::from_dense_labels(self.shell_count, &self.shell_of, context)?;
        let measures =
            members.try_map(context, |_, triangles| self.measure_shell(triangles, &is_two_sided, context))?;
        let mut must_turn: Vec<bool> =
            measures.iter().map(|measures| measures.sums.faces_backward()).collect();
        let mut shells: Vec<Shell> = measures.iter().map(ShellMeasures::as_in_source).collect();

        let distinct = &self.triangles.distinct;
        let points = try_tabulate(distinct.len(), context, |triangle| distinct[triangle].points(self.mesh))?;
        let hosts = cavity::find_hosts(&self.mesh.positions, &points, &self.shell_of, &shells, context)?;
        for (index, shell) in shells.iter_mut().enumerate() {
            let is_inside_out = shell.closed && shell.volume < 0.0 && hosts[index] == NONE;
            if is_inside_out {
                shell.volume = -shell.volume;
                must_turn[index] = !must_turn[index];
            }
        }
        if must_turn.contains(&true) {
            let is_chosen = |triangle: usize| must_turn[self.shell_of[triangle] as usize];
            turn(&mut self.triangles, &mut self.pairing, is_chosen, context)?;
        }
        Ok(OrientedShells { shells, bodies: cavity::bodies(&hosts) })
    }

    /// Whether each distinct triangle has a duplicate that faced the other way in the source.
    fn find_two_sided(&self, context: &Context) -> Result<Vec<bool>> {
        let mut is_two_sided = vec![false; self.shell_of.len()];
        for (index, Duplicate { original, triangle }) in self.triangles.duplicates.iter().enumerate() {
            context.check_at(index)?;
            let distinct = &self.triangles.distinct[*original as usize];
            is_two_sided[*original as usize] |=
                triangle.aligned_with(distinct, self.mesh).turned != distinct.turned;
        }
        Ok(is_two_sided)
    }

    /// Measures the shell that consists of `triangles`, as they are wound at present.
    fn measure_shell(
        &self,
        triangles: &[u32],
        is_two_sided: &[bool],
        context: &Context,
    ) -> Result<ShellMeasures> {
        let distinct = &self.triangles.distinct;
        let chunk = |range: Range<usize>| triangles[range].iter().map(|&triangle| triangle as usize);
        let bounds = Bounds::around(try_by_chunks(triangles.len(), context, |range| {
            Bounds::of(chunk(range).flat_map(|triangle| distinct[triangle].positions(self.mesh)))
        })?);
        let centre = bounds.centre();
        let chunk_sums = try_by_chunks(triangles.len(), context, |range| {
            let mut sums = ShellSums::default();
            for triangle in chunk(range) {
                let corners @ [first_corner, _, _] = distinct[triangle].positions(self.mesh);
                let normal = double_area(corners);
                sums.volume += (first_corner - centre).dot(normal) / 6.0;
                if is_two_sided[triangle] {
                    sums.abstentions += normal.length();
                } else if distinct[triangle].turned {
                    sums.votes -= normal.length();
                } else {
                    sums.votes += normal.length();
                }
                sums.has_border |= self.pairing.twins[corners_of(triangle)].contains(&NONE);
            }
            sums
        })?;
        let mut sums = ShellSums::default();
        for chunk in chunk_sums {
            sums.volume += chunk.volume;
            sums.votes += chunk.votes;
            sums.abstentions += chunk.abstentions;
            sums.has_border |= chunk.has_border;
        }
        Ok(ShellMeasures { bounds, sums })
    }
}

/// Sums over the triangles of a shell. Each triangle votes with twice its area on which way the shell faces.
#[derive(Default)]
struct ShellSums {
    /// Signed, and taken from the centre of the shell's box.
    volume: f64,
    /// The votes of the triangles that are wound as in the source, less those of the turned ones.
    votes: f64,
    /// The votes of the triangles that faced both ways in the source.
    abstentions: f64,
    has_border: bool,
}

impl ShellSums {
    /// Whether the shell must be turned to face as it did in the source. If most of it faced both ways, the volume
    /// decides.
    fn faces_backward(&self) -> bool {
        if self.abstentions > self.votes.abs() { self.volume < 0.0 } else { self.votes < 0.0 }
    }
}

struct ShellMeasures {
    bounds: Bounds,
    sums: ShellSums,
}

impl Default for ShellMeasures {
    fn default() -> Self {
        Self { bounds: Bounds::EMPTY, sums: ShellSums::default() }
    }
}

impl ShellMeasures {
    /// The shell as it faced in the source.
    fn as_in_source(&self) -> Shell {
        let volume = if self.sums.faces_backward() { -self.sums.volume } else { self.sums.volume };
        Shell { closed: !self.sums.has_border, volume, bounds: self.bounds }
    }
}

struct Components {
    shell_of: Vec<u32>,
    shell_count: usize,
    /// Whether each triangle is wound against the first of its shell.
    is_flipped: Vec<bool>,
}

/// Numbers the shells by a breadth-first search. Where no winding fits, as on a Möbius strip, it splits the edge.
fn find_shells(soup: &Soup, pairing: &mut Pairing, context: &Context) -> Result<Components> {
    let triangle_count = pairing.twins.len() / 3;
    let mut shell_of = try_repeat(NONE, triangle_count, context)?;
    let mut is_flipped = vec![false; triangle_count];
    let mut shell_count = 0;
    let mut queue = VecDeque::new();
    let mut visited = 0;
    for first in 0..triangle_count {
        if shell_of[first] != NONE {
            continue;
        }
        let shell = shell_count as u32;
        shell_count += 1;
        shell_of[first] = shell;
        queue.push_back(first);
        while let Some(triangle) = queue.pop_front() {
            context.check_at(visited)?;
            visited += 1;
            for half in corners_of(triangle) {
                if pairing.twins[half] == NONE {
                    continue;
                }
                let twin = pairing.twins[half] as usize;
                let neighbour = triangle_of(twin);
                let run_alike = soup.ends(half) == soup.ends(twin);
                let must_flip = is_flipped[triangle] != run_alike;
                if shell_of[neighbour] == NONE {
                    shell_of[neighbour] = shell;
                    is_flipped[neighbour] = must_flip;
                    queue.push_back(neighbour);
                } else if is_flipped[neighbour] != must_flip {
                    pairing.twins[half] = NONE;
                    pairing.twins[twin] = NONE;
                    pairing.split_edges += 1;
                }
            }
        }
    }
    Ok(Components { shell_of, shell_count, is_flipped })
}

/// Reverses the winding of the chosen distinct triangles, and renumbers their half-edges to match.
fn turn(
    triangles: &mut SourceTriangles,
    pairing: &mut Pairing,
    is_chosen: impl Fn(usize) -> bool + Sync,
    context: &Context,
) -> Result<()> {
    // Swapping corners 1 and 2 of a triangle swaps its half-edges 0 and 2.
    let renumbered = |half: usize| {
        let triangle = triangle_of(half);
        if is_chosen(triangle) { 3 * triangle + (2 - half % 3) } else { half }
    };
    pairing.twins = try_tabulate(pairing.twins.len(), context, |half| {
        let twin = pairing.twins[renumbered(half)];
        if twin == NONE { NONE } else { renumbered(twin as usize) as u32 }
    })?;
    for (index, triangle) in triangles.distinct.iter_mut().enumerate() {
        context.check_at(index)?;
        if is_chosen(index) {
            triangle.turn();
        }
    }
    Ok(())
}
