//! Downloading a model from Hugging Face.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use super::bert;
use super::files::{CONFIG, Files, OPTIONAL, REQUIRED, WEIGHTS};
use crate::index_dir::open_private_file;

const ENDPOINT: &str = "https://huggingface.co";
/// Holds the digest of the files as they came.
const RECEIPT: &str = "digest";
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
const FILE_TIMEOUT: Duration = Duration::from_secs(3600);

/// The folder appears whole or not at all. Of several processes, one downloads and the others wait.
pub fn download(name: &str, folder: &Path, progress: &dyn Fn(usize, usize)) -> Result<(), String> {
    let partial = folder.with_added_extension("partial");
    let unwritable =
        |error: io::Error| format!("{} cannot be written ({error})", partial.display());
    fs::create_dir_all(folder.parent().unwrap_or(folder)).map_err(unwritable)?;
    let lock = open_private_file(&folder.with_added_extension("lock")).map_err(unwritable)?;
    lock.lock().map_err(unwritable)?;
    if folder.exists() {
        return Ok(());
    }
    let endpoint = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| ENDPOINT.to_owned());
    let endpoint = endpoint.trim_end_matches('/');
    tracing::info!("downloading the model {name} from {endpoint} to {}", folder.display());
    let agent = crate::net::client()
        .timeout_connect(Some(ANSWER_TIMEOUT))
        .timeout_recv_response(Some(ANSWER_TIMEOUT))
        .timeout_recv_body(Some(FILE_TIMEOUT))
        .build()
        .new_agent();
    fs::remove_dir_all(&partial).ok();
    for file in REQUIRED.into_iter().chain(OPTIONAL) {
        let failed = |error: &dyn ToString| {
            format!("its {file} cannot be downloaded ({})", error.to_string())
        };
        let mut body = match agent.get(format!("{endpoint}/{name}/resolve/main/{file}")).call() {
            Ok(response) => response.into_body(),
            Err(ureq::Error::StatusCode(404)) if OPTIONAL.contains(&file) => continue,
            Err(error) => return Err(failed(&error)),
        };
        let path = partial.join(file);
        fs::create_dir_all(path.parent().unwrap_or(&partial)).map_err(unwritable)?;
        let total = body.content_length().filter(|_| file == WEIGHTS);
        let hear = |done| total.into_iter().for_each(|total| progress(done, total as usize));
        let mut output = Counted { file: File::create(&path).map_err(unwritable)?, done: 0, hear };
        io::copy(&mut body.as_reader(), &mut output).map_err(|error| failed(&error))?;
        // Before the weights, which are large.
        if file == CONFIG {
            bert::check_kind(&fs::read_to_string(&path).map_err(|error| failed(&error))?)?;
        }
    }
    let files = Files::read(&partial)?;
    files.check_forms()?;
    fs::write(partial.join(RECEIPT), files.digest).map_err(unwritable)?;
    fs::rename(&partial, folder).map_err(unwritable)
}

/// Refuses a download that has changed since it came.
pub fn read(folder: &Path) -> Result<Files, String> {
    let files = Files::read(folder)?;
    match fs::read_to_string(folder.join(RECEIPT)).is_ok_and(|digest| digest == files.digest) {
        true => Ok(files),
        false => Err("its files are damaged".to_owned()),
    }
}

struct Counted<Hear> {
    file: File,
    done: usize,
    hear: Hear,
}

impl<Hear: Fn(usize)> Write for Counted<Hear> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.done += written;
        (self.hear)(self.done);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
