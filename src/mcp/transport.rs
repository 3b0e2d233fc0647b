//! One JSON-RPC message a line. Unlike rmcp's own transport it answers every malformed line,
//! and uses sockets without a thread between.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::OptionFuture;
use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, GetMeta, JsonRpcMessage, ProtocolVersion, RequestId,
    ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::Transport;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::Mutex;
use tokio_util::bytes::{Bytes, BytesMut};
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, Decoder, FramedRead};
use tokio_util::sync::CancellationToken;

use super::batch;
use super::message::{self, MAX_LINE_BYTES, Rejection};

/// After a longer one, memory is given back at once.
const LARGE_MESSAGE_BYTES: usize = 1 << 20;

type Input = Box<dyn AsyncRead + Send + Unpin>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;

pub struct Lines {
    input: FramedRead<Input, LineCodec>,
    output: Arc<Mutex<Output>>,
    input_ended: CancellationToken,
    /// The answer to a malformed line or a batch, while it is being written.
    writing: Option<tokio::task::JoinHandle<io::Result<()>>>,
    /// The one that was agreed on, or that the last request named.
    version: Option<ProtocolVersion>,
    batch: Batch,
}

/// Its messages are handled one after another, and answered together.
#[derive(Default)]
struct Batch {
    unread: VecDeque<Bytes>,
    awaited: Option<RequestId>,
    answers: Vec<Value>,
}

impl Lines {
    pub fn on_stdio(input_ended: CancellationToken) -> Self {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        #[cfg_attr(windows, allow(unused_mut))]
        let (mut input, mut output): (Input, Output) = (Box::new(input), Box::new(output));
        #[cfg(unix)]
        if let (Some(from), Some(to)) = (as_socket(io::stdin()), as_socket(io::stdout())) {
            (input, output) = (Box::new(from), Box::new(to));
        }
        let codec = LineCodec(AnyDelimiterCodec::new_with_max_length(
            b"\n".to_vec(),
            Vec::new(),
            MAX_LINE_BYTES,
        ));
        Self {
            input: FramedRead::new(input, codec),
            output: Arc::new(Mutex::new(output)),
            input_ended,
            writing: None,
            version: None,
            batch: Batch::default(),
        }
    }

    fn version(&self) -> Option<&str> {
        self.version.as_ref().map(ProtocolVersion::as_str)
    }

    fn reject(&mut self, rejection: Rejection) {
        self.writing = Some(tokio::spawn(self.write(&rejection.in_protocol(self.version()))));
    }

    fn write<M: Serialize>(
        &self,
        message: &M,
    ) -> impl Future<Output = io::Result<()>> + Send + use<M> {
        let (line, output) = (serde_json::to_vec(message), self.output.clone());
        async move {
            let mut line = line?;
            line.push(b'\n');
            let mut output = output.lock().await;
            output.write_all(&line).await?;
            if line.len() > LARGE_MESSAGE_BYTES {
                drop(line);
                mimalloc::collect(true);
            }
            output.flush().await
        }
    }
}

impl Batch {
    fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match batch::parse(self.unread.pop_front()?) {
                Ok(Some(message)) => {
                    if let JsonRpcMessage::Request(request) = &message {
                        self.awaited = Some(request.id.clone());
                    }
                    return Some(message);
                }
                Ok(None) => {}
                Err(rejection) => self.answers.push(json!(rejection)),
            }
        }
    }
}

/// Node gives its children sockets in place of pipes.
#[cfg(unix)]
fn as_socket(stream: impl std::os::fd::AsFd) -> Option<tokio::net::UnixStream> {
    let socket = std::os::unix::net::UnixStream::from(stream.as_fd().try_clone_to_owned().ok()?);
    socket.local_addr().and_then(|_| socket.set_nonblocking(true)).ok()?;
    tokio::net::UnixStream::from_std(socket).ok()
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let id = match &message {
            JsonRpcMessage::Response(response) => {
                if let ServerResult::InitializeResult(hello) = &response.result {
                    self.version = Some(hello.protocol_version.clone());
                }
                Some(&response.id)
            }
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        let writing = match self.batch.awaited.take_if(|awaited| Some(&*awaited) == id) {
            Some(_) => {
                self.batch.answers.push(json!(message));
                None
            }
            None => Some(self.write(&message)),
        };
        async move { OptionFuture::from(writing).await.unwrap_or(Ok(())) }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            // This future may be dropped at any await, so the writing is a task of its own.
            if let Some(writing) = &mut self.writing {
                writing.await.ok();
                self.writing = None;
            }
            if self.batch.awaited.is_some() {
                // rmcp drops this future in order to send the answer, and then asks again.
                return std::future::pending().await;
            }
            if let Some(message) = self.batch.next_message() {
                return Some(message);
            }
            if !self.batch.answers.is_empty() {
                let answers = std::mem::take(&mut self.batch.answers);
                self.writing = Some(tokio::spawn(self.write(&answers)));
                continue;
            }
            let Some(Ok(line)) = self.input.next().await else {
                self.input_ended.cancel();
                return None;
            };
            match line.as_ref().and_then(|line| batch::split(line, self.version())) {
                Some(Ok(messages)) => self.batch.unread = messages.into(),
                Some(Err(rejection)) => self.reject(*rejection),
                None => match message::parse(line) {
                    Ok(Some(message)) => {
                        if let JsonRpcMessage::Request(message) = &message {
                            let named = message.request.get_meta().protocol_version();
                            self.version = named.or(self.version.take());
                        }
                        return Some(message);
                    }
                    Ok(None) => {}
                    Err(rejection) => self.reject(*rejection),
                },
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.lock().await.flush().await
    }
}

/// Gives `None` for a line that is too long, since an error would end the stream.
struct LineCodec(AnyDelimiterCodec);

impl LineCodec {
    fn soften(
        decoded: Result<Option<Bytes>, AnyDelimiterCodecError>,
    ) -> io::Result<Option<Option<Bytes>>> {
        match decoded {
            Ok(line) => Ok(line.map(Some)),
            Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => Ok(Some(None)),
            Err(AnyDelimiterCodecError::Io(error)) => Err(error),
        }
    }
}

impl Decoder for LineCodec {
    type Item = Option<Bytes>;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Self::Item>> {
        Self::soften(self.0.decode(buffer))
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Self::Item>> {
        Self::soften(self.0.decode_eof(buffer))
    }
}
