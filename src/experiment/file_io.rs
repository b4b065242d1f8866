//! Reading and writing whole files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::t;

/// The last component of `path`, or an empty string if it has none.
pub fn get_file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Fails, naming `path`, if the file is unreadable or exceeds [`Limit::FILE_BYTES`].
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let create_read_error = |error: io::Error| Error::new(t!("file.unreadable", cause = error.to_string()));
    let read_bytes = || {
        let file = File::open(path).map_err(create_read_error)?;
        let byte_count = file.metadata().map_err(create_read_error)?.len().try_into().unwrap_or(usize::MAX);
        Limit::FILE_BYTES.check_count(byte_count)?;
        // The metadata of a pipe has no length, so the limit is enforced on the read as well.
        let mut bytes = Vec::with_capacity(byte_count);
        // Reading one byte more than the limit is enough to detect that it is exceeded.
        file.take(Limit::FILE_BYTES.max_count as u64 + 1).read_to_end(&mut bytes).map_err(create_read_error)?;
        Limit::FILE_BYTES.check_count(bytes.len()).map(|()| bytes)
    };
    read_bytes().map_err(|error| error.with_file(path.display()))
}

/// Replaces or creates a regular file atomically. A device or a pipe is written directly.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write_bytes = || {
        let Some(mut file) = open_replacement(path)? else { return std::fs::write(path, bytes) };
        file.write_all(bytes)?;
        file.commit()
    };
    write_bytes().map_err(|error| create_write_error(path, &error))
}

/// Fails if [`write_file`] could not open `path`. It removes its temporary file.
pub(super) fn check_writable(path: &Path) -> Result<()> {
    let result = open_replacement(path).and_then(|file| file.map_or(Ok(()), AtomicWriteFile::discard));
    result.map_err(|error| create_write_error(path, &error))
}

fn create_write_error(path: &Path, error: &io::Error) -> Error {
    Error::new(t!("file.unwritable", cause = error.to_string())).with_file(path.display())
}

/// Opens the temporary file that will replace `path`. Returns `None` for a device or a pipe, which is written directly.
fn open_replacement(path: &Path) -> io::Result<Option<AtomicWriteFile>> {
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        // A rename would ignore the permissions of the file that it replaces.
        Ok(metadata) if metadata.permissions().readonly() => Err(io::ErrorKind::PermissionDenied.into()),
        Ok(metadata) if !metadata.is_file() => Ok(None),
        _ => AtomicWriteFile::open(resolve_write_path(path)?).map(Some),
    }
}

/// The canonical path of the file that writing to `path` replaces or creates. It follows dangling symlinks too:
/// a rename would replace the link itself and copy its mode, 0777.
pub(super) fn resolve_write_path(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    loop {
        // A symlink cycle fails here with an error other than `NotFound`, so the loop terminates.
        let error = match path.canonicalize() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => error,
            result => return result,
        };
        let (Some(directory), Some(file_name)) = (path.parent(), path.file_name()) else { return Err(error) };
        match path.read_link() {
            Ok(link_target) => path = directory.join(link_target),
            Err(_) => return Ok(directory.canonicalize()?.join(file_name)),
        }
    }
}
