//! The sandbox that bubblewrap makes of namespaces.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::geteuid;
use rustix::thread::move_into_link_name_space;

use super::display::AbstractDisplay;
use super::view::{Mount, View};
use super::{Confinement, NO_WEBKIT_SANDBOX, abstract_sockets, landlock, user};
use crate::process::linux::account::Account;
use crate::process::linux::child::Role;
use crate::process::linux::family::KillGuard;
use crate::process::linux::keeper::Channel;
use crate::process::linux::procfs;
use crate::process::linux::spawn::{self, NOBODY};
use crate::process::{Access, AppSpec, Sandbox, Scope, Tool};
use crate::{Error, Result, runtime};

const FLAGS: &str = "--unshare-user --unshare-pid --unshare-uts --unshare-cgroup-try --as-pid-1 \
    --new-session --die-with-parent --cap-drop ALL";

/// The mounts that keep root, who needs no capability for it, from the kernel's settings. Those in
/// `user` are the sandbox's own.
///
/// They also keep the app from mounting a new, writable `/proc`: the kernel allows that only where
/// it finds one with nothing mounted on its parts.
const READ_ONLY_SYSCTL: &str =
    "--ro-bind /proc/sys /proc/sys --bind-try /proc/sys/user /proc/sys/user";

/// The user and IPC namespaces that a session's display server shares with its apps, because X
/// clients pass images through System V memory. In them every user appears as [`NOBODY`].
pub(in crate::process) struct Namespaces {
    bwrap: PathBuf,
    user: OwnedFd,
    ipc: OwnedFd,
}

impl Namespaces {
    /// Has bwrap make them, along with all else that a machine may forbid it. The error is the cause.
    pub(super) async fn create(scope: &Scope) -> Result<Self, String> {
        let (bwrap, shell) = (Tool::Bwrap.locate()?, Tool::Shell.locate()?);
        let runtime = runtime::handle().map_err(|error| error.message().to_owned())?;
        let start = async {
            let mut command = spawn::command(&bwrap, Vec::new())?;
            let more = format!("--unshare-ipc --uid {NOBODY} --gid {NOBODY} --ro-bind / /");
            command.args(FLAGS.split_ascii_whitespace()).args(more.split(' '));
            command.args((scope.sandbox == Sandbox::Strict).then_some("--unshare-net"));
            command.args(["--proc", "/proc", "--"]).arg(shell);
            command.args(["-c", "echo glass:ready >&2; read -r line"]);
            let (ours, theirs) = UnixStream::pair()?;
            let theirs = OwnedFd::from(theirs);
            command.stdin(theirs.try_clone()?).stderr(theirs);
            let adopt = |root| KillGuard { root, is_armed: true };
            let guard = scope.spawn(command, Role::Keeper, adopt).await?;
            let _context = runtime.enter();
            io::Result::Ok((guard, Channel::new(ours)?))
        };
        let (mut guard, mut channel) = start.await.map_err(|cause| cause.to_string())?;
        channel.ready(&guard.root).await?;
        let shell = procfs::descendants(guard.root.pid()).pop().ok_or("it was killed")?;
        let open = |kind| {
            let opened =
                File::open(format!("/proc/{shell}/ns/{kind}")).and_then(spawn::dup_for_child);
            opened.map_err(|cause| format!("cannot open its {kind} namespace: {cause}"))
        };
        let namespaces = Self { bwrap, user: open("user")?, ipc: open("ipc")? };
        // The shell ends when the channel is dropped.
        guard.is_armed = false;
        runtime.spawn(async move { guard.root.ended().await });
        Ok(namespaces)
    }

    /// Has the command start in the user namespace, and if `with_ipc` in the other one too.
    pub(in crate::process::linux) fn enter(
        &self,
        command: &mut Command,
        with_ipc: bool,
    ) -> io::Result<()> {
        let both = [&self.user].into_iter().chain(with_ipc.then_some(&self.ipc));
        let both = both.map(spawn::dup_for_child).collect::<io::Result<Vec<_>>>()?;
        let enter = move || {
            Ok(both.iter().try_for_each(|it| move_into_link_name_space(it.as_fd(), None))?)
        };
        // SAFETY: the closure only makes system calls; it neither allocates nor locks.
        unsafe { command.pre_exec(enter) };
        Ok(())
    }
}

/// Refuses a plan that namespaces cannot carry out.
pub(super) fn check(plan: &Confinement) -> Result<()> {
    // Abstract sockets belong to the network namespace, so `strict` has none of the host's.
    if plan.level == Sandbox::Strict && plan.display_socket.is_some() {
        return Err(Error::unsupported(
            "the display has no socket file, so sandbox `strict` cannot reach it; make \
             /tmp/.X11-unix writable, or ask for `default`",
        ));
    }
    Ok(())
}

