# The toolkits and versions that Debian lacks, for scripts/test.

# Makes a Python environment for each, and names their folder to the tests.
fetch_toolkits() {
    command -v micromamba >/dev/null || fail "Newer versions of GTK come from conda-forge. Install micromamba: https://mamba.readthedocs.io"
    export GLASS_TEST_TOOLKITS=$TARGET/toolkits
    conda_environment gtk-4.14 gtk4=4.14 pygobject
    conda_environment gtk-4.22 gtk4=4.22 pygobject libadwaita 'python>=3.12'
    pip_environment wheels /usr/bin/python3 PySide6-Essentials==6.12.1 pytauri-wheel==0.8.0 flet==0.82.2 flet-desktop-light==0.82.2
    # Its wheel needs a newer Python than that of Debian 12.
    pip_environment slint "$GLASS_TEST_TOOLKITS/gtk-4.22/bin/python" slint==1.18.1b1
}

conda_environment() {
    local prefix=$GLASS_TEST_TOOLKITS/$1
    [ -x "$prefix/bin/python" ] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "${@:2}"
}

pip_environment() {
    local prefix=$GLASS_TEST_TOOLKITS/$1
    [ -x "$prefix/bin/pip" ] || "$2" -m venv "$prefix"
    "$prefix/bin/pip" install --quiet --disable-pip-version-check "${@:3}"
}
