//! JSON-RPC batches, which protocol 2025-03-26 requires and the next one removed.

use rmcp::ErrorData;
use rmcp::model::{ClientRequest, JsonRpcMessage, ProtocolVersion};
use serde_json::Value;
use tokio_util::bytes::Bytes;

use super::message::{self, Parsed, Rejection};

/// All their answers are held in memory at once.
const MAX_MESSAGES: usize = 50;

/// The messages of a batch. `None` if this is none, or the protocol has none.
pub fn split(bytes: &[u8], version: Option<&str>) -> Option<Result<Vec<Bytes>, Box<Rejection>>> {
    if version != Some(ProtocolVersion::V_2025_03_26.as_str())
        || !bytes.trim_ascii_start().starts_with(b"[")
    {
        return None;
    }
    let messages: Vec<Value> = serde_json::from_slice(bytes).ok()?;
    Some(match messages.len() {
        1..=MAX_MESSAGES => Ok(messages.iter().map(|it| it.to_string().into()).collect()),
        _ => {
            let message = format!("A batch has from 1 to {MAX_MESSAGES} messages.");
            Err(Rejection::new(None, ErrorData::invalid_request(message, None)))
        }
    })
}

/// One message of a batch. A request that opens a session or a stream must come alone.
pub fn parse(bytes: Bytes) -> Parsed {
    match message::parse(Some(bytes))? {
        Some(JsonRpcMessage::Request(message))
            if matches!(
                message.request,
                ClientRequest::InitializeRequest(_) | ClientRequest::SubscriptionsListenRequest(_)
            ) =>
        {
            let error = ErrorData::invalid_request("Send this request outside a batch.", None);
            Err(Rejection::new(Some(message.id), error))
        }
        other => Ok(other),
    }
}
