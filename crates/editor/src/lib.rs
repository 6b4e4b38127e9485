//! The editor's server. It holds the open graph, cooks what the page looks at, and serves the page.
//!
//! The page sends commands and follows one JSON state by long polling. Geometry goes apart from that, in numbered
//! binary blobs, of which the page fetches only those that it lacks.
//!
//! This crate is internal. The stable interface is `flinders edit`.

mod cancellation;
mod command;
mod cooking;
mod declarations;
mod document;
mod draft;
mod embedded;
mod export;
mod folder;
mod names;
mod options;
mod scene;
mod server;
mod session;
mod shot;
mod spelling;
mod starters;
mod state;
mod status;
mod upkeep;

use std::convert::Infallible;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

pub use declarations::unit_name;
pub use embedded::check_page;
use flinders_job::{Error, Result};
pub use options::{CommandGraph, Options};
use session::Session;

/// An editor that is listening.
pub struct Editor {
    session: Arc<Session>,
    listener: TcpListener,
    token: String,
    address: String,
}

/// The secret with which the path of every request must start.
fn new_token() -> Result<String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| Error::new(format!("can't make a token: {error}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(secret)))
}

impl Editor {
    /// Takes the port, opens the graph and starts to cook it.
    pub fn start(options: Options) -> Result<Self> {
        let port = options.port;
        let cannot_listen =
            |error: std::io::Error| Error::new(format!("can't listen on port {port}: {}", error.kind()));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(cannot_listen)?;
        let socket = listener.local_addr().map_err(cannot_listen)?;
        let token = new_token()?;
        let address = format!("http://{socket}/{token}/");

        let session = Arc::new(Session::new(options)?);
        session.spawn(cooking::keep_cooking)?;
        session.spawn(upkeep::run)?;
        Ok(Self { session, listener, token, address })
    }

    /// The address of the page. It holds the token.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Opens the page. Returns whether a browser could be started.
    pub fn open_browser(&self) -> bool {
        open::that_detached(&self.address).is_ok()
    }

    /// Answers requests until the process ends.
    pub fn serve(self) -> Result<Infallible> {
        server::serve(self.listener, self.token, self.session)
            .map_err(|error| Error::new(format!("can't serve the editor: {error}")))
    }
}