/// Adds what is particular to this sandbox. `home` is where the app sees its home.
pub(super) fn complete(
    plan: &mut Confinement,
    scope: &Scope,
    spec: &AppSpec,
    access: &Access,
    home: &Path,
    display: Option<AbstractDisplay>,
) -> io::Result<()> {
    plan.set_default(spec, access, "TMPDIR", "/tmp");
    if geteuid().is_root() {
        let (name, home) = ("nobody", home.to_owned());
        let account = Account { name: name.into(), uid: NOBODY, gid: NOBODY, home };
        user::add_account(&mut plan.view, &account, scope.dir())?;
        plan.set_default(spec, access, "USER", name);
        plan.set_default(spec, access, "LOGNAME", name);
        // WebKitGTK stops at once if it cannot mount a `/proc` for its own sandbox.
        plan.set_default(spec, access, NO_WEBKIT_SANDBOX, "1");
    } else if Account::find().is_none() || spec.home.folder().is_some() {
        user::add_account(&mut plan.view, &Account::with_home(home), scope.dir())?;
    }
    let needs_alias = abstract_socket_rules(plan).is_some() && !spec.env.contains_key("DISPLAY");
    match display.filter(|_| needs_alias) {
        Some(display) => display.alias(&mut plan.view, &mut plan.env, scope.dir()),
        None => Ok(()),
    }
}

/// The Landlock rules that keep the app from the host's abstract sockets, if it needs such rules
/// and the kernel has them. They allow no exception for a display.
fn abstract_socket_rules(plan: &Confinement) -> Option<OwnedFd> {
    let applies = plan.level != Sandbox::Strict && plan.display_socket.is_none();
    applies.then(landlock::abstract_socket_rules)?
}

pub(super) fn command(
    plan: &Confinement,
    scope: &Scope,
    namespaces: &Namespaces,
    line: &[OsString],
    mut extra: Vec<OwnedFd>,
) -> io::Result<Command> {
    let gid = if geteuid().is_root() { NOBODY } else { rustix::process::getegid().as_raw() };
    let flags = format!("{FLAGS} --uid {} --gid {gid}", scope.app_uid());
    let mut arguments = mount_arguments(&plan.view);
    arguments.extend(flags.split_ascii_whitespace().map(Into::into));
    arguments.extend((plan.level == Sandbox::Strict).then(|| "--unshare-net".into()));
    arguments.extend(["--chdir".into(), plan.cwd.clone().into()]);
    let variables = plan.env.clone().into_iter();
    arguments.extend(variables.flat_map(|(name, value)| ["--setenv".into(), name, value]));

    // In a file, the app's variables neither show in process listings nor affect bwrap.
    let mut bytes = Vec::new();
    for argument in arguments {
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
    let mut command = spawn::command(&namespaces.bwrap, extra)?;
    command.args(["--args", &descriptor, "--"]).args(line);
    // Another's X server looks for the app's images in the host's shared memory.
    let is_guest = plan.env.contains_key(&OsString::from("DISPLAY")) && !scope.has_display_server();
    namespaces.enter(&mut command, !is_guest)?;
    if let Some(rules) = abstract_socket_rules(plan) {
        landlock::restrict(&mut command, rules)?;
    } else if plan.level != Sandbox::Strict {
        abstract_sockets::supervise(&mut command, plan)?;
    }
    Ok(command)
}

/// The arguments that make bwrap build the view.
fn mount_arguments(view: &View) -> Vec<OsString> {
    let mut arguments = Vec::new();
    for (path, mount) in view.mounts() {
        let (option, source) = match &mount {
            Mount::Empty => ("--tmpfs", None),
            Mount::Passage => ("--dir", None),
            Mount::Dev => ("--dev", None),
            Mount::Proc => ("--proc", None),
            Mount::Private(source) => ("--bind", Some(source)),
            Mount::Substitute(source) => ("--ro-bind", Some(source)),
            Mount::Link(target) => ("--symlink", Some(target)),
            Mount::Readable => ("--ro-bind", Some(&path)),
            Mount::Writable => ("--bind", Some(&path)),
            Mount::Devices => ("--dev-bind", Some(&path)),
        };
        arguments.push(option.into());
        arguments.extend(source.map(OsString::from));
        arguments.push(path.clone().into());
        if mount == Mount::Proc && geteuid().is_root() {
            arguments.extend(READ_ONLY_SYSCTL.split(' ').map(OsString::from));
        }
    }
    arguments
}

/// What would make bubblewrap work on this machine.
pub(super) fn remedy() -> String {
    let is = |setting: &str, value: &str| {
        fs::read_to_string(Path::new("/proc/sys").join(setting))
            .is_ok_and(|text| text.trim() == value)
    };
    if Tool::Bwrap.is_set() || Tool::Bwrap.locate().is_err() {
        Tool::Bwrap.remedy()
    } else if is("kernel/apparmor_restrict_unprivileged_userns", "1") {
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
    }
}
