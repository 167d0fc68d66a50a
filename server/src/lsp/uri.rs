//! Converts between URIs and paths.
//!
//! Clients spell one file in several ways, such as `file:///c%3A/a` and `file:///C:/a`. We key by
//! path, and answer in the client's own spelling wherever it has shown us one. The conversions work
//! on text and take the platform as a value, so that those for Windows are tested everywhere.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;

use crate::project::paths;

const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b':');

#[derive(Clone, Copy)]
enum Platform {
    Unix,
    Windows,
}

const HOST: Platform = if cfg!(windows) { Platform::Windows } else { Platform::Unix };

/// A workspace folder.
#[derive(Clone, Debug)]
pub(super) struct Folder {
    pub(super) uri: Url,
    pub(super) path: PathBuf,
}

impl Folder {
    pub(super) fn new(uri: Url) -> Option<Self> {
        let path = canonical_path(&uri);
        path.is_absolute().then_some(Self { uri, path })
    }
}

/// The path as the URI spells it, or the URI itself where it names no file.
pub(super) fn spelled_path(uri: &Url) -> PathBuf {
    decode(uri, HOST).unwrap_or_else(|| uri.to_string()).into()
}

/// The path under which the project knows the document. This asks the disk.
pub(super) fn canonical_path(uri: &Url) -> PathBuf {
    let path = spelled_path(uri);
    if path.is_absolute() { paths::canonical(&path) } else { path }
}

/// The URI of a file that is not open. A folder may have been reached through a link or a mapped
/// drive, so a file inside one is spelled from there.
pub(super) fn of_file(path: &Path, folders: &[Folder]) -> Option<Url> {
    let around = folders.iter().filter(|folder| path.starts_with(&folder.path));
    match around.max_by_key(|folder| &folder.path) {
        Some(folder) => join(&folder.uri, &paths::relative(path, &folder.path)),
        None => encode(path.to_str()?, HOST),
    }
}

fn join(folder: &Url, relative: &str) -> Option<Url> {
    let folder = folder.as_str().strip_suffix('/').unwrap_or(folder.as_str());
    Url::parse(&format!("{folder}/{}", utf8_percent_encode(relative, RESERVED))).ok()
}

fn decode(uri: &Url, platform: Platform) -> Option<String> {
    if uri.scheme() != "file" {
        return None;
    }
    let path = percent_decode_str(uri.path()).decode_utf8().ok()?;
    match (platform, uri.host_str()) {
        (Platform::Unix, None) => Some(path.into_owned()),
        (Platform::Unix, Some(_)) => None,
        (Platform::Windows, Some(host)) => Some(format!(r"\\{host}{}", path.replace('/', r"\"))),
        (Platform::Windows, None) => {
            let (drive, rest) = split_drive(path.strip_prefix('/')?)?;
            Some(format!(r"{drive}:\{}", rest.trim_start_matches('/').replace('/', r"\")))
        }
    }
}

fn encode(path: &str, platform: Platform) -> Option<Url> {
    let authority_and_path = match platform {
        Platform::Unix => path.starts_with('/').then(|| path.to_owned())?,
        Platform::Windows => {
            let path = path.replace('\\', "/");
            let share = path.strip_prefix("//?/UNC/");
            let path = path.strip_prefix("//?/").unwrap_or(&path);
            match share.or(path.strip_prefix("//")) {
                Some(share) => share.to_owned(),
                None => split_drive(path).map(|(drive, rest)| format!("/{drive}:{rest}"))?,
            }
        }
    };
    Url::parse(&format!("file://{}", utf8_percent_encode(&authority_and_path, RESERVED))).ok()
}

fn split_drive(path: &str) -> Option<(char, &str)> {
    let mut characters = path.chars();
    let drive = characters.next().filter(char::is_ascii_alphabetic)?;
    Some((drive.to_ascii_uppercase(), characters.as_str().strip_prefix(':')?))
}

#[cfg(test)]
mod tests {
    use super::Platform::{Unix, Windows};
    use super::*;

    fn path_of(uri: &str, platform: Platform) -> Option<String> {
        decode(&Url::parse(uri).unwrap(), platform)
    }

    #[test]
    fn every_spelling_of_a_drive_gives_one_path() {
        for start in ["///c%3A", "///C%3a", "///c:", "///C:", "/C:", "//localhost/c:"] {
            let path = path_of(&format!("file:{start}/My%20Game/é.hlsl"), Windows);
            assert_eq!(path.as_deref(), Some(r"C:\My Game\é.hlsl"), "{start}");
        }
        assert_eq!(path_of("file:///c%3A", Windows).as_deref(), Some(r"C:\"));
    }

    #[test]
    fn paths_survive_the_round_trip() {
        for (platform, path, uri) in [
            (Windows, r"C:\a b\#1%.hlsl", "file:///C:/a%20b/%231%25.hlsl"),
            (Windows, r"\\build\share$\a.hlsl", "file://build/share%24/a.hlsl"),
            (Unix, r"/a/é?\.hlsl", "file:///a/%C3%A9%3F%5C.hlsl"),
        ] {
            assert_eq!(encode(path, platform).unwrap().as_str(), uri);
            assert_eq!(path_of(uri, platform).as_deref(), Some(path));
        }
    }

    #[test]
    fn verbatim_prefixes_are_dropped() {
        assert_eq!(encode(r"\\?\C:\a", Windows).unwrap().as_str(), "file:///C:/a");
        assert_eq!(encode(r"\\?\UNC\build\a", Windows).unwrap().as_str(), "file://build/a");
    }

    #[test]
    fn a_file_in_a_folder_keeps_its_spelling() {
        for folder in ["file:///c%3A/game", "file:///c%3A/game/"] {
            let uri = join(&Url::parse(folder).unwrap(), "a b/c.hlsl").unwrap();
            assert_eq!(uri.as_str(), "file:///c%3A/game/a%20b/c.hlsl");
        }
    }

    #[test]
    fn what_names_no_file_is_not_converted() {
        for platform in [Unix, Windows] {
            assert_eq!(path_of("untitled:Untitled-1", platform), None);
            assert_eq!(path_of("git:/c%3A/a.hlsl?ref", platform), None);
            assert_eq!(encode("untitled:Untitled-1", platform), None);
        }
    }
}
