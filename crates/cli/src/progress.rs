//! A progress bar on stderr. It shows only on a terminal, and only once a job has taken a while.

use std::io::IsTerminal;
use std::time::Duration;

use flinders_job::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const DELAY: Duration = Duration::from_millis(400);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

const WITH_TOTAL: &str = "{spinner} {msg} [{bar:30}] {pos}/{len} {elapsed}";
const WITHOUT_TOTAL: &str = "{spinner} {msg} {elapsed}";

pub struct Bar {
    bar: ProgressBar,
}

impl Bar {
    pub fn hidden() -> Self {
        Self { bar: ProgressBar::hidden() }
    }

    /// Shows it after a delay, unless it has been cleared by then.
    pub fn show_soon(&self) {
        if !std::io::stderr().is_terminal() {
            return;
        }
        let bar = self.bar.clone();
        std::thread::spawn(move || {
            std::thread::sleep(DELAY);
            if !bar.is_finished() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(REDRAW_INTERVAL);
            }
        });
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Progress for Bar {
    fn report(&self, task: &str, done: usize, total: usize) {
        let is_new_task = self.bar.message() != task || self.bar.length() != Some(total as u64);
        if is_new_task {
            let template = if total == 0 { WITHOUT_TOTAL } else { WITH_TOTAL };
            if let Ok(style) = ProgressStyle::with_template(template) {
                self.bar.set_style(style.progress_chars("=> "));
            }
            self.bar.set_message(task.to_owned());
            self.bar.set_length(total as u64);
        }
        self.bar.set_position(done as u64);
    }
}
