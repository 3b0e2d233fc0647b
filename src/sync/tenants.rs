//! Following a tenant's documents when the rules give it another folder.

use crate::model::{Document, Tenant, path};

/// Puts a document's path in terms of its tenant's folder as it is now.
pub fn follow(document: &mut Document, before: &[Tenant], now: &[Tenant]) {
    let [Some(old), Some(new)] = [before, now].map(|all| all.get(document.tenant.0 as usize))
    else {
        return;
    };
    // A deleted document keeps its place in a folder that is renamed. But a tenant that shrinks to
    // a part of its folder gives up all that lay outside that part.
    if document.is_gone() && !path::is_within(&new.path, &old.path) {
        let is_inside = path::below(&document.path, &new.path).is_some();
        if !is_inside && path::below(&document.path, &old.path).is_some() {
            document.path = path::join(&new.path, document.local_path()).into();
        }
    }
    if path::below(&document.path, &new.path).is_some() {
        document.local_start = new.local_start();
    }
}
