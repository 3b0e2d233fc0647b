//! `pressmark setup` for a remote server. It prints the steps, and sends no request.

use super::failure::Failure;
use super::hosts::Host;
use super::output::print;
use crate::Error;
use crate::config::{Credentials, Role, SecureUrl};

pub fn run(
    host: Host,
    name: &str,
    url: Option<&str>,
    with_token: bool,
    Credentials { tenant, role, groups, .. }: Credentials,
) -> Result<(), Failure> {
    let url = url.ok_or_else(|| {
        Error::invalid(
            "this needs a remote server. Run `pressmark serve FOLDER --http ADDR`, and give `setup` \
             its URL in the place of the folder",
        )
    })?;
    if tenant.is_some() || role != Role::default() || !groups.is_empty() {
        let message = "a remote server knows who is calling by the token. Leave out --tenant, \
                       --role and --group";
        return Err(Error::invalid(message).into());
    }
    let url = SecureUrl::try_from(url.to_owned()).map_err(Error::invalid)?.parsed;
    let configuration = host.connection(name, url, with_token).map_err(Error::invalid)?;
    tracing::info!("{}", host.remote_directions(with_token));
    Ok(print(&configuration)?)
}
