//! Tokens from an identity provider.

use std::sync::atomic::Ordering::SeqCst;

use super::*;

const METADATA: &str = "/.well-known/oauth-protected-resource";

#[test]
fn challenges_lead_to_metadata_that_names_the_provider_and_no_tenant() {
    let provider = Provider::start();
    let site = site(&provider.rules("scopes = ['docs:read']"));
    let server = site.serve_http();
    let pointers =
        format!(r#"resource_metadata="https://docs.example{METADATA}/mcp", scope="docs:read""#);
    let narrow = provider.token(json!({"sub": "rita", "scope": "docs:readme openid"}));
    for (token, status, error) in [
        ("", 401, ""),
        ("nonsense", 401, r#"error="invalid_token", "#),
        (&narrow, 403, r#"error="insufficient_scope", "#),
    ] {
        let reply = server.peer(token).knock().expect(status);
        let challenge = format!(r#"Bearer realm="pressmark", {error}{pointers}"#);
        assert_eq!(reply.header("www-authenticate"), challenge);
    }
    for path in [METADATA, &format!("{METADATA}/mcp")] {
        let expected = json!({
            "resource": Provider::AUDIENCE,
            "authorization_servers": [provider.issuer],
            "bearer_methods_supported": ["header"],
            "scopes_supported": ["docs:read"],
        });
        assert_eq!(server.at(path).get().json(), expected);
    }
    for claims in [
        json!({"sub": "rita", "scope": "openid docs:read"}),
        json!({"sub": "rita", "scp": ["docs:read"]}),
    ] {
        server.peer(&provider.token(claims)).knock().expect(200);
    }
    site.write(CONFIG, RULES);
    server.at(METADATA).get().expect(404);
    server.peer(&narrow).knock().expect(401);
}

#[test]
fn every_part_of_a_token_is_checked() {
    let provider = Provider::start();
    let site = site(&provider.rules(""));
    let server = site.serve_http();
    for (claims, status) in [
        (json!({"sub": "rita", "aud": ["other", Provider::AUDIENCE]}), 200),
        (json!({"sub": "rita", "aud": null}), 401),
        (json!({"sub": "rita", "iss": "https://other.example"}), 401),
        (json!({"sub": "rita", "iss": null}), 401),
        (json!({"sub": "rita", "exp": null}), 401),
        (json!({"sub": "rita", "exp": "never"}), 401),
        (json!({"sub": "rita", "nbf": 99_999_999_999_u64}), 401),
        (json!({"sub": 7}), 401),
        (json!({"sub": "nobody"}), 403),
        (json!({"sub": "max"}), 403),
    ] {
        assert_eq!(
            server.peer(&provider.token(claims.clone())).knock().status(),
            status,
            "{claims}"
        );
    }
    for (algorithm, seed) in [("EdDSA", 9), ("HS256", 0)] {
        let token = provider.sign(json!({"sub": "rita"}), 0, algorithm, seed);
        server.peer(&token).knock().expect(401);
    }
    assert_eq!(provider.keys.fetches.load(SeqCst), 1);
}

#[test]
fn the_operator_chooses_the_claim_that_names_the_member() {
    let provider = Provider::start();
    let site = site(&provider.rules("user_claim = 'email'"));
    let server = site.serve_http();
    let token = provider.token(json!({"sub": "stan", "email": "rita"}));
    assert_eq!(server.client(&token, Era::Modern).list("uri"), [TIDES]);
    let unverified = provider.token(json!({"email": "rita", "email_verified": false}));
    server.peer(&unverified).knock().expect(401);

    let mut stream = server.listen(&token, Era::Modern, &[]);
    site.write(CONFIG, provider.rules("user_claim = 'email'") + &RULES.replace("rita", "nina"));
    server.peer(&token).knock().expect(403);
    assert_eq!(stream.next(), None);
}

#[test]
fn keys_rotate_and_unknown_ones_do_not_flood_the_provider() {
    let provider = Provider::start();
    let site = site(&provider.rules(""));
    let (server, rita) = (site.serve_http(), || json!({"sub": "rita"}));
    let old = provider.token(rita());
    server.peer(&old).knock().expect(200);
    provider.keys.current.store(1, SeqCst);
    server.peer(&provider.token(rita())).knock().expect(200);
    server.peer(&old).knock().expect(401);

    provider.keys.is_down.store(true, SeqCst);
    for key_id in 10..60 {
        let token = provider.sign(rita(), key_id, "EdDSA", key_id);
        server.peer(&token).knock().expect(401);
    }
    assert!(provider.keys.fetches.load(SeqCst) < 10);
    server.peer(&provider.token(rita())).knock().expect(200);
}

#[test]
fn a_provider_that_is_down_shuts_out_only_its_own_tokens() {
    let provider = Provider::start();
    provider.keys.is_down.store(true, SeqCst);
    let site = site(&provider.rules(""));
    let (server, token) = (site.serve_http(), provider.token(json!({"sub": "rita"})));
    server.peer(&token).knock().expect(503);
    server.peer(&site.token("rita")).knock().expect(200);
    provider.keys.is_down.store(false, SeqCst);
    server.peer(&token).knock().expect(200);
}

#[test]
fn entra_is_asked_for_a_qualified_scope_and_may_name_either_audience() {
    let provider = Provider::start();
    let more = "audience = ['4d1c', 'api://copilot']\nscopes = ['api://4d1c/docs.read']";
    let site = site(&provider.rules(more));
    let server = site.serve_http();
    assert_eq!(server.at(METADATA).get().json()["scopes_supported"][0], "api://4d1c/docs.read");
    for (audience, scopes, status) in [
        ("4d1c", "mail docs.read", 200),
        ("api://copilot", "docs.read", 200),
        ("4d1c", "read", 403),
        (Provider::AUDIENCE, "docs.read", 401),
    ] {
        let token = provider.token(json!({"sub": "rita", "aud": audience, "scp": scopes}));
        server.peer(&token).knock().expect(status);
    }
}

#[test]
fn an_id_token_is_no_access_token() {
    let provider = Provider::start();
    let site = site(&provider.rules(&format!("audience = ['4d1c', '{}']", Provider::AUDIENCE)));
    let server = site.serve_http();
    let knock = |mut claims: Value| {
        claims["sub"] = json!("rita");
        server.peer(&provider.token(claims)).knock()
    };
    for claims in [
        json!({"aud": "4d1c"}),
        json!({"nonce": "n"}),
        json!({"at_hash": "h"}),
        json!({"typ": "ID", "scope": "openid"}),
        json!({"token_use": "id"}),
    ] {
        assert_mentions(knock(claims).expect(401).text(), "ID token");
    }
    knock(json!({"aud": "4d1c", "scp": "docs.read"})).expect(200);
    knock(json!({"aud": "4d1c", "typ": "Bearer", "nonce": "n"})).expect(200);
}
