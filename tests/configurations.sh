# Sourced by tests/run: how each configuration is built and tested. They add to the counts
# `passed`, `failed` and `skipped` of the configuration `name`.
# shellcheck shell=bash disable=SC2154

suite='' wrapper=''

skip() {
    echo "SKIPPED: $1"
    skipped=$((skipped + 1))
}

# quietly COMMAND...: shows the output only on failure, which it counts.
quietly() {
    "$@" >"$builds/$name.log" 2>&1 && return
    cat "$builds/$name.log"
    echo "FAILED: $*"
    failed=$((failed + 1))
    return 1
}

# configure NAME OPTION...
configure() {
    local folder=$builds/$1 werror=false again=()
    ! wanted lint || werror=true
    [[ ! -f $folder/build.ninja ]] || again=(--reconfigure)
    quietly meson setup "${again[@]}" "$folder" -Dtests=true -Dwerror=$werror "${@:2}"
}

# Adds up the counts with which the test programs end. One that died left none.
tally() {
    local status=$1 log=$2 passed_before=$passed failed_before=$failed good bad absent
    while read -r good _ bad _ absent _; do
        passed=$((passed + good)) failed=$((failed + bad)) skipped=$((skipped + absent))
    done < <(grep -aE '^[0-9]+ passed, [0-9]+ failed, [0-9]+ skipped$' "$log")
    ((status == 0 && passed > passed_before || failed > failed_before)) || failed=$((failed + 1))
    grep -a '^SKIPPED: ' "$log" | sort -u || true
}

# build_and_test NAME OPTION...: `suite`, if set, narrows both. `wrapper` starts each test.
build_and_test() {
    local folder=$builds/$1 status=0
    configure "$@" && quietly ninja -C "$folder" ${suite:+"${suite}_suite"} || return 0
    rm -f "$folder"/meson-logs/testlog*
    meson test -C "$folder" --no-rebuild --quiet --print-errorlogs ${suite:+--suite "$suite"} \
        ${wrapper:+--wrapper "$wrapper"} || status=$?
    tally $status "$folder"/meson-logs/testlog*.txt
}

need_release_tools() {
    need abigail-tools command -v abidiff
    need cmake command -v cmake
    need git command -v git
    need golang-go command -v go
}

run_release() { build_and_test release -Dpackage_tests=true; }

run_clang() { CC='ccache clang' build_and_test clang; }

run_sanitized() {
    # Older sanitizer runtimes crash under the wide address randomisation of newer kernels.
    local wrapper=''
    ! setarch -R true 2>/dev/null || wrapper='setarch -R'
    # Compiling takes longer than the tests here, hence -O1. Sanitizers cause false warnings.
    build_and_test "$1" -Db_sanitize="$2" -Doptimization=1 -Dc_args=-g1 -Db_lundef=false \
        -Dwerror=false
}

run_asan() { UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 run_sanitized asan address,undefined; }

run_tsan() { suite=threads TSAN_OPTIONS=halt_on_error=1 run_sanitized tsan thread; }

run_arm() {
    if [[ $(uname -m) == aarch64 ]]; then
        echo "This machine is Arm, so the other configurations cover it."
    elif ! command -v apt-get >/dev/null; then
        skip "the Arm build fetches Check through apt"
    elif quietly prepare_arm "$builds/arm-system"; then
        suite=kernels build_and_test arm --cross-file "$builds/arm-system/cross.ini"
    fi
}

has_avx512() { grep -qw avx512vbmi /proc/cpuinfo && grep -qw avx512_vpopcntdq /proc/cpuinfo; }

run_avx512() {
    if has_avx512; then
        echo "This CPU has AVX-512, so the other configurations cover it."
    elif ! grep -qw avx2 /proc/cpuinfo; then
        skip "emulating AVX-512 needs a CPU with AVX2"
    else
        suite=kernels build_and_test avx512 -Demulate_avx512=true
    fi
}
