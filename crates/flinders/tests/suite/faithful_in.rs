//! A reader shows what its format's own reference shows: nothing that is hidden or a helper, and the colours that a viewer has.

use flinders_mesh::{Material, Mesh, Slot, names};
use glam::{DVec2, DVec3, DVec4};
use serde_json::json;

use crate::gltf::Gltf;
use crate::job::*;
use crate::scenes_in::{fbx, zipped};

const TRIANGLE: &str = "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n\
                        point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]\n";

fn layer(metadata: &str, prims: &str) -> String {
    format!("#usda 1.0\n(\nmetersPerUnit = 1\n{metadata}\n)\n{prims}")
}

fn usd(prims: &str) -> Job {
    let job = Job::reading("a.usda", layer("", prims));
    job.file("dot.png", png([0, 255, 0, 255]));
    job
}

fn leaf(name: &str, properties: &str) -> String {
    format!("def Mesh \"{name}\"\n{{\n{TRIANGLE}{properties}\n}}\n")
}

/// A material with this input for its colour, and these further `shaders`.
fn material(name: &str, color: &str, shaders: &[(&str, &str, &str)]) -> String {
    let shader = |&(name, id, inputs): &(&str, &str, &str)| {
        format!("def Shader \"{name}\"\n{{\nuniform token info:id = \"{id}\"\n{inputs}\n}}\n")
    };
    let color = format!("color3f inputs:diffuseColor{color}");
    let shaders: String =
        [("surface", "UsdPreviewSurface", &color[..])].iter().chain(shaders).map(shader).collect();
    format!(
        "def Material \"{name}\"\n{{\ntoken outputs:surface.connect = </{name}/surface.outputs:surface>\n{shaders}}}\n"
    )
}

fn textured(texture: &str, others: &[(&str, &str, &str)]) -> String {
    material("m", ".connect = </m/map.outputs:rgb>", &[&[("map", "UsdUVTexture", texture)], others].concat())
}

fn material_of(mesh: &Mesh, face: usize) -> &Material {
    &mesh.materials[mesh.labels(names::MATERIAL).unwrap()[face] as usize]
}

fn notes(job: &Job) -> String {
    job.report().notes.as_slice().iter().map(|note| note.text.clone()).collect()
}

#[test]
fn a_usd_material_may_be_a_reference_that_comes_after_its_mesh() {
    let job = usd(&(leaf("a", "rel material:binding = </late>")
        + "def Material \"late\" (references = @b.usda@</m>) {}\n"));
    job.file("b.usda", layer("", &material("m", " = (0, 0, 1)", &[])));
    assert_eq!(material_of(&job.mesh(), 0).color, [0.0, 0.0, 1.0]);
}

#[test]
fn usd_references_reach_within_a_package_and_into_one() {
    let inner = layer("defaultPrim = \"a\"", &leaf("a", ""));
    let root = layer("defaultPrim = \"b\"", "def \"b\" (references = @./parts/a.usda@) {}\n");
    let package = zipped(&[("root.usda", &root), ("parts/a.usda", &inner)]);
    assert_eq!(Job::reading("a.usdz", &package).mesh().face_count(), 1);
    let job =
        usd("def \"c\" (references = @kit.usdz@) {}\ndef \"d\" (references = @kit.usdz[parts/a.usda]@) {}\n");
    job.file("kit.usdz", package);
    assert_eq!(job.mesh().face_count(), 2);
}

