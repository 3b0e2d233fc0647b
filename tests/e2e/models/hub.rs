//! A model hub on loopback. Like the real one, it redirects to another server for the weights.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use parking_lot::Mutex;

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

pub struct Hub {
    pub address: String,
    storage: String,
    files: BTreeMap<String, Vec<u8>>,
    /// What goes wrong with the next requests for the weights.
    pub faults: Mutex<VecDeque<Fault>>,
    pub requests: Mutex<Vec<Request>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    Busy,
    /// The connection ends after this many bytes of the body.
    Cut(usize),
    IgnoresRange,
    FlippedBit,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    pub is_for_storage: bool,
    pub authorization: Option<String>,
    pub start: usize,
}

impl Hub {
    /// It has the same files under every name but `shop/missing`. `shop/private` needs a token.
    pub fn start(files: BTreeMap<String, Vec<u8>>) -> Arc<Self> {
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [address, storage] =
            listeners.each_ref().map(|it| format!("http://{}", it.local_addr().unwrap()));
        let (faults, requests) = Default::default();
        let hub = Arc::new(Self { address, storage, files, faults, requests });
        for (listener, is_storage) in listeners.into_iter().zip([false, true]) {
            let hub = hub.clone();
            std::thread::spawn(move || {
                listener.incoming().flatten().for_each(|stream| hub.answer(stream, is_storage));
            });
        }
        hub
    }

    /// Where each request for the weights began.
    pub fn starts(&self) -> Vec<usize> {
        self.requests.lock().iter().filter(|it| it.is_for_storage).map(|it| it.start).collect()
    }

    fn answer(&self, mut stream: TcpStream, is_for_storage: bool) {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let header = |name| head.iter().find_map(|line| line.strip_prefix(name));
        let path = head[0].split(' ').nth(1).unwrap().to_owned();
        let authorization = header("authorization: ").map(str::to_owned);
        let start =
            header("range: bytes=").map_or(0, |it| it.trim_end_matches('-').parse().unwrap());
        let is_refused = path.starts_with("/shop/private/") && authorization.is_none();
        let request = Request { path: path.clone(), is_for_storage, authorization, start };
        self.requests.lock().push(request);

        let weights = &self.files["model.safetensors"];
        let fault = if is_for_storage { self.faults.lock().pop_front() } else { None };
        let name = path.splitn(6, '/').nth(5).filter(|_| !path.starts_with("/shop/missing/"));
        let (status, more, body) = match name.and_then(|name| self.files.get(name)) {
            _ if fault == Some(Fault::Busy) => (429, "retry-after: 0\r\n".to_owned(), &[][..]),
            _ if fault == Some(Fault::IgnoresRange) => (200, String::new(), &weights[..]),
            _ if is_for_storage => {
                (if start > 0 { 206 } else { 200 }, String::new(), &weights[start..])
            }
            _ if is_refused => (401, String::new(), &[][..]),
            Some(file) if file == weights => {
                let digest = ring::digest::digest(&ring::digest::SHA256, weights);
                let hex: String =
                    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
                let more =
                    format!("location: {}/blob\r\nx-linked-etag: \"{hex}\"\r\n", self.storage);
                (302, more, &[][..])
            }
            Some(file) => (200, format!("x-repo-commit: {COMMIT}\r\n"), &file[..]),
            None => (404, String::new(), &[][..]),
        };
        let (length, mut body) = (body.len(), body.to_vec());
        match fault {
            _ if head[0].starts_with("HEAD") => body.clear(),
            Some(Fault::Cut(kept)) => body.truncate(kept),
            Some(Fault::FlippedBit) => body[length - 1] ^= 1,
            _ => {}
        }
        let head =
            format!("HTTP/1.1 {status} \r\nconnection: close\r\ncontent-length: {length}\r\n");
        stream.write_all(&[head.as_bytes(), more.as_bytes(), b"\r\n", &body].concat()).ok();
    }
}
