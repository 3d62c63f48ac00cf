//! Listening, answering until asked to stop, and looking after the store meanwhile.

use crate::app::App;
use crate::shutdown::ShutdownSignals;
use crate::{access, assets, examiner, participant};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use pareido_study::store;
use pareido_workflow::Study;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::{Builder, Runtime};

/// Room for a hall full of participants to connect at once.
const BACKLOG: u32 = 1024;
/// Requests worked on at once; the rest queue. Each holds the store open, and systems allow few open files.
const MAX_HANDLERS: usize = 32;
/// How often the store is looked after.
const UPKEEP_INTERVAL: Duration = Duration::from_millis(500);
/// At the end, how long the requests that are being worked on may still take.
const SHUTDOWN_GRACE: Duration = Duration::from_millis(500);
/// At the end, how many times to try to empty the log while another program is reading.
const LAST_TRIES: usize = 6;

/// A server that has its port, and so its link, but answers only once it runs.
pub struct Server {
    app: Arc<App>,
    listener: TcpListener,
    shutdown: ShutdownSignals,
    runtime: Runtime,
}

impl Server {
    /// The caller holds the lock of [`Study::begin_serving`].
    ///
    /// Listens on loopback, or with `lan` on every IPv4 address. Port 0 takes any that is free.
    pub fn bind(study: Study, port: u16, lan: bool) -> io::Result<Server> {
        let runtime = Builder::new_multi_thread().enable_all().max_blocking_threads(MAX_HANDLERS).build()?;
        let listener = runtime.block_on(async { listen(port, lan) })?;
        let shutdown = runtime.block_on(async { ShutdownSignals::listen() })?;
        let app = App::new(study, listener.local_addr()?.port(), lan);
        Ok(Server { app: Arc::new(app), listener, shutdown, runtime })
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
        let Server { app, listener, mut shutdown, runtime } = self;
        let service = routes(app.clone()).into_make_service_with_connect_info::<SocketAddr>();
        let listener = listener.tap_io(|connection| {
            // Replies are small, and must not wait to fill a packet. One that does wait still arrives.
            connection.set_nodelay(true).ok();
        });
        runtime.block_on(async {
            tokio::select! {
                failed = axum::serve(listener, service).into_future() => failed,
                () = look_after_store(&app, warn) => Ok(()),
                () = shutdown.received() => Ok(()),
            }
        })?;

        // A job such as a fit is not waited for: it has acknowledged nothing.
        runtime.shutdown_timeout(SHUTDOWN_GRACE);
        empty_log_at_the_end(&app.study)
    }
}

/// It must be called inside a runtime.
fn listen(port: u16, lan: bool) -> io::Result<TcpListener> {
    let address = if lan { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
    let socket = TcpSocket::new_v4()?;
    // A restart can then take the same port at once. On Windows it would let others take it too.
    socket.set_reuseaddr(!cfg!(windows))?;
    socket.bind(SocketAddr::from((address, port)))?;
    socket.listen(BACKLOG)
}

/// It never returns. After a swap the server goes on refusing answers, so that they wait on the participants' screens.
async fn look_after_store(app: &Arc<App>, warn: impl Fn(&str)) {
    loop {
        tokio::time::sleep(UPKEEP_INTERVAL).await;
        let app = app.clone();
        let outcome = tokio::task::spawn_blocking(move || do_upkeep(&app.study)).await;
        if let Ok(Err(swapped @ store::Error::Swapped(_))) = outcome {
            warn(&swapped.to_string());
            return std::future::pending().await;
        }
    }
}

fn do_upkeep(study: &Study) -> store::Result<()> {
    study.store.tend()?;
    // A chore that fails is tried again the next time.
    study.catch_up().ok();
    Ok(())
}

fn empty_log_at_the_end(study: &Study) -> io::Result<()> {
    for _ in 0..LAST_TRIES {
        let is_empty = study.store.empty_log().map_err(io::Error::other)?;
        if is_empty {
            return Ok(());
        }
        std::thread::sleep(UPKEEP_INTERVAL);
    }
    Err(io::Error::other(
        "another program is reading the study, so the last answers stay in study.db-wal; keep both files",
    ))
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
