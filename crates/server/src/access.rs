//! Who may ask for what.
//!
//! Secrets are in the path and never in a cookie: a browser sends a cookie to every port of a host and from every tab,
//! the participant's included.

use crate::app::{App, EXAMINER_PREFIX};
use crate::assets;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use maud::html;
use pareido_core::language::Language;
use pareido_report::i18n::Words;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use subtle::ConstantTimeEq;

/// Reports carry their own styles and pictures. No page may run inline script, reach another host or be framed.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data:; connect-src 'self'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'";

/// Every reply has them.
const SECURITY_HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", CONTENT_POLICY),
    ("cache-control", "no-store"),
    ("referrer-policy", "strict-origin"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// Every request passes through here first.
pub async fn guard(
    State(app): State<Arc<App>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let asker = Asker { peer: peer.ip(), path: request.uri().path(), headers: request.headers() };
    let allowed = asker.is_allowed(&app.examiner_path, app.lan);
    let mut response = if allowed { next.run(request).await } else { turn_away().await };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    response
}

/// The same reply whatever was wrong, in every language, since the asker's is not known.
pub async fn turn_away() -> Response {
    let body = html! {
        main.lone {
            @for language in Language::ALL {
                section.card lang=(language.code()) {
                    h1 { (Words(language).get("page-no-entry")) }
                    p { (Words(language).get("page-no-entry-text")) }
                }
            }
        }
    };
    let page = assets::document(Language::English, "Pareido", assets::examiner_style(), html! { body { (body) } });
    (StatusCode::FORBIDDEN, page).into_response()
}

/// What is known of who sent a request.
struct Asker<'a> {
    peer: IpAddr,
    path: &'a str,
    headers: &'a HeaderMap,
}

impl Asker<'_> {
    fn is_allowed(&self, examiner_path: &str, lan: bool) -> bool {
        let host = self.header("host").unwrap_or_default();
        let address = literal_address(host);
        let is_local = self.peer.is_loopback() && address.is_some_and(|address| address.is_loopback());
        let may_reach = if self.path.starts_with(EXAMINER_PREFIX) {
            is_local && begins_with_secret(self.path, examiner_path)
        } else {
            is_local || (lan && address.is_some())
        };
        may_reach && !self.is_from_another_site(host)
    }

    /// A link that is followed from elsewhere, such as a QR reader's page, only opens a page of ours.
    fn is_from_another_site(&self, host: &str) -> bool {
        let has_foreign_origin =
            self.header("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host));
        let is_cross_site = self.header("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
        let opens_a_page = self.header("sec-fetch-dest") == Some("document");
        has_foreign_origin || (is_cross_site && !opens_a_page)
    }

    /// A value that is not text is empty.
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap_or_default())
    }
}

/// The address in a `Host` header, if that is `localhost` or a number. Another site can point a name of its own at this
/// machine (DNS rebinding), but never one of these.
fn literal_address(host: &str) -> Option<Ipv4Addr> {
    let authority: Authority = host.parse().ok()?;
    match authority.host() {
        "localhost" => Some(Ipv4Addr::LOCALHOST),
        number => number.parse().ok(),
    }
}

/// It takes as long whichever characters are wrong.
fn begins_with_secret(path: &str, secret: &str) -> bool {
    let Some(beginning) = path.as_bytes().get(..secret.len()) else { return false };
    beginning.ct_eq(secret.as_bytes()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(peer: &str, path: &str, lan: bool, headers: &[(&'static str, &'static str)]) -> bool {
        let mut map = HeaderMap::new();
        for &(name, value) in headers {
            map.append(name, HeaderValue::from_static(value));
        }
        Asker { peer: peer.parse().unwrap(), path, headers: &map }.is_allowed("/e/secret/", lan)
    }

    const HERE: (&str, &str) = ("host", "127.0.0.1:8340");

    #[test]
    fn examiner_pages_need_the_whole_secret() {
        let paths = ["/e/secret/", "/e/secret/forms", "/e/secre", "/e/secreT/", "/e/"];
        assert_eq!(paths.map(|path| allowed("127.0.0.1", path, false, &[HERE])), [true, true, false, false, false]);
    }

    #[test]
    fn the_network_reaches_participants_pages_only_and_only_with_lan() {
        let there = ("host", "192.0.2.1:8340");
        assert!(allowed("192.0.2.7", "/t/token", true, &[there]));
        assert!(!allowed("192.0.2.7", "/t/token", false, &[there]));
        assert!(!allowed("192.0.2.7", "/e/secret/", true, &[there]));
        assert!(!allowed("192.0.2.7", "/e/secret/", true, &[HERE]));
    }

    #[test]
    fn other_host_names_and_other_sites_are_refused_even_with_the_secret() {
        let tries: [&[_]; 7] = [
            &[],
            &[("host", "rebound.example:8340")],
            &[("host", "127.0.0.1.example")],
            &[HERE, ("origin", "http://site.example")],
            &[HERE, ("origin", "http://127.0.0.1:9000")],
            &[HERE, ("origin", "null")],
            &[HERE, ("sec-fetch-site", "cross-site"), ("sec-fetch-dest", "image")],
        ];
        for path in ["/e/secret/", "/t/token"] {
            assert!(tries.iter().all(|headers| !allowed("127.0.0.1", path, true, headers)));
            assert!(allowed("127.0.0.1", path, false, &[("host", "localhost:1"), ("origin", "http://localhost:1")]));
        }
    }
}
