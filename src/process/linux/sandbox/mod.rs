//! Confining an app with bubblewrap. SECURITY.md says what that does and does not contain.

mod display;
mod needs;
mod sockets;
mod user;
mod view;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::{MemfdFlags, memfd_create};

use self::display::AbstractDisplay;
use self::needs::Needs;
use self::sockets::Sockets;
use self::view::{Mount, View};
use super::environment::{self, Environment};
use super::{folder, spawn};
use crate::process::{Access, AppSpec, Sandbox, Tool, scope};
use crate::{Error, Result};

/// The IPC namespace stays shared, because X clients pass images through System V memory.
const FLAGS: &str = "--unshare-user --unshare-pid --unshare-uts --unshare-cgroup-try --as-pid-1 \
    --new-session --die-with-parent --cap-drop ALL";

/// What the system needs from `/run`: name lookup, and on NixOS its programs and drivers.
const SYSTEM_FILES: [&str; 5] = [
    "/etc/resolv.conf",
    "/etc/localtime",
    "/etc/machine-id",
    "/run/current-system",
    "/run/opengl-driver",
];

/// Everything that bwrap is told for one launch.
#[derive(PartialEq)]
pub(super) struct Confinement {
    bwrap: PathBuf,
    view: View,
    options: Vec<OsString>,
    forbids_abstract_sockets: bool,
}

impl Confinement {
    /// `argv` starts with an absolute path; `session` is the scope's folder.
    pub(super) fn plan(
        session: &Path,
        shell: &Path,
        argv: &[OsString],
        spec: &AppSpec,
        access: &Access,
        env: &Environment,
    ) -> Result<Self> {
        let bwrap = Tool::Bwrap.locate().map_err(|cause| refusal(&cause, &Tool::Bwrap.remedy()))?;
        let failed = |cause| Error::launch_failed(format!("cannot prepare the sandbox: {cause}"));
        let mut view = View::new();
        let (home, homes) = user::settle(&mut view, &spec.inherited, session);
        let home = spec.home.folder().map_or(home, Path::to_owned);
        let granted = grant(&mut view, spec, &homes)?;
        for path in SYSTEM_FILES.iter().map(Path::new).chain([shell]) {
            view.reveal(path);
        }
        Needs::new(&mut view, &spec.cwd, env).command(argv);
        let sockets = Sockets::now();
        sockets::conceal(&mut view, &sockets, &spec.inherited, &granted);
        admit(&mut view, session, access);

        let mut env = env.clone();
        let mut options: Vec<OsString> = FLAGS.split_ascii_whitespace().map(Into::into).collect();
        environment::set_home(&mut env, spec, &home);
        let mut own = vec![("TMPDIR", PathBuf::from("/tmp"))];
        if rustix::process::geteuid().is_root() {
            let id = spawn::STAND_IN.to_string();
            options.extend(["--uid", &id, "--gid", &id].map(Into::into));
            let name = user::enrol_stand_in(&mut view, &home, session).map_err(failed)?;
            own.extend([("USER", name.into()), ("LOGNAME", name.into())]);
        }
        own.retain(|(name, _)| !spec.env.contains_key(*name) && !access.env.contains_key(*name));
        env.extend(own.into_iter().map(|(name, value)| (name.into(), value.into())));

        // Abstract sockets belong to the network namespace, so `strict` has none of the host's.
        let display = AbstractDisplay::of(access, &sockets);
        let needs_abstract_socket = display.as_ref().is_some_and(|display| display.file.is_none());
        let forbids_abstract_sockets = spec.sandbox != Sandbox::Strict
            && !needs_abstract_socket
            && can_forbid_abstract_sockets(&bwrap);
        if spec.sandbox == Sandbox::Strict && needs_abstract_socket {
            return Err(Error::unsupported(
                "the display has no socket file, so sandbox `strict` cannot reach it; make \
                 /tmp/.X11-unix writable, or ask for `default`",
            ));
        } else if spec.sandbox == Sandbox::Strict {
            options.push("--unshare-net".into());
        } else if let Some(display) =
            display.filter(|_| forbids_abstract_sockets && !spec.env.contains_key("DISPLAY"))
        {
            display.alias(&mut view, &mut env, session).map_err(failed)?;
        }
        options.extend(["--chdir".into(), spec.cwd.clone().into()]);
        options.extend(env.into_iter().flat_map(|(name, value)| ["--setenv".into(), name, value]));
        Ok(Self { bwrap, view, options, forbids_abstract_sockets })
    }

