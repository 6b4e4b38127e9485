//! What each job of a batch read, wrote and said. From it, a rerun knows what is up to date.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use flinders_io::{Stamp, read_file, write_file};
use flinders_job::{Error, Result};
use serde_json::{Value, json};

use super::task::Task;
use crate::outcome::shown;

/// A batch that is killed has lost at most the records of this long.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

pub struct Manifest {
    folder: PathBuf,
    /// The entry of each job, by the name of its output. Those of earlier batches in the folder stay.
    jobs: BTreeMap<String, Value>,
    last_saved: Instant,
}

impl Manifest {
    pub fn open(folder: &Path) -> Result<Self> {
        let mut manifest =
            Self { folder: folder.to_owned(), jobs: BTreeMap::new(), last_saved: Instant::now() };
        let path = manifest.path();
        if !path.exists() {
            return Ok(manifest);
        }
        let json: Value = serde_json::from_slice(&read_file(&path)?).unwrap_or_default();
        let (Value::String(_version), Value::Array(entries)) = (&json["flinders"], &json["jobs"]) else {
            let cause = "this is not a batch's manifest, and would be written over; move it";
            return Err(Error::new(cause).in_file(&path));
        };
        for entry in entries {
            if let Some(out) = entry["out"].as_str() {
                manifest.jobs.insert(out.to_owned(), entry.clone());
            }
        }
        Ok(manifest)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join("manifest.json")
    }

    /// How the manifest names a file: from its own folder, if the file lies below that.
    fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.folder).unwrap_or(path).display().to_string()
    }

    fn entry(&self, task: &Task) -> &Value {
        self.jobs.get(&self.name(&task.job.out)).unwrap_or(&Value::Null)
    }

    /// Whether this same job has succeeded before, and its inputs and outputs are still as they were then.
    pub fn is_current(&self, task: &Task) -> bool {
        let entry = self.entry(task);
        let Some(stamps) = entry["stamps"].as_object() else { return false };
        entry["status"] == "done"
            && entry["recipe"] == task.digest
            && stamps.iter().all(|(name, recorded)| self.is_unchanged(name, recorded))
    }

    fn is_unchanged(&self, name: &str, recorded: &Value) -> bool {
        // A texture that was missing has no stamp, and must still be missing.
        *recorded == Value::from(Stamp::of(&self.folder.join(name)).text())
    }

    /// Why the job failed, if it did.
    pub fn error(&self, task: &Task) -> Option<String> {
        let cause = self.entry(task)["error"].as_str()?;
        Some(format!("{}: {cause}", shown(&task.job.out)))
    }

    /// `answer` is the JSON of the job's run.
    pub fn record(&mut self, task: &Task, answer: &Value) -> Result<()> {
        // Inputs count as the job found them, so one that has changed since is out of date.
        let mut stamps = BTreeMap::new();
        for (name, stamp) in answer["stamps"].as_object().into_iter().flatten() {
            if let Ok(input) = std::path::absolute(name) {
                stamps.insert(self.name(&input), stamp.clone());
            }
        }
        let mut files = Vec::new();
        for output in written_files(answer) {
            stamps.insert(self.name(&output), Stamp::of(&output).text().into());
            if Some(&output) != task.picture.as_ref() {
                files.push(self.name(&output));
            }
        }
        let out = self.name(&task.job.out);
        let entry = json!({
            "out": out,
            "values": task.job.values,
            "status": if answer["error"].is_null() { "done" } else { "failed" },
            "error": answer["error"],
            "notes": answer["notes"],
            "files": files,
            "recipe": task.digest,
            "stamps": stamps,
        });
        self.jobs.insert(out, entry);
        if self.last_saved.elapsed() > SAVE_INTERVAL {
            self.save()?;
        }
        Ok(())
    }

    pub fn save(&mut self) -> Result<()> {
        let entries: Vec<&Value> = self.jobs.values().collect();
        let json = json!({ "flinders": env!("CARGO_PKG_VERSION"), "jobs": entries });
        write_file(&self.path(), format!("{json:#}\n").as_bytes())?;
        self.last_saved = Instant::now();
        Ok(())
    }
}

/// The absolute paths of the files that the JSON of a run lists.
fn written_files(answer: &Value) -> Vec<PathBuf> {
    let Some(names) = answer["files"].as_array() else { return Vec::new() };
    names.iter().filter_map(Value::as_str).filter_map(|name| std::path::absolute(name).ok()).collect()
}
