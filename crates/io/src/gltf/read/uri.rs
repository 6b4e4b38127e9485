//! Gets the bytes behind a URI: from the URI itself, or from a file in the model's folder. No URL is fetched.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flinders_job::{Error, Result, bail};

use crate::reading::Reading;
use crate::textures;

/// The bytes of a `data:` URI, or `None` for any other.
pub(super) fn embedded_data(uri: &str) -> Result<Option<Vec<u8>>> {
    let Some(rest) = uri.strip_prefix("data:") else { return Ok(None) };
    let (_media_type, base64) = rest.split_once(',').unwrap_or_default();
    let bytes = STANDARD_NO_PAD.decode(base64.trim_end_matches('='));
    bytes.map(Some).map_err(|_| Error::new("its embedded data is not valid base64"))
}

pub(super) fn read_buffer(uri: &str, reading: &mut Reading) -> Result<Vec<u8>> {
    if let Some(bytes) = embedded_data(uri)? {
        return Ok(bytes);
    }
    let Some(path) = textures::find(reading.folder(), uri) else {
        if uri.contains("://") {
            bail!("`{uri}` is a URL, and flinders fetches none");
        }
        bail!("`{uri}` was not found in the model's folder");
    };
    // A buffer can be any bytes, so one from outside the model's folder could carry any file into the output.
    match (path.canonicalize(), reading.folder().canonicalize()) {
        (Ok(real_path), Ok(folder)) if real_path.starts_with(&folder) => reading.read(&path),
        _ => bail!("`{uri}` lies outside the model's folder, and is not read"),
    }
}
