//! What each job of a batch read, wrote and said. From it, a rerun knows what is up to date.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use flinders_io::{Stamp, write_file};
use flinders_job::{Error, Result};
use serde_json::{Value, json};

use super::{Task, shown};

pub struct Manifest {
    pub path: PathBuf,
    /// By their outputs, from the manifest's folder. Those of earlier batches in that folder stay.
    jobs: BTreeMap<String, Value>,
    saved: Instant,
}

impl Manifest {
    pub fn open(folder: &Path) -> Result<Self> {
        let (path, mut jobs) = (folder.join("manifest.json"), BTreeMap::new());
        if path.exists() {
            let read = serde_json::from_slice(&flinders_io::read_file(&path)?).unwrap_or(Value::Null);
            let Some(old) = read["jobs"].as_array().filter(|_| read["flinders"].is_string()) else {
                return Err(Error::new("this is not a batch's manifest, and would be written over; move it")
                    .in_file(&path));
            };
            jobs.extend(old.iter().filter_map(|job| Some((job["out"].as_str()?.to_owned(), job.clone()))));
        }
        Ok(Self { path, jobs, saved: Instant::now() })
    }

    fn name(&self, path: &Path) -> String {
        self.path
            .parent()
            .and_then(|folder| path.strip_prefix(folder).ok())
            .unwrap_or(path)
            .display()
            .to_string()
    }

    fn entry(&self, task: &Task) -> &Value {
        self.jobs.get(&self.name(&task.job.out)).unwrap_or(&Value::Null)
    }

    pub fn is_current(&self, task: &Task) -> bool {
        let (entry, folder) = (self.entry(task), self.path.parent().unwrap_or(&self.path));
        let is_unchanged = |(name, then): (&String, &Value)| {
            Stamp::of(&folder.join(name)).text().is_some_and(|now| *then == now)
        };
        entry["status"] == "done"
            && entry["recipe"] == task.recipe
            && entry["stamps"].as_object().is_some_and(|all| all.iter().all(is_unchanged))
    }

    pub fn error(&self, task: &Task) -> Option<String> {
        Some(format!("{}: {}", shown(&task.job.out), self.entry(task)["error"].as_str()?))
    }

    /// `answer` is the JSON of the job's run. A batch that is cut short has lost at most a second of these.
    pub fn record(&mut self, task: &Task, answer: Value) -> Result<()> {
        let absolute = |name: &str| std::path::absolute(name).ok();
        let files: Vec<_> = answer["files"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|name| absolute(name.as_str()?))
            .collect();
        // Inputs count as the job found them, so one that has changed since is out of date.
        let inputs = answer["stamps"].as_object().into_iter().flatten();
        let mut stamps: BTreeMap<_, _> =
            inputs.filter_map(|(name, stamp)| Some((self.name(&absolute(name)?), stamp.clone()))).collect();
        stamps.extend(files.iter().map(|file| (self.name(file), Stamp::of(file).text().into())));
        let out = self.name(&task.job.out);
        let files: Vec<_> = files
            .iter()
            .filter(|file| Some(*file) != task.picture.as_ref())
            .map(|file| self.name(file))
            .collect();
        let entry = json!({
            "out": out, "values": task.job.values, "status": if answer["error"].is_null() { "done" } else { "failed" },
            "error": answer["error"], "notes": answer["notes"], "files": files, "recipe": task.recipe, "stamps": stamps,
        });
        self.jobs.insert(out, entry);
        if self.saved.elapsed() > Duration::from_secs(1) { self.save() } else { Ok(()) }
    }

    pub fn save(&mut self) -> Result<()> {
        let all =
            json!({ "flinders": env!("CARGO_PKG_VERSION"), "jobs": self.jobs.values().collect::<Vec<_>>() });
        write_file(&self.path, format!("{all:#}\n").as_bytes()).map(|()| self.saved = Instant::now())
    }
}
