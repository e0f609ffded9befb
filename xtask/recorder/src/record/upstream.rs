//! Downloads Kubernetes' official binaries.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kubecompat_meta::Version;
use sha2::{Digest, Sha256};

use super::list::{Build, Source};

pub struct Upstream {
    url: String,
}

impl Upstream {
    /// `KUBE_RELEASE_URL` names a mirror.
    pub fn official() -> Self {
        Self { url: std::env::var("KUBE_RELEASE_URL").unwrap_or_else(|_| "https://dl.k8s.io/release".into()) }
    }

    fn get(&self, path: &str) -> Result<Vec<u8>> {
        let url = format!("{}/{path}", self.url);
        let body = ureq::get(&url).call().and_then(|mut reply| reply.body_mut().with_config().read_to_vec());
        body.with_context(|| format!("cannot download {url}"))
    }

    fn first_word(&self, path: &str) -> Result<String> {
        Ok(String::from_utf8(self.get(path)?)?.split_whitespace().next().unwrap_or_default().into())
    }

    /// The newest patch release of a minor version.
    pub fn latest(&self, version: Version) -> Result<Build> {
        let tag = self.first_word(&format!("stable-{version}.txt"))?;
        let build = Build::new(tag.trim_start_matches('v'), Source::Upstream);
        build
            .filter(|build| build.version == version)
            .with_context(|| format!("{tag:?} is no release of {version}"))
    }

    /// Writes nothing unless the download has the published checksum.
    pub fn download(&self, build: &Build, destination: &Path) -> Result<()> {
        let machine = if std::env::consts::ARCH == "aarch64" { "arm64" } else { "amd64" };
        let path = format!("v{}/bin/linux/{machine}/kube-apiserver", build.full_version());
        let (published, binary) = (self.first_word(&format!("{path}.sha256"))?, self.get(&path)?);
        let actual = sha256(&binary);
        ensure!(actual == published, "{path} has the checksum {actual}, but {published} is published");
        let folder = destination.parent().context("the binary needs a folder")?;
        fs::create_dir_all(folder)?;
        // A download that is cut short must not pass for an installed binary.
        let partial = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&partial, binary)?;
        #[cfg(unix)]
        fs::set_permissions(&partial, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        partial.persist(destination)?;
        Ok(())
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    /// A stand-in on loopback that has one release, 1.90.2.
    fn serving(binary: Vec<u8>, checksum: String) -> Upstream {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let path = head[0].split(' ').nth(1).unwrap();
                let is_of_release = path.starts_with("/v1.90.2/bin/linux/");
                let (status, body) = match path.rsplit('/').next().unwrap() {
                    "stable-1.90.txt" => (200, &b"v1.90.2\n"[..]),
                    "kube-apiserver" if is_of_release => (200, &binary[..]),
                    "kube-apiserver.sha256" if is_of_release => (200, checksum.as_bytes()),
                    _ => (404, &b""[..]),
                };
                let length = body.len();
                write!(stream, "HTTP/1.1 {status} \r\nContent-Length: {length}\r\nConnection: close\r\n\r\n")
                    .unwrap();
                stream.write_all(body).unwrap();
            }
        });
        Upstream { url }
    }

    #[test]
    fn downloads_the_newest_patch_release_whatever_its_size() {
        let binary = vec![7; 11 << 20];
        let upstream = serving(binary.clone(), sha256(&binary));
        let build = upstream.latest(Version::kube(90)).unwrap();
        assert_eq!(build.to_string(), "1.90.2 upstream");
        let folder = tempfile::tempdir().unwrap();
        let destination = folder.path().join("bin/kube-apiserver");
        upstream.download(&build, &destination).unwrap();
        assert!(fs::read(destination).unwrap() == binary);
    }

    #[test]
    fn a_wrong_checksum_installs_nothing() {
        let upstream = serving(b"changed".into(), sha256(b"published"));
        let folder = tempfile::tempdir().unwrap();
        let build = upstream.latest(Version::kube(90)).unwrap();
        let error = upstream.download(&build, &folder.path().join("kube-apiserver")).unwrap_err();
        assert!(error.to_string().contains("has the checksum"), "{error}");
        assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
    }

    #[test]
    fn a_release_that_is_not_out_is_named() {
        let error = serving(Vec::new(), String::new()).latest(Version::kube(91)).unwrap_err();
        assert!(error.to_string().ends_with("stable-1.91.txt"), "{error}");
    }
}
