//! The ordinary ways in which a server is asked to end: Ctrl-C, a closed terminal, a log-out or a shutdown.

use std::io;
use tokio::signal;

/// It listens from the moment that it is made, which must be inside a runtime.
#[cfg(unix)]
pub struct ShutdownSignals(Vec<signal::unix::Signal>);

#[cfg(unix)]
impl ShutdownSignals {
    pub fn listen() -> io::Result<ShutdownSignals> {
        use signal::unix::SignalKind;
        let mut kinds = vec![SignalKind::interrupt(), SignalKind::terminate(), SignalKind::quit()];
        if !is_under_nohup() {
            kinds.push(SignalKind::hangup());
        }
        let signals = kinds.into_iter().map(signal::unix::signal).collect::<io::Result<_>>()?;
        Ok(ShutdownSignals(signals))
    }

    /// Waits for any of them.
    pub async fn received(&mut self) {
        use std::task::Poll;
        std::future::poll_fn(|context| {
            let has_come = self.0.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
            if has_come { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }
}

/// `nohup` has a program ignore hang-ups, and listening for them would undo that. Only Linux says so without `unsafe`.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    // The line holds a mask of the ignored signals in hexadecimal, whose lowest bit is the hang-up's.
    let Some(mask) = status.lines().find_map(|line| line.strip_prefix("SigIgn:")) else { return false };
    u64::from_str_radix(mask.trim(), 16).is_ok_and(|ignored| ignored & 1 == 1)
}

#[cfg(windows)]
pub struct ShutdownSignals {
    interrupt: signal::windows::CtrlC,
    pause: signal::windows::CtrlBreak,
    close: signal::windows::CtrlClose,
    log_off: signal::windows::CtrlLogoff,
    shutdown: signal::windows::CtrlShutdown,
}

#[cfg(windows)]
impl ShutdownSignals {
    pub fn listen() -> io::Result<ShutdownSignals> {
        Ok(ShutdownSignals {
            interrupt: signal::windows::ctrl_c()?,
            pause: signal::windows::ctrl_break()?,
            close: signal::windows::ctrl_close()?,
            log_off: signal::windows::ctrl_logoff()?,
            shutdown: signal::windows::ctrl_shutdown()?,
        })
    }

    /// Waits for any of them.
    pub async fn received(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => (),
            _ = self.pause.recv() => (),
            _ = self.close.recv() => (),
            _ = self.log_off.recv() => (),
            _ = self.shutdown.recv() => (),
        }
    }
}
