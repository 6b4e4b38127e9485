//! The colours that Bambu Studio and PrusaSlicer paint on triangles. Each filament becomes a material, `filament_N`, and is
//! written back as paint.
//!
//! Paint is a tree in hexadecimal digits, read from the end. The low two bits of a digit say into how many more triangles
//! one is split. If it is not, the high two give its filament: 0 is none, and 3 adds the next digit.

/// The attribute of a triangle in each of the two slicers.
pub(super) const ATTRIBUTES: [&str; 2] = ["paint_color", "mmu_segmentation"];
pub(super) const PRUSA_NAMESPACE: &str = "http://schemas.slic3r.org/3mf/2017/06";

const MATERIAL_PREFIX: &str = "filament_";
const LAST_FILAMENT: u32 = 3 + 15;

/// The filament, from 1, that covers most of a triangle, unless most of it is bare.
pub(super) fn main_filament(paint: &str) -> Option<u32> {
    if paint.is_empty() {
        return None;
    }
    let mut digits = paint.chars().rev().map_while(|digit| digit.to_digit(16));
    let mut shares = [0.0; LAST_FILAMENT as usize + 1];
    let mut pending = vec![1.0];
    while let (Some(share), Some(digit)) = (pending.pop(), digits.next()) {
        match (digit & 3, digit >> 2) {
            (0, 3) => shares[3 + digits.next()? as usize] += share,
            (0, filament) => shares[filament as usize] += share,
            (splits, _) => pending.extend((0..=splits).map(|_| share / f64::from(splits + 1))),
        }
    }
    (0..=LAST_FILAMENT)
        .rev()
        .max_by(|&a, &b| shares[a as usize].total_cmp(&shares[b as usize]))
        .filter(|&filament| filament > 0)
}

/// Whether the paint splits its triangle.
pub(super) fn is_split(paint: &str) -> bool {
    paint.chars().last().and_then(|digit| digit.to_digit(16)).is_some_and(|digit| digit & 3 > 0)
}

pub(super) fn material_name(filament: u32) -> String {
    format!("{MATERIAL_PREFIX}{filament}")
}

/// The paint of a whole triangle, if the material with this `name` is a filament.
pub(super) fn of_material(name: &str) -> Option<String> {
    match name.strip_prefix(MATERIAL_PREFIX)?.parse().ok()? {
        filament @ 1..=2 => Some(format!("{:X}", filament << 2)),
        filament @ 3..=LAST_FILAMENT => Some(format!("{:X}C", filament - 3)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_filament_reads_back_and_a_split_triangle_gets_its_largest() {
        for filament in 1..=LAST_FILAMENT {
            assert_eq!(main_filament(&of_material(&material_name(filament)).unwrap()), Some(filament));
        }
        // Four quarters: bare, filament 1, and filament 2 twice.
        assert_eq!(main_filament("88403"), Some(2));
        assert_eq!(main_filament("00403"), None);
    }
}
