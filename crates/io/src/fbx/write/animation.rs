//! Writes keys as FBX's curves: one for each component of each property, with rotations as Euler angles.

use flinders_mesh::rig::{Key, Trs};
use glam::{DQuat, DVec3};

use super::document::{Id, Section};
use super::record::Value::{Double, Floats, Int, Ints, Longs};
use super::units::{euler_degrees, ticks};

/// The keys of one node. They are joined by straight lines, but for those of visibility.
#[derive(Default)]
pub(super) struct Motion {
    pub translations: Vec<Key<DVec3>>,
    pub rotations: Vec<Key<DQuat>>,
    pub scales: Vec<Key<DVec3>>,
    pub visibility: Vec<Key<bool>>,
}

impl Motion {
    pub fn push(&mut self, time: f64, transform: Trs) {
        self.translations.push(Key { time, value: transform.translation });
        self.rotations.push(Key { time, value: transform.rotation });
        self.scales.push(Key { time, value: transform.scale });
    }

    /// The transform that it starts with.
    pub fn first(&self) -> Trs {
        Trs {
            translation: self.translations[0].value,
            rotation: self.rotations[0].value,
            scale: self.scales[0].value,
        }
    }
}

/// The part of a take that one section holds.
pub(super) struct Curves<'a> {
    pub layer: Id,
    pub section: &'a mut Section,
}

#[derive(Clone, Copy)]
enum Interpolation {
    Constant = 2,
    Linear = 4,
}

impl Curves<'_> {
    /// Animates a `node` whose own transform is `at_rest`. What stays at that gets no curve.
    pub fn add_motion(&mut self, node: Id, at_rest: &Trs, motion: &Motion) {
        let mut angles = DVec3::ZERO;
        let to_angles = |key: &Key<DQuat>| {
            angles = euler_degrees(key.value, angles);
            Key { time: key.time, value: angles }
        };
        let rotations: Vec<Key<DVec3>> = motion.rotations.iter().map(to_angles).collect();
        let properties = [
            ("Lcl Translation", "T", &motion.translations, at_rest.translation),
            ("Lcl Rotation", "R", &rotations, euler_degrees(at_rest.rotation, DVec3::ZERO)),
            ("Lcl Scaling", "S", &motion.scales, at_rest.scale),
        ];
        for (property, name, keys, at_rest) in properties {
            if keys.iter().any(|key| key.value != at_rest) {
                self.add_vectors(node, property, name, keys);
            }
        }
        if motion.visibility.iter().any(|key| !key.value) {
            let keys =
                motion.visibility.iter().map(|key| Key { time: key.time, value: f64::from(key.value) });
            self.add_numbers(node, "Visibility", &keys.collect::<Vec<_>>(), Interpolation::Constant);
        }
    }

    /// Animates a blend shape's `channel` by weights from 0 to 1.
    pub fn add_weights(&mut self, channel: Id, weights: impl Iterator<Item = Key<f64>>) {
        let percents: Vec<Key<f64>> = weights.map(|key| Key { value: 100.0 * key.value, ..key }).collect();
        if !percents.is_empty() {
            self.add_numbers(channel, "DeformPercent", &percents, Interpolation::Linear);
        }
    }

    fn add_vectors(&mut self, target: Id, property: &str, name: &str, keys: &[Key<DVec3>]) {
        const COMPONENTS: [&str; 3] = ["d|X", "d|Y", "d|Z"];
        let curve_node = self.add_curve_node(target, property, name, &COMPONENTS, &keys[0].value.to_array());
        for (axis, component) in COMPONENTS.into_iter().enumerate() {
            self.add_curve(curve_node, component, keys, |value| value[axis], Interpolation::Linear);
        }
    }

    fn add_numbers(&mut self, target: Id, property: &str, keys: &[Key<f64>], interpolation: Interpolation) {
        let component = format!("d|{property}");
        let curve_node = self.add_curve_node(target, property, property, &[&component], &[keys[0].value]);
        self.add_curve(curve_node, &component, keys, |value| value, interpolation);
    }

    /// A curve node gathers the curves of one property.
    fn add_curve_node(
        &mut self,
        target: Id,
        property: &str,
        name: &str,
        components: &[&str],
        values: &[f64],
    ) -> Id {
        let id = self.section.add(["AnimationCurveNode", "AnimCurveNode", ""], name, |node| {
            node.properties(|properties| {
                for (component, &value) in components.iter().zip(values) {
                    properties.property([component, "Number", "", "A"], &[Double(value)]);
                }
            });
        });
        self.section.connect(id, self.layer);
        self.section.connect_to_property(id, target, property);
        id
    }

    /// A key that lies between two of the same value is left out.
    fn add_curve<T: Copy>(
        &mut self,
        curve_node: Id,
        component: &str,
        keys: &[Key<T>],
        number_of: impl Fn(T) -> f64,
        interpolation: Interpolation,
    ) {
        let value_at = |index: usize| number_of(keys[index].value) as f32;
        let is_idle = |index: usize| {
            (1..keys.len() - 1).contains(&index)
                && value_at(index - 1) == value_at(index)
                && value_at(index) == value_at(index + 1)
        };
        let kept = (0..keys.len()).filter(|&index| !is_idle(index));
        let (times, values): (Vec<i64>, Vec<f32>) =
            kept.map(|index| (ticks(keys[index].time), value_at(index))).unzip();
        let curve = self.section.add(["AnimationCurve", "AnimCurve", ""], "", |curve| {
            curve.add("Default", &[Double(values[0].into())]);
            curve.add("KeyVer", &[Int(4008)]);
            curve.add("KeyTime", &[Longs(&times)]);
            curve.add("KeyValueFloat", &[Floats(&values)]);
            curve.add("KeyAttrFlags", &[Ints(&[interpolation as i32])]);
            curve.add("KeyAttrDataFloat", &[Floats(&[0.0; 4])]);
            curve.add("KeyAttrRefCount", &[Ints(&[times.len() as i32])]);
        });
        self.section.connect_to_property(curve, curve_node, component);
    }
}
