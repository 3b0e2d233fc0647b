//! The one HTTP client, for an identity provider's keys and for models.

use std::sync::Arc;

use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

/// Trusts what the system trusts, so that a company's own certificate authority works.
#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, which fetching files can do without"
)]
pub(crate) fn client() -> ConfigBuilder<AgentScope> {
    // ring builds in a fraction of the time that ureq's own choice, aws-lc, takes.
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .root_certs(RootCerts::PlatformVerifier);
    ureq::Agent::config_builder()
        .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls.build())
}
