//! Checking a JWT's signature with ring, which TLS needs anyway. jsonwebtoken's own choices would
//! each add a second cryptography library to the build.

use jsonwebtoken::crypto::{CryptoProvider, JwtVerifier, KeyUtils};
use jsonwebtoken::errors::{ErrorKind, Result};
use jsonwebtoken::signature::{Error, Verifier};
use jsonwebtoken::{Algorithm, DecodingKey, DecodingKeyKind};
use ring::signature::{self as schemes, RsaPublicKeyComponents, UnparsedPublicKey};

static PROVIDER: CryptoProvider = CryptoProvider {
    signer_factory: |_, _| Err(ErrorKind::InvalidAlgorithm.into()),
    verifier_factory: verifier,
    key_utils: KeyUtils::new_unimplemented(),
};

struct PublicKey(Algorithm, DecodingKey);

/// Must come before the first token is decoded.
pub fn install() {
    PROVIDER.install_default().ok();
}

fn verifier(algorithm: &Algorithm, key: &DecodingKey) -> Result<Box<dyn JwtVerifier>> {
    match key.family() == algorithm.family() {
        true => Ok(Box::new(PublicKey(*algorithm, key.clone()))),
        false => Err(ErrorKind::InvalidKeyFormat.into()),
    }
}

impl JwtVerifier for PublicKey {
    fn algorithm(&self) -> Algorithm {
        self.0
    }
}

impl Verifier<Vec<u8>> for PublicKey {
    fn verify(&self, message: &[u8], signature: &Vec<u8>) -> std::result::Result<(), Error> {
        let outcome = match self.1.kind() {
            DecodingKeyKind::RsaModulusExponent { n, e } => {
                let scheme = match self.0 {
                    Algorithm::RS256 => &schemes::RSA_PKCS1_2048_8192_SHA256,
                    Algorithm::RS384 => &schemes::RSA_PKCS1_2048_8192_SHA384,
                    Algorithm::RS512 => &schemes::RSA_PKCS1_2048_8192_SHA512,
                    Algorithm::PS256 => &schemes::RSA_PSS_2048_8192_SHA256,
                    Algorithm::PS384 => &schemes::RSA_PSS_2048_8192_SHA384,
                    Algorithm::PS512 => &schemes::RSA_PSS_2048_8192_SHA512,
                    _ => return Err(Error::new()),
                };
                // Some providers publish the modulus with a sign byte, which ring refuses.
                let n = n.strip_prefix(&[0]).unwrap_or(n);
                RsaPublicKeyComponents { n, e: &e[..] }.verify(scheme, message, signature)
            }
            DecodingKeyKind::SecretOrDer(point) => {
                let scheme: &dyn schemes::VerificationAlgorithm = match self.0 {
                    Algorithm::ES256 => &schemes::ECDSA_P256_SHA256_FIXED,
                    Algorithm::ES384 => &schemes::ECDSA_P384_SHA384_FIXED,
                    Algorithm::EdDSA => &schemes::ED25519,
                    _ => return Err(Error::new()),
                };
                UnparsedPublicKey::new(scheme, point).verify(message, signature)
            }
        };
        outcome.map_err(|_| Error::new())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use jsonwebtoken::crypto::verify;
    use jsonwebtoken::jwk::Jwk;

    use super::*;

    /// OpenSSL made these signatures of the message "signed", with keys that were not kept.
    #[test]
    fn each_algorithm_accepts_its_own_signature_and_no_other() {
        install();
        let samples: Vec<(Jwk, BTreeMap<String, String>)> =
            serde_json::from_str(include_str!("signature_samples.json")).unwrap();
        let all: Vec<_> = samples.iter().flat_map(|(_, signatures)| signatures).collect();
        assert_eq!(all.len(), 9);
        for (jwk, own) in &samples {
            let key = DecodingKey::from_jwk(jwk).unwrap();
            for (claimed, _) in &all {
                for (actual, signature) in &all {
                    let accepts = |message: &[u8]| {
                        verify(signature, message, &key, claimed.parse().unwrap()).unwrap_or(false)
                    };
                    assert_eq!(accepts(b"signed"), claimed == actual && own.contains_key(*actual));
                    assert!(!accepts(b"forged"), "{claimed} {actual}");
                }
            }
        }
    }
}
