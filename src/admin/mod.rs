//! The operator's jobs: status, problems, broken links, and erasing.

mod forget;
mod inspector;
mod link_check;
mod problems;
mod status;

pub(crate) use forget::Forgotten;
pub(crate) use inspector::Inspector;
