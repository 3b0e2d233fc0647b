//! As much of an identity provider as a server sees: metadata, keys, signed tokens, and a token
//! endpoint that takes a token for its code.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering::SeqCst};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use ring::hmac;
use ring::signature::{Ed25519KeyPair, KeyPair};
use tokio::runtime::Runtime;

use super::*;

/// `{"alg":"none"}` in base64url.
const UNSIGNED_HEAD: &str = "eyJhbGciOiJub25lIn0";

pub struct Provider {
    pub issuer: String,
    pub keys: Arc<Keys>,
    _runtime: Runtime,
}

#[derive(Default)]
pub struct Keys {
    /// The seed and ID of the one key that is published.
    pub current: AtomicU8,
    pub fetches: AtomicUsize,
    pub is_down: AtomicBool,
}

impl Provider {
    pub const AUDIENCE: &str = "https://docs.example/mcp";
    pub const SECRET: &str = "a:b+c";

    pub fn start() -> Self {
        Self::taking_secrets_by(None)
    }

    /// With a `method`, it lists only that one, and its client must send [`Self::SECRET`] that way.
    pub fn taking_secrets_by(method: Option<&'static str>) -> Self {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        let metadata = json!({
            "issuer": issuer,
            "jwks_uri": format!("{issuer}/keys"),
            "authorization_endpoint": format!("{issuer}/authorize"),
            "token_endpoint": format!("{issuer}/token"),
            "token_endpoint_auth_methods_supported": method.map(|method| [method]),
        });
        let keys = Arc::<Keys>::default();
        let router = Router::new()
            .route("/.well-known/openid-configuration", get(Json(metadata)))
            .route("/keys", get(publish))
            .route(
                "/token",
                post(move |headers: HeaderMap, form: String| redeem(method, headers, form)),
            )
            .with_state(keys.clone());
        runtime.spawn(axum::serve(listener, router).into_future());
        Self { issuer, keys, _runtime: runtime }
    }

    /// The tables that make a server trust this provider, with `more` under `[oauth]`.
    pub fn rules(&self, more: &str) -> String {
        format!("[http]\nurl = '{}'\n[oauth]\nissuer = '{}'\n{more}\n", Self::AUDIENCE, self.issuer)
    }

    /// A good token, but for what `claims` override. A null leaves a claim out.
    pub fn token(&self, claims: Value) -> String {
        let seed = self.keys.current.load(SeqCst);
        self.sign(claims, seed, "EdDSA", seed)
    }

    pub fn unsigned_token(&self, claims: Value) -> String {
        format!("{UNSIGNED_HEAD}.{}.", self.token(claims).split('.').nth(1).unwrap())
    }

    /// With `HS256`, the secret is the public key, which anybody can have.
    pub fn sign(&self, claims: Value, key_id: u8, algorithm: &str, seed: u8) -> String {
        let expiry = jsonwebtoken::get_current_timestamp() + 3600;
        let mut all = json!({"iss": self.issuer, "aud": Self::AUDIENCE, "exp": expiry});
        let all = all.as_object_mut().unwrap();
        all.extend(claims.as_object().unwrap().clone());
        all.retain(|_, value| !value.is_null());
        let header = json!({"alg": algorithm, "kid": key_id.to_string()});
        let message = [header, json!(all)].map(|part| base64(part.to_string())).join(".");
        let secret = hmac::Key::new(hmac::HMAC_SHA256, key(seed).public_key().as_ref());
        let signature = match algorithm {
            "HS256" => base64(hmac::sign(&secret, message.as_bytes())),
            _ => base64(key(seed).sign(message.as_bytes())),
        };
        format!("{message}.{signature}")
    }
}

fn key(seed: u8) -> Ed25519KeyPair {
    Ed25519KeyPair::from_seed_unchecked(&[seed; 32]).unwrap()
}

fn base64(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

async fn publish(State(keys): State<Arc<Keys>>) -> Result<Json<Value>, StatusCode> {
    keys.fetches.fetch_add(1, SeqCst);
    if keys.is_down.load(SeqCst) {
        return Err(StatusCode::BAD_GATEWAY);
    }
    let seed = keys.current.load(SeqCst);
    let point = base64(key(seed).public_key());
    let key = json!({"kty": "OKP", "crv": "Ed25519", "alg": "EdDSA", "kid": seed.to_string(), "x": point});
    Ok(Json(json!({"keys": [{"kty": "of-the-future", "use": 7}, key]})))
}

async fn redeem(method: Option<&str>, headers: HeaderMap, form: String) -> Json<Value> {
    let basic = format!("Basic {}", BASE64_STANDARD.encode("page:a%3Ab%2Bc"));
    let is_basic = headers.get("authorization").is_some_and(|sent| *sent == basic);
    let is_posted = form.contains("client_id=page&client_secret=a%3Ab%2Bc");
    let used = match (is_basic, is_posted) {
        (true, false) => Some("client_secret_basic"),
        (false, true) => Some("client_secret_post"),
        _ => None,
    };
    if used != method {
        return Json(json!({"error": "invalid_client"}));
    }
    let code = url::form_urlencoded::parse(form.as_bytes()).find(|(name, _)| name == "code");
    Json(json!({"access_token": "opaque", "token_type": "Bearer", "id_token": code.unwrap().1}))
}
