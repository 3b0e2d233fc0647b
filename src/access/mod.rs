//! Who is calling, and who may read what.

mod caller;
mod tokens;

pub use caller::Caller;
pub(crate) use caller::{Audience, Grant};
pub(crate) use tokens::{Member, Members, TOKEN_PREFIX, TokenEntry, reconcile, token_id};
