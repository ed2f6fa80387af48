# Sourced by run and fit: the folders, and a release build outside the checkout.
# shellcheck shell=bash

bench=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
project=$(dirname "$(dirname "$bench")")
build=${FPINDEX_BENCH_BUILD:-${XDG_CACHE_HOME:-$HOME/.cache}/fpindex-bench}
mkdir -p "$build"
build=$(cd "$build" && pwd)
export PYTHONPATH=$project/bindings/python FPINDEX_LIBRARY=$build/install/lib/libfpindex.so

# shellcheck source=examples/requirements.sh
source "$project/examples/requirements.sh"

build_and_install() {
    [[ -f $build/release/build.ninja ]] ||
        meson setup "$build/release" "$project" --prefix "$build/install" --libdir lib || return
    meson install -C "$build/release"
}

install_library() {
    build_and_install >"$build/log" 2>&1 || { cat "$build/log" >&2 && exit 1; }
}
