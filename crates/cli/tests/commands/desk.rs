//! Runs the command in a scratch folder, and reads what it leaves.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

/// A scratch folder with the sample models in it.
pub struct Desk(pub tempfile::TempDir);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for name in ["vase.glb", "train.glb", "wall.glb", "stroke.png"] {
            std::fs::copy(format!("{}/../../samples/{name}", env!("CARGO_MANIFEST_DIR")), desk.path(name))
                .unwrap();
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = std::fs::read_dir(self.0.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flinders"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Self::ran(&mut self.command(line))
    }

    /// Runs a line of `sh`, in which `$0` is the command.
    #[cfg(unix)]
    pub fn shell(&self, line: &str) -> Ran {
        Self::ran(
            Command::new("sh").args(["-c", line, env!("CARGO_BIN_EXE_flinders")]).current_dir(self.0.path()),
        )
    }

    fn ran(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: output.status.code().unwrap_or(-1), out, err }
    }

    pub fn json(&self, line: &str) -> Value {
        let ran = self.run(&format!("{line} --json"));
        assert_eq!(ran.code, 0, "{}", ran.err);
        serde_json::from_str(&ran.out).unwrap()
    }

    pub fn table(&self, name: &str) -> Vec<Vec<String>> {
        String::from_utf8(self.read(name))
            .unwrap()
            .lines()
            .map(|line| line.split(',').map(str::to_owned).collect())
            .collect()
    }
}

pub fn codes(json: &Value) -> Vec<&str> {
    json["notes"].as_array().unwrap().iter().map(|note| note["code"].as_str().unwrap()).collect()
}

pub fn is_near(found: &Value, expected: f64) -> bool {
    (found.as_f64().unwrap() / expected - 1.0).abs() < 1e-6
}

pub fn column(table: &[Vec<String>], name: &str) -> Vec<f64> {
    assert!(table.len() > 1, "the table has no rows");
    let at = table[0].iter().position(|heading| heading == name).unwrap();
    table[1..].iter().map(|row| row[at].parse().unwrap()).collect()
}
