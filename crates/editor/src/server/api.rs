//! The handlers of the routes below `api/`. One thread answers all requests, so slow work is moved off it.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use flinders_graph::Pick;
use flinders_job::{Context, Error, bail};
use http_body_util::BodyExt;
use serde::Deserialize;
use serde_json::Value;

use crate::cancellation::CancelOnDrop;
use crate::command::Request;
use crate::folder::{self, IncomingFile};
use crate::scene::Blob;
use crate::session::Session;

/// The most bytes in a dropped file.
const MOST_UPLOAD: u64 = 1 << 30;
/// How long a request for the state waits for a change.
const LONG_POLL: Duration = Duration::from_secs(20);

type Shared = State<Arc<Session>>;
type Answer<T> = Result<T, Failure>;

/// A response that says why a request has no answer.
pub(super) struct Failure {
    status: StatusCode,
    text: String,
}

impl Failure {
    fn refused(session: &Session, error: &Error) -> Self {
        Self { status: StatusCode::BAD_REQUEST, text: folder::shortened(&error.to_string(), &session.root) }
    }

    fn gone() -> Self {
        Self { status: StatusCode::GONE, text: "a newer scene has taken its place".into() }
    }

    fn too_large(name: &str) -> Self {
        let text = format!("{name} is over 1 GiB; copy it into the graph's folder instead");
        Self { status: StatusCode::PAYLOAD_TOO_LARGE, text }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, self.text).into_response()
    }
}

/// Runs `work` apart from the thread that answers requests.
async fn run_blocking<T: Send + 'static>(
    session: Arc<Session>,
    work: impl FnOnce(&Arc<Session>) -> flinders_job::Result<T> + Send + 'static,
) -> Answer<T> {
    let answer = move || work(&session).map_err(|error| Failure::refused(&session, &error));
    match tokio::task::spawn_blocking(answer).await {
        Ok(answer) => answer,
        Err(panic) => Err(Failure { status: StatusCode::INTERNAL_SERVER_ERROR, text: panic.to_string() }),
    }
}

#[derive(Deserialize)]
pub(super) struct StateQuery {
    /// The serial of the state that the page has.
    after: u64,
}

/// The long poll: it gives the state once that is newer than the page's, or after a while anyway.
pub(super) async fn state(State(session): Shared, Query(query): Query<StateQuery>) -> Json<Value> {
    let mut serials = session.serial.subscribe();
    _ = tokio::time::timeout(LONG_POLL, serials.wait_for(|serial| *serial > query.after)).await;
    Json(session.to_json())
}

/// Carries out a command, and gives the state after it.
pub(super) async fn command(State(session): Shared, Json(request): Json<Request>) -> Answer<Json<Value>> {
    run_blocking(session, |session| {
        request.carry_out(session)?;
        Ok(Json(session.to_json()))
    })
    .await
}

#[derive(Deserialize)]
pub(super) struct BlobsQuery {
    /// The numbers of the blobs, with commas between them.
    numbers: String,
}

pub(super) async fn blobs(State(session): Shared, Query(query): Query<BlobsQuery>) -> Answer<Vec<u8>> {
    let mut wanted = Vec::new();
    for number in query.numbers.split(',') {
        let blob = number.parse().ok().and_then(|number| session.blobs.get(number));
        wanted.push(blob.ok_or_else(Failure::gone)?);
    }
    // An edit does not cancel this, since during a drag the page would never get a whole scene. But the server drops
    // this future if the page hangs up.
    let request = CancelOnDrop::default();
    let context = Context { progress: Arc::new(request.cancellation.clone()), ..Context::default() };
    run_blocking(session, move |session| session.page_pool.install(|| pack_blobs(&wanted, &context))).await
}

