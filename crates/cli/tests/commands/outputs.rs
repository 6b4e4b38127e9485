//! Pipes, and what becomes of an old file when a job is cut short.
#![cfg(unix)]

use crate::desk::*;

#[test]
fn convert_changes_the_format_and_a_dash_is_a_pipe() {
    let desk = Desk::new();
    let area = desk.json("info wall.glb")["area"].as_f64().unwrap();
    desk.json("convert wall.glb -o wall.usdz");
    for format in ["glb", "obj", "ply", "stl", "usda", "usdc", "3mf"] {
        let ran =
            desk.shell(&format!("cat wall.usdz | $0 convert - -o - --format {format} | $0 info - --json"));
        assert!(
            is_near(&serde_json::from_str::<serde_json::Value>(&ran.out).unwrap()["area"], area),
            "{format}: {}",
            ran.err
        );
    }
    for (line, cause) in [
        ("-o -", "needs --format"),
        ("-o - --format gltf", "two files"),
        ("-o - --format glb --json", "standard output"),
    ] {
        let ran = desk.run(&format!("convert wall.glb {line}"));
        assert!(ran.code == 2 && (ran.out + &ran.err).contains(cause), "{line}: {}", ran.err);
    }
}

/// Sends `signal` while a long job writes over an old file. Gives its exit code, and the names that it added.
fn cut_short(signal: &str) -> (Option<i32>, Vec<String>) {
    let desk = Desk::new();
    desk.write("out.0000.ply", "old");
    let before = desk.names();
    let mut child =
        desk.command("fragment wall.glb -o out.####.ply --count 3 --frames 0..99999").spawn().unwrap();
    while desk.names().len() < before.len() + 2 {
        assert!(child.try_wait().unwrap().is_none());
    }
    assert_eq!(desk.shell(&format!("kill -{signal} {}", child.id())).code, 0);
    let code = child.wait().unwrap().code();
    assert_eq!(desk.read("out.0000.ply"), b"old");
    (code, desk.names().into_iter().filter(|name| !before.contains(name)).collect())
}

#[test]
fn an_interrupt_leaves_the_old_output_and_no_temporary_file() {
    assert_eq!(cut_short("INT"), (Some(130), Vec::new()));
}

#[test]
fn a_process_killed_in_mid_write_leaves_the_old_output_and_only_hidden_files() {
    let (code, added) = cut_short("KILL");
    assert!(code.is_none() && !added.is_empty());
    assert!(added.iter().all(|name| name.starts_with(".flinders-")), "{added:?}");
}

#[test]
fn a_disk_that_takes_no_more_leaves_the_old_output() {
    let desk = Desk::new();
    for name in ["a.glb", "a.obj", "a.ply", "a.stl", "a.3mf", "a.usdz"] {
        desk.write(name, "old");
        let before = desk.names();
        let ran = desk.shell(&format!("trap '' XFSZ; ulimit -f 4; exec $0 convert vase.glb -o {name}"));
        assert!(ran.code == 1 && ran.err.contains("can't write"), "{name}: {}", ran.err);
        assert!(desk.read(name) == b"old" && desk.names() == before);
    }
}

#[test]
fn a_model_pulls_in_no_pipe_and_no_link_out_of_its_folder() {
    let desk = Desk::new();
    desk.write("b.obj", "mtllib pipe.mtl\nmtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    desk.write("a.mtl", "newmtl m\nmap_Kd pipe.png\n");
    let ran = desk.shell("mkfifo pipe.mtl pipe.png && $0 info b.obj --json");
    assert_eq!(codes(&serde_json::from_str(&ran.out).unwrap()), ["missing_mtl", "missing_texture"]);

    let ran = desk.shell("mkdir in && $0 convert wall.glb -o in/b.gltf && mv in/b.bin . && ln -s ../b.bin in && $0 info in/b.gltf");
    assert!(ran.code == 1 && ran.err.contains("outside the model's folder"), "{}", ran.err);
}

#[cfg(unix)]
#[test]
fn passing_the_limit_on_a_files_size_is_an_error_that_leaves_nothing() {
    let desk = Desk::new();
    let before = desk.names();
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        r#"ulimit -f 4 && exec "$0" convert vase.glb -o a.abc"#,
        env!("CARGO_BIN_EXE_flinders"),
    ]);
    let output = limited.current_dir(desk.path("")).output().unwrap();
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("too large"),
        "{output:?}"
    );
    assert_eq!(desk.names(), before);
}

#[cfg(unix)]
#[test]
fn a_movie_is_refused_if_ffmpeg_has_no_h264() {
    let desk = Desk::new();
    std::os::unix::fs::symlink("/bin/echo", desk.path("ffmpeg")).unwrap();
    let output = desk.command("render wall.glb -o a.mp4").env("PATH", desk.path("")).output().unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("no H.264 encoder")
    );
}
