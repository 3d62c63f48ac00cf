//! The ordinary ways in which a server is asked to end: Ctrl-C, a closed terminal, a log-out or a shutdown.

use std::io;
use tokio::signal;

/// It listens from the moment that it is made, which must be inside a runtime.
#[cfg(unix)]
pub struct Ending(Vec<signal::unix::Signal>);

#[cfg(unix)]
impl Ending {
    pub fn listen() -> io::Result<Ending> {
        use signal::unix::SignalKind;
        let mut kinds = vec![SignalKind::interrupt(), SignalKind::terminate(), SignalKind::quit()];
        if !is_under_nohup() {
            kinds.push(SignalKind::hangup());
        }
        kinds.into_iter().map(signal::unix::signal).collect::<io::Result<_>>().map(Ending)
    }

    pub async fn asked(&mut self) {
        use std::task::Poll;
        std::future::poll_fn(|context| {
            let is_asked = self.0.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
            if is_asked { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }
}

/// `nohup` has a program ignore hang-ups, and listening for them would undo that. Only Linux says so without `unsafe`.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    // SIGHUP is the lowest bit.
    ignored.is_some_and(|signals| signals & 1 == 1)
}

#[cfg(windows)]
pub struct Ending {
    interrupt: signal::windows::CtrlC,
    pause: signal::windows::CtrlBreak,
    close: signal::windows::CtrlClose,
    log_off: signal::windows::CtrlLogoff,
    shutdown: signal::windows::CtrlShutdown,
}

#[cfg(windows)]
impl Ending {
    pub fn listen() -> io::Result<Ending> {
        Ok(Ending {
            interrupt: signal::windows::ctrl_c()?,
            pause: signal::windows::ctrl_break()?,
            close: signal::windows::ctrl_close()?,
            log_off: signal::windows::ctrl_logoff()?,
            shutdown: signal::windows::ctrl_shutdown()?,
        })
    }

    pub async fn asked(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => (),
            _ = self.pause.recv() => (),
            _ = self.close.recv() => (),
            _ = self.log_off.recv() => (),
            _ = self.shutdown.recv() => (),
        }
    }
}