#[test]
fn usd_bindings_go_by_purpose_strength_and_collection() {
    let bound = |outer: &str, inner: &str| {
        let materials = ["x", "y"].map(|name| material(name, " = (1, 1, 1)", &[])).concat();
        let mesh =
            usd(&format!("def Xform \"top\"\n{{\n{outer}\n{}}}\n{materials}", leaf("a", inner))).mesh();
        material_of(&mesh, 0).name.clone()
    };
    let own = "rel material:binding = </y>";
    assert_eq!(bound("rel material:binding = </x>", own), "y");
    assert_eq!(bound("rel material:binding = </x> (bindMaterialAs = \"strongerThanDescendants\")", own), "x");
    assert_eq!(bound("rel material:binding:preview = </x>", own), "x");
    assert_eq!(bound("rel material:binding:full = </x>", own), "y");
    let collected = |member: &str| {
        format!(
            "{own}\nrel collection:c:includes = <{member}>\nrel material:binding:collection:c = [</top.collection:c>, </x>]"
        )
    };
    assert_eq!([bound(&collected("/top/a"), ""), bound(&collected("/top/b"), "")], ["x", "y"]);
}

#[test]
fn usd_display_colours_count_only_where_no_material_replaces_them() {
    const BLUE: &str = "color3f[] primvars:displayColor = [(0, 0, 1)]";
    let bound = format!("{BLUE}\nrel material:binding = </m>\nuniform bool doubleSided = 1");
    let painted = usd(&(leaf("a", &bound) + &material("m", " = (1, 0, 0)", &[]))).mesh();
    assert!(painted.attribute("color").is_none() && material_of(&painted, 0).double_sided);

    let reader = ("own", "UsdPrimvarReader_float3", "string inputs:varname = \"displayColor\"");
    let read =
        usd(&(leaf("a", &bound) + &material("m", ".connect = </m/own.outputs:result>", &[reader]))).mesh();
    let inherited = usd(&format!("def Xform \"top\"\n{{\n{BLUE}\n{}}}\n", leaf("a", ""))).mesh();
    for mesh in [&read, &inherited] {
        assert_eq!(corners(mesh, "color")[0].0, DVec4::new(0.0, 0.0, 1.0, 1.0));
    }
    assert_eq!(material_of(&read, 0).color, [1.0; 3]);
}

#[test]
fn a_usd_texture_has_its_own_uvs_its_turn_its_first_tile_or_its_fallback() {
    let uvs =
        "float2[] primvars:st = [(0, 0)]\nfloat2[] primvars:decal = [(0.25, 0)]\nrel material:binding = </m>";
    let shaders = [
        (
            "turn",
            "UsdTransform2d",
            "float inputs:rotation = 90\nfloat2 inputs:in.connect = </m/uv.outputs:result>",
        ),
        ("uv", "UsdPrimvarReader_float2", "string inputs:varname = \"decal\""),
    ];
    let texture =
        "asset inputs:file = @tile.<UDIM>.png@\nfloat2 inputs:st.connect = </m/turn.outputs:result>";
    let job = usd(&(leaf("a", uvs) + &textured(texture, &shaders)));
    job.file("tile.1001.png", png([0, 255, 0, 255]));
    for name in ["b.glb", "b.usda", "b.fbx"] {
        // A quarter turn takes (0.25, 0) to (0, 0.25), and V runs down in a mesh.
        let looked_up = flinders_io::texture_uvs(&job.round_trip(name)).unwrap().get(0);
        assert!(
            DVec2::new(looked_up.x, looked_up.y).abs_diff_eq(DVec2::new(0.0, 0.75), 1e-6),
            "{name}: {looked_up}"
        );
    }
    let missing = textured("asset inputs:file = @none.png@\nfloat4 inputs:fallback = (0, 1, 1, 1)", &[]);
    assert_eq!(material_of(&usd(&(leaf("a", uvs) + &missing)).mesh(), 0).color, [0.0, 1.0, 1.0]);
}

