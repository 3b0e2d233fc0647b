//! Bearer tokens. A token names a member of one tenant, and lasts no longer than that membership.

mod entry;
mod issuing;
mod member;
mod members;
mod reconcile;
mod redaction;

pub(crate) use entry::{TOKEN_PREFIX, TokenEntry, token_id};
pub(crate) use member::Member;
pub(crate) use members::Members;
pub(crate) use reconcile::reconcile;
pub(crate) use redaction::without_tokens;
