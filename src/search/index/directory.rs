//! tantivy's directory on disk, without its flushes.
//!
//! A commit would wait for the disk about fifteen times. A cache has no need to: checksums are
//! verified on opening, and what a power cut damaged is rebuilt.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tantivy::Directory;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    AntiCallToken, DirectoryLock, FileHandle, Lock, MmapDirectory, OwnedBytes, TerminatingWrite,
    WatchCallback, WatchHandle, WritePtr,
};

#[cfg(test)]
use super::outage::check as may_write;
use crate::index_dir::when_free;

#[cfg(not(test))]
fn may_write(_: &Path) -> io::Result<()> {
    Ok(())
}

#[derive(Clone, Debug)]
pub struct CacheDirectory {
    root: PathBuf,
    inner: MmapDirectory,
}

impl CacheDirectory {
    pub fn open(root: &Path) -> tantivy::Result<Self> {
        Ok(Self { root: root.to_owned(), inner: MmapDirectory::open(root)? })
    }
}

impl Directory for CacheDirectory {
    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        let path = self.root.join(path);
        // A killed writer may have left a file of this name.
        fs::remove_file(&path).ok();
        let file = may_write(&self.root).and_then(|()| File::create_new(&path));
        let file = file.map_err(|error| OpenWriteError::wrap_io_error(error, path))?;
        Ok(BufWriter::with_capacity(
            64 << 10,
            Box::new(Unflushed { file, root: self.root.clone() }),
        ))
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        let path = self.root.join(path);
        let draft = path.with_extension("draft");
        fs::write(&draft, data)?;
        may_write(&self.root)?;
        when_free(|| fs::rename(&draft, &path))
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        match cfg!(windows) {
            true => in_memory(self.root.join(path)),
            false => self.inner.get_file_handle(path),
        }
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.inner.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.inner.exists(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.inner.atomic_read(path)
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        self.inner.acquire_lock(lock)
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.inner.watch(callback)
    }
}

/// Windows does not remove a file that is mapped, so a running server would make `forget` and
/// every rebuild fail. There the files are read whole, once for all who use them.
fn in_memory(path: PathBuf) -> Result<Arc<dyn FileHandle>, OpenReadError> {
    static IN_USE: Mutex<BTreeMap<PathBuf, Weak<OwnedBytes>>> = Mutex::new(BTreeMap::new());
    let mut in_use = IN_USE.lock();
    in_use.retain(|_, bytes| bytes.strong_count() > 0);
    if let Some(bytes) = in_use.get(&path).and_then(Weak::upgrade) {
        return Ok(bytes);
    }
    let bytes = Arc::new(OwnedBytes::new(fs::read(&path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => OpenReadError::FileDoesNotExist(path.clone()),
        _ => OpenReadError::wrap_io_error(error, path.clone()),
    })?));
    in_use.insert(path, Arc::downgrade(&bytes));
    Ok(bytes)
}

struct Unflushed {
    file: File,
    root: PathBuf,
}

impl Write for Unflushed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        may_write(&self.root)?;
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl TerminatingWrite for Unflushed {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        Ok(())
    }
}
