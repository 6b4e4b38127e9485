//! Makes closed bodies of any mesh: orients it, caps small holes, and gives sheets a thickness.

use std::collections::BTreeMap;

use flinders_job::text::counted;
use flinders_job::{Context, Result};
use flinders_mesh::{Bounds, Mesh, NONE, Origins, Remap, Role, Topology, names, tabulate};
use flinders_value::{Amount, Random};
use glam::DVec3;

use super::solid::unmatched;
use crate::cut::{self, Base, Cut, Surface, next};
use crate::shell::{self, Depths, Shells};
use crate::{Groups, triangulate};

/// Closed surfaces, each with its cavities.
pub(super) struct Bodies {
    pub mesh: Mesh,
    /// The corners of each of the mesh's triangles, and its face.
    pub triangles: Vec<[u32; 3]>,
    pub face_of_corner: Vec<u32>,
    /// The triangles of each body.
    pub members: Groups,
}

impl Bodies {
    /// `labels` gives each face's body.
    pub fn new(mesh: Mesh, labels: &[i32]) -> Self {
        let (triangles, face_of_corner) = (triangulate(&mesh), mesh.topology.corner_faces());
        let members = Groups::by_label(&tabulate(triangles.len(), |at| {
            labels[face_of_corner[triangles[at][0] as usize] as usize]
        }))
        .0;
        Self { mesh, triangles, face_of_corner, members }
    }

    pub fn face(&self, triangle: u32) -> u32 {
        self.face_of_corner[self.triangles[triangle as usize][0] as usize]
    }

    pub fn points(&self, triangle: u32) -> [u32; 3] {
        self.triangles[triangle as usize].map(|corner| self.mesh.topology.corners()[corner as usize])
    }

    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|corner| self.mesh.corner_position(corner as usize))
    }
}

/// What becomes of a shell.
enum Fate {
    /// It is closed by these loops of points, each with a triangle beside it. The switch turns it inside out.
    Closed(Vec<(Vec<u32>, u32)>, bool),
    Sheet,
}

/// The loops that would close `triangles`, each with one of those that is beside it.
fn holes(base: &Base, triangles: &[u32]) -> Vec<(Vec<u32>, u32)> {
    let sides = |&triangle: &u32| {
        [0, 1, 2]
            .map(|k| (k, base.triangles[triangle as usize]))
            .map(|(k, points)| [points[next(k)], points[k]])
    };
    let mut onward = BTreeMap::<u32, Vec<u32>>::new();
    unmatched(triangles.iter().flat_map(sides).collect())
        .into_iter()
        .for_each(|[from, to]| onward.entry(from).or_default().push(to));
    let beside: BTreeMap<u32, u32> = triangles
        .iter()
        .flat_map(|&at| base.triangles[at as usize].map(|point| (point, at)))
        .filter(|pair| onward.contains_key(&pair.0))
        .collect();
    let mut loops = Vec::new();
    for (&first, &triangle) in &beside {
        let ring: Vec<u32> =
            std::iter::successors(Some(first), |point| onward.get_mut(point)?.pop()).skip(1).collect();
        loops.extend((ring.len() >= 3).then_some((ring, triangle)));
    }
    loops
}

fn fate(base: &Base, positions: &[DVec3], shell: usize, triangles: &[u32]) -> Fate {
    /// Less than this many times its area to the power of 1.5 is no volume: a square that is 3,000 times its thickness.
    const LEAST_VOLUME: f64 = 1e-4;
    if base.shells[shell].closed {
        return if base.shells[shell].volume == 0.0 { Fate::Sheet } else { Fate::Closed(Vec::new(), false) };
    }
    let (loops, centre) = (holes(base, triangles), base.shells[shell].bounds.centre());
    let (mut area, mut volume) = (0.0, base.shells[shell].volume);
    for (ring, _) in &loops {
        let points = ring.iter().map(|&point| positions[point as usize]).collect();
        let lid = Mesh::new(
            points,
            Topology::polygons([ring.len() as u32].into_iter(), (0..ring.len() as u32).collect()),
        );
        area += crate::measure::face_area(&lid, 0);
        volume += crate::measure::face_volume(&lid, 0, centre);
    }
    let own = base.areas[shell];
    if area < own / 4.0 && volume.abs() > LEAST_VOLUME * own * own.sqrt() {
        Fate::Closed(loops, volume < 0.0)
    } else {
        Fate::Sheet
    }
}