#[test]
fn usd_holes_scopes_resets_and_short_primvars_are_as_in_a_viewer() {
    assert_eq!(usd(&(leaf("a", "int[] holeIndices = [0]") + &leaf("b", ""))).mesh().face_count(), 1);
    let moved =
        "double3 xformOp:translate = (5, 0, 0)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]";
    assert_eq!(
        usd(&format!("def Scope \"top\"\n{{\n{moved}\n{}}}\n", leaf("a", ""))).mesh().bounds().max.x,
        1.0
    );
    let reset = leaf("a", "uniform token[] xformOpOrder = [\"!resetXformStack!\"]");
    assert_eq!(
        usd(&format!("def Xform \"top\"\n{{\ntoken visibility = \"invisible\"\n{reset}}}\n"))
            .mesh()
            .face_count(),
        0
    );
    let short = usd(&leaf("a", "float[] primvars:rust = [1] (interpolation = \"vertex\")"));
    assert!(short.mesh().face_count() == 1 && notes(&short).contains("`rust`"));
}

#[test]
fn usd_instances_move_turn_and_can_be_switched_off() {
    let instancer = |metadata: &str, properties: &str| {
        let prototypes = format!("over \"kept\"\n{{\n{}}}", leaf("a", ""));
        usd(&format!(
            "def PointInstancer \"all\" ({metadata})\n{{\nrel prototypes = </all/kept/a>\nint[] protoIndices = [0, 0]\n{properties}\n{prototypes}\n}}\n"
        ))
    };
    let placed = "point3f[] positions = [(0, 0, 0), (7, 0, 0)]";
    assert_eq!(instancer("", placed).mesh().bounds().max.x, 8.0);
    for metadata in ["inactiveIds = [1]", "append inactiveIds = [1]", "prepend inactiveIds = [1]"] {
        assert_eq!(instancer(metadata, placed).mesh().bounds().max.x, 1.0, "{metadata}");
    }
    let turned = instancer("", &format!("{placed}\nquatf[] orientationsf = [(0, 0, 0, 1), (0, 0, 0, 1)]"));
    assert_at(turned.mesh().bounds().max, [7.0, 0.0, 0.0]);
    let moving = "point3f[] positions.timeSamples = {0: [(0, 0, 0), (0, 0, 0)], 48: [(0, 0, 0), (0, 6, 0)]}";
    assert_near(instancer("", moving).set("shape", "pose=1s").mesh().bounds().max.y, 4.0, 1e-9);
}

#[test]
fn usd_time_runs_from_the_start_of_the_shot_and_splines_play() {
    let order = "uniform token[] xformOpOrder = [\"xformOp:translateX\"]";
    let late = leaf("a", &format!("double xformOp:translateX.timeSamples = {{501: 0, 549: 4}}\n{order}"));
    let job = Job::reading("a.usda", layer("startTimeCode = 501\nendTimeCode = 549", &late));
    assert_near(job.set("shape", "pose=1s").mesh().bounds().min.x, 2.0, 1e-9);

    // Handles a third of the way along, with no slope, make a smoothstep.
    let spline = "bezier,\n0: 0; pre (0, 0); post curve (32, 0),\n96: 32; pre (32, 0); post held,";
    let job = usd(&leaf("a", &format!("double xformOp:translateX.spline = {{\n{spline}\n}}\n{order}")));
    assert_near(job.set("shape", "pose=1s").mesh().bounds().min.x, 5.0, 1e-9);
}

#[test]
fn a_file_that_is_cut_short_says_so_and_a_wrong_character_has_its_line() {
    let text = layer("", &leaf("a", ""));
    assert_says(
        &Job::reading("a.usda", text.replace("points =", "points ?")).error(),
        &["line 10", "unexpected character"],
    );
    let written = Job::of("box");
    written.export("a.fbx", "");
    let (binary, ascii) = (written.bytes("a.fbx"), fbx());
    let cuts = [
        ("a.usda", &text.as_bytes()[..text.len() - 20]),
        ("a.fbx", &binary[..binary.len() / 2]),
        ("a.fbx", &ascii.as_bytes()[..ascii.find("Connections").unwrap()]),
        ("a.fbx", &ascii.as_bytes()[..ascii.rfind("C: ").unwrap()]),
    ];
    for (name, bytes) in cuts {
        assert_says(&Job::reading(name, bytes).error(), &["truncated"]);
    }
}

