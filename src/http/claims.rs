//! What a genuine token of the identity provider says. It never gives a role: the rules do.

use jsonwebtoken::TokenData;
use serde_json::Value;

use super::refusal::Refusal;
use crate::access::Member;
use crate::config::{OAuthRules, Rules};

pub struct Claims {
    /// The operator chooses the claims, so they have no fixed shape.
    all: Value,
    /// Whether it calls itself an access token, by RFC 9068 or as Keycloak does.
    is_typed_for_access: bool,
}

impl Claims {
    pub fn new(TokenData { header, claims: all, .. }: TokenData<Value>) -> Self {
        let by_header = header.typ.is_some_and(|typ| typ.to_ascii_lowercase().ends_with("at+jwt"));
        Self { is_typed_for_access: by_header || all["typ"] == "Bearer", all }
    }

    /// One provider signs both kinds with one key, and few say which is which. An ID token's
    /// audience is a client's ID, so a token for such an audience must at least have a scope.
    pub fn is_id_token(&self) -> bool {
        let all = &self.all;
        let has = |name: &&str| !all[*name].is_null();
        let says_so = ["nonce", "at_hash", "c_hash"].iter().any(has)
            || all["typ"] == "ID"
            || all["token_use"] == "id";
        let is_for_client = !strings(&all["aud"]).any(|audience| audience.contains(':'));
        !self.is_typed_for_access && (says_so || is_for_client && !["scope", "scp"].iter().any(has))
    }

    /// Of an ID token that was issued to this client, and not merely addressed to it as well.
    pub fn nonce_for(&self, client_id: &str) -> Option<&str> {
        let is_for_client = self.all["azp"].as_str().is_none_or(|party| party == client_id);
        self.all["nonce"].as_str().filter(|_| is_for_client && self.is_id_token())
    }

    pub fn has_scopes(&self, rules: &OAuthRules) -> bool {
        let grants = |claim, scope| {
            strings(&self.all[claim]).flat_map(|text| text.split(' ')).any(|word| word == scope)
        };
        rules.scopes().into_iter().all(|scope| {
            // Entra is asked for `api://docs/read`, and writes `read`.
            let unqualified = scope.rsplit_once('/').filter(|_| scope.contains("://"));
            grants("scope", scope)
                || grants("scp", scope)
                || unqualified.is_some_and(|(_, name)| grants("scp", name))
        })
    }

    pub fn user(&self, rules: &OAuthRules) -> Result<&str, Refusal> {
        let claim = rules.user_claim.as_deref().unwrap_or("sub");
        // Some providers let people type any address.
        let verified = &self.all["email_verified"];
        if claim == "email" && (*verified == false || *verified == "false") {
            return Err(Refusal::BadToken("has an email address that is not verified"));
        }
        let user = self.get(claim).as_str().filter(|user| !user.is_empty());
        user.ok_or(Refusal::BadToken("has no name in the claim that `user_claim` chooses"))
    }

    pub fn member(&self, oauth: &OAuthRules, rules: &Rules) -> Result<Member, Refusal> {
        let tenant = match oauth.tenant_claim.as_ref().map(|claim| self.get(claim)) {
            None | Some(Value::Null) => None,
            Some(Value::String(tenant)) => Some(tenant.as_str()),
            Some(_) => return Err(Refusal::BadToken("has a tenant that is not a string")),
        };
        let groups = oauth.groups_claim.as_ref().map(|claim| self.groups(claim)).transpose()?;
        let user = self.user(oauth)?;
        let member_of = |tenant: Option<&str>| {
            let groups = groups.clone().flatten().unwrap_or_default();
            Member::in_provider_groups(user, tenant, groups, rules).ok()
        };
        let has_a_tenant = || rules.tenants.keys().any(|name| member_of(Some(name)).is_some());
        let admits_groups = || rules.tenants.values().any(|tenant| !tenant.admit.is_empty());
        member_of(tenant).ok_or_else(|| match &groups {
            _ if tenant.is_none() && has_a_tenant() => Refusal::SeveralTenants,
            None if admits_groups() => Refusal::NoGroupsClaim,
            Some(None) => Refusal::NoGroups,
            _ => Refusal::NoMember,
        })
    }

    /// `None` without the claim, which some providers leave out for a user in no group.
    fn groups(&self, claim: &str) -> Result<Option<Vec<String>>, Refusal> {
        let is_left_out =
            !self.all["_claim_names"][claim].is_null() || self.all["hasgroups"] == true;
        match self.get(claim) {
            Value::Null if is_left_out => Err(Refusal::TooManyGroups),
            Value::Null => Ok(None),
            Value::String(group) => Ok(Some(vec![group.clone()])),
            list @ Value::Array(items) if items.iter().all(Value::is_string) => {
                Ok(Some(strings(list).map(str::to_owned).collect()))
            }
            _ => Err(Refusal::NoGroups),
        }
    }

    /// By its name, else by a path such as Keycloak's `realm_access.roles`.
    fn get(&self, claim: &str) -> &Value {
        let nested = || claim.split('.').fold(&self.all, |value, name| &value[name]);
        self.all.get(claim).unwrap_or_else(nested)
    }
}

/// Providers write one string, or a list of them.
fn strings(claim: &Value) -> impl Iterator<Item = &str> {
    let items = claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}
