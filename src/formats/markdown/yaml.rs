//! YAML front matter as a flat list of keys and values.
//!
//! It is read as a stream of events, so scalars stay as written (`1.10` is not `1.1`) and
//! aliases to collections are never expanded.

use foldhash::HashMap;
use granit_parser::{Event, Parser};

use super::entries::{Entries, Fault, REPEATED_CHARACTERS};
use crate::text::clip;

enum Frame {
    Mapping { key: Option<String> },
    Sequence,
}

/// Nested keys are joined by dots, and each item of a list is a value of its key.
pub fn flatten(source: &str) -> Result<Entries, Fault> {
    let mut entries = Entries::new();
    let mut open: Vec<Frame> = Vec::new();
    let mut anchors = HashMap::default();
    for event in Parser::new_from_str(source) {
        let (event, span) =
            event.map_err(|error| Fault { line: error.marker().line(), cause: error.info() })?;
        let scalar = match event {
            Event::MappingStart { .. } => {
                if !open.is_empty() {
                    entries.push((dotted(&open), None));
                }
                open.push(Frame::Mapping { key: None });
                continue;
            }
            Event::SequenceStart { .. } if !open.is_empty() => {
                entries.push((dotted(&open), None));
                open.push(Frame::Sequence);
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                open.pop();
                if let Some(Frame::Mapping { key }) = open.last_mut() {
                    *key = key.is_none().then(String::new);
                }
                continue;
            }
            Event::Scalar { value, .. }
                if open.is_empty() && (span.is_empty() || value.is_empty()) =>
            {
                continue;
            }
            Event::Scalar { value, anchor_id, .. } if !open.is_empty() => {
                let value = if span.is_empty() { String::new() } else { value.into_owned() };
                anchors.insert(anchor_id, clip(&value, REPEATED_CHARACTERS).to_owned());
                Some(value)
            }
            Event::Alias { anchor_id, .. } => anchors.get(&anchor_id).cloned(),
            Event::Scalar { .. } | Event::SequenceStart { .. } => {
                return Err(Fault {
                    line: span.start.line(),
                    cause: "expected `key: value`".to_owned(),
                });
            }
            _ => continue,
        };
        if let Some(Frame::Mapping { key: key @ None }) = open.last_mut() {
            *key =
                Some(clip(scalar.unwrap_or_default().trim(), REPEATED_CHARACTERS).to_lowercase());
            continue;
        }
        entries.push((dotted(&open), scalar));
        if let Some(Frame::Mapping { key }) = open.last_mut() {
            *key = None;
        }
    }
    Ok(entries)
}

fn dotted(open: &[Frame]) -> String {
    let keys = open.iter().filter_map(|frame| match frame {
        // The keys under a merge key are the mapping's own.
        Frame::Mapping { key } => key.as_deref().filter(|key| *key != "<<" || open.len() == 1),
        Frame::Sequence => None,
    });
    clip(&keys.collect::<Vec<_>>().join("."), REPEATED_CHARACTERS).to_owned()
}
