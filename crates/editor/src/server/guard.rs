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

    /// Its time does not depend on where the first wrong character is.
    fn is_token(&self, given: &str) -> bool {
        let difference = given.bytes().zip(self.token.bytes()).fold(0, |sum, (a, b)| sum | (a ^ b));
        given.len() == self.token.len() && std::hint::black_box(difference) == 0
    }

    fn refusal(&self, request: &Request) -> Option<&'static str> {
        let all =
            |name| request.headers().get_all(name).iter().map(|value| value.to_str().unwrap_or_default());
        // A foreign Host is a page whose name has been pointed at this machine.
        if all(header::HOST).count() != 1 || !all(header::HOST).all(|host| self.is_own_host(host)) {
            Some("the Host is not this server")
        } else if !all(header::ORIGIN)
            .all(|origin| origin.strip_prefix("http://").is_some_and(|host| self.is_own_host(host)))
        {
            Some("the Origin is not this server")
        } else if !request.uri().path().split('/').nth(1).is_some_and(|first| self.is_token(first)) {
            Some("this address has no valid token; use the one that `flinders edit` printed")
        } else {
            None
        }
    }
}

/// It stands before every route, so also before a request to upgrade the connection.
pub(super) async fn check(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(&request) {
        Some(cause) => (StatusCode::FORBIDDEN, cause).into_response(),
        None => next.run(request).await,
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
