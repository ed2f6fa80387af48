# Sourced by examples/demo and tests/run: finds what a build needs, and installs it with apt.
# shellcheck shell=bash

missing_packages=()

# need PACKAGES COMMAND...: Debian's PACKAGES are wanted unless COMMAND succeeds.
need() {
    local packages
    read -ra packages <<<"$1"
    shift
    "$@" >/dev/null 2>&1 || missing_packages+=("${packages[@]}")
}

# links COMPILER HEADER FLAG...: whether a program that includes HEADER can be built.
links() {
    printf '#include <%s>\nint main(void) { return 0; }\n' "$2" |
        $1 -x c - -o /dev/null "${@:3}"
}

meson_is_recent() {
    [[ $(meson --version) == [1-9]* ]]
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_missing() {
    ((${#missing_packages[@]})) || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Please install these, or what your system calls them: ${missing_packages[*]}" >&2
        exit 1
    fi
    echo "Installing ${missing_packages[*]}"
    as_root apt-get update -qq || true # one stale source does not hide the others
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing_packages[@]}" >/dev/null
    missing_packages=()
}

# install_from_pypi FOLDER REQUIREMENT...: for tools that the system lacks or has too old.
install_from_pypi() {
    need python3-venv python3 -c 'import ensurepip'
    install_missing
    [[ -x $1/bin/pip ]] || python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
    PATH=$1/bin:$PATH
}

# install_build_tools FOLDER: installs all that was needed so far, a C compiler, Ninja and Meson.
install_build_tools() {
    need "gcc libc6-dev" links "${CC:-cc}" stdio.h
    need ninja-build command -v ninja
    need meson command -v meson
    install_missing
    meson_is_recent || install_from_pypi "$1" 'meson>=1.0'
}
