# What the scripts share. Sourcing it moves to the root of the checkout.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

TARGET=$(realpath -m "${CARGO_TARGET_DIR:-target}")

# What glass itself needs on X11, and a linker for cargo.
RUNTIME_PACKAGES=(xvfb bubblewrap dbus-daemon at-spi2-core fonts-dejavu-core gcc libc6-dev)

step() { printf '\n== %s\n' "$*"; }

fail() {
    echo "$*" >&2
    exit 1
}

# Installs those of the named Debian packages that are missing, through sudo if need be.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. Make sure that the counterparts of these are installed: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    step "Installing ${missing[*]}"
    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || fail "There is no sudo. As root: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

need_cargo() {
    command -v cargo >/dev/null || fail "Rust is missing: install it from https://rustup.rs"
}

# Ubuntu 24.04 and many containers forbid the namespaces that the sandbox is made of.
sandbox_works() {
    bwrap --unshare-user --unshare-pid --ro-bind / / --proc /proc true 2>/dev/null
}

# Puts a virtual environment with the packages in a requirements file first on PATH.
use_python_tools() {
    [ -x "$TARGET/venv/bin/pip" ] || /usr/bin/python3 -m venv "$TARGET/venv"
    "$TARGET/venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$1"
    export VIRTUAL_ENV=$TARGET/venv PATH=$TARGET/venv/bin:$PATH
}
