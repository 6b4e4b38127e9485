//! Blend shapes that pass through several shapes on their way, as FBX and USD have them.

use flinders_mesh::rig::Key;

/// The weight of one `shape` of a blend that passes through several, when the blend has this `weight`. Each shape shows
/// fully at its own of the `stops`, and none shows at 0. Beyond the outer stops the blend runs on in a straight line.
pub(crate) fn in_between_weight(stops: &[f64], shape: usize, weight: f64) -> f64 {
    let mut all = [stops, &[0.0]].concat();
    all.sort_by(f64::total_cmp);
    all.dedup();
    if all.len() < 2 {
        return 0.0;
    }
    let next = all.partition_point(|&stop| stop <= weight).clamp(1, all.len() - 1);
    let share = (weight - all[next - 1]) / (all[next] - all[next - 1]);
    if stops[shape] == all[next] {
        share
    } else if stops[shape] == all[next - 1] {
        1.0 - share
    } else {
        0.0
    }
}

/// The keys of that weight, where the blend has the keys `weights`. It has a corner wherever the blend passes a stop.
pub(crate) fn in_between_keys(stops: &[f64], shape: usize, weights: &[Key<f64>]) -> Vec<Key<f64>> {
    let mut keys = weights.to_vec();
    for [from, to] in weights.array_windows() {
        for &stop in stops.iter().chain(&[0.0]) {
            let share = (stop - from.value) / (to.value - from.value);
            if share > 0.0 && share < 1.0 {
                keys.push(Key { time: from.time + share * (to.time - from.time), value: stop });
            }
        }
    }
    keys.sort_by(|a, b| a.time.total_cmp(&b.time));
    keys.iter().map(|key| Key { value: in_between_weight(stops, shape, key.value), ..*key }).collect()
}
