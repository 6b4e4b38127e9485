//! The HTTP server and its routes, each of which lies below the token.

mod api;
mod guard;

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post, put};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use guard::Guard;

use crate::session::Session;
use crate::{declarations, embedded};

/// Answers requests on this thread, until that fails.
pub(crate) fn serve(
    listener: std::net::TcpListener,
    token: String,
    session: Arc<Session>,
) -> std::io::Result<Infallible> {
    let routes = routes(&token, session);
    let guard = Guard { port: listener.local_addr()?.port(), token };
    let guarded_routes = routes.layer(middleware::from_fn_with_state(guard, guard::check));

    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        // Nagle's algorithm would hold back the small answers that a drag waits for.
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        axum::serve(listener, guarded_routes).await?;
        Err(std::io::Error::other("it stopped"))
    })
}

fn routes(token: &str, session: Arc<Session>) -> Router {
    let at = |path: &str| format!("/{token}{path}");
    Router::new()
        .route(&at(""), get(Redirect::temporary(&at("/"))))
        .route(&at("/"), get(|| embedded_file(Path("index.html".into()))))
        .route(&at("/{*name}"), get(embedded_file))
        .route(&at("/api/declarations"), get(async || Json(declarations::to_json())))
        .route(&at("/api/state"), get(api::state))
        .route(&at("/api/command"), post(api::command))
        .route(&at("/api/blobs"), get(api::blobs))
        .route(&at("/api/frame"), get(api::frame))
        .route(&at("/api/bonds"), get(api::bonds))
        .route(&at("/api/names"), get(api::names))
        .route(&at("/api/drafts"), get(api::drafts))
        .route(&at("/api/folder"), get(api::free_folder))
        .route(&at("/api/file"), put(api::upload))
        .fallback(StatusCode::NOT_FOUND)
        .with_state(session)
}

async fn embedded_file(Path(name): Path<String>) -> Response {
    let Some(bytes) = embedded::file(&name) else { return StatusCode::NOT_FOUND.into_response() };
    let content_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        _ => "application/octet-stream",
    };
    ([(header::CONTENT_TYPE, content_type)], bytes).into_response()
}
