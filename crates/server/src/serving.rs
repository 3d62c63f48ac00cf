//! The examiner's and the participant's pages, with all that they load inside the binary.
//!
//! `/e/SECRET/` is the examiner's, `/t/TOKEN` is one session's, and `/assets/` is anybody's.
//! The `access` module holds the rules.

mod access;
mod assets;
mod ending;
mod examiner;
mod failure;
mod participant;
mod presence;

use axum::serve::ListenerExt;
use axum::{Router, middleware};
use ending::Ending;
use pareido_study::store;
use pareido_workflow::{Study, new_secret};
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::{Builder, Runtime};

/// Room for a hall full of participants to connect at once.
const BACKLOG: u32 = 1024;
/// Requests worked on at once; the rest queue. Each holds the store open, and systems allow few open files.
const MAX_JOBS: usize = 32;
/// How often the store is looked after.
const TENDING: Duration = Duration::from_millis(500);
/// At the end, how often to try to empty the log while another program is reading.
const LAST_TRIES: usize = 6;

/// What every request shares.
struct App {
    study: Study,
    /// `/e/SECRET/`, with a new secret at each start.
    examiner_path: String,
    port: u16,
    lan: bool,
    presence: presence::Presences,
    uploads: examiner::Uploads,
}

/// A server that has its port, and so its link, but answers only once it runs.
pub struct Server {
    app: Arc<App>,
    listener: TcpListener,
    ending: Ending,
    runtime: Runtime,
}

impl Server {
    /// The caller holds the lock of [`Study::begin_serving`].
    ///
    /// Listens on loopback, or with `lan` on every IPv4 address. Port 0 takes any that is free.
    pub fn bind(study: Study, port: u16, lan: bool) -> io::Result<Server> {
        let runtime = Builder::new_multi_thread().enable_all().max_blocking_threads(MAX_JOBS).build()?;
        let listener = runtime.block_on(async {
            let socket = TcpSocket::new_v4()?;
            // A restart can then take the same port at once. On Windows it would let others take it too.
            socket.set_reuseaddr(!cfg!(windows))?;
            socket.bind((if lan { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST }, port).into())?;
            socket.listen(BACKLOG)
        })?;
        let ending = runtime.block_on(async { Ending::listen() })?;
        let (port, examiner_path) = (listener.local_addr()?.port(), format!("/e/{}/", new_secret()));
        let app = App { study, examiner_path, port, lan, presence: Default::default(), uploads: Default::default() };
        Ok(Server { app: Arc::new(app), listener, ending, runtime })
    }

    pub fn port(&self) -> u16 {
        self.app.port
    }

    pub fn examiner_link(&self) -> String {
        format!("http://{}:{}{}", Ipv4Addr::LOCALHOST, self.app.port, self.app.examiner_path)
    }

    /// Serves until it is asked to end, and then leaves the whole study in `study.db`. `warn` is told if the study is
    /// swapped meanwhile.
    pub fn run(self, warn: impl Fn(&str)) -> io::Result<()> {
        let Server { app, listener, mut ending, runtime } = self;
        let service = routes(app.clone()).into_make_service_with_connect_info::<SocketAddr>();
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        runtime.block_on(async {
            tokio::select! {
                failed = axum::serve(listener, service).into_future() => failed,
                () = tend(&app, warn) => Ok(()),
                () = ending.asked() => Ok(()),
            }
        })?;
        // A job such as a fit is not waited for: it has acknowledged nothing.
        runtime.shutdown_timeout(TENDING);
        for _ in 0..LAST_TRIES {
            if app.study.store.empty_log().map_err(io::Error::other)? {
                return Ok(());
            }
            std::thread::sleep(TENDING);
        }
        Err(io::Error::other(
            "another program is reading the study, so the last answers stay in study.db-wal; keep both files",
        ))
    }
}

/// It never returns. After a swap the server goes on refusing answers, so that they wait on the participants' screens.
async fn tend(app: &Arc<App>, warn: impl Fn(&str)) {
    loop {
        tokio::time::sleep(TENDING).await;
        let app = app.clone();
        let tended = tokio::task::spawn_blocking(move || app.study.store.tend().map(|()| drop(app.study.catch_up())));
        if let Ok(Err(swapped @ store::Error::Swapped(_))) = tended.await {
            warn(&swapped.to_string());
            return std::future::pending().await;
        }
    }
}

fn routes(app: Arc<App>) -> Router {
    Router::new()
        .nest(&app.examiner_path, examiner::routes(app.clone()))
        .merge(participant::routes())
        .route("/assets/{*name}", axum::routing::get(assets::serve))
        .fallback(access::turn_away)
        .layer(middleware::from_fn_with_state(app.clone(), access::guard))
        .with_state(app)
}
