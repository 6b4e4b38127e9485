//! Who may talk to the server: only its own page, in a browser on this machine.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

#[derive(Clone)]
pub(super) struct Guard {
    pub port: u16,
    pub token: String,
}

/// Every response has these.
const HEADERS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    ),
    // The address holds the token.
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

impl Guard {
    fn is_own_host(&self, host: &str) -> bool {
        let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
        ["127.0.0.1", "localhost"].contains(&name) && port == self.port.to_string()
    }

    fn is_own_origin(&self, origin: &str) -> bool {
        origin.strip_prefix("http://").is_some_and(|host| self.is_own_host(host))
    }

    /// Compares in constant time, so that the time does not tell where the first wrong character is.
    fn is_token(&self, given: &str) -> bool {
        let mut difference = 0;
        for (given_byte, own_byte) in given.bytes().zip(self.token.bytes()) {
            difference |= given_byte ^ own_byte;
        }
        given.len() == self.token.len() && std::hint::black_box(difference) == 0
    }

    /// Why the request is refused, if it is.
    fn refusal(&self, request: &Request) -> Option<&'static str> {
        // A foreign Host is a page whose name has been pointed at this machine: DNS rebinding.
        let hosts = header_values(request, header::HOST);
        if !matches!(hosts[..], [host] if self.is_own_host(host)) {
            return Some("the Host is not this server");
        }
        let origins = header_values(request, header::ORIGIN);
        if origins.iter().any(|origin| !self.is_own_origin(origin)) {
            return Some("the Origin is not this server");
        }
        let first_segment = request.uri().path().split('/').nth(1);
        if !first_segment.is_some_and(|segment| self.is_token(segment)) {
            return Some("this address has no valid token; use the one that `flinders edit` printed");
        }
        None
    }
}

/// Each value of a header. One that is not text counts as empty.
fn header_values(request: &Request, name: header::HeaderName) -> Vec<&str> {
    request.headers().get_all(name).iter().map(|value| value.to_str().unwrap_or_default()).collect()
}

/// The middleware that runs before every route, so also before a request to upgrade the connection.
pub(super) async fn check(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(&request) {
        Some(cause) => (StatusCode::FORBIDDEN, cause).into_response(),
        None => next.run(request).await,
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
