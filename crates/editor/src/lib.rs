//! The editor's server. It holds the open graph, cooks what the page looks at, and serves the page.
//!
//! The page sends commands and follows one JSON state by long polling. Geometry goes apart from that, in numbered
//! binary blobs, of which the page fetches only those that it lacks.
//!
//! This crate is internal. The stable interface is `flinders edit`.

mod command;
mod cooking;
mod document;
mod embedded;
mod export;
mod folder;
mod names;
mod scene;
mod server;
mod session;
mod starters;
mod status;

use std::convert::Infallible;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

pub use embedded::check_page;
use flinders_graph::Runner;
use flinders_job::{Error, Result};
use session::Session;

#[derive(Default)]
pub struct Options {
    /// A graph or a model. Without one, the editor works in the current folder.
    pub file: Option<PathBuf>,
    /// 0 for any that is free.
    pub port: u16,
    /// Folders to read and write in, besides the graph's.
    pub allowed: Vec<PathBuf>,
    /// Values for the keys of the Import node that reads a model.
    pub reading: Vec<(&'static str, String)>,
    pub runner: Runner,
    /// 0 for one for each core.
    pub threads: usize,
}

/// An editor that is listening.
pub struct Editor {
    session: Arc<Session>,
    listener: TcpListener,
    token: String,
    address: String,
}

fn failed(action: &str, error: impl std::fmt::Display) -> Error {
    Error::new(format!("can't {action}: {error}"))
}

impl Editor {
    pub fn start(options: Options) -> Result<Self> {
        let listen = || {
            TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).and_then(|it| Ok((it.local_addr()?, it)))
        };
        let (socket, listener) =
            listen().map_err(|error| failed(&format!("listen on port {}", options.port), error.kind()))?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| failed("make a token", error))?;
        let token = format!("{:032x}", u128::from_le_bytes(secret));
        Ok(Self {
            session: Session::start(options)?,
            listener,
            address: format!("http://{socket}/{token}/"),
            token,
        })
    }

    /// Of the page. It holds the token.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Whether a browser could be started.
    pub fn open_browser(&self) -> bool {
        open::that_detached(&self.address).is_ok()
    }

    pub fn serve(self) -> Result<Infallible> {
        server::serve(self.listener, self.token, self.session)
            .map_err(|error| failed("serve the editor", error))
    }
}