/// An FBX file in metres of these objects, with `connections` such as `2,0`.
fn fbx_of(objects: &str, connections: &[&str]) -> Job {
    let connection =
        |ends: &&str| format!("C: \"{}\",{ends}\n", if ends.contains('"') { "OP" } else { "OO" });
    let settings =
        "GlobalSettings: {\nProperties70: {\nP: \"UnitScaleFactor\",\"double\",\"\",\"\",100\n}\n}";
    let connections: String = connections.iter().map(connection).collect();
    Job::reading(
        "a.fbx",
        format!(
            "; FBX 7.4.0 project file\n{settings}\nObjects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n"
        ),
    )
}

/// A model with this ID, and a geometry of two triangles with the next.
fn fbx_model(id: u32, properties: &str, layers: &str) -> String {
    format!(
        "Model: {id}, \"Model::m{id}\", \"Mesh\" {{\nProperties70: {{\n{properties}\n}}\n}}\nGeometry: {}, \"Geometry::\", \"Mesh\" {{\n\
         Vertices: *12 {{\na: 0,0,0,1,0,0,1,1,0,0,1,0\n}}\nPolygonVertexIndex: *6 {{\na: 0,1,-3,0,2,-4\n}}\n{layers}\n}}\n",
        id + 1
    )
}

#[test]
fn hidden_nodes_coarser_levels_and_holes_of_fbx_are_no_geometry() {
    let hidden = fbx_model(10, "P: \"Visibility\",\"Visibility\",\"\",\"A\",0", "");
    assert_eq!(
        fbx_of(&(hidden + &fbx_model(20, "", "")), &["10,0", "11,10", "20,0", "21,20"]).mesh().parts[..],
        ["m20"]
    );

    let group = "Model: 1, \"Model::g\", \"LodGroup\" {\n}\nNodeAttribute: 2, \"NodeAttribute::\", \"LodGroup\" {\n}\n";
    let levels = [group, &fbx_model(10, "", ""), &fbx_model(20, "", "")].concat();
    assert_eq!(fbx_of(&levels, &["1,0", "2,1", "10,1", "11,10", "20,1", "21,20"]).mesh().parts[..], ["m10"]);

    let holes = "LayerElementHole: 0 {\nMappingInformationType: \"ByPolygon\"\nReferenceInformationType: \"Direct\"\nHole: *2 {\na: 0,1\n}\n}";
    assert_eq!(fbx_of(&fbx_model(10, "", holes), &["10,0", "11,10"]).mesh().face_count(), 1);
}

#[test]
fn a_lambert_material_is_as_clear_as_its_colour_times_its_factor() {
    let material = "Material: 5, \"Material::a\", \"\" {\nShadingModel: \"lambert\"\nProperties70: {\n\
                    P: \"TransparentColor\",\"Color\",\"\",\"A\",0.8,0.8,0.8\nP: \"TransparencyFactor\",\"Number\",\"\",\"A\",0.5\n}\n}\n";
    let mesh = fbx_of(&(fbx_model(10, "", "") + material), &["10,0", "11,10", "5,10"]).mesh();
    assert_near(material_of(&mesh, 0).opacity, 0.6, 1e-9);
}

