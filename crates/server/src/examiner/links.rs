//! The ways to open a session's participant's page: on this computer, or by a QR code on another device.

use super::desk::Desk;
use super::layout::card;
use crate::participant;
use maud::{Markup, PreEscaped, html};
use qrcode::QrCode;
use qrcode::render::svg;
use std::net::IpAddr;

pub fn links_card(desk: &Desk, token: &str) -> Markup {
    let path = participant::path_of(token);
    let addresses = if desk.app.lan { network_addresses() } else { Vec::new() };
    let content = html! {
        p { a.button #open-here href=(path) target="_blank" rel="noopener" { (desk.say("link-here")) } }
        @for (index, address) in addresses.iter().enumerate() {
            @let link = format!("http://{address}:{}{path}", desk.app.port);
            details open[index == 0] {
                summary { (desk.say_with("link-scan", [("address", address.to_string().into())])) }
                div.qr role="img" aria-label=(desk.say("link-code")) { (qr_code(&link)) }
                p.note.address { (link) }
            }
        }
        @if addresses.is_empty() {
            p.note { (if desk.app.lan { desk.say("link-no-network") } else { desk.say("link-no-lan") }) }
        }
    };
    html! { div data-when="open paused" { (card(&desk.say("link-title"), content)) } }
}

fn qr_code(link: &str) -> Markup {
    let Ok(code) = QrCode::new(link) else { return Markup::default() };
    PreEscaped(code.render::<svg::Color>().build())
}

/// This computer's addresses, with the kind that a ward's Wi-Fi or a hotspot gives out first.
fn network_addresses() -> Vec<IpAddr> {
    let mut addresses = Vec::new();
    for interface in if_addrs::get_if_addrs().unwrap_or_default() {
        let address = interface.ip();
        if interface.is_oper_up() && address.is_ipv4() && !address.is_loopback() {
            addresses.push(address);
        }
    }
    addresses.sort_by_key(|address| !address.to_string().starts_with("192.168."));
    addresses
}
