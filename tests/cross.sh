# Sourced by tests/run: a toolchain for 64-bit Arm whose programs run under qemu-user.
# shellcheck shell=bash

need_arm_tools() {
    need "gcc-aarch64-linux-gnu libc6-dev-arm64-cross" links aarch64-linux-gnu-gcc stdio.h
    need qemu-user command -v qemu-aarch64
}

# Unpacks Check for Arm into the current folder. Adding the architecture to the system would
# change it for good, and on Ubuntu would break `apt update`.
fetch_arm_check() {
    local options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache"
        -o Dir::State::Status=/dev/null -o "APT::Sandbox::User=$(id -un)")
    # shellcheck source=/dev/null
    source /etc/os-release
    if [[ -n ${UBUNTU_CODENAME-} ]]; then # Ubuntu keeps Arm packages in an archive of their own
        echo "deb [signed-by=/usr/share/keyrings/ubuntu-archive-keyring.gpg]" \
            "http://ports.ubuntu.com/ubuntu-ports $UBUNTU_CODENAME main universe" >sources.list
        options+=(-o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-)
    fi
    mkdir -p lists/partial cache
    apt-get "${options[@]}" update
    apt-get "${options[@]}" download check libsubunit-dev libsubunit0 || return
    for package in *.deb; do
        dpkg-deb --extract "$package" . || return
    done
    rm -r lists cache ./*.deb
}

# prepare_arm FOLDER: writes FOLDER/cross.ini for Meson.
prepare_arm() {
    local libraries=$1/usr/lib/aarch64-linux-gnu system=/usr/aarch64-linux-gnu
    mkdir -p "$1"
    [[ -f $libraries/pkgconfig/check.pc ]] || (cd "$1" && fetch_arm_check) || return
    cat >"$1/cross.ini" <<INI
[binaries]
c = ['ccache', 'aarch64-linux-gnu-gcc']
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'
exe_wrapper = ['qemu-aarch64', '-L', '$system', '-E', 'LD_LIBRARY_PATH=$system/lib:$libraries']

[properties]
sys_root = '$1'
pkg_config_libdir = '$libraries/pkgconfig'

[built-in options]
c_args = ['-isystem', '$1/usr/include']
c_link_args = ['-L$libraries']

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
INI
}
