//! Reading OBJ, PLY and STL.

use flinders_mesh::{Alpha, Slot, names};

use crate::job::*;

const OBJ: &str =
    "# a wedge\no Café\nv 0 0 0\nv 1.5 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
pub const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\nelement face 4\n\
    property list uchar int vertex_indices\nend_header\n0 0 0\n1.5 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n";

fn stl(name: &str, triangles: &[[&str; 3]]) -> String {
    let facet = |[a, b, c]: &[&str; 3]| {
        format!("facet normal 0 0 0\nouter loop\nvertex {a}\nvertex {b}\nvertex {c}\nendloop\nendfacet\n")
    };
    format!("solid {name}\n{}endsolid {name}\n", triangles.iter().map(facet).collect::<String>())
}

pub fn wedge_stl() -> String {
    let [o, x, y, z] = ["0 0 0", "1.5 0 0", "0 1 0", "0 0 1"];
    stl("wedge", &[[o, y, x], [o, x, z], [o, z, y], [x, y, z]])
}

/// The text as Windows, old Macs and careless editors save it.
pub fn resaved(text: &str) -> Vec<Vec<u8>> {
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(bytes).collect();
    let latin1 = text.chars().map(|c| c as u8).collect();
    let texts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        text.replace('\n', " \t\n\n"),
        text.trim_end().into(),
    ];
    texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin1])
        .collect()
}

#[test]
fn text_files_read_the_same_however_they_were_saved_or_named() {
    for text in [OBJ, PLY, &wedge_stl()] {
        let spellings = [
            text.to_uppercase(),
            text.replace(' ', "\t"),
            text.replace("1.5", "15e-1"),
            text.replace("1.5", "1,5"),
        ];
        for bytes in resaved(text).into_iter().chain(spellings.map(String::into_bytes)) {
            let mesh = Job::reading("wrong name.GLB", &bytes).mesh();
            assert!(
                is_closed(&mesh) && (volume(&mesh) - 0.25).abs() < 1e-12,
                "{}",
                String::from_utf8_lossy(&bytes)
            );
        }
    }
    for bytes in resaved(OBJ) {
        assert_eq!(*Job::reading("a.obj", bytes).mesh().parts, ["Café"]);
    }
    assert!(is_closed(&Job::obj(&OBJ.replace("f 2 3 4", "# C:\\\nf -3 \\\r\n -2 -1 # last")).mesh()));
}

