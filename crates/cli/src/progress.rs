//! A progress bar on stderr. It shows only on a terminal, and only once a job has taken a while.

use std::io::IsTerminal;
use std::time::Duration;

use flinders_job::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

pub struct Bar(ProgressBar);

impl Bar {
    pub fn new(wanted: bool) -> Self {
        let bar = ProgressBar::hidden();
        if wanted && std::io::stderr().is_terminal() {
            let later = bar.clone();
            std::thread::spawn(move || {
                std::thread::sleep(PATIENCE);
                if !later.is_finished() {
                    later.set_draw_target(ProgressDrawTarget::stderr());
                    later.enable_steady_tick(Duration::from_millis(100));
                }
            });
        }
        Self(bar)
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

impl Progress for Bar {
    fn report(&self, task: &str, done: usize, total: usize) {
        if self.0.message() != task || self.0.length() != Some(total as u64) {
            let template = if total == 0 {
                "{spinner} {msg} {elapsed}"
            } else {
                "{spinner} {msg} [{bar:30}] {pos}/{len} {elapsed}"
            };
            if let Ok(style) = ProgressStyle::with_template(template) {
                self.0.set_style(style.progress_chars("=> "));
            }
            self.0.set_message(task.to_owned());
            self.0.set_length(total as u64);
        }
        self.0.set_position(done as u64);
    }
}
