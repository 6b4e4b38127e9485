//! Finds the pairs of triangles that may touch, by descending the hierarchy against itself.

use flinders_mesh::NONE;

use super::tree::{Rays, children};

impl Rays<'_> {
    /// Calls `visit` once for each two triangles whose boxes overlap, in no set order and on several threads. It gives
    /// up when `is_stopped`.
    pub(crate) fn each_close_pair(
        &self,
        is_stopped: &(impl Fn() -> bool + Sync),
        visit: &(impl Fn(usize, usize) + Sync),
    ) {
        PairSearch { rays: self, hubs: Vec::new(), is_stopped, visit }.run();
    }

    /// The same for those that have no point in common.
    pub(crate) fn each_close_pair_of_strangers(
        &self,
        is_stopped: &(impl Fn() -> bool + Sync),
        visit: &(impl Fn(usize, usize) + Sync),
    ) {
        let mut hubs = Vec::new();
        if self.has_slivers() {
            let common =
                |a: [u32; 3], b: [u32; 3]| a.map(|point| if b.contains(&point) { point } else { NONE });
            hubs = self.per_node(|triangle| self.points(triangle), common);
        }
        let visit = &|first: usize, second: usize| {
            if !share_a_point(self.points(first), self.points(second)) {
                visit(first, second);
            }
        };
        PairSearch { rays: self, hubs, is_stopped, visit }.run();
    }
}

#[inline]
fn share_a_point([a, b, c]: [u32; 3], others: [u32; 3]) -> bool {
    others.iter().any(|&point| point != NONE && (point == a || point == b || point == c))
}

struct PairSearch<'a, Stop, Visit> {
    rays: &'a Rays<'a>,
    /// For each node, the points that all its triangles have, and `NONE` for the rest. All boxes of a fan meet at its
    /// hub, so only this keeps its pairs from being tried one by one. It may be empty.
    hubs: Vec<[u32; 3]>,
    is_stopped: &'a Stop,
    visit: &'a Visit,
}

impl<Stop: Fn() -> bool + Sync, Visit: Fn(usize, usize) + Sync> PairSearch<'_, Stop, Visit> {
    fn run(&self) {
        if !self.rays.triangles.is_empty() {
            self.within(0, 0);
        }
    }

    fn within(&self, index: usize, depth: usize) {
        /// Subtrees down to this depth are tasks of their own.
        const PARALLEL_DEPTH: usize = 6;
        let node = &self.rays.tree.nodes[index];
        if node.is_leaf() {
            for (place, first) in self.rays.triangles_in(node).enumerate() {
                for second in self.rays.triangles_in(node).skip(place + 1) {
                    (self.visit)(first, second);
                }
            }
            return;
        }
        let [left, right] = children(node);
        if depth < PARALLEL_DEPTH {
            rayon::join(|| self.within(left, depth + 1), || self.within(right, depth + 1));
        } else {
            self.within(left, depth + 1);
            self.within(right, depth + 1);
        }
        if !(self.is_stopped)() && self.may_meet(left, right) {
            self.between(left, right);
        }
    }

    #[inline(always)]
    fn may_meet(&self, first: usize, second: usize) -> bool {
        let Rays { tree, oriented_boxes: boxes, .. } = self.rays;
        if !tree.nodes[first].aabb().intersect_aabb(tree.nodes[second].aabb()) {
            return false;
        }
        if !self.hubs.is_empty() && share_a_point(self.hubs[first], self.hubs[second]) {
            return false;
        }
        boxes.is_empty()
            || (boxes[first].may_meet_box(&boxes[second]) && boxes[second].may_meet_box(&boxes[first]))
    }

    /// The pairs across two nodes that may meet. It splits the larger.
    fn between(&self, first_index: usize, second_index: usize) {
        let first = &self.rays.tree.nodes[first_index];
        let second = &self.rays.tree.nodes[second_index];
        if first.is_leaf() && second.is_leaf() {
            for a in self.rays.triangles_in(first) {
                for b in self.rays.triangles_in(second) {
                    (self.visit)(a, b);
                }
            }
            return;
        }
        let splits_first =
            second.is_leaf() || (!first.is_leaf() && first.aabb().half_area() > second.aabb().half_area());
        let (split, whole) = if splits_first { (first, second_index) } else { (second, first_index) };
        for child in children(split) {
            if self.may_meet(child, whole) {
                self.between(child, whole);
            }
        }
    }
}
