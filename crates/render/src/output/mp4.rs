//! MP4, by piping raw frames to the program `ffmpeg`.
//!
//! Its pipes block while it encodes, so they are used from a thread that a cancelled job can abandon. Dropping the
//! encoder kills the program, which ends that thread too.

use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use flinders_job::{Context, Error, Result, bail};
use image::RgbaImage;

use crate::cancel::abandonable;

/// Players want even sides, 4:2:0 and tagged colours. Newer versions take the tags from the frames, and older ones from the
/// options, so both have them. One thread keeps the bytes the same everywhere.
const OUTPUT_OPTIONS: &str = "-vf scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709:out_range=tv,format=yuv420p,\
                              setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 \
                              -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 \
                              -threads 1 -movflags +faststart -f mp4";

/// The encoders of H.264 that need no hardware, the better first, each with its options for a good picture.
const ENCODERS: [(&str, &str); 2] = [("libx264", "-crf 18"), ("libopenh264", "-b:v 12M")];

fn start_error(error: &std::io::Error) -> Error {
    if error.kind() == ErrorKind::NotFound {
        return Error::new(
            "MP4 needs the program `ffmpeg`, which is not on the PATH; install it, or write .gif or out.####.png",
        );
    }
    Error::new(format!("can't start `ffmpeg`: {error}"))
}

/// The options that choose an encoder. Left to itself, a build without one would write a codec that no browser plays.
fn encoder_options() -> Result<String> {
    let listing = Command::new("ffmpeg").args(["-nostdin", "-hide_banner", "-encoders"]).output();
    let listing = listing.map_err(|error| start_error(&error))?;
    if !listing.status.success() {
        bail!("`ffmpeg` failed ({}) {}", listing.status, String::from_utf8_lossy(&listing.stderr).trim());
    }
    let listing = String::from_utf8_lossy(&listing.stdout);
    match ENCODERS.iter().find(|(name, _)| listing.split_whitespace().any(|word| word == *name)) {
        Some((name, options)) => Ok(format!("-c:v {name} {options}")),
        None => bail!(
            "this `ffmpeg` has no H.264 encoder; install one with libx264 or libopenh264, or write .gif or out.####.png"
        ),
    }
}

pub(super) struct Mp4 {
    ffmpeg: Child,
}

impl Mp4 {
    pub fn start(path: &Path, [width, height]: [u32; 2], fps: f64) -> Result<Self> {
        let input_options = format!(
            "-nostdin -loglevel error -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {fps} -i -"
        );
        let mut command = Command::new("ffmpeg");
        command.args(input_options.split_whitespace()).args(encoder_options()?.split_whitespace());
        command.args(OUTPUT_OPTIONS.split_whitespace()).arg(path);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        Ok(Self { ffmpeg: command.spawn().map_err(|error| start_error(&error))? })
    }

    pub fn add(&mut self, picture: RgbaImage, context: &Context) -> Result<()> {
        if let Some(mut input) = self.ffmpeg.stdin.take() {
            let written = abandonable(context, move || input.write_all(&picture).map(|()| input))?;
            if let Ok(input) = written {
                self.ffmpeg.stdin = Some(input);
                return Ok(());
            }
        }
        // The program's own complaint says more than a broken pipe does.
        self.finish(context)?;
        bail!("`ffmpeg` stopped early")
    }

    /// Closes the program's input, and waits until it has encoded the frames that it holds.
    pub fn finish(&mut self, context: &Context) -> Result<()> {
        drop(self.ffmpeg.stdin.take());
        let errors = self.ffmpeg.stderr.take();
        let complaint = abandonable(context, move || {
            let mut complaint = String::new();
            if let Some(mut errors) = errors {
                _ = errors.read_to_string(&mut complaint);
            }
            complaint
        })?;
        match self.ffmpeg.wait() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => bail!("`ffmpeg` failed ({status}) {}", complaint.trim()),
            Err(error) => bail!("`ffmpeg` failed: {error}"),
        }
    }
}

impl Drop for Mp4 {
    /// After an error it must not go on writing a file that is being removed.
    fn drop(&mut self) {
        _ = self.ffmpeg.kill();
        _ = self.ffmpeg.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::sync::Arc;

    use flinders_job::testing::CancelAfter;

    use super::*;

    #[test]
    fn a_cancelled_job_does_not_wait_for_a_busy_encoder() {
        let mut command = Command::new("sleep");
        let busy = command.arg("60").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut mp4 = Mp4 { ffmpeg: busy };
        let cancelled_soon = || Context { progress: Arc::new(CancelAfter::new(2)), ..Context::default() };
        // The picture is larger than a pipe holds.
        let error = mp4.add(RgbaImage::new(1024, 1024), &cancelled_soon()).unwrap_err();
        assert!(error.to_string().contains("cancelled"));
        let error = mp4.finish(&cancelled_soon()).unwrap_err();
        assert!(error.to_string().contains("cancelled"));
    }
}
