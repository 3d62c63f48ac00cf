//! Keeps what tells of participants from the computer's other accounts.

use std::fs;
use std::io;
use std::path::Path;

/// Takes every permission from other accounts.
#[cfg(unix)]
pub fn keep_private(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    const OWNER_BITS: u32 = 0o700;

    let mode = fs::metadata(path)?.permissions().mode();
    fs::set_permissions(path, fs::Permissions::from_mode(mode & OWNER_BITS))
}

/// On Windows a file has the permissions of its folder, so this only checks that the file is there.
#[cfg(not(unix))]
pub fn keep_private(path: &Path) -> io::Result<()> {
    fs::metadata(path)?;
    Ok(())
}