#[test]
fn each_fbx_take_plays_that_moves_no_node_of_an_earlier_one() {
    let take = |id: u32| {
        format!(
            "AnimationStack: {id}, \"AnimStack::t{id}\", \"\" {{\n}}\nAnimationLayer: {id}1, \"AnimLayer::\", \"\" {{\n}}\n\
             AnimationCurveNode: {id}2, \"AnimCurveNode::T\", \"\" {{\n}}\nAnimationCurve: {id}3, \"AnimCurve::\", \"\" {{\n\
             KeyTime: *2 {{\na: 0,46186158000\n}}\nKeyValueFloat: *2 {{\na: 0,{id}\n}}\nKeyAttrFlags: *1 {{\na: 4\n}}\n\
             KeyAttrDataFloat: *4 {{\na: 0,0,0,0\n}}\nKeyAttrRefCount: *1 {{\na: 2\n}}\n}}\n"
        )
    };
    let objects = [fbx_model(10, "", ""), fbx_model(20, "", ""), take(3), take(4)].concat();
    let second_moves = |node: &str| {
        let last = format!("42,{node},\"Lcl Translation\"");
        let first =
            ["10,0", "11,10", "20,0", "21,20", "31,3", "32,31", "33,32,\"d|X\"", "32,10,\"Lcl Translation\""];
        fbx_of(&objects, &[&first[..], &["41,4", "42,41", "43,42,\"d|Y\"", &last]].concat())
            .set("shape", "pose=1s")
    };
    assert_at(second_moves("20").mesh().bounds().max, [4.0, 5.0, 0.0]);
    assert_at(second_moves("10").mesh().bounds().max, [4.0, 1.0, 0.0]);
    assert!(notes(&second_moves("10")).contains("1 further take"));
}

