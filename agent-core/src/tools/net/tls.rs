//! Whom an HTTP client trusts, and how it proves who it is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use crate::project::Connection;

/// How the attribute `CN` begins in DER.
const COMMON_NAME: [u8; 5] = [0x06, 0x03, 0x55, 0x04, 0x03];

#[derive(Debug, thiserror::Error)]
pub(crate) enum TlsError {
    #[error("cannot read the {what} {}: {cause}", path.display())]
    Unreadable { what: &'static str, path: PathBuf, cause: std::io::Error },
    #[error("the CA file {} holds no certificate; it must be PEM (-----BEGIN CERTIFICATE-----)", .0.display())]
    NoAuthority(PathBuf),
    #[error(
        "cannot use the client certificate {}: it needs a PEM certificate and an unencrypted PEM key, \
         in that file or in `client_key`",
        .0.display()
    )]
    Identity(PathBuf),
    #[error("cannot set up TLS: {0}")]
    Library(#[from] Error),
}

pub(super) fn config(connection: &Connection) -> Result<ClientConfig, TlsError> {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds with only a C compiler")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let given = connection.ca.as_deref().map(authorities).transpose()?.unwrap_or_default();
    let system = match (connection.insecure, given.is_empty()) {
        (true, _) => None,
        (false, true) => Some(rustls_platform_verifier::Verifier::new(provider.clone())?),
        (false, false) => {
            Some(rustls_platform_verifier::Verifier::new_with_extra_roots(given.clone(), provider.clone())?)
        }
    };
    let verifier = Verifier { system, given, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match &connection.client_cert {
        None => builder.with_no_client_auth(),
        Some(path) => {
            let mut pem = read(path, "client certificate")?;
            if let Some(key) = &connection.client_key {
                pem.push(b'\n');
                pem.extend(read(key, "client key")?);
            }
            let identity = certificates(&pem).zip(PrivateKeyDer::from_pem_slice(&pem).ok());
            let config = identity.and_then(|(chain, key)| builder.with_client_auth_cert(chain, key).ok());
            config.ok_or_else(|| TlsError::Identity(path.clone()))?
        }
    };
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(config)
}

#[derive(Debug)]
struct Verifier {
    /// The system's authorities and those in `ca`. `None` under `insecure`.
    system: Option<rustls_platform_verifier::Verifier>,
    /// The certificates in `ca`.
    given: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    /// For a server that presents the very certificate that `ca` holds. It must be in date and name the host.
    fn verify_given(&self, own: &CertificateDer<'_>, host: &ServerName<'_>, now: UnixTime) -> Result<(), Error> {
        let (parsed, mut roots) = (ParsedCertificate::try_from(own)?, RootCertStore::empty());
        roots.add(own.clone())?;
        match verify_server_cert_signed_by_trust_anchor(&parsed, &roots, &[], now, self.algorithms.all) {
            // `openssl req -x509` marks its certificate as an authority. The dates are checked before that mark.
            Err(Error::InvalidCertificate(CertificateError::Other(cause)))
                if matches!(cause.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)) => {}
            other => other?,
        }
        match verify_server_name(&parsed, host) {
            Err(Error::InvalidCertificate(CertificateError::NotValidForNameContext { presented, .. }))
                if presented.is_empty() && has_common_name(own, &host.to_str()) =>
            {
                Ok(())
            }
            other => other,
        }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(system) = &self.system else { return Ok(ServerCertVerified::assertion()) };
        match system.verify_server_cert(own, chain, host, ocsp, now) {
            Err(_) if self.given.iter().any(|given| given.as_ref() == own.as_ref()) => {
                self.verify_given(own, host, now).map(|()| ServerCertVerified::assertion())
            }
            other => other,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self.system {
            Some(_) => verify_tls12_signature(message, own, signature, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self.system {
            Some(_) => verify_tls13_signature(message, own, signature, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

/// As curl has it, `CN` names the host of a certificate that has no alternative names.
fn has_common_name(certificate: &CertificateDer<'_>, host: &str) -> bool {
    let Ok(parsed) = webpki::EndEntityCert::try_from(certificate) else { return false };
    let subject = parsed.subject();
    memchr::memmem::find_iter(subject, &COMMON_NAME).any(|at| match subject.get(at + COMMON_NAME.len()..) {
        Some([_, length, rest @ ..]) => {
            rest.get(..usize::from(*length)).is_some_and(|name| name.eq_ignore_ascii_case(host.as_bytes()))
        }
        _ => false,
    })
}

fn authorities(path: &Path) -> Result<Vec<CertificateDer<'static>>, TlsError> {
    certificates(&read(path, "CA file")?).ok_or_else(|| TlsError::NoAuthority(path.to_owned()))
}

fn certificates(pem: &[u8]) -> Option<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>().ok().filter(|all| !all.is_empty())
}

fn read(path: &Path, what: &'static str) -> Result<Vec<u8>, TlsError> {
    std::fs::read(path).map_err(|cause| TlsError::Unreadable { what, path: path.to_owned(), cause })
}
