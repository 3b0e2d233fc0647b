//! Giving documents their IDs.

use crate::Result;
use crate::model::{Document, path, slug};
use crate::sync::batch::Batch;

/// Names the new documents, and those whose `doc_id` asks for another name.
pub fn settle(batch: &mut Batch) -> Result<()> {
    let wants_id = |document: &&mut Document| {
        document.id.is_empty()
            || document.is_live()
                && document.facts.declared_id.as_ref().is_some_and(|id| **id != document.id)
    };
    let mut documents: Vec<_> = batch.changed.values_mut().filter(wants_id).collect();
    // By the tree alone, so that every machine agrees. Public documents first, so that their IDs
    // betray no hidden namesake. Then Markdown, whose IDs are the same whatever formats are listed.
    documents.sort_by(|a, b| {
        let rank = |document: &Document| {
            let is_hidden = document.facts.restricted || !document.access.hidden_by.is_empty();
            (!document.is_live(), is_hidden, !path::is_markdown(&document.path))
        };
        rank(a).cmp(&rank(b)).then_with(|| a.path.cmp(&b.path))
    });
    let claim = |document: &Document, id: &str| {
        batch.transaction.claim_id(document.tenant, id, document.key)
    };
    let deleted = documents.split_off(documents.partition_point(|document| document.is_live()));
    for mut group in [documents, deleted] {
        for document in &mut group {
            if let Some(id) = &document.facts.declared_id
                && claim(document, id)?
            {
                document.id = id.to_string();
            }
        }
        for document in group.iter_mut().filter(|document| document.id.is_empty()) {
            for id in slug::ids_for(document.local_path()) {
                if claim(document, &id)? {
                    document.id = id;
                    break;
                }
            }
        }
    }
    Ok(())
}
