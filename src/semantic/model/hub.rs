//! Fetching files from Hugging Face or a mirror of it.

use std::fmt::{self, Display, Formatter};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;
use std::{env, thread};

use ureq::http::{Method, Request, StatusCode};
use url::Url;

use super::files::{self, CONFIG, OPTIONAL, WEIGHTS};
use super::load::Progress;
use super::source::is_plain;
use crate::text::is_hex;

const ENDPOINT: &str = "https://huggingface.co";
/// A silent connection is tried twice, so a stall ends within a minute.
const SILENCE: Duration = Duration::from_secs(25);
const MAX_REDIRECTS: usize = 10;
/// How often, and for how many seconds at most, a busy hub is waited for.
const MAX_WAITS: u32 = 5;
const MAX_WAIT_SECONDS: u64 = 300;

type Response = ureq::http::Response<ureq::Body>;

pub struct Hub {
    endpoint: Url,
    token: Option<String>,
    agent: ureq::Agent,
}

/// What the hub says of a file before it is fetched.
struct Metadata {
    commit: Option<String>,
    /// Given for large files.
    sha256: Option<String>,
}

impl Hub {
    pub fn is_offline() -> bool {
        let value = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        ["1", "on", "yes", "true"].contains(&value.as_str())
    }

    pub fn from_env() -> Result<Self, String> {
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| ENDPOINT.to_owned());
        Self::new(&endpoint, variable("HF_TOKEN"), SILENCE)
    }

    pub fn new(endpoint: &str, token: Option<String>, silence: Duration) -> Result<Self, String> {
        let endpoint = Url::parse(&format!("{}/", endpoint.trim_end_matches('/')))
            .map_err(|error| format!("HF_ENDPOINT is no URL ({error})"))?;
        let config = crate::net::client()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_resolve(Some(silence))
            .timeout_connect(Some(silence))
            .timeout_per_read(Some(silence));
        Ok(Self { endpoint, token, agent: config.build().new_agent() })
    }

    /// The commit that a revision names. The revision itself, if a mirror does not say.
    pub fn commit(&self, repository: &str, revision: &str) -> Result<String, String> {
        let metadata = self.metadata(&format!("{repository}/resolve/{revision}/{CONFIG}"));
        let metadata = metadata.map_err(|cause| format!("it cannot be downloaded ({cause})"))?;
        let metadata = metadata.ok_or("the hub has no such model or revision")?;
        Ok(metadata.commit.unwrap_or_else(|| revision.to_owned()))
    }

    /// Completes the file at `path` and checks it. False if it is optional and the model has none.
    pub fn fetch(
        &self,
        repository: &str,
        commit: &str,
        file: &str,
        path: &Path,
        progress: Progress,
    ) -> Result<bool, String> {
        let address = format!("{repository}/resolve/{commit}/{file}");
        let failed = |cause| format!("its {file} cannot be downloaded ({cause})");
        let Metadata { sha256, .. } = match self.metadata(&address).map_err(failed)? {
            Some(metadata) => metadata,
            None if OPTIONAL.contains(&file) => return Ok(false),
            None => return Err(format!("it has no {file}")),
        };
        let length = || fs::metadata(path).map_or(0, |metadata| metadata.len());
        let progress = if file == WEIGHTS { progress } else { &|_, _| {} };
        // A broken transfer goes on from where it stopped, until an attempt gets no further.
        let (mut furthest, mut is_retry) = (length(), false);
        while let Err(cause) = self.append(&address, path, length(), progress) {
            if is_retry && length() <= furthest {
                return Err(failed(cause));
            }
            (furthest, is_retry) = (furthest.max(length()), true);
        }
        let content = fs::read(path).map_err(|error| failed(error.to_string()))?;
        let checked = match sha256 {
            Some(expected) if expected != sha256_of(&content) => {
                Err(format!("its {file} came with other bytes than the hub's SHA-256 stands for"))
            }
            _ => files::check_form(file, &content),
        };
        checked.map(|()| true).inspect_err(|_| drop(fs::remove_file(path)))
    }

    fn metadata(&self, address: &str) -> Result<Option<Metadata>, String> {
        // The hub describes a large file in the redirect that leads away to its storage.
        let response = self.request(Method::HEAD, address, 0)?;
        match response.status() {
            StatusCode::NOT_FOUND => return Ok(None),
            status if status.is_success() || status.is_redirection() => {}
            status => return Err(self.refusal(status)),
        }
        let etag = header(&response, "x-linked-etag").or(header(&response, "etag"));
        let sha256 = etag
            .map(|etag| etag.trim_start_matches("W/").trim_matches('"').to_lowercase())
            .filter(|etag| is_hex(etag, 64));
        let commit = header(&response, "x-repo-commit").filter(|commit| is_plain(commit));
        Ok(Some(Metadata { commit: commit.map(str::to_owned), sha256 }))
    }

    /// Writes the file from byte `start` on, or all of it if the server knows no ranges.
    fn append(&self, address: &str, path: &Path, start: u64, hear: Progress) -> Result<(), String> {
        let response = self.request(Method::GET, address, start)?;
        let (file, mut done) = match response.status() {
            StatusCode::OK => (File::create(path), 0),
            StatusCode::PARTIAL_CONTENT => {
                (File::options().append(true).open(path), start as usize)
            }
            // All of it is here already.
            StatusCode::RANGE_NOT_SATISFIABLE if start > 0 => return Ok(()),
            status => return Err(self.refusal(status)),
        };
        let unwritable = |error| format!("{} cannot be written: {error}", path.display());
        let mut file = file.map_err(unwritable)?;
        let total = response.body().content_length().map(|rest| done.saturating_add(rest as usize));
        let (mut body, mut buffer) = (response.into_body().into_reader(), vec![0; 1 << 16]);
        loop {
            match body.read(&mut buffer).map_err(|error| error.to_string())? {
                0 => return file.sync_all().map_err(unwritable),
                read => {
                    file.write_all(&buffer[..read]).map_err(unwritable)?;
                    done += read;
                    total.into_iter().for_each(|total| hear(done, total));
                }
            }
        }
    }

    /// Follows redirects, but for `HEAD` only within the hub. Waits while the server is busy.
    fn request(&self, method: Method, address: &str, start: u64) -> Result<Response, String> {
        let is_hub = |url: &Url| url.origin() == self.endpoint.origin();
        let mut url = self.endpoint.join(address).map_err(|error| error.to_string())?;
        let (mut redirects, mut waits) = (0, 0);
        loop {
            let mut request = Request::builder().method(&method).uri(url.as_str());
            if let Some(token) = self.token.as_ref().filter(|_| is_hub(&url)) {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            if start > 0 {
                request = request.header("range", format!("bytes={start}-"));
            }
            let request = request.body(()).map_err(|error| error.to_string())?;
            let response = self.agent.run(request).map_err(|error| error.to_string())?;
            let status = response.status();
            let is_busy = status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
            let wait = header(&response, "retry-after").and_then(|seconds| seconds.parse().ok());
            let wait = wait.unwrap_or(1 << waits);
            let next = header(&response, "location").filter(|_| status.is_redirection());
            let next = next.and_then(|location| url.join(location).ok());
            match next.filter(|next| method == Method::GET || is_hub(next)) {
                Some(_) if redirects == MAX_REDIRECTS => return Err("too many redirects".into()),
                Some(next) => (url, redirects) = (next, redirects + 1),
                None if is_busy && waits < MAX_WAITS && wait <= MAX_WAIT_SECONDS => {
                    tracing::info!("the hub answered {status}; trying again in {wait} s");
                    thread::sleep(Duration::from_secs(wait));
                    waits += 1;
                }
                None => return Ok(response),
            }
        }
    }

    fn refusal(&self, status: StatusCode) -> String {
        let hint = match (status, &self.token) {
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, None) => {
                "; a private or gated model needs HF_TOKEN"
            }
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) => "; HF_TOKEN does not open it",
            _ => "",
        };
        format!("{self} answered {status}{hint}")
    }
}

/// Without any password that the endpoint's URL holds.
impl Display for Hub {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.endpoint.origin().ascii_serialization())
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn sha256_of(content: &[u8]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, content);
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_stalled_download_is_given_up_and_keeps_what_came() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            let stall = |mut stream: std::net::TcpStream| {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let is_head = request[0].starts_with("HEAD");
                let head = "HTTP/1.1 200 \r\nconnection: close\r\ncontent-length: 9\r\n\r\n";
                write!(stream, "{head}{}", if is_head { "" } else { "abc" }).unwrap();
                stream
            };
            listener.incoming().flatten().map(stall).collect::<Vec<_>>()
        });
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(WEIGHTS);
        let hub = Hub::new(&endpoint, None, Duration::from_millis(500)).unwrap();
        let error = hub.fetch("shop/words", "main", WEIGHTS, &path, &|_, _| {}).unwrap_err();
        assert!(error.contains("timeout"), "{error}");
        assert_eq!(fs::read(path).unwrap(), b"abc");
    }
}
