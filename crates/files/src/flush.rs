//! Flushes output to the disk. Without it, a power cut soon after a rename can leave the right names with empty files.

use std::fs::File;
use std::io;
use std::path::Path;
use walkdir::DirEntry;

/// A disk serves flushes that wait together in one go, so many threads help even on few cores.
const THREADS: usize = 16;

/// Flushes each of the files and folders, several at a time.
pub fn flush_all(entries: &[DirEntry]) -> io::Result<()> {
    if entries.len() <= 1 {
        return flush_in_turn(entries);
    }
    std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for share in entries.chunks(entries.len().div_ceil(THREADS)) {
            threads.push(scope.spawn(|| flush_in_turn(share)));
        }
        for thread in threads {
            thread.join().expect("flushing does not panic")?;
        }
        Ok(())
    })
}

fn flush_in_turn(entries: &[DirEntry]) -> io::Result<()> {
    for entry in entries {
        if entry.file_type().is_dir() {
            flush_folder(entry.path());
        } else {
            File::options().write(true).open(entry.path())?.sync_all()?;
        }
    }
    Ok(())
}

/// Makes the names in a folder durable. Windows and some network disks cannot, and do not need to.
pub fn flush_folder(folder: &Path) {
    if let Ok(folder) = File::open(folder) {
        folder.sync_all().ok();
    }
}
