//! Reading one JSON-RPC message, and answering one that is malformed.

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ProtocolVersion, RequestId};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::bytes::Bytes;

pub const MAX_LINE_BYTES: usize = 4 << 20;

/// `None` for a message that needs neither handling nor an answer.
pub type Parsed = Result<Option<ClientJsonRpcMessage>, Box<Rejection>>;

#[derive(Serialize)]
pub struct Rejection {
    jsonrpc: &'static str,
    /// Null or left out, where the request's own cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Option<RequestId>>,
    pub error: ErrorData,
}

impl Rejection {
    pub fn new(id: Option<RequestId>, error: ErrorData) -> Box<Self> {
        Box::new(Self { jsonrpc: "2.0", id: Some(id), error })
    }

    /// JSON-RPC writes an unknown ID as null. From 2025-11-25 on, the protocol leaves it out.
    pub fn in_protocol(mut self, version: Option<&str>) -> Self {
        let omits_id = version >= Some(ProtocolVersion::V_2025_11_25.as_str());
        self.id.take_if(|id| id.is_none() && omits_id);
        self
    }
}

/// `None` stands for a line that was too long to keep.
pub fn parse(line: Option<Bytes>) -> Parsed {
    let refuse = Rejection::new;
    let too_long = || {
        refuse(
            None,
            ErrorData::invalid_request(
                format!("The request is over {} MiB.", MAX_LINE_BYTES >> 20),
                None,
            ),
        )
    };
    let line = line.ok_or_else(too_long)?;
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    let value: Value = serde_json::from_slice(line).map_err(|error| {
        refuse(
            id_in(line),
            ErrorData::parse_error(format!("The message is not JSON: {error}"), None),
        )
    })?;
    let has = |key| value.get(key).is_some();
    // This server sends no requests, so a response answers nothing.
    if !has("method") && (has("result") || has("error")) {
        return Ok(None);
    }
    let (has_id, has_method) =
        (has("id"), value["method"].is_string() && value["jsonrpc"] == "2.0");
    let id = value.get("id").and_then(|id| serde_json::from_value(id.clone()).ok());
    if has_id && !matches!(value["params"]["cursor"], Value::Null | Value::String(_)) {
        return Err(refuse(id, ErrorData::invalid_params("The cursor must be a string.", None)));
    }
    match serde_json::from_value(value) {
        Ok(message @ JsonRpcMessage::Request(_)) => Ok(Some(message)),
        Ok(message @ JsonRpcMessage::Notification(_)) if !has_id => Ok(Some(message)),
        _ if has_method && !has_id => Ok(None),
        _ if has_method && id.is_some() => Err(refuse(
            id,
            ErrorData::invalid_params("The params must be an object of the method's shape.", None),
        )),
        _ => Err(refuse(
            id,
            ErrorData::invalid_request(
                "A request is an object with jsonrpc \"2.0\", an id and a method.",
                None,
            ),
        )),
    }
}

/// Of a request whose other strings may be broken, as JavaScript breaks one by cutting it within a
/// character.
fn id_in(line: &[u8]) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct Envelope {
        id: RequestId,
    }
    serde_json::from_slice(line).ok().map(|envelope: Envelope| envelope.id)
}