    /// The command that runs `line` inside, with `extra` as descriptors 3 and up.
    pub(super) fn command(
        &self,
        line: &[OsString],
        mut extra: Vec<OwnedFd>,
    ) -> io::Result<Command> {
        self.view.clear_mount_points();
        // In a file, the app's variables neither show in process listings nor affect bwrap.
        let mut bytes = Vec::new();
        for argument in self.view.arguments().iter().chain(&self.options) {
            if argument.as_encoded_bytes().contains(&0) {
                return Err(io::Error::other("a path or variable contains a NUL character"));
            }
            bytes.extend_from_slice(argument.as_encoded_bytes());
            bytes.push(0);
        }
        let mut file = File::from(memfd_create("glass-sandbox", MemfdFlags::CLOEXEC)?);
        file.write_all(&bytes)?;
        file.rewind()?;
        let descriptor = (3 + extra.len()).to_string();
        extra.push(file.into());
        let mut command = spawn::command(&self.bwrap, extra)?;
        command.args(["--args", &descriptor, "--"]).args(line);
        if self.forbids_abstract_sockets {
            let rules = sockets::abstract_socket_rules().ok_or_else(io::Error::last_os_error)?;
            sockets::restrict(&mut command, rules)?;
        }
        Ok(command)
    }
}

/// Shows `readable`, `writable` and `cwd`. Returns the real paths of those that are narrower than
/// a whole home or temporary folder.
fn grant(view: &mut View, spec: &AppSpec, homes: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
    let mut asked = Vec::new();
    let home = Vec::from_iter(spec.home.folder().map(Path::to_owned));
    for (name, paths, mount) in [
        ("cwd", std::slice::from_ref(&spec.cwd), Mount::Writable),
        ("home", &home, Mount::Writable),
        ("writable", &spec.writable, Mount::Writable),
        ("readable", &spec.readable, Mount::Readable),
    ] {
        for path in paths {
            let missing =
                || Error::invalid_input(format!("{name} {} does not exist", path.display()));
            let real = view.reach(&spec.cwd.join(path)).ok_or_else(missing)?;
            let stays_shut = name == "cwd"
                && (real.parent().is_none()
                    || homes.contains(&real)
                    || real.starts_with("/dev") && !real.starts_with("/dev/shm"));
            if !stays_shut && !real.starts_with("/proc") {
                asked.push((real, mount.clone()));
            }
        }
    }
    let is_wide = |real: &Path| {
        let mut wide = folder::SCRATCH.iter().map(Path::new).chain(homes.iter().map(AsRef::as_ref));
        wide.any(|wide| wide.starts_with(real))
    };
    let narrow = asked.iter().map(|(real, _)| real.clone()).filter(|real| !is_wide(real)).collect();
    for (real, mount) in asked {
        if real.starts_with("/dev") && !real.starts_with("/dev/shm") {
            view.set(real, Mount::Devices);
        } else if mount == Mount::Writable || !view.shows(&real) {
            view.set(real, mount);
        }
    }
    Ok(narrow)
}

/// Shows the session's runtime folder and services, and no other session.
fn admit(view: &mut View, session: &Path, access: &Access) {
    let runtime_dir = scope::runtime_dir(session);
    view.keep_only(session);
    for path in &access.paths {
        if let Some(real) = view.reach(path).filter(|real| !real.starts_with(&runtime_dir)) {
            let is_own_folder = real.starts_with(session) && real.is_dir();
            view.set(real, if is_own_folder { Mount::Writable } else { Mount::Readable });
        }
    }
    view.set(runtime_dir, Mount::Writable);
}

/// Landlock rules out new privileges, which a setuid bwrap depends on.
pub(crate) fn can_forbid_abstract_sockets(bwrap: &Path) -> bool {
    let is_setuid = bwrap.metadata().is_ok_and(|file| file.mode() & libc::S_ISUID != 0);
    !is_setuid && sockets::abstract_socket_rules().is_some()
}

/// The error for a sandbox that cannot be set up, with the remedy that fits this machine.
pub(super) fn unavailable(cause: &str) -> Error {
    let is = |setting: &str, value: &str| {
        fs::read_to_string(Path::new("/proc/sys").join(setting))
            .is_ok_and(|text| text.trim() == value)
    };
    let remedy = if is("kernel/apparmor_restrict_unprivileged_userns", "1") {
        "AppArmor restricts user namespaces here: give bwrap a profile with the `userns,` rule in \
         /etc/apparmor.d, or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
            .into()
    } else if is("kernel/unprivileged_userns_clone", "0") {
        "run `sudo sysctl kernel.unprivileged_userns_clone=1`".into()
    } else if is("user/max_user_namespaces", "0") {
        "run `sudo sysctl user.max_user_namespaces=15000`".into()
    } else if ["/.dockerenv", "/run/.containerenv"].iter().any(|mark| Path::new(mark).exists()) {
        "a container has to allow user namespaces and mounting /proc: start it with `--security-opt \
         seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`"
            .into()
    } else {
        format!("allow user namespaces, or if bwrap is broken, {}", Tool::Bwrap.remedy())
    };
    refusal(cause, &remedy)
}

fn refusal(cause: &str, remedy: &str) -> Error {
    Error::missing_dependency(format!(
        "the bubblewrap sandbox does not work: {cause}; {remedy}; or, to run the app unconfined, \
         ask for sandbox `off` (GLASS_SANDBOX=off)"
    ))
}