#[test]
fn binary_ply_is_read_in_both_byte_orders() {
    for (order, swap) in [("little", false), ("big", true)] {
        let mut bytes = PLY[..PLY.find("0 0 0").unwrap()]
            .replace("ascii", &format!("binary_{order}_endian"))
            .into_bytes();
        let word = |word: [u8; 4]| if swap { [word[3], word[2], word[1], word[0]] } else { word };
        bytes.extend(
            [0.0f32, 0.0, 0.0, 1.5, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
                .iter()
                .flat_map(|value| word(value.to_le_bytes())),
        );
        for face in [&[0i32, 2, 1][..], &[0, 1, 3], &[0, 3, 2], &[1, 2, 3, 3]] {
            bytes.extend(
                [face.len() as u8].into_iter().chain(face.iter().flat_map(|index| word(index.to_le_bytes()))),
            );
        }
        assert_near(volume(&Job::reading("a.ply", bytes).mesh()), 0.25, 1e-12);
    }
}

#[test]
fn a_binary_stl_may_begin_with_solid() {
    let job = Job::obj(OBJ);
    job.export("a.stl", "");
    assert_near(
        volume(&Job::reading("b.stl", [b"solid ", &job.bytes("a.stl")[6..]].concat()).mesh()),
        0.25,
        1e-12,
    );
}

#[test]
fn unit_and_up_convert_and_a_huge_model_gets_a_hint() {
    let job = Job::obj(&cube([0.0, 200.0, 1000.0], 200.0));
    assert!(job.has_note("large_model"));
    let job = job.set("shape", "unit=mm; up=z");
    assert_at(job.mesh().bounds().centre(), [0.0, 1.0, -0.2]);
    assert_near(volume(&job.mesh()), 0.008, 1e-12);
    assert!(!job.has_note("large_model"));
}

#[test]
fn stl_points_are_welded_with_minus_zero_and_cad_dust_as_zero() {
    let job = Job::reading("a.stl", wedge_stl().replacen("0 0 0\nvertex", "-0 1e-17 0\nvertex", 1));
    assert!(job.mesh().positions.len() == 4 && is_closed(&job.mesh()));
    let job = job.set("shape", "weld=none");
    assert!(job.mesh().positions.len() == 12 && job.has_note("unwelded"));
}

#[test]
fn obj_points_are_real_until_a_weld_is_asked_for() {
    let points = |gap: f64, weld: &str| {
        Job::obj(&(cube([0.0; 3], 1.0) + &cube([1.0 + gap, 0.0, 0.0], 1.0)))
            .set("shape", weld)
            .mesh()
            .positions
            .len()
    };
    assert_eq!(
        [points(0.0, ""), points(0.0, "weld=exact"), points(1e-4, "weld=exact"), points(1e-4, "weld=1mm")],
        [16, 12, 16, 12]
    );
}

#[test]
fn parts_are_solids_objects_or_joined_groups_and_share_no_points() {
    let triangle = [["0 0 0", "1 0 0", "0 1 0"]];
    let solids = Job::reading("a.stl", stl("left one", &triangle) + &stl("right", &triangle)).mesh();
    assert_eq!(*solids.parts, ["left one", "right"]);
    assert_eq!(solids.positions.len(), 6);
    let objects = Job::obj(&OBJ.replace("f 2 3 4", "o Lid\nf 2 3 4")).mesh();
    assert_eq!(objects.parts.len(), 2);
    assert_eq!(objects.positions.len(), 7);
    let groups = Job::obj(
        &(OBJ.replace("o Café", "g sides").replace("f 2 3 4", "g lid top\nf 2 3 4")
            + "g far\n"
            + &cube([9.0; 3], 1.0)),
    )
    .mesh();
    assert_eq!(*groups.parts, ["sides", "far"]);
    assert_eq!(["sides", "lid", "top", "far"].map(|name| selected(&groups, name).face_count()), [3, 1, 1, 6]);
}

#[test]
fn concave_polygons_stay_polygons_and_are_triangulated_inside_themselves() {
    // A U of area 5 with points in line along its base, and a dart of area 1.
    let u = "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 3 0 0\nv 3 2 0\nv 2 2 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nf 1 2 3 4 5 6 7 8 9 10\n";
    let job = Job::obj(&format!("{u}v 0 0 5\nv 1 1 5\nv 2 0 5\nv 1 2 5\nf -4 -3 -2 -1\n"));
    assert_eq!(
        [job.mesh().face_count(), job.round_trip("a.obj").face_count(), job.round_trip("a.ply").face_count()],
        [2; 3]
    );
    let triangles = job.round_trip("a.stl");
    assert_eq!(triangles.face_count(), 10);
    assert_eq!(flinders_geom::EdgeCounts::of(&triangles).open, 14);
    assert_near(area(&triangles), 6.0, 1e-12);
}

#[test]
fn smoothing_groups_give_normals_where_a_file_has_none() {
    let smoothed = |group: &str| Job::obj(&format!("s {group}\n{}", cube([0.0; 3], 1.0))).mesh();
    let normals = corners(&smoothed("1"), names::NORMAL);
    assert!(!normals.is_empty());
    for (normal, position, _) in normals {
        assert_at(normal.truncate(), position.normalize());
    }
    assert!(smoothed("off").attribute(names::NORMAL).is_none());
}

#[test]
fn each_side_of_a_smooth_two_sided_sheet_has_its_own_normals() {
    let mesh = Job::obj("s 1\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 3 2 1\n").mesh();
    let normals = corners(&mesh, names::NORMAL);
    assert_eq!(normals.len(), 6);
    for (normal, _, face) in normals {
        assert_at(normal.truncate(), mesh.face_normal(face));
    }
}

const TEXTURED: &str =
    "mtllib look.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";

#[test]
fn a_texture_is_found_under_the_names_that_people_leave() {
    for name in [
        "my maps/Old Wood.png",
        "my maps\\old wood.PNG",
        "my%20maps/Old%20Wood.png",
        "D:\\art\\my maps\\Old Wood.png",
        "-s 2 2 -bm 1 my maps/Old Wood.png",
    ] {
        let job = Job::obj(TEXTURED);
        job.file("look.mtl", format!("newmtl skin\nKd 0.5 0.25 1\nd 0.5\nmap_Kd {name}\n"));
        job.file("my maps/Old Wood.png", png([9; 4]));
        let material = job.mesh().materials[0].clone();
        assert_eq!(material.color, [0.5, 0.25, 1.0]);
        assert_eq!(material.opacity, 0.5);
        assert_eq!(material.alpha, Alpha::Blend);
        assert_eq!(material.map(Slot::Color).unwrap().image.bytes, png([9; 4]), "{name}");
    }
}

#[test]
fn what_is_missing_or_ignored_is_a_note_and_only_images_are_pulled_in() {
    let job = Job::obj(&format!("{TEXTURED}v 5 5 5\nl 1 2\n"));
    assert!(job.has_note("missing_mtl"));
    assert_says(&job.report().notes.as_slice()[1].text, &["1 line or point element", "1 loose point"]);
    for name in ["absent.png", "notes.png", "folder.png", "http://example.invalid/absent.png"] {
        let job = Job::obj(TEXTURED);
        job.file("look.mtl", format!("newmtl skin\nmap_Kd {name}\n"));
        job.file("notes.png", "this is a private note, not an image");
        job.file("folder.png/inside", "");
        assert!(job.has_note("missing_texture") && job.mesh().materials[0].maps.is_empty(), "{name}");
    }
}

#[test]
fn a_damaged_file_gives_its_name_the_place_and_the_cause() {
    let job = Job::obj(OBJ);
    let [binary_stl, binary_ply] =
        ["a.stl", "a.ply"].map(|name| std::fs::read(&job.export(name, "").files[0]).unwrap());
    let cut = |bytes: &[u8]| bytes[..bytes.len() - 5].to_vec();
    let patched = |bytes: &[u8], at: usize, new: [u8; 4]| [&bytes[..at], &new, &bytes[at + 4..]].concat();
    let cases: [(&str, Vec<u8>, &str); 19] = [
        ("a.obj", OBJ.replace("f 2 3 4", "f 2 3 9").into(), "line 10: the index 9 is out of range"),
        ("a.obj", OBJ.replace("f 2 3 4", "f 2 3 0").into(), "line 10: the index 0 is out of range"),
        ("a.obj", OBJ.replace("1.5", "nan").into(), "line 4: `nan` is not a finite number"),
        ("a.obj", OBJ.replace("1.5 0 0", "1.5, 0, 0").into(), "line 4: `1.5,` is not a number: put blanks"),
        (
            "a.obj",
            cut(OBJ.as_bytes()),
            "line 10: a face needs three vertices or more; is the file truncated?",
        ),
        ("a.obj", b"version https://git-lfs.github.com/spec/v1\n".into(), "Git LFS pointer"),
        ("a.obj", b"Dear reader,\n".into(), "not an OBJ file"),
        ("a.obj", Vec::new(), "the file is empty"),
        ("a.fbx", b"Kaydara FBX Binary  \0".into(), "not valid FBX"),
        (
            "a.ply",
            PLY.replace("3 1 2 3", "3 1 2 4").into(),
            "line 17: face 3 has the index 4, which is out of range",
        ),
        ("a.ply", PLY.replace("1.5", "NaN").into(), "line 11: vertex 1 has a coordinate that is NaN"),
        (
            "a.ply",
            PLY.replace("face 4", "face 3").into(),
            "line 17: the file holds more values than its header declares",
        ),
        (
            "a.ply",
            PLY.replace("face 4", "face 4000000000").into(),
            "it holds 4 of the 4,000,000,000 `face` records",
        ),
        ("a.ply", cut(&binary_ply), "truncated"),
        ("a.stl", wedge_stl().replace("endsolid wedge\n", "").into(), "line 29: the file is truncated"),
        ("a.stl", wedge_stl().replacen("1.5", "inf", 1).into(), "line 6: `inf` is not a finite number"),
        (
            "a.stl",
            cut(&binary_stl),
            "offset 279: the file is truncated: its header counts 4 triangles, but it holds 3",
        ),
        ("a.stl", patched(&binary_stl, 80, [255; 4]), "counts 4,294,967,295 triangles"),
        (
            "a.stl",
            patched(&binary_stl, 96, f32::NAN.to_le_bytes()),
            "offset 96: triangle 0 has a coordinate that is NaN",
        ),
    ];
    for (name, bytes, cause) in cases {
        assert_says(&Job::reading(name, bytes).error(), &[name, cause]);
    }
}