/// The oriented triangles of the shells that `is_wanted`, and their lids; and the shell of each face.
fn gather(
    source: &Mesh,
    base: &Base,
    surface: &Surface,
    fates: &[Fate],
    is_wanted: impl Fn(&Fate) -> bool,
) -> (Mesh, Vec<u32>) {
    let (mut points, mut corners, mut sizes, mut shells) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut remap = Remap { faces: Some(Vec::new()), ..Remap::default() };
    let mut push = |triangle: usize, own: &[u32], from: &mut dyn Iterator<Item = u32>, role: Role| {
        let (start, shell) = (points.len(), base.shell_of[triangle]);
        points.extend(own);
        corners.extend(from);
        let is_turned = matches!(fates[shell as usize], Fate::Closed(_, true));
        if is_turned {
            points[start..].reverse();
            corners[start..].reverse();
        }
        let face = sizes.len() as u32;
        remap.cuts.extend((role == Role::Cut).then_some(face..face + 1));
        remap.roles.push(if role == Role::Outside && (is_turned || base.sources[triangle].turned) {
            Role::Turned
        } else {
            role
        });
        remap.faces.get_or_insert_default().push(base.sources[triangle].face);
        sizes.push(own.len() as u32);
        shells.push(shell);
    };
    for triangle in (0..base.triangles.len()).filter(|&at| is_wanted(&fates[base.shell_of[at] as usize])) {
        push(
            triangle,
            &base.triangles[triangle],
            &mut base.sources[triangle].corners.into_iter(),
            Role::Outside,
        );
    }
    let lids = fates
        .iter()
        .filter(|fate| is_wanted(fate))
        .flat_map(|fate| if let Fate::Closed(loops, _) = fate { &loops[..] } else { &[] });
    for (ring, beside) in lids {
        push(
            *beside as usize,
            ring,
            &mut ring.iter().map(|_| base.sources[*beside as usize].corners[0]),
            Role::Cut,
        );
    }
    (remap.topology, remap.positions) = (
        Topology::polygons(sizes.iter().copied(), points),
        surface.positions[..base.source_points.len()].to_vec(),
    );
    (remap.points, remap.corners) =
        (Origins::Gathered(base.source_points.clone()), Origins::Gathered(corners));
    (remap.apply(source).without_loose_points(), shells)
}

/// A closed slab for each of the `sheets`, and the slab of each face. A share of `thickness` is of the sheet's size.
fn thicken(
    mut sheets: Mesh,
    labels: Vec<u32>,
    thickness: Amount,
    context: &Context,
) -> Result<(Mesh, Vec<u32>)> {
    sheets.set_attribute(flinders_mesh::Attribute::labels(
        names::PIECE,
        tabulate(labels.len(), |face| labels[face] as i32),
    ));
    let cut = Cut::new(
        &sheets,
        &cut::Settings { pattern: cut::Pattern::Pieces, visible_edges_only: false, random: Random::new(0) },
        context,
    )?;
    let own = |bounds: &Bounds| thickness.of(bounds.size());
    let most = cut.patches.iter().map(|patch| own(&patch.bounds)).fold(f64::MIN_POSITIVE, f64::max);
    let chosen: Vec<(usize, f64)> =
        cut.patches.iter().map(|patch| own(&patch.bounds) / most).enumerate().collect();
    let depths = Depths::new(&cut, most, context)?;
    let settings =
        shell::Settings { depths: Some(&depths), segments: 1, size_dependence: false, exclude_closed: false };
    let Shells { mut mesh, offsets, .. } = Shells::of_some(&cut, &chosen, &settings, context)?;
    mesh.selections.0.truncate(mesh.selections.0.len() - shell::Side::ALL.len());
    let labels = Groups::runs(offsets).labels(mesh.face_count());
    Ok((mesh, labels))
}

pub(super) fn mend(source: &Mesh, thickness: Amount, context: &Context) -> Result<Bodies> {
    let (base, surface) = cut::orient(source, source.labels(names::PIECE).map(|labels| &labels[..]));
    let shells = Groups::new(base.shells.len(), base.shell_of.len(), |triangle| base.shell_of[triangle]);
    let fates = shells.map(|shell, triangles| fate(&base, &surface.positions, shell, triangles));
    base.note_repairs("pieces", context);
    let holes =
        fates.iter().map(|fate| if let Fate::Closed(loops, _) = fate { loops.len() } else { 0 }).sum();
    if holes > 0 {
        context.note("holes_capped", format!("capped {} to close the model", counted(holes, "hole")));
    }
    let (mut mesh, shell_of) = gather(source, &base, &surface, &fates, |fate| !matches!(fate, Fate::Sheet));
    let mut labels: Vec<i32> = shell_of.iter().map(|&shell| base.bodies[shell as usize] as i32).collect();
    let sheets = fates.iter().filter(|fate| matches!(fate, Fate::Sheet)).count();
    if sheets > 0 {
        context.note(
            "thickened",
            format!("gave `thickness` to {} without a volume", counted(sheets, "open piece")),
        );
        let (sheets, shell_of) = gather(source, &base, &surface, &fates, |fate| matches!(fate, Fate::Sheet));
        let (slabs, slab_of) = thicken(sheets, shell_of, thickness, context)?;
        debug_assert!(!slab_of.contains(&NONE));
        labels.extend(slab_of.iter().map(|&slab| (fates.len() + slab as usize) as i32));
        mesh = Mesh { gap: source.gap, objects: source.objects.clone(), ..Mesh::merge(&[mesh, slabs]) };
    }
    Ok(Bodies::new(mesh, &labels))
}
