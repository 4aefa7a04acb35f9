//! TLS, trusting what the host trusts.

use std::io;
use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    ClientConfig, ClientConnection, DigitallySignedStruct, ProtocolVersion, RootCertStore, SignatureScheme,
};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use wentle_abi::http::Failure;

use crate::origin::Host;
use crate::{Error, Result};

/// The system's authorities, or those in `SSL_CERT_FILE` or `SSL_CERT_DIR`.
static ROOTS: LazyLock<Arc<RootCertStore>> = LazyLock::new(|| {
    let (found, mut roots) = (rustls_native_certs::load_native_certs(), RootCertStore::empty());
    found.errors.iter().for_each(|error| tracing::warn!(%error, "cannot load certificate authorities"));
    roots.add_parsable_certificates(found.certs);
    roots.into()
});

pub async fn handshake<S: AsyncRead + AsyncWrite + Unpin>(
    socket: S,
    host: &Host,
    insecure: bool,
) -> Result<TlsStream<S>> {
    let failed =
        |error: &dyn std::fmt::Display| Error::new(Failure::Handshake, format!("TLS error: {error}"));
    let name = match host {
        Host::Name(name) => ServerName::try_from(name.clone()).map_err(|error| failed(&error))?,
        Host::Address(address) => ServerName::from(*address),
    };
    // A configuration of its own, so that no session ticket links one sandbox to another.
    let config = configure(insecure).map_err(|error| failed(&error))?;
    let explain = |error: io::Error| match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(why)) => {
            Error::new(Failure::Certificate, format!("SSL certificate problem: {why}"))
        }
        _ => failed(&error),
    };
    TlsConnector::from(Arc::new(config)).connect(name, socket).await.map_err(explain)
}

/// The version and the cipher suite that were agreed on.
pub fn describe(connection: &ClientConnection) -> String {
    let version =
        if connection.protocol_version() == Some(ProtocolVersion::TLSv1_3) { "TLSv1.3" } else { "TLSv1.2" };
    let suite = connection.negotiated_cipher_suite().and_then(|suite| suite.suite().as_str());
    format!("{version} {}", suite.unwrap_or("unknown").replace("TLS13", "TLS"))
}

fn configure(insecure: bool) -> std::result::Result<ClientConfig, rustls::Error> {
    #[allow(deprecated, reason = "the other provider, which is post-quantum too, is minutes of C to build")]
    let provider = Arc::new(ring::default_provider());
    let anyone = Arc::new(AnyCertificate(provider.signature_verification_algorithms));
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let builder = match insecure {
        true => builder.dangerous().with_custom_certificate_verifier(anyone),
        false => builder.with_root_certificates(ROOTS.clone()),
    };
    let mut config = builder.with_no_client_auth();
    config.alpn_protocols = vec![b"http/1.1".into()];
    Ok(config)
}

/// For `curl -k`: the server must hold its certificate's key, and the certificate need not be trusted.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> std::result::Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> std::result::Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> std::result::Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
