//! The routes. Each lies below the token.

mod guard;

use std::convert::Infallible;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post, put};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use flinders_graph::Pick;
use flinders_job::Error;
use http_body_util::BodyExt;
use serde::Deserialize;
use serde_json::Value;

use crate::folder::{self, Arrival};
use crate::session::Session;
use crate::status::shortened;
use crate::{command, embedded, names};

/// The most bytes in a dropped file.
const MOST_UPLOAD: u64 = 1 << 30;
/// How long a request for the state waits for a change.
const PATIENCE: Duration = Duration::from_secs(20);

type Shared = State<Arc<Session>>;
type Answer<T> = Result<T, (StatusCode, String)>;

pub(crate) fn serve(
    listener: std::net::TcpListener,
    token: String,
    session: Arc<Session>,
) -> std::io::Result<Infallible> {
    let guard = guard::Guard { port: listener.local_addr()?.port(), token };
    let at = |path: &str| format!("/{}{path}", guard.token);
    let home = Redirect::temporary(&at("/"));
    let routes = Router::new()
        .route(&at(""), get(home))
        .route(&at("/"), get(|| file(Path("index.html".into()))))
        .route(&at("/{*name}"), get(file))
        .route(&at("/api/declarations"), get(async || Json(names::declarations())))
        .route(&at("/api/state"), get(state))
        .route(&at("/api/command"), post(carry_out))
        .route(&at("/api/blobs"), get(blobs))
        .route(&at("/api/frame"), get(frame))
        .route(&at("/api/names"), get(offer))
        .route(&at("/api/folder"), get(new_folder))
        .route(&at("/api/file"), put(upload))
        .fallback(StatusCode::NOT_FOUND)
        .with_state(session);
    let routes = routes.layer(middleware::from_fn_with_state(guard, guard::check));
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener =
            tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| _ = stream.set_nodelay(true));
        axum::serve(listener, routes).await?;
        Err(std::io::Error::other("it stopped"))
    })
}

fn refused(session: &Session, error: &Error) -> (StatusCode, String) {
    (StatusCode::BAD_REQUEST, shortened(&error.to_string(), &session.folders[0]))
}

fn gone() -> (StatusCode, String) {
    (StatusCode::GONE, "a newer scene has taken its place".into())
}

/// Runs `work` apart from the thread that answers requests.
async fn aside<T: Send + 'static>(
    session: Arc<Session>,
    work: impl FnOnce(&Arc<Session>) -> flinders_job::Result<T> + Send + 'static,
) -> Answer<T> {
    let done =
        tokio::task::spawn_blocking(move || work(&session).map_err(|error| refused(&session, &error))).await;
    done.unwrap_or_else(|error| Err((StatusCode::INTERNAL_SERVER_ERROR, error.to_string())))
}

async fn file(Path(name): Path<String>) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        _ => "application/octet-stream",
    };
    embedded::file(&name)
        .map(|bytes| ([(header::CONTENT_TYPE, kind)], bytes))
        .ok_or(StatusCode::NOT_FOUND)
        .into_response()
}

#[derive(Deserialize)]
struct After {
    after: u64,
}

async fn state(State(session): Shared, Query(After { after }): Query<After>) -> Json<Value> {
    _ = tokio::time::timeout(PATIENCE, session.serial.subscribe().wait_for(|serial| *serial > after)).await;
    Json(session.to_json())
}

async fn carry_out(State(session): Shared, Json(request): Json<command::Request>) -> Answer<Json<Value>> {
    aside(session, |session| request.carry_out(session).map(|()| Json(session.to_json()))).await
}

#[derive(Deserialize)]
struct Numbers {
    numbers: String,
}

/// Each blob after its length, and padded to four bytes.
async fn blobs(State(session): Shared, Query(Numbers { numbers }): Query<Numbers>) -> Answer<Vec<u8>> {
    let wanted: Option<Vec<_>> =
        numbers.split(',').map(|number| session.shelf.get(number.parse().ok()?)).collect();
    let wanted = wanted.ok_or_else(gone)?;
    aside(session, move |session| {
        let made: Vec<Bytes> = session.pool.install(|| wanted.iter().map(|blob| blob.bytes()).collect());
        let mut body = Vec::with_capacity(made.iter().map(|bytes| bytes.len() + 8).sum());
        for bytes in made {
            body.extend(
                u32::try_from(bytes.len())
                    .map_err(|_| Error::new("the mesh is too large for the viewport"))?
                    .to_le_bytes(),
            );
            body.extend_from_slice(&bytes);
            body.resize(body.len().next_multiple_of(4), 0);
        }
        Ok(body)
    })
    .await
}

#[derive(Deserialize)]
struct Moment {
    reel: u64,
    frame: u32,
}

async fn frame(State(session): Shared, Query(Moment { reel: id, frame }): Query<Moment>) -> Answer<Bytes> {
    let reel = session.state().reel.clone().filter(|reel| reel.id == id).ok_or_else(gone)?;
    match reel.cached(frame) {
        Some(bytes) => Ok(bytes),
        None => {
            aside(session, move |session| session.pool.install(|| reel.scrub(frame, &session.shelf))).await
        }
    }
}

#[derive(Deserialize)]
struct Picker {
    picks: Pick,
    #[serde(default)]
    id: String,
}

async fn offer(
    State(session): Shared,
    Query(Picker { picks, id }): Query<Picker>,
) -> Answer<Json<Vec<String>>> {
    aside(session, move |session| Ok(Json(names::offered(session, picks, &id)))).await
}

#[derive(Deserialize)]
struct Destination {
    name: String,
    #[serde(default)]
    folder: String,
}

async fn new_folder(
    State(session): Shared,
    Query(Destination { name, .. }): Query<Destination>,
) -> Json<String> {
    Json(folder::free_folder(session.state().document.folder(), &name))
}

/// Copies the body into the graph's folder, and gives its path from there.
async fn upload(
    State(session): Shared,
    Query(to): Query<Destination>,
    mut body: Body,
) -> Answer<Json<String>> {
    let too_large = || {
        (
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("{} is over 1 GiB; copy it into the graph's folder instead", to.name),
        )
    };
    if body.size_hint().lower() > MOST_UPLOAD {
        return Err(too_large());
    }
    let (home, fence) = {
        let state = session.state();
        (state.document.folder().to_owned(), state.fence.clone())
    };
    let mut arrival =
        Arrival::new(home.join(&to.folder), &to.name, &fence).map_err(|error| refused(&session, &error))?;
    let mut length = 0;
    while let Some(part) = body.frame().await {
        let part = part
            .map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?
            .into_data()
            .unwrap_or_default();
        length += part.len() as u64;
        if length > MOST_UPLOAD {
            return Err(too_large());
        }
        arrival
            .file
            .write_all(&part)
            .map_err(|error| refused(&session, &Error::io("write", to.name.as_ref(), &error)))?;
    }
    aside(session, move |_| Ok(Json(folder::relative(&arrival.settle()?, &home)))).await
}
