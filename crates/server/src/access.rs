//! Who may ask for what.
//!
//! Secrets are in the path and never in a cookie: a browser sends a cookie to every port of a host and from every tab,
//! the participant's included.

use crate::{App, assets};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use maud::html;
use pareido_core::language::Language;
use pareido_report::i18n::Words;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

/// Reports carry their own styles and pictures. No page may run inline script, reach another host or be framed.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data:; connect-src 'self'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'";

pub async fn guard(
    State(app): State<Arc<App>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let asker = Asker { peer: peer.ip(), path: request.uri().path(), headers: request.headers() };
    let allowed = asker.is_allowed(&app.examiner_path, app.lan);
    let mut response = if allowed { next.run(request).await } else { turn_away().await };
    let rules = [
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "strict-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    ];
    response.headers_mut().extend(rules.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// The same reply whatever was wrong, in every language, since the asker's is not known.
pub async fn turn_away() -> Response {
    let body = html! {
        main.lone {
            @for words in Language::ALL.map(Words) {
                section.card lang=(words.0.code()) {
                    h1 { (words.get("page-no-entry")) } p { (words.get("page-no-entry-text")) }
                }
            }
        }
    };
    let page = assets::document(Language::English, "Pareido", assets::examiner_style(), html! { body { (body) } });
    (StatusCode::FORBIDDEN, page).into_response()
}

struct Asker<'a> {
    peer: IpAddr,
    path: &'a str,
    headers: &'a HeaderMap,
}

impl Asker<'_> {
    fn is_allowed(&self, examiner_path: &str, lan: bool) -> bool {
        let host = self.header("host").unwrap_or_default();
        // Another site can point a name of its own at this machine, but never one of these.
        let address = host.parse::<Authority>().ok().and_then(|authority| match authority.host() {
            "localhost" => Some(Ipv4Addr::LOCALHOST),
            number => number.parse().ok(),
        });
        let is_local = self.peer.is_loopback() && address.is_some_and(|address| address.is_loopback());
        let may_reach = if self.path.starts_with("/e/") {
            is_local && begins_with_secret(self.path, examiner_path)
        } else {
            is_local || (lan && address.is_some())
        };
        may_reach && !self.is_from_another_site(host)
    }

    /// A link that is followed from elsewhere, such as a QR reader's page, only opens a page of ours.
    fn is_from_another_site(&self, host: &str) -> bool {
        let foreign_origin = self.header("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host));
        let foreign_fetch = self.header("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
        foreign_origin || (foreign_fetch && self.header("sec-fetch-dest") != Some("document"))
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap_or_default())
    }
}

/// It takes as long whichever characters are wrong.
fn begins_with_secret(path: &str, secret: &str) -> bool {
    path.len() >= secret.len() && path.bytes().zip(secret.bytes()).fold(0, |wrong, (a, b)| wrong | (a ^ b)) == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(peer: &str, path: &str, lan: bool, headers: &[(&'static str, &'static str)]) -> bool {
        let headers =
            headers.iter().map(|&(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
        Asker { peer: peer.parse().unwrap(), path, headers: &headers.collect() }.is_allowed("/e/secret/", lan)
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
