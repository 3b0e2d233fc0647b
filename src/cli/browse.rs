//! `pressmark browse`: listens on loopback, and prints the page's address.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;

use super::failure::Failure;
use super::output::{print, with_progress};
use crate::api::{Library, Options};
use crate::config::Credentials;
use crate::{listen, secret, web};

const BOUNDS: listen::Bounds =
    listen::Bounds { connections: 256, patience: Duration::from_secs(30) };

pub fn run(options: Options, credentials: Credentials, port: Option<u16>) -> Result<(), Failure> {
    let mut library = Library::open(&options)?;
    let caller = library.admit(credentials)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let port = port.unwrap_or(0);
    let listener =
        runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, port))).map_err(|error| {
            Failure::Other(format!(
                "cannot listen on port {port}: {error}. Give another --port, or none"
            ))
        })?;
    with_progress(|progress| library.update(progress))?;

    let (library, secret) = (Arc::new(library.watch()), secret::generate()?);
    let pages = web::router(library.clone(), caller, &secret);
    let outcome = runtime.block_on(async {
        let stopping = listen::stop_on_signal()?;
        tracing::warn!(
            "Open this address, and keep it to yourself: it is the key. Ctrl-C stops the page.",
        );
        print(&format!("http://{}/{secret}/\n", listener.local_addr()?))?;
        listen::serve(listener, pages, BOUNDS, &stopping).await;
        Ok(())
    });
    library.abandon();
    runtime.shutdown_background();
    outcome
}