/// A 3MF object of two triangles, the first of which has these `attributes`.
fn sheet(id: u32, attributes: &str) -> String {
    let vertices = [[0, 0], [1, 0], [1, 1], [0, 1]]
        .map(|[x, y]| format!(r#"<vertex x="{x}" y="{y}" z="{id}"/>"#))
        .concat();
    let triangles =
        format!(r#"<triangle v1="0" v2="1" v3="2" {attributes}/><triangle v1="0" v2="2" v3="3"/>"#);
    format!(
        r#"<object id="{id}"><mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh></object>"#
    )
}

/// A 3MF file that builds object 1.
fn project(attributes: &str, resources: &str, others: &[(&str, &str)]) -> Job {
    let model = format!(
        r#"<model {attributes}><resources>{resources}</resources><build><item objectid="1"/></build></model>"#
    );
    Job::reading("a.3mf", zipped(&[&[("3D/3dmodel.model", &model[..])], others].concat()))
}

#[test]
fn a_slicers_helpers_are_no_geometry_and_its_names_are_kept() {
    let assembly = r#"<object id="1"><components><component objectid="2"/><component objectid="3"/></components></object>"#;
    let bambu = r#"<config><object id="1"><part id="2" subtype="normal_part"><metadata key="name" value="lid"/></part>
                   <part id="3" subtype="support_blocker"/></object></config>"#;
    let prusa = r#"<config><object id="1"><metadata key="name" value="lid"/><volume firstid="1" lastid="1">
                   <metadata key="volume_type" value="NegativeVolume"/></volume></object></config>"#;
    for (job, faces) in [
        (
            project(
                "",
                &[&sheet(2, ""), &sheet(3, ""), assembly].concat(),
                &[("Metadata/model_settings.config", bambu)],
            ),
            2,
        ),
        (project("", &sheet(1, ""), &[("Metadata/Slic3r_PE_model.config", prusa)]), 1),
    ] {
        assert!(
            job.mesh().face_count() == faces
                && job.mesh().parts[..] == ["lid"]
                && notes(&job).contains("modifiers")
        );
    }
}

#[test]
fn a_slicers_paint_follows_its_faces_into_another_3mf() {
    let colors =
        [("Metadata/project_settings.config", r##"{"filament_colour": ["#000000", "#000000", "#FF0000"]}"##)];
    let job = project("", &sheet(1, r#"paint_color="0C""#), &colors).separate("");
    assert_eq!(material_of(&job.mesh(), 0).color, [1.0, 0.0, 0.0]);
    let again = job.round_trip("b.3mf");
    assert_eq!([0, 1].map(|face| material_of(&again, face).name == "filament_3"), [true, false]);
    assert!(job.export("c.3mf", "").notes.has("open_model"));
}

#[test]
fn an_extension_of_3mf_is_skipped_unless_it_is_required() {
    let foreign = r#"<e:layer><e:vertex x="1"/></e:layer>"#;
    assert_eq!(project(r#"xmlns:e="urn:a""#, &(sheet(1, "") + foreign), &[]).mesh().face_count(), 2);
    assert_says(
        &project(r#"xmlns:e="urn:a" requiredextensions="e""#, &sheet(1, ""), &[]).error(),
        &["requires", "urn:a"],
    );
}

#[test]
fn a_height_map_is_no_normal_map_and_other_mtl_maps_are_named() {
    let with = |color: [u8; 4]| {
        let job = Job::obj(&format!("mtllib a.mtl\nusemtl m\n{}", cube([0.0; 3], 1.0)));
        job.file("a.mtl", "newmtl m\nbump a.png\nMAP_KS a.png\n");
        job.file("a.png", png(color));
        job
    };
    assert!(with([128, 128, 255, 255]).mesh().materials[0].map(Slot::Normal).is_some());
    let heights = with([90, 90, 90, 255]);
    assert!(heights.mesh().materials[0].maps.is_empty());
    assert_says(&notes(&heights), &["bump", "map_Ks"]);
}

#[test]
fn gltf_visibility_hides_all_below_a_node_and_a_stretched_skin_keeps_true_normals() {
    let hidden = json!({ "children": [1], "extensions": { "KHR_node_visibility": { "visible": false } } });
    let file = Gltf::new().with("nodes", json!([hidden, { "mesh": 0 }, { "mesh": 0, "name": "shown" }]));
    assert_eq!(file.job().mesh().parts[..], ["shown"]);

    let file = Gltf::new()
        .attribute("NORMAL", "VEC3", &[0.6, 0.0, 0.8].repeat(3))
        .attribute("JOINTS_0", "VEC4", &[0.0; 12])
        .attribute("WEIGHTS_0", "VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(3))
        .with("skins", json!([{ "joints": [1] }]))
        .with("nodes", json!([{ "mesh": 0, "skin": 0 }, { "scale": [3, 1, 1] }]));
    assert_at(
        corners(&file.job().mesh(), names::NORMAL)[0].0.truncate(),
        DVec3::new(0.2, 0.0, 0.8).normalize(),
    );
}

#[test]
fn meshopt_is_read_under_either_name_and_with_an_untagged_fallback() {
    let job = Job::of("torus");
    job.export("a.gltf", "compress=true");
    let text = job.text("a.gltf");
    assert!(text.contains(r#""fallback":true"#));
    job.file("a.gltf", text.replace("EXT_meshopt", "KHR_meshopt").replace(r#""fallback":true"#, ""));
    assert_near(volume(&job.import("a.gltf").mesh), volume(&job.mesh()), 1e-6);
}

#[test]
fn a_base_material_of_3mf_with_no_alpha_is_opaque() {
    for (alpha, opacity) in [("00", 1.0), ("33", 0.2)] {
        let bases = format!(
            r##"<basematerials id="5"><base name="steel" displaycolor="#808080{alpha}"/></basematerials>"##
        );
        let object = sheet(1, "").replace("<object ", r#"<object pid="5" pindex="0" "#);
        assert_near(material_of(&project("", &(bases + &object), &[]).mesh(), 0).opacity, opacity, 1e-6);
    }
}

#[test]
fn objects_of_a_3mf_take_only_their_own_uvs_from_a_shared_group() {
    let job = Job::of("box");
    job.file("dot.png", png([200, 100, 50, 255]));
    let job =
        job.add("paint", "material", "color=white; color_image=dot.png").shatter("count=50; inside_id=white");
    job.export("a.3mf", "split=true");
    let read = job.import("a.3mf").mesh;
    assert!(read.parts.len() >= 50);
    // Each object has one more row, for corners without a UV.
    assert!(read.attribute("uv").unwrap().row_count() <= read.topology.corners().len() + read.parts.len());
}
