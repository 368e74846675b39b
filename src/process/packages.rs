//! What to install, in the words of this distribution.

/// The values of `ID` and `ID_LIKE` in os-release that mark a family, and its install command.
const FAMILIES: [(&[&str], &str); 5] = [
    (&["debian", "ubuntu"], "sudo apt-get install"),
    (&["fedora", "rhel", "centos"], "sudo dnf install"),
    (&["arch"], "sudo pacman -S"),
    (&["suse", "opensuse"], "sudo zypper install"),
    (&["alpine"], "sudo apk add"),
];

/// A package's name on Debian, Fedora, Arch, openSUSE and Alpine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Package(pub [&'static str; FAMILIES.len()]);

impl Package {
    /// One that has the same name everywhere.
    pub(crate) const fn named(name: &'static str) -> Self {
        Self([name; FAMILIES.len()])
    }

    /// How to install it on this machine.
    pub(crate) fn remedy(self) -> String {
        let release = std::fs::read_to_string("/etc/os-release")
            .or_else(|_| std::fs::read_to_string("/usr/lib/os-release"));
        self.remedy_on(&release.unwrap_or_default())
    }

    fn remedy_on(self, os_release: &str) -> String {
        let mut ids = os_release
            .lines()
            .filter_map(|line| line.strip_prefix("ID=").or(line.strip_prefix("ID_LIKE=")))
            .flat_map(|value| value.trim_matches(['"', '\'']).split_whitespace());
        let known = ids.find_map(|id| {
            FAMILIES.iter().zip(self.0).find(|((family, _), _)| family.contains(&id))
        });
        match known {
            Some(((_, install), name)) => format!("run `{install} {name}`"),
            None => format!("install the package that Debian calls `{}`", self.0[0]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_remedy_follows_the_distribution() {
        let package = Package(["d", "f", "a", "s", "p"]);
        for (release, expected) in [
            ("ID=linuxmint\nID_LIKE=\"ubuntu debian\"", "apt-get install d`"),
            ("VERSION_ID=9\nID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"", "dnf install f`"),
            ("ID=manjaro\nID_LIKE=arch", "pacman -S a`"),
            ("ID=\"opensuse-tumbleweed\"\nID_LIKE=\"opensuse suse\"", "zypper install s`"),
            ("ID=alpine", "apk add p`"),
            ("ID=nixos", "Debian calls `d`"),
        ] {
            assert!(package.remedy_on(release).ends_with(expected), "{release}");
        }
    }
}
