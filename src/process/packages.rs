//! Package names and install commands for Linux distributions.

use std::collections::BTreeSet;
use std::fs::read_to_string;

/// The values of `ID` and `ID_LIKE` in os-release that mark a family, and its install command.
const FAMILIES: [(&[&str], &str); 5] = [
    (&["debian", "ubuntu"], "apt-get install"),
    (&["fedora", "rhel", "centos"], "dnf install"),
    (&["arch"], "pacman -S"),
    (&["suse", "opensuse"], "zypper install"),
    (&["alpine"], "apk add"),
];

/// A package's name on Debian, Fedora, Arch, openSUSE and Alpine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Package(pub [&'static str; FAMILIES.len()]);

impl Package {
    /// A package that has the same name everywhere.
    pub(crate) const fn named(name: &'static str) -> Self {
        Self([name; FAMILIES.len()])
    }

    /// How to install it on this machine.
    pub(crate) fn remedy(self) -> String {
        match Self::command(&[self]) {
            Some(command) => format!("run `{command}`"),
            None => format!("install the package that Debian calls `{}`", self.0[0]),
        }
    }

    /// The one command that installs them all, if there are any and this distribution is known.
    pub(crate) fn command(packages: &[Self]) -> Option<String> {
        let command = command_on(&os_release(), packages)?;
        // Containers run as root, and have no sudo.
        Some(if super::is_root() { command } else { format!("sudo {command}") })
    }
}

/// Whether this is Ubuntu itself, and not a distribution that is built on it.
pub(super) fn is_ubuntu() -> bool {
    values(&os_release(), "ID=").any(|id| id == "ubuntu")
}

fn os_release() -> String {
    let release =
        read_to_string("/etc/os-release").or_else(|_| read_to_string("/usr/lib/os-release"));
    release.unwrap_or_default()
}

fn values<'a>(os_release: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let values = os_release.lines().filter_map(move |line| line.strip_prefix(key));
    values.flat_map(|value| value.trim_matches(['"', '\'']).split_whitespace())
}

fn command_on(os_release: &str, packages: &[Package]) -> Option<String> {
    let mut ids = values(os_release, "ID=").chain(values(os_release, "ID_LIKE="));
    let family = ids.find_map(|id| FAMILIES.iter().position(|(ids, _)| ids.contains(&id)))?;
    let names = BTreeSet::from_iter(packages.iter().map(|package| package.0[family]));
    let names = Vec::from_iter(names).join(" ");
    (!names.is_empty()).then(|| format!("{} {names}", FAMILIES[family].1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_follows_the_distribution() {
        let packages =
            [Package::named("x"), Package(["d", "f", "a", "s", "p"]), Package::named("x")];
        for (release, expected) in [
            ("ID=linuxmint\nID_LIKE=\"ubuntu debian\"", "apt-get install d x"),
            ("VERSION_ID=9\nID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"", "dnf install f x"),
            ("ID=manjaro\nID_LIKE=arch", "pacman -S a x"),
            ("ID=\"opensuse-tumbleweed\"\nID_LIKE=\"opensuse suse\"", "zypper install s x"),
            ("ID=alpine", "apk add p x"),
        ] {
            assert_eq!(command_on(release, &packages).unwrap(), expected);
        }
        assert_eq!(command_on("ID=nixos", &packages), None);
        assert_eq!(command_on("ID=debian", &[]), None);
    }
}
