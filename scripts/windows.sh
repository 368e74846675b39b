# Builds for Windows, and runs the result under Wine. Source common.sh first.

WINDOWS=x86_64-pc-windows-gnu
# Debian 12's Wine 8 has no UI Automation. It is installed for the libraries that Wine 10 needs too.
WINE_PACKAGES=(wine64 gcc-mingw-w64-x86-64-win32 patchelf python3 xvfb fonts-dejavu-core debian-archive-keyring)
WINE_ROOT=$TARGET/wine

# Downloads Debian 13's packages from this machine's mirror. apt checks the signature and each hash.
download_from_debian_13() {
    local folder=$1 mirror
    shift
    mirror=$(debian_mirror)
    [ -n "$mirror" ] || fail "Wine 10 comes from a Debian mirror, and apt knows none. Run: apt-get update"
    mkdir -p "$folder/lists/partial"
    echo "deb [arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] $mirror trixie main" >"$folder/sources.list"
    local apt=(
        apt-get -qq -o "Dir::State::Lists=$folder/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$folder"
        -o "Dir::Etc::SourceList=$folder/sources.list" -o Dir::Etc::SourceParts=- -o "APT::Sandbox::User=$(id -un)"
    )
    "${apt[@]}" --error-on=any update
    (cd "$folder" && "${apt[@]}" download "$@")
}

# Unpacks Wine 10, with the C library that it was built for, into the target folder.
need_wine() {
    install_packages "${WINE_PACKAGES[@]}"
    [ ! -e "$WINE_ROOT/complete" ] || return 0
    step "Unpacking Wine 10"
    local libraries=$WINE_ROOT/usr/lib/x86_64-linux-gnu package
    rm -rf "$WINE_ROOT"
    download_from_debian_13 "$WINE_ROOT/download" wine wine64 libwine libc6
    for package in "$WINE_ROOT"/download/*.deb; do
        dpkg-deb --extract "$package" "$WINE_ROOT"
    done
    rm -r "$WINE_ROOT/download"
    patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath --set-rpath "$libraries" \
        "$WINE_ROOT"/usr/lib/wine/{wine64,wineserver64}
    cp /usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll "$libraries/wine/x86_64-windows/"
    ln -sf wineserver64 "$WINE_ROOT/usr/lib/wine/wineserver"
    touch "$WINE_ROOT/complete"
}

# Runs a command with a Windows desktop at hand: a private Xvfb, and Wine as cargo's runner.
with_wine() (
    local programs=$WINE_ROOT/usr/lib/wine number pinned
    # Each property of an element is a round trip between several of Wine's threads and its server. Where
    # those wake one another across a virtual machine's processors, a tree takes three times as long to read.
    pinned=(taskset --cpu-list "$(grep -oP '^Cpus_allowed_list:.*\b\K\d+$' /proc/self/status)")
    export WINE=$programs/wine64 WINEPREFIX=$TARGET/wine-prefix WINEDEBUG=${WINEDEBUG:--all} LC_ALL=C.UTF-8
    export WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe,winedbg.exe,winewayland.drv=d'
    export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER="${pinned[*]} $WINE"
    export WIN32_APPS=$TARGET/$WINDOWS/debug/examples/win32.exe
    # A prefix has one desktop, so runs take turns.
    exec 8>"$WINEPREFIX.lock"
    flock 8

    exec 7< <(exec Xvfb -displayfd 1 -screen 0 1280x800x24 -nolisten tcp -noreset 2>/dev/null 8>&-)
    # shellcheck disable=SC2064 # Both are known now.
    trap "'$programs/wineserver' --kill; kill $!" EXIT
    read -r number <&7 || fail "Xvfb did not start"
    export DISPLAY=:$number
    # Only for the tests, since GetCursorPos then goes stale.
    if [ "$1" = cargo ]; then
        read -r _ < <(exec python3 scripts/hold_pointer.py 2>/dev/null 7<&- 8>&-) || fail "The pointer could not be grabbed"
    fi

    if [ ! -e "$WINEPREFIX/complete" ]; then
        "$WINE" wineboot --init >/dev/null 2>&1
        # On a desktop of its own, Wine frames, stacks and activates windows as Windows does.
        "$WINE" reg add 'HKCU\Software\Wine\Explorer' /v Desktop /d Default /f >/dev/null
        "$WINE" reg add 'HKCU\Software\Wine\Explorer\Desktops' /v Default /d 1280x800 /f >/dev/null
        # At 150%, a position that is not in physical pixels misses.
        "$WINE" reg add 'HKCU\Control Panel\Desktop' /v LogPixels /t REG_DWORD /d 144 /f >/dev/null
        "$programs/wineserver" --wait
        touch "$WINEPREFIX/complete"
    fi
    "${pinned[@]}" "$programs/wineserver" --persistent 8>&-
    # Wine's services start with its first program, and would keep that one's output open.
    "${pinned[@]}" "$WINE" cmd /c exit >/dev/null 2>&1 8>&-
    "$@" 7<&- 8>&-
)

# Lints and tests for Windows. Clippy is the compiler here, which saves checking every dependency
# before it is built. The examples in the documentation and the slowest tests of pure logic are the
# same on Linux, and are left out.
test_windows() (
    need_wine
    need_target "$WINDOWS"
    RUSTC_WORKSPACE_WRAPPER=$(command -v clippy-driver) || fail "Clippy is missing. Run: rustup component add clippy"
    export RUSTC_WORKSPACE_WRAPPER CLIPPY_ARGS=-Dwarnings
    # MinGW's tools leave hundreds of temporary files.
    mkdir -p "$TARGET/tmp/mingw"
    TMPDIR=$TARGET/tmp/mingw cargo build --locked --target "$WINDOWS" --keep-going --tests --examples
    with_devtools with_wine cargo test --locked --target "$WINDOWS" --no-fail-fast --tests -- \
        --skip=a11y::tests:: --skip=explore::tests:: --skip=frame::perceptual:: --skip=vision::
)
