//! MP4, through the program `ffmpeg`.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use flinders_job::{Error, Result, bail};
use image::RgbaImage;

pub(super) struct Mp4(Child);

impl Mp4 {
    pub fn start(path: &Path, [width, height]: [u32; 2], fps: f64) -> Result<Self> {
        let input = format!(
            "-nostdin -loglevel fatal -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {fps} -i -"
        );
        // Players want even sides, 4:2:0 and tagged colours. One thread keeps the bytes the same everywhere.
        let output = "-vf scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 \
                      -color_primaries bt709 -color_trc iec61966-2-1 -crf 18 -threads 1 -movflags +faststart -f mp4";
        let mut command = Command::new("ffmpeg");
        command.args(input.split_whitespace().chain(output.split_whitespace())).arg(path);
        match command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn() {
            Ok(child) => Ok(Self(child)),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                bail!(
                    "MP4 needs the program `ffmpeg`, which is not on the PATH; install it, or write .gif or out.####.png"
                )
            }
            Err(error) => bail!("can't start `ffmpeg`: {error}"),
        }
    }

    pub fn add(&mut self, picture: &RgbaImage) -> Result<()> {
        match self.0.stdin.as_mut().map(|input| input.write_all(picture)) {
            Some(Ok(())) => Ok(()),
            _ => self.finish().and(Err(Error::new("`ffmpeg` stopped early"))),
        }
    }

    pub fn finish(&mut self) -> Result<()> {
        drop(self.0.stdin.take());
        let mut complaint = String::new();
        self.0.stderr.iter_mut().for_each(|errors| _ = errors.read_to_string(&mut complaint));
        match self.0.wait() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => bail!("`ffmpeg` failed ({status}) {}", complaint.trim()),
            Err(error) => bail!("`ffmpeg` failed: {error}"),
        }
    }
}

impl Drop for Mp4 {
    /// After an error it must not go on writing a file that is being removed.
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
