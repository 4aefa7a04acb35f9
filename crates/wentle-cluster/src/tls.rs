//! TLS between nodes. Each side proves that it has the key in the store's marker, as a raw public key (RFC 7250), so
//! there are no certificates to issue or renew.

use std::io;
use std::sync::Arc;

use ring::rand::SystemRandom;
use ring::signature::Ed25519KeyPair;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{AlwaysResolvesClientRawPublicKeys, Resumption};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::version::TLS13;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, DistinguishedName, Error};
use rustls::{ServerConfig, SignatureScheme};
use tokio_rustls::{TlsAcceptor, TlsConnector};

/// The clients for the store and for Kubernetes take the process's provider. One that it has already will do.
pub(crate) fn choose_provider() {
    _ = provider().install_default();
}

#[allow(deprecated, reason = "the other provider, which is post-quantum too, is minutes of C to build")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub(crate) fn generate_key() -> io::Result<Vec<u8>> {
    let key = Ed25519KeyPair::generate_pkcs8(&SystemRandom::new());
    Ok(key.map_err(|_| io::Error::other("no random numbers"))?.as_ref().into())
}

/// Both ends, for the node called `name`.
pub(crate) fn configure(key: Vec<u8>, name: &str) -> Result<(TlsConnector, TlsAcceptor), Error> {
    let provider = Arc::new(provider());
    let private = provider.key_provider.load_private_key(PrivatePkcs8KeyDer::from(key).into())?;
    let public = private.public_key().ok_or(Error::NoCertificatesPresented)?.to_vec();
    let key = Arc::new(CertifiedKey::new(vec![public.into()], private));
    let algorithms = provider.signature_verification_algorithms;
    let identity = Arc::new(Identity { name: name.into(), key: key.clone(), algorithms });
    let mut client = ClientConfig::builder_with_provider(provider.clone())
        .with_protocol_versions(&[&TLS13])?
        .dangerous()
        .with_custom_certificate_verifier(identity.clone())
        .with_client_cert_resolver(Arc::new(AlwaysResolvesClientRawPublicKeys::new(key)));
    client.resumption = Resumption::disabled();
    let server = ServerConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&TLS13])?
        .with_client_cert_verifier(identity.clone())
        .with_cert_resolver(identity);
    Ok((Arc::new(client).into(), Arc::new(server).into()))
}

#[derive(Debug)]
struct Identity {
    name: String,
    key: Arc<CertifiedKey>,
    algorithms: WebPkiSupportedAlgorithms,
}

type Signed = Result<HandshakeSignatureValid, Error>;

impl Identity {
    fn check_key(&self, offered: &CertificateDer) -> Result<(), Error> {
        if *offered == self.key.cert[0] { Ok(()) } else { Err(CertificateError::UnknownIssuer.into()) }
    }

    fn check_signature(&self, message: &[u8], signature: &DigitallySignedStruct) -> Signed {
        let key = self.key.cert[0].as_ref().into();
        verify_tls13_signature_with_raw_key(message, &key, signature, &self.algorithms)
    }
}

impl ResolvesServerCert for Identity {
    /// A restarted node has its old address and a new name. It must not be sent what was meant for the old one.
    fn resolve(&self, hello: ClientHello) -> Option<Arc<CertifiedKey>> {
        (hello.server_name() == Some(&self.name)).then(|| self.key.clone())
    }

    fn only_raw_public_keys(&self) -> bool {
        true
    }
}

impl ServerCertVerifier for Identity {
    fn verify_server_cert(
        &self,
        offered: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.check_key(offered).map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(&self, _: &[u8], _: &CertificateDer, _: &DigitallySignedStruct) -> Signed {
        Err(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(&self, text: &[u8], _: &CertificateDer, it: &DigitallySignedStruct) -> Signed {
        self.check_signature(text, it)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ED25519]
    }

    fn requires_raw_public_keys(&self) -> bool {
        true
    }
}

impl ClientCertVerifier for Identity {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        offered: &CertificateDer,
        _: &[CertificateDer],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        self.check_key(offered).map(|()| ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(&self, _: &[u8], _: &CertificateDer, _: &DigitallySignedStruct) -> Signed {
        Err(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(&self, text: &[u8], _: &CertificateDer, it: &DigitallySignedStruct) -> Signed {
        self.check_signature(text, it)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ED25519]
    }

    fn requires_raw_public_keys(&self) -> bool {
        true
    }
}