/// Each blob after its length, and padded to a multiple of four bytes.
fn pack_blobs(blobs: &[Arc<Blob>], context: &Context) -> flinders_job::Result<Vec<u8>> {
    const WORD: usize = size_of::<u32>();
    let contents: Vec<Bytes> = blobs.iter().map(|blob| blob.bytes(context)).collect::<Result<_, _>>()?;
    let mut body = Vec::with_capacity(contents.iter().map(|bytes| bytes.len() + 2 * WORD).sum());
    for bytes in contents {
        context.check()?;
        let Ok(length) = u32::try_from(bytes.len()) else { bail!("the mesh is too large for the viewport") };
        body.extend(length.to_le_bytes());
        body.extend_from_slice(&bytes);
        body.resize(body.len().next_multiple_of(WORD), 0);
    }
    Ok(body)
}

#[derive(Deserialize)]
pub(super) struct FrameQuery {
    #[serde(rename = "reel")]
    cache_id: u64,
    frame: u32,
}

/// The rows of one frame of the simulation in view.
pub(super) async fn frame(State(session): Shared, Query(query): Query<FrameQuery>) -> Answer<Bytes> {
    let current = session.state().frame_cache.clone();
    let frames = current.filter(|frames| frames.id == query.cache_id).ok_or_else(Failure::gone)?;
    if let Some(bytes) = frames.cached(query.frame) {
        return Ok(bytes);
    }
    let scrubbed = frames.clone();
    let answer = run_blocking(session, move |session| {
        session.page_pool.install(|| scrubbed.scrub(query.frame, &session.blobs))
    })
    .await;
    if answer.is_err() && frames.is_cancelled() { Err(Failure::gone()) } else { answer }
}

pub(super) async fn bonds(State(session): Shared, Query(query): Query<FrameQuery>) -> Answer<Bytes> {
    let current = session.state().frame_cache.clone();
    let frames = current.filter(|frames| frames.id == query.cache_id).ok_or_else(Failure::gone)?;
    run_blocking(session, move |session| session.page_pool.install(|| frames.bonds(query.frame))).await
}

#[derive(Deserialize)]
pub(super) struct NamesQuery {
    picks: Pick,
    /// The node or the rule that the picker belongs to.
    #[serde(default)]
    id: String,
}

pub(super) async fn names(
    State(session): Shared,
    Query(query): Query<NamesQuery>,
) -> Answer<Json<Vec<String>>> {
    run_blocking(session, move |session| Ok(Json(crate::names::offered(session, query.picks, &query.id))))
        .await
}

/// The graphs that have unsaved work.
pub(super) async fn drafts(State(session): Shared) -> Answer<Json<Vec<String>>> {
    run_blocking(session, |session| Ok(Json(folder::list_drafts(&session.root)))).await
}

#[derive(Deserialize)]
pub(super) struct FileQuery {
    name: String,
    /// The folder to put the file in, from the graph's.
    #[serde(default)]
    folder: String,
}

/// A name for the folder of a model that is dropped together with other files.
pub(super) async fn free_folder(State(session): Shared, Query(query): Query<FileQuery>) -> Json<String> {
    Json(folder::free_folder(session.state().document.folder(), &query.name))
}

/// Copies the body into the graph's folder, and gives its path from there.
pub(super) async fn upload(
    State(session): Shared,
    Query(query): Query<FileQuery>,
    mut body: Body,
) -> Answer<Json<String>> {
    if body.size_hint().lower() > MOST_UPLOAD {
        return Err(Failure::too_large(&query.name));
    }
    let graph_folder = session.state().document.folder().to_owned();
    let paths = session.state().paths.clone();
    let mut file = IncomingFile::new(graph_folder.join(&query.folder), &query.name, &paths)
        .map_err(|error| Failure::refused(&session, &error))?;
    let mut length = 0;
    while let Some(part) = body.frame().await {
        let part =
            part.map_err(|error| Failure { status: StatusCode::BAD_REQUEST, text: error.to_string() })?;
        let bytes = part.into_data().unwrap_or_default();
        length += bytes.len() as u64;
        if length > MOST_UPLOAD {
            return Err(Failure::too_large(&query.name));
        }
        file.append(&bytes).map_err(|error| Failure::refused(&session, &error))?;
    }
    run_blocking(session, move |_| Ok(Json(folder::relative(&file.finish()?, &graph_folder)))).await
}
